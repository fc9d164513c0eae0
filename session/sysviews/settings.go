package sysviews

import (
	"maps"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/archive"
	"github.com/pgcalf/pgcalf/session/configuration"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Instance is the part of a session's expr.Backend that only this package uses.
type Instance interface {
	Configuration() *configuration.Store
	Reload() error
	// Recovery is nil unless the instance was opened in recovery.
	Recovery() Recovery
	Slots() slots.User
	Senders() *senders.Registry
	ArchiverStats() (_ archive.Stats, reset time.Time)
	ResetArchiverStats()
	Statements() *activity.Statements
	// ActivityOf returns the counts of a database, or nil if that is not in use.
	ActivityOf(database types.OID) *activity.Database
}

func (s *source) instance() Instance { return s.env.Session.Backend().(Instance) }

// settingCatalogs tell the values of settings, and where they are kept.
func settingCatalogs() []definition {
	return []definition{
		declare(12104, "pg_settings", listSettings),
		declare(12110, "pg_file_settings", listFileSettings),
		declare(2964, "pg_db_role_setting", listStoredSettings),
	}
}

func settingFuncs() expr.Family {
	reload := func(s *source, _ []types.Value) (types.Value, error) {
		if err := s.instance().Reload(); err != nil {
			s.env.Session.Backend().Warn(pgerr.New(pgerr.ConfigFileError, "the configuration has errors; no changes were applied").WithDetail("%v", err))
		}
		return boolean(true) // In PostgreSQL that says only that the signal was sent.
	}
	loaded := func(s *source, _ []types.Value) (types.Value, error) {
		return types.IntValue(int64(datetime.FromTime(s.instance().Configuration().State().Loaded))), nil
	}
	return expr.Family{Funcs: []*expr.Func{
		leaderOnly(forSuperusers(stable(2621, "pg_reload_conf", reload, types.Bool).With(expr.Volatile))),
		stable(2034, "pg_conf_load_time", loaded, types.Timestamptz),
	}}
}

func leaderOnly(f *expr.Func) *expr.Func {
	f.LeaderOnly = true
	return f
}

type pgSettings struct {
	Name, Setting            string
	Unit, Category           *string
	ShortDesc                string  `sql:"short_desc"`
	ExtraDesc                *string `sql:"extra_desc"`
	Context, VarType, Source string
	MinVal                   *string `sql:"min_val"`
	MaxVal                   *string `sql:"max_val"`
	EnumVals                 []string
	BootVal                  string `sql:"boot_val"`
	ResetVal                 string `sql:"reset_val"`
	SourceFile               *string
	SourceLine               *int32
	PendingRestart           bool `sql:"pending_restart"`
}

func listSettings(s *source, add func(pgSettings)) {
	values, initial := s.env.Session.Settings(), s.env.Session.InitialSettings()
	pending, seesFiles := s.instance().Configuration().State().Pending, s.env.Session.Authority().HasPrivilegesOf(catalog.ReadAllSettingsRole)
	for setting := range settings.All() {
		if setting.Is(settings.Secret) && !seesFiles {
			continue
		}
		origin := setting.Origin(values)
		row := pgSettings{
			Name: setting.Name, Setting: setting.Raw(values), Unit: nonZero(setting.Unit), Category: new(setting.Category()), ShortDesc: setting.Description,
			Context: string(setting.Context), VarType: setting.Type, Source: origin.Source.String(), MinVal: nonZero(setting.Min), MaxVal: nonZero(setting.Max),
			EnumVals: setting.Choices, BootVal: setting.Default, ResetVal: setting.Raw(initial), PendingRestart: slices.Contains(pending, setting.Name),
		}
		if setting.Context == settings.PerSession && setting.SuperuserOnly() {
			row.Context = "superuser"
		}
		if seesFiles {
			row.SourceFile, row.SourceLine = nonZero(origin.File), nonZero(int32(origin.Line))
		}
		add(row)
	}
}

type pgFileSettings struct {
	SourceFile    *string
	SourceLine    *int32
	SeqNo         int32
	Name, Setting *string
	Applied       bool
	Error         *string
}

func listFileSettings(s *source, add func(pgFileSettings)) {
	for i, e := range s.instance().Configuration().Entries() {
		row := pgFileSettings{SourceFile: nonZero(e.File), SourceLine: nonZero(int32(e.Line)), SeqNo: int32(i + 1), Applied: e.Applied}
		if e.Name != "" {
			row.Name, row.Setting = &e.Name, &e.Value
		}
		if e.Err != nil {
			row.Error = &pgerr.From(e.Err).Message
		}
		add(row)
	}
}

type pgDBRoleSetting struct {
	SetDatabase, SetRole oid
	SetConfig            []string
}

func listStoredSettings(s *source, add func(pgDBRoleSetting)) {
	list := func(database, role oid, options []catalog.Option) {
		if len(options) > 0 && (database == 0 || s.databases().Database(database) != nil) {
			add(pgDBRoleSetting{database, role, assignments(options)})
		}
	}
	for d := range catalog.All[*catalog.Database](s.databases()) {
		list(d.OID, 0, d.Settings)
	}
	for r := range catalog.All[*catalog.Role](s.databases()) {
		list(0, 0, r.EveryonesSettings)
		for _, database := range slices.Sorted(maps.Keys(r.Settings)) {
			list(database, r.OID, r.Settings[database])
		}
	}
}

func assignments(options []catalog.Option) (config []string) {
	for _, o := range options {
		config = append(config, o.Name+"="+o.Value)
	}
	return config
}
