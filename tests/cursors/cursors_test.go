// Package cursors compares cursors that move at random with a model of their position.
package cursors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

const rows = 9000

// A model is a position among the rows 1 to rows.
type model int

func (m *model) jump(to int) (fetched []int) {
	if *m = model(min(max(to, 0), rows+1)); 1 <= to && to <= rows {
		return []int{to}
	}
	return nil
}

func (m *model) fetch(direction string, count int) (fetched []int) {
	switch {
	case direction == "absolute" && count < 0:
		return m.jump(rows + 1 + count)
	case direction == "absolute":
		return m.jump(count)
	case direction == "relative" || count == 0:
		return m.jump(int(*m) + count)
	}
	step := 1
	if (direction == "backward") != (count < 0) {
		step = -1
	}
	for range max(count, -count) {
		fetched = append(fetched, m.jump(int(*m)+step)...)
	}
	return fetched
}

func TestSpilledCursorsFollowTheModel(t *testing.T) {
	conn := fixture.Connect(t, fixture.Pgcalf(t, t.TempDir(), "work_mem=64kB"))
	run := func(sql string) { fixture.Must(t, conn.Exec(t.Context(), sql).Close()) }
	run(fmt.Sprintf("create table t as select i, repeat('x', 40) || i as padded from generate_series(1, %d) i", rows))
	for seed, declaration := range []string{"scroll cursor with hold for table t", "cursor with hold for table t", "cursor with hold for table t order by i"} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		run("begin; declare c " + declaration + "; move 3000 c; delete from t where i > 2000")
		position := model(3000)
		for step := range 300 {
			if step == 150 {
				run(fmt.Sprintf("insert into t select i, repeat('x', 40) || i from generate_series(2001, %d) i; commit", rows))
			}
			direction := []string{"forward", "backward", "absolute", "relative"}[random.IntN(4)]
			reach := []int{2, 3000, rows + 2000}[random.IntN(3)]
			count := random.IntN(2*reach+1) - reach
			sql := fmt.Sprintf("%s %s %d c", []string{"fetch", "move"}[step%2], direction, count)
			results, err := conn.Exec(t.Context(), sql).ReadAll()
			fixture.Must(t, err)
			want := position.fetch(direction, count)
			same := func(row [][]byte, i int) bool {
				return string(row[0]) == strconv.Itoa(i) && string(row[1][40:]) == strconv.Itoa(i)
			}
			if got := results[0]; got.CommandTag.RowsAffected() != int64(len(want)) || step%2 == 0 && !slices.EqualFunc(got.Rows, want, same) {
				t.Fatalf("%s, step %d: %s gave %s, and not the %d rows up to %d", declaration, step, sql, got.CommandTag, len(want), position)
			}
		}
		run("close c")
	}
}
