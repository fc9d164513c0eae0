package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/settings"
)

// tablespaceOID is that of the only tablespace.
const tablespaceOID oid = 1663

// instanceCatalogs describe the databases, the settings, the log, and who waits for whom.
func instanceCatalogs() []definition {
	return []definition{
		declare(catalog.DatabaseCatalog, "pg_database", listDatabases),
		declare(1213, "pg_tablespace", listTablespaces),
		declare(2609, "pg_description", listDescriptions),
		declare(2396, "pg_shdescription", listSharedDescriptions),
		declare(12073, "pg_locks", listLocks),
		declare(12222, "pg_stat_activity", listProcesses),
		declare(12104, "pg_settings", listSettings),
		declare(12297, "pg_stat_wal", listLogStats),
	}
}

type pgTablespace struct {
	OID        oid
	SpcName    name
	SpcOwner   oid
	SpcACL     []aclitem
	SpcOptions []string
}

func listTablespaces(_ *source, add func(pgTablespace)) {
	add(pgTablespace{OID: tablespaceOID, SpcName: "pg_default", SpcOwner: catalog.SuperuserOID})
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
	for setting := range settings.All() {
		row := pgSettings{
			Name: setting.Name, Setting: setting.Raw(values), Unit: nonZero(setting.Unit), ShortDesc: setting.Description,
			Context: string(setting.Context), VarType: setting.Type, Source: "default", MinVal: nonZero(setting.Min), MaxVal: nonZero(setting.Max),
			EnumVals: setting.Choices, BootVal: setting.Default, ResetVal: setting.Raw(initial),
		}
		if row.Setting != row.ResetVal {
			row.Source = "session"
		} else if row.Setting != row.BootVal {
			row.Source = "command line"
		}
		add(row)
	}
}
