package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// completion runs a statement that has data-modifying CTEs to its end, and then those of them
// that it did not read, before it gives a row.
type completion struct {
	*worker
	stash
	input operator
}

// completing makes the results of a statement wait for all its writes.
func (w *worker) completing(results *projection) operator {
	if len(w.plan.Writes) == 0 {
		return results
	}
	c := &completion{worker: w, input: results}
	c.stash = w.newStash(new(explain.Counters), len(w.plan.Result), c.run)
	return c
}

func (c *completion) run() error {
	err := drain(c.input, func(batch *types.Batch) error { return c.kept.add(batch.Columns, batch.Sel) })
	// PostgreSQL goes from the last to the first, which decides who gets a row that two would change.
	for i := len(c.plan.Writes) - 1; i >= 0 && err == nil; i-- {
		cte := c.plan.Writes[i]
		_, err = c.ctes[cte.Index].get(func() (*queryResult, error) { return c.computeCTE(cte, new(explain.Counters)) })
	}
	return err
}

func (c *completion) close() {
	c.stash.close()
	c.input.close()
}

// computeCTE collects a CTE's rows. Those that it writes do not count in the command's tag.
func (w *worker) computeCTE(cte *plan.CTE, counters *explain.Counters) (*queryResult, error) {
	if _, writes := cte.Root.(*plan.Modify); writes {
		defer func(affected int64) { w.affected = affected }(w.affected)
		w.affected = 0
	}
	return w.collect(cte.Body, counters)
}
