package pgcalftest_test

import (
	"embed"
	"testing"

	"github.com/pgcalf/pgcalf/pgcalftest"
)

//go:embed testdata/migrations
var migrations embed.FS

var farm = pgcalftest.NewTemplateFS(migrations)

func TestEachTestHasItsOwnDatabase(t *testing.T) {
	for _, name := range []string{"first", "second", "third"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := farm.New(t).SQL()

			var id int
			if err := db.QueryRow("INSERT INTO calf (name) VALUES ('Bruno') RETURNING id").Scan(&id); err != nil {
				t.Fatal(err)
			}
			if id != 2 {
				t.Errorf("Bruno is calf %d", id)
			}
		})
	}
}
