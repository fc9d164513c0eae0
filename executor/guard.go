package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// newVerdict compiles one of a statement's query.Verdicts, which may be nil.
func (w *worker) newVerdict(n *plan.Modify, verdict expr.Expr) *access.Verdict {
	if verdict == nil {
		return nil
	}
	layout := among(logical.ColumnsOf(verdict).List(), n.Table.AllColumns())
	compiled := &access.Verdict{Program: w.compile(verdict, layout)}
	for _, id := range layout {
		compiled.Columns = append(compiled.Columns, slices.Index(n.Table.Columns, id))
	}
	return compiled
}

// newGuard returns the guard of a writer that has only one verdict, or nil if it has none.
func (w *worker) newGuard(n *plan.Modify, verdict expr.Expr) *access.Guard {
	if verdict == nil {
		return nil
	}
	return &access.Guard{Env: &w.env, Verdict: w.newVerdict(n, verdict)}
}

func (w *worker) newTableWriter(n *plan.Modify) tableWriter {
	writer := tableWriter{Writer: access.NewWriter(n.Table)}
	if n.Inserted != nil || n.Updated != nil {
		writer.guard, writer.inserted, writer.updated = &access.Guard{Env: &w.env}, w.newVerdict(n, n.Inserted), w.newVerdict(n, n.Updated)
		writer.Guard(writer.guard)
	}
	return writer
}

// expect makes a verdict the one for the writes that follow.
func (w *tableWriter) expect(verdict *access.Verdict) {
	if w.guard != nil {
		w.guard.Verdict = verdict
	}
}
