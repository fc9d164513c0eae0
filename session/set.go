package session

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// A transaction's modes look like settings, but are kept apart so that BEGIN copies no Values.
const (
	isolationSetting  = "transaction_isolation"
	readOnlySetting   = "transaction_read_only"
	deferrableSetting = "transaction_deferrable"
)

// seedSetting is another way to call setseed, and keeps no value.
const seedSetting = "seed"

// Settings returns the values in force.
func (s *Session) Settings() *settings.Values { return s.settings }

// InitialSettings returns the values that the session started with.
func (s *Session) InitialSettings() *settings.Values { return s.initial }

// Setting returns a setting as SHOW prints it.
func (s *Session) Setting(name string) (string, error) {
	switch strings.ToLower(name) {
	case isolationSetting:
		return s.isolation, nil
	case readOnlySetting:
		return settings.FormatBool(s.readOnly), nil
	case deferrableSetting:
		return settings.FormatBool(s.deferrable), nil
	case seedSetting:
		return "unavailable", nil
	}
	if setting, err := settings.Lookup(name); err == nil && s.mayNotSee(setting) {
		return "", pgerr.New(pgerr.InsufficientPrivilege, `permission denied to examine "%s"`, setting.Name).
			WithDetail(`Only roles with privileges of the "pg_read_all_settings" role may examine this parameter.`)
	}
	return s.settings.Show(name)
}

func (s *Session) mayNotSee(setting *settings.Setting) bool {
	return setting.Is(settings.Secret) && !s.Authority().HasPrivilegesOf(catalog.ReadAllSettingsRole)
}

// SetSetting changes a setting for the session, or if local for the transaction, and shows it.
func (s *Session) SetSetting(name, value string, local bool) (shown string, err error) {
	if err := s.refuseInWorker("set parameters"); err != nil {
		return "", err
	}
	if err := s.set(name, value, local); err != nil {
		return "", err
	}
	return s.Setting(name)
}

// ReportSettings tells the client of the settings that it follows and that have changed.
func (s *Session) ReportSettings() {
	if s.standby && s.tx.phase == idle {
		s.followPromotion()
	}
	if s.reported == s.settings {
		return
	}
	for setting := range settings.All() {
		if setting.Is(settings.Reported) && (s.reported == nil || setting.Raw(s.reported) != setting.Raw(s.settings)) {
			s.client.SettingChanged(setting.Name, setting.Show(s.settings))
		}
	}
	s.reported = s.settings
}

func (s *Session) set(name, value string, local bool) error {
	setting, err := settings.Lookup(name)
	if err != nil {
		return err
	}
	if setting.NamesUser() {
		return s.setUser(setting.Name, value, local)
	}
	if err := s.Authority().CheckSetting(setting); err != nil {
		return err
	}
	return s.assign(setting, value, local)
}

// assign is set for a value that needs no permission, since it was the session's before.
func (s *Session) assign(setting *settings.Setting, value string, local bool) error {
	name := setting.Name
	next, err := s.settings.Set(name, value)
	switch {
	case err != nil:
		return err
	case setting.Name == isolationSetting:
		return s.setIsolation(setting.Raw(next))
	case setting.Name == readOnlySetting:
		return s.setReadOnly(setting.Raw(next))
	case setting.Name == deferrableSetting:
		return s.setDeferrable(setting.Raw(next))
	case setting.Name == seedSetting:
		s.random.Seed(next.Seed)
		return nil
	case next.DefaultToastCompression != s.settings.DefaultToastCompression:
		err = checkCompression(next, s.Catalog())
	default:
		err = s.checkTablespaces(name, &next.Tablespaces)
	}
	lasting := s.lasting
	switch {
	case err != nil || local:
	case lasting == s.settings:
		lasting = next
	default:
		lasting, err = lasting.Set(name, setting.Raw(next))
	}
	if err == nil {
		s.settings, s.lasting = next, lasting
	}
	return err
}

