package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
)

// instanceCatalogs describe the databases, the log, and who waits for whom.
func instanceCatalogs() []definition {
	return []definition{
		declare(catalog.DatabaseCatalog, "pg_database", listDatabases),
		declare(catalog.TablespaceCatalog, "pg_tablespace", listTablespaces),
		declare(2609, "pg_description", listDescriptions),
		declare(2396, "pg_shdescription", listSharedDescriptions),
		declare(12073, "pg_locks", listLocks),
		declare(12222, "pg_stat_activity", listProcesses),
		declare(12297, "pg_stat_wal", listLogStats),
		declare(12236, "pg_stat_wal_receiver", listReceiver),
		declare(12271, "pg_stat_database_conflicts", listConflicts),
	}
}
