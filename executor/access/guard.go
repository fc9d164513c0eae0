package access

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A Guard applies row-level security to the rows that a statement stores: after their BEFORE triggers, and
// before any constraint. The writers of a table's partitions share it.
type Guard struct {
	Env *expr.Env
	// Verdict is that for the writes in hand, or nil. An update that moves a row to another partition keeps its own.
	Verdict *Verdict
}

// Verdict is one of query.Verdicts, compiled.
type Verdict struct {
	Program *expr.Program
	Columns []int // the place in the statement's table of each of its inputs; -1 is tableoid
}

// guarding is a Guard as one writer applies it.
type guarding struct {
	*Guard
	places   []int // the writer's column for each of the statement's table's
	input    []*types.Vector
	tableOID types.Vector
}

// Guard has the writer, which is yet to be used, apply g unless that is nil.
func (w *Writer) Guard(g *Guard) {
	if g != nil {
		w.guard = &guarding{Guard: g, places: w.all}
	}
}

// Guard is Writer.Guard for the proposed rows, whether or not they come to be inserted.
func (u *Upserter) Guard(g *Guard) { u.proposed.Guard(g) }

// includeGuarded adds to the needed columns those that the verdict on an update reads.
func (w *Writer) includeGuarded(changed []int) {
	if w.guard.Verdict == nil {
		return
	}
	for _, column := range w.guard.Verdict.Columns {
		if column >= 0 {
			w.includeUnchanged(w.guard.places[column:column+1], changed)
		}
	}
}

// checkGuard is checkRows for policies.
func (w *Writer) checkGuard(n int) (good int, f *fault) {
	g := w.guard
	if g.Verdict == nil || n == 0 {
		return n, nil
	}
	g.input = g.input[:0]
	for _, column := range g.Verdict.Columns {
		if column >= 0 {
			g.input = append(g.input, w.row[g.places[column]])
			continue
		}
		g.tableOID.Fill(types.Oid.Kind, types.IntValue(int64(w.dest.Relation.OID)), n)
		g.input = append(g.input, &g.tableOID)
	}
	verdicts, err := g.Verdict.Program.Eval(g.Env, g.input, types.All(n))
	if err != nil {
		return 0, &fault{err: err}
	}
	if row, err := query.FirstRefused(verdicts, types.All(n)); err != nil {
		return int(row), &fault{err: err}
	}
	return n, nil
}
