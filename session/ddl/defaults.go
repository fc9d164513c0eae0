package ddl

import (
	"maps"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// setForDatabase is ALTER DATABASE ... SET and RESET.
func (c *command) setForDatabase(name string, stmt *pg_query.VariableSetStmt) error {
	d, err := c.lockOwnDatabase(name)
	if err != nil {
		return err
	}
	altered := *d
	if altered.Settings, err = c.changeDefaults(d.Settings, stmt); err != nil {
		return err
	}
	return c.Databases.Edit().Put(&altered)
}

// setForRole is ALTER ROLE ... SET and RESET.
func (c *command) setForRole(stmt *pg_query.AlterRoleSetStmt) error {
	switch {
	case stmt.Role == nil && stmt.Database != "":
		return c.setForDatabase(stmt.Database, stmt.Setstmt)
	case stmt.Role == nil:
		return c.setForEveryone(stmt.Setstmt)
	}
	role, err := c.lockRole(stmt.Role)
	if err == nil {
		err = c.checkMayAlterRole(role)
	}
	if err != nil {
		return err
	}
	shared := c.authority().Shared
	var database types.OID
	if stmt.Database != "" {
		d := shared.DatabaseByName(stmt.Database)
		if d == nil {
			return catalog.UndefinedDatabase(stmt.Database)
		}
		database = d.OID
	}
	altered := *role
	altered.Settings = map[types.OID][]catalog.Option{}
	maps.Copy(altered.Settings, role.Settings)
	if altered.Settings[database], err = c.changeDefaults(role.Settings[database], stmt.Setstmt); err != nil {
		return err
	}
	maps.DeleteFunc(altered.Settings, func(oid types.OID, options []catalog.Option) bool {
		return len(options) == 0 || oid != 0 && shared.Database(oid) == nil // DROP DATABASE leaves these behind.
	})
	return c.Databases.Edit().Put(&altered)
}

func (c *command) setForEveryone(stmt *pg_query.VariableSetStmt) error {
	if !c.authority().Superuser() {
		return denied("alter setting").WithDetail("Only roles with the SUPERUSER attribute may alter settings globally.")
	}
	holder, err := c.Databases.Edit().LockRoleRow(roleWithOID(catalog.SuperuserOID))
	if err != nil {
		return err
	}
	altered := *holder
	if altered.EveryonesSettings, err = c.changeDefaults(holder.EveryonesSettings, stmt); err != nil {
		return err
	}
	return c.Databases.Edit().Put(&altered)
}

// changeDefaults returns a list of settings after a SET or RESET. RESET ALL leaves those that the user could not have set.
func (c *command) changeDefaults(old []catalog.Option, stmt *pg_query.VariableSetStmt) ([]catalog.Option, error) {
	by, options := c.authority(), slices.Clone(old)
	switch stmt.Kind {
	case pg_query.VariableSetKind_VAR_SET_MULTI:
		return nil, pgerr.Unsupported("a role or a database with SET %s", stmt.Name)
	case pg_query.VariableSetKind_VAR_RESET_ALL:
		return slices.DeleteFunc(options, func(o catalog.Option) bool {
			setting, err := settings.Lookup(o.Name)
			return by.Superuser() || err == nil && !setting.IsCustom() && by.CheckSetting(setting) == nil
		}), nil
	}
	setting, err := settings.Lookup(stmt.Name)
	if err != nil {
		return nil, err
	}
	if setting.IsCustom() && !by.Superuser() { // It may be what an application trusts.
		return nil, denied(`set parameter "%s"`, setting.Name)
	}
	if err := by.CheckSetting(setting); err != nil {
		return nil, err
	}
	same := func(o catalog.Option) bool { return strings.EqualFold(o.Name, setting.Name) }
	if stmt.Kind == pg_query.VariableSetKind_VAR_RESET || stmt.Kind == pg_query.VariableSetKind_VAR_SET_DEFAULT {
		return slices.DeleteFunc(options, same), nil
	}
	option := catalog.Option{Name: setting.Name}
	if option.Value, err = c.Functions.SettingValue(stmt); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(options, same); i >= 0 {
		options[i] = option
	} else {
		options = append(options, option)
	}
	return options, c.Databases.CheckDefault(setting, option.Value)
}
