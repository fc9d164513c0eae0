package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

// A sample is a database to dump. Its behaviour shows what must still work after a restore.
type sample struct {
	name      string
	files     []string
	formats   []string
	relations []string
	behaviour func(t *T, url string)
}

var basicSample = sample{
	name:      "basic",
	files:     []string{"dump-basic.sql"},
	formats:   []string{"plain"},
	relations: []string{"farms", `"Milk Yields"`, "unused"},
	behaviour: func(t *T, url string) {
		Equal(Must(t.Query(url, "INSERT INTO farms (name) VALUES ('new') RETURNING *")), "5|new|none")
		Equal(Must(t.Query(url, `INSERT INTO "Milk Yields" (farm_id) VALUES (5) RETURNING id`)), "3102")
		State(Err(t.Query(url, "INSERT INTO farms (name) VALUES ('north')")), "23505")
		State(Err(t.Query(url, `UPDATE "Milk Yields" SET farm_id = 99`)), "23503")
		State(Err(t.Query(url, `UPDATE "Milk Yields" SET litres = -1`)), "23514")
	},
}

var fullSample = sample{
	name:      "full",
	files:     []string{"dump-basic.sql", "dump-full.sql"},
	formats:   []string{"custom"},
	relations: slices.Concat(basicSample.relations, []string{"vet.visits", "vet.summary", "vet.totals"}),
	behaviour: func(t *T, url string) {
		basicSample.behaviour(t, url)
		Equal(Must(t.Query(url, "INSERT INTO vet.visits (tag) VALUES ('c-3') RETURNING number, vet.cases()")), "1020|1")
		Equal(Must(t.Query(url, "UPDATE vet.visits SET temperature = 41 WHERE tag = 'B-2' RETURNING fever, edits")), "t|1")
		State(Err(t.Query(url, "UPDATE vet.visits SET temperature = 50")), "23514")
		State(Err(t.Query(url, "INSERT INTO vet.visits (farm_id, tag, outcome) VALUES (1, 'a-1', 'watch')")), "23505")
	},
}

var wideSample = sample{
	name:    "wide",
	files:   []string{"dump-wide.sql"},
	formats: []string{"plain", "custom", "directory"},
	relations: []string{
		"cows", `"Dairy Co"."Every Type"`, "milkings_old", "milkings_early", `"Dairy Co".milkings_other`, "samples", "spread_0", "spread_1",
		"calm_cows", "yields", "by_key", "best", "all_best",
	},
	behaviour: func(t *T, url string) {
		Equal(Must(t.Query(url, "INSERT INTO cows (name, notes) VALUES ('Clover', 'c') RETURNING id, number, ticket, pounds")), "20|3|-6|88.000")
		Equal(Must(t.Query(url, "DELETE FROM milkings WHERE cow = 15; SELECT count(*) FROM samples")), "0")
		State(Err(t.Query(url, "INSERT INTO cows (name) VALUES ('BELLA')")), "23505")
		State(Err(t.Query(url, "UPDATE cows SET tag = 'UPPER'")), "23514")
		State(Err(t.Query(url, "UPDATE calm_cows SET name = 'x' WHERE id = 10")), "44000")
		State(Err(t.Query(url, "TABLE not_yet")), "55000")
	},
}

func (s sample) load(t *T, url string) string {
	for _, file := range s.files {
		Must(t.Query(url, string(Must(os.ReadFile(Path("testdata/"+file))))))
	}
	return url
}

func (s sample) data(t *T, url string) string {
	var all []string
	for _, relation := range s.relations {
		all = append(all, relation, Must(t.Query(url, "SELECT * FROM "+relation+" ORDER BY 1")))
	}
	return strings.Join(all, "\n")
}

// dumpNoise is what differs between two dumps of one database.
var dumpNoise = regexp.MustCompile(`(?m)^(-- Dumped |\\restrict |\\unrestrict ).*\n`)

func dumpSchema(t *T, url string) string {
	return dumpNoise.ReplaceAllString(Output(t.Command(Tool("pg_dump"), "--schema-only", url)), "")
}

// transfer copies a database. The directory format is written and read by several jobs at once.
func transfer(t *T, from, to, format string, restoreArgs ...string) {
	file := filepath.Join(t.TempDir(), "dump")
	dumpArgs := []string{"--format", format, "--file", file, from}
	if format == "directory" {
		dumpArgs, restoreArgs = append(dumpArgs, "--jobs=3"), append(restoreArgs, "--jobs=3")
	}
	Output(t.Command(Tool("pg_dump"), dumpArgs...))
	if format == "plain" {
		Output(t.Command(Tool("psql"), "-X", "-v", "ON_ERROR_STOP=1", "-f", file, to))
	} else {
		Output(t.Command(Tool("pg_restore"), append(restoreArgs, "--exit-on-error", "-d", to, file)...))
	}
}

func dumpSteps(p *Plan) {
	Tool("pg_dump") // installs PostgreSQL outside any step's time limit

	for _, s := range []sample{basicSample, fullSample, wideSample} {
		for _, format := range s.formats {
			p.Fresh(s.name+" schema, "+format+" dump, from PostgreSQL", func(t *T) {
				original := s.load(t, t.PostgreSQL().URL("postgres"))
				transfer(t, original, t.URL, format)
				SameText(s.data(t, t.URL), s.data(t, original))
				s.behaviour(t, t.URL)
			})

			p.Fresh(s.name+" schema, "+format+" dump, into PostgreSQL", func(t *T) {
				s.load(t, t.URL)
				postgres := t.PostgreSQL()
				original, restored := s.load(t, postgres.URL("postgres")), postgres.URL("restored")
				Must(t.Query(original, "CREATE DATABASE restored"))
				transfer(t, t.URL, restored, format)
				SameText(s.data(t, restored), s.data(t, original))
				s.behaviour(t, restored)

				// Restoring can reword an expression, so the original makes the same trip.
				Must(t.Query(original, "CREATE DATABASE expected"))
				transfer(t, original, postgres.URL("expected"), format)
				SameText(dumpSchema(t, restored), dumpSchema(t, postgres.URL("expected")))
			})
		}

		p.Fresh(s.name+" schema, the same text as PostgreSQL dumps", func(t *T) {
			SameText(dumpSchema(t, s.load(t, t.URL)), dumpSchema(t, s.load(t, t.PostgreSQL().URL("postgres"))))
		})
	}

	p.Fresh("restore over changed data with --clean, in one transaction", func(t *T) {
		basicSample.load(t, t.URL)
		t.Exec("DELETE FROM farms WHERE id = 1; ALTER TABLE unused ADD m int")
		original := basicSample.load(t, t.PostgreSQL().URL("postgres"))
		transfer(t, original, t.URL, "custom", "--clean", "--if-exists", "--single-transaction")
		SameText(basicSample.data(t, t.URL), basicSample.data(t, original))
		basicSample.behaviour(t, t.URL)
	})
}
