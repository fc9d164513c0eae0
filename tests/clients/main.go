// Clients does everyday work on a server through real drivers and tools. See README.md.
package main

import "github.com/pgcalf/pgcalf/tests/clients/check"

func main() {
	logical := []string{"-c", "wal_level=logical"} // Without it, CREATE PUBLICATION warns.
	check.Main(
		check.Transcript("psql", "testdata/psql.txt"),
		check.Client{Name: "pgx", Steps: pgxSteps},
		check.Client{Name: "libpq", Steps: libpqSteps},
		check.Client{Name: "gorm", Steps: gormSteps},
		check.Client{Name: "goose", Steps: gooseSteps},
		check.Client{Name: "queue", Steps: queueSteps},
		check.Client{Name: "dump", Steps: dumpSteps, Settings: logical},
		check.Client{Name: "pglogrepl", Steps: pglogreplSteps, Settings: logical},
		check.Node("node", "node/scenario.js"),
		check.Reports("testdata/reports.txt"),
	)
}
