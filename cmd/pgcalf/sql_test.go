package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSQLPrintsTablesAndStopsAtAnError(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "farm.sql")
	const sql = "CREATE TABLE calf (id int PRIMARY KEY, name text);\nCOPY calf FROM stdin;\n1\t子牛\n20\ttwo\\nlines\\033\n3\t\\N\n\\.\n" +
		"DROP TABLE IF EXISTS bull;\nINSERT INTO calf VALUES (1);\nDROP TABLE calf;\n"
	if err := os.WriteFile(file, []byte(sql), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"-f", file}, 1, "CREATE TABLE\nCOPY 3\nNOTICE:  table \"bull\" does not exist, skipping\nDROP TABLE\n" +
			file + ":8: ERROR:  duplicate key value violates unique constraint \"calf_pkey\"\nDETAIL:  Key (id)=(1) already exists.\n"},
		{[]string{"-c", "TABLE calf", "-c", "DELETE FROM calf WHERE id > 3 RETURNING id; COPY calf TO stdout CSV"}, 0, `
 id |   name
----+-----------
  1 | 子牛
 20 | two      +
    | lines\x1b
  3 |
(3 rows)

 id
----
 20
(1 row)

DELETE 1
1,子牛
3,
`[1:]},
		{[]string{"-c", `\dt`}, 1, "the psql command \\dt is not supported\n"},
		{[]string{"-c", "BEGIN"}, 1, "BEGIN\npgcalf: a transaction was left open, and has been rolled back\n"},
		{[]string{"-d", "barn", "-c", ""}, 1, "FATAL:  database \"barn\" does not exist\n"},
	} {
		var output strings.Builder
		if status := run(t.Context(), append([]string{"sql", "-D", dir}, c.args...), &output, &output); status != c.status || output.String() != c.output {
			t.Errorf("%q: status %d, output\n%s", c.args, status, output.String())
		}
	}
}
