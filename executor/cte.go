package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// newCTEScan chooses how to read a CTE. Unless it writes, or workers share it, its rows are computed
// only as they are wanted, and kept only if they may be wanted again.
func (w *worker) newCTEScan(n *plan.CTEScan, counters *explain.Counters) operator {
	cte := n.CTE
	switch _, writes := cte.Root.(*plan.Modify); {
	case writes || w.plan.SharesCTEs && !cte.LeaderOnly:
		return &wholeCTEScan{worker: w, cte: cte, counters: counters, scan: w.newSpoolScan(counters, len(cte.Result))}
	case cte.Scans == 1 && !w.restarted && len(cte.Params) == 0:
		return w.results(cte.Body)
	}
	if w.lazyCTEs[cte.Index] == nil {
		c := &lazyCTE{worker: w, node: cte, params: make([]types.Value, len(cte.Params)), rows: w.newPagedRows(counters, len(cte.Result))}
		was := w.restarted
		w.restarted = len(cte.Params) > 0
		c.input, w.restarted = w.results(cte.Body), was
		w.lazyCTEs[cte.Index], w.cleanups = c, append(w.cleanups, c.forget)
	}
	c := w.lazyCTEs[cte.Index]
	return &lazyCTEScan{cte: c, reader: pagedReader{cursor: pageCursor{rows: c.rows}}}
}

// wholeCTEScan reads a CTE that the first to need it computes to its end.
type wholeCTEScan struct {
	*worker
	cte      *plan.CTE
	scan     spoolScan
	counters *explain.Counters
}

func (s *wholeCTEScan) open() error {
	s.scan.spool = nil
	return nil
}

func (s *wholeCTEScan) close() { s.scan.close() }

func (s *wholeCTEScan) next(wanted int) (*types.Batch, error) {
	if s.scan.spool == nil {
		result, err := s.ctes[s.cte.Index].get(func() (*queryResult, error) { return s.computeCTE(s.cte, s.counters) })
		if err != nil {
			return nil, err
		}
		s.scan.start(&result.rows)
	}
	return s.scan.next(wanted)
}

// A lazyCTE is as many of a CTE's rows as the furthest of its scans has wanted. It is the leader's.
type lazyCTE struct {
	*worker
	node           *plan.CTE
	input          operator
	params         []types.Value // that the rows are for
	rows           *pagedRows
	started, ended bool
}

// forget closes the input, which may have kept something that held only for these parameters.
func (c *lazyCTE) forget() {
	if c.started {
		c.input.close()
		c.rows.reset()
		clear(c.params)
	}
	c.started, c.ended = false, false
}

// reach computes the rows up to the given one, if there are so many, for the present outer values.
func (c *lazyCTE) reach(row, wanted int) error {
	if !c.started || !slices.EqualFunc(c.params, c.node.Params, c.isOuter) {
		c.forget()
		for i, id := range c.node.Params {
			c.params[i] = c.env.Outer[id]
		}
		c.started = true
		if err := c.input.open(); err != nil {
			return err
		}
	}
	for !c.ended && c.rows.end <= row {
		batch, err := c.input.next(wanted)
		if batch != nil {
			err = c.rows.add(batch.Columns, batch.Sel)
		}
		if err != nil {
			return err
		}
		if c.ended = batch == nil; c.ended {
			c.input.close()
		}
	}
	return nil
}

func (c *lazyCTE) isOuter(value types.Value, id expr.ColumnID) bool { return c.env.Outer[id] == value }

// A renewal forgets the rows of some CTEs each time that their query starts.
type renewal struct {
	operator
	run  *Run
	ctes []*plan.CTE
}

func (w *worker) renewing(query operator, ctes []*plan.CTE) operator {
	if ctes == nil {
		return query
	}
	return &renewal{query, w.Run, ctes}
}

func (r *renewal) open() error {
	for _, c := range r.run.lazyCTEs {
		if c != nil && slices.Contains(r.ctes, c.node) {
			c.forget()
		}
	}
	return r.operator.open()
}

type lazyCTEScan struct {
	cte    *lazyCTE
	reader pagedReader
}

func (s *lazyCTEScan) open() error {
	s.reader.row = 0
	return nil
}

func (s *lazyCTEScan) close() { s.reader.cursor.page = nil }

func (s *lazyCTEScan) next(wanted int) (*types.Batch, error) {
	if err := s.cte.reach(s.reader.row, wanted); err != nil {
		return nil, err
	}
	return s.reader.next(s.cte.rows.end, wanted)
}

// A pagedReader copies rows out of pages, which may grow or leave memory while its batch is in use.
type pagedReader struct {
	cursor pageCursor
	row    int // the next to give
	copies storeReader
}

// next returns some of the rows before end, or nil.
func (r *pagedReader) next(end, wanted int) (*types.Batch, error) {
	if err := r.cursor.rows.env.Interrupted(); err != nil || r.row >= end {
		return nil, err
	}
	sel, err := r.cursor.stretch(r.row, min(end, r.row+wanted))
	if err != nil {
		return nil, err
	}
	r.row += len(sel)
	return r.copies.gather(&r.cursor.page.store, sel), nil
}