// checkCompression checks the one setting whose choices are in the catalog.
func checkCompression(values *settings.Values, snapshot *catalog.Snapshot) error {
	var names []string
	for method := range catalog.All[*catalog.AccessMethod](snapshot) {
		if method.Kind == catalog.CompressionMethod {
			names = append(names, method.Name)
		}
	}
	if slices.Contains(names, values.DefaultToastCompression) {
		return nil
	}
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "default_toast_compression": "%s"`, values.DefaultToastCompression).
		WithHint("Available values: %s.", strings.Join(names, ", "))
}

// runSet runs SET and RESET.
func (s *Session) runSet(stmt *pg_query.VariableSetStmt) (command string, err error) {
	if stmt.IsLocal && stmt.Kind != pg_query.VariableSetKind_VAR_SET_MULTI && !s.sharesTransaction() {
		s.warn(errNeedsBlock("SET LOCAL"))
	}
	switch stmt.Kind {
	case pg_query.VariableSetKind_VAR_RESET_ALL:
		return "RESET", s.resetAll()
	case pg_query.VariableSetKind_VAR_RESET:
		return "RESET", s.reset(stmt.Name, stmt.IsLocal)
	case pg_query.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", s.reset(stmt.Name, stmt.IsLocal)
	case pg_query.VariableSetKind_VAR_SET_MULTI:
		return "SET", s.setTransaction(stmt)
	}
	value, err := s.valueOf(stmt)
	if err != nil {
		return "", err
	}
	return "SET", s.set(stmt.Name, value, stmt.IsLocal)
}

func (s *Session) setTransaction(stmt *pg_query.VariableSetStmt) error {
	switch stmt.Name {
	case "SESSION CHARACTERISTICS":
		return s.setModes("default_transaction_", stmt.Args, stmt.IsLocal)
	case "TRANSACTION SNAPSHOT":
		return s.importSnapshot(constantText(stmt.Args[0]), stmt.IsLocal)
	case "TRANSACTION":
		if !s.sharesTransaction() {
			s.warn(errNeedsBlock("SET TRANSACTION"))
		}
		return s.setModes("transaction_", stmt.Args, true)
	}
	return pgerr.Unsupported("SET %s", stmt.Name)
}

func (s *Session) reset(name string, local bool) error {
	setting, err := settings.Lookup(name)
	if err != nil {
		return err
	}
	if strings.HasPrefix(setting.Name, "transaction_") {
		return pgerr.New(pgerr.FeatureNotSupported, `parameter "%s" cannot be reset`, setting.Name)
	}
	if err := s.set(name, setting.Raw(s.initial), local); err != nil {
		return err
	}
	s.resetOrigin(setting, local)
	return nil
}

// resetOrigin follows the reset of a value, which then is no longer the session's own.
func (s *Session) resetOrigin(setting *settings.Setting, local bool) {
	origin := setting.Origin(s.initial)
	next := s.settings.WithOrigin(setting, origin)
	switch {
	case local:
	case s.lasting == s.settings:
		s.lasting = next
	default:
		s.lasting = s.lasting.WithOrigin(setting, origin)
	}
	s.settings = next
}

// resetAll goes setting by setting, since a custom one stays defined, with an empty value.
func (s *Session) resetAll() error {
	for _, name := range slices.Concat(slices.Collect(s.settings.Changed()), slices.Collect(s.lasting.Changed())) {
		setting, err := settings.Lookup(name)
		if err == nil && setting.Context == settings.PerSession && !setting.NamesUser() {
			err = s.assign(setting, setting.Raw(s.initial), false)
			s.resetOrigin(setting, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// valueOf flattens the arguments of SET into one string.
func (s *Session) valueOf(stmt *pg_query.VariableSetStmt) (string, error) {
	if stmt.Kind == pg_query.VariableSetKind_VAR_SET_CURRENT {
		return s.Setting(stmt.Name)
	}
	setting, err := settings.Lookup(stmt.Name)
	if err != nil {
		return "", err
	}
	if len(stmt.Args) > 1 && !setting.Is(settings.List) {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", stmt.Name)
	}
	items := make([]string, len(stmt.Args))
	for i, arg := range stmt.Args {
		if items[i] = constantText(arg); setting.Is(settings.QuotedList) && arg.GetAConst().GetSval() != nil {
			items[i] = types.QuoteIdentifier(items[i])
		}
	}
	return strings.Join(items, ", "), nil
}

// constantText returns the text of an argument of SET or of an option, or "" if there is none.
func constantText(node *pg_query.Node) string {
	constant := node.GetAConst()
	if integer := cmp.Or(constant.GetIval(), node.GetInteger()); integer != nil {
		return strconv.Itoa(int(integer.Ival))
	}
	if cast := node.GetTypeCast(); cast != nil { // Only SET TIME ZONE has one.
		return intervalSetting(cast)
	}
	return cmp.Or(constant.GetFval(), node.GetFloat()).GetFval() + cmp.Or(constant.GetSval(), node.GetString_()).GetSval()
}

func describeShow(stmt *pg_query.VariableShowStmt) (Result, error) {
	if stmt.Name == "all" {
		return textResult("name", "setting", "description"), nil
	}
	setting, err := settings.Lookup(stmt.Name)
	if err != nil {
		_, err = settings.Defaults().Show(stmt.Name) // To SHOW, an invalid name is only unknown.
		return Result{}, err
	}
	return textResult(setting.Name), nil
}

func (s *Session) show(stmt *pg_query.VariableShowStmt) (*textRows, error) {
	if stmt.Name != "all" {
		value, err := s.Setting(stmt.Name)
		return &textRows{[]string{value}}, err
	}
	rows := make(textRows, 3)
	for setting := range settings.All() {
		if s.mayNotSee(setting) {
			continue
		}
		value, err := s.Setting(setting.Name)
		if err != nil {
			return nil, err
		}
		rows[0], rows[1], rows[2] = append(rows[0], setting.Name), append(rows[1], value), append(rows[2], setting.Description)
	}
	return &rows, nil
}
