package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/types"
)

// replay runs a function once in a statement, and gives the same rows at each start.
type replay struct {
	expr.RowSource
	rows           *pagedRows
	reader         pagedReader
	started, ended bool
}

// worthReplaying reports whether a call in FROM would only do its work, or have its effects, again on a restart.
func worthReplaying(call *expr.Call) bool {
	return (call.Func.Routine != nil || logical.Volatile(call)) && logical.ColumnsOf(call).Empty()
}

func (w *worker) newReplay(source expr.RowSource, counters *explain.Counters, columns int) *replay {
	r := &replay{RowSource: source, rows: w.newPagedRows(counters, columns)}
	r.reader.cursor.rows, w.cleanups = r.rows, append(w.cleanups, r.forget)
	return r
}

func (r *replay) Start(env *expr.Env, args []types.Value) error {
	if r.reader.row = 0; r.started {
		return nil
	}
	r.started = true
	return r.RowSource.Start(env, args)
}

func (r *replay) Next(env *expr.Env, limit int, out []*types.Vector) (int, error) {
	if r.reader.row == r.rows.end && !r.ended {
		n, err := r.RowSource.Next(env, min(limit, types.BatchSize), out)
		if r.ended = n == 0; r.ended || err != nil {
			return 0, err
		}
		r.reader.row += n
		return n, r.rows.add(out, types.All(n))
	}
	batch, err := r.reader.next(r.rows.end, limit)
	if batch == nil {
		return 0, err
	}
	for i, v := range out {
		v.Gather(batch.Columns[i], batch.Sel)
	}
	return len(batch.Sel), nil
}

func (r *replay) forget() {
	r.rows.reset()
	r.started, r.ended, r.reader.cursor.page = false, false, nil
}
