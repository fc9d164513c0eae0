package access

import (
	"errors"
	"testing"

	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// An insertion whose key was taken after its search neither waits nor leaves a row or a chunk.
func TestLostRaceLeavesNothing(t *testing.T) {
	f := newFixture(t)
	row := vectors(types.IntValue(1), types.IntValue(0), types.StringValue(large(0)))
	loser := f.session()
	u := NewUpserter(f.writer.dest, &query.OnConflict{Arbiters: f.writer.dest.Indexes}, false)
	must(t, u.Propose(loser.Context, row, types.All(1)))
	u.step.Rows = types.Selection{0}

	must(t, f.writer.Insert(f.Context, row, types.All(1)))
	for _, winner := range []string{"open", "committed"} {
		if err := u.speculate(loser.Context); !errors.Is(err, errLostRace) {
			t.Fatalf("against a transaction that is %s: %v", winner, err)
		}
		f.commit()
	}
	if step, err := u.Next(loser.Context); step != nil || err != nil {
		t.Fatalf("the next attempt gave %v, %v", step, err)
	}
	loser.commit()
	if rows, chunks := f.Database.Table(f.table.Storage).LiveRows(), f.Database.Table(f.table.Toast).LiveRows(); rows != 1 || chunks != 1 {
		t.Fatalf("%d rows and %d chunks are left", rows, chunks)
	}
}
