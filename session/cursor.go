package session

import (
	"math"

	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const allRows = math.MaxInt64

// A cursor is a named portal's place among its rows, which are numbered from 1.
//
// Its query only ever runs forward, and no further than it is fetched. To go back, or to outlast its
// transaction, it needs a backlog. One that may scroll only because it scans a table starts without,
// since most never do, and reads the table again under the same snapshot at the first need.
type cursor struct {
	expr.Cursor
	plan   *readyPlan // nil unless it was declared, and once it is held
	failed bool

	at        int64 // 0 before the first row, and read+1 after the last
	read      int64 // the rows that the query has given
	exhausted bool
	current   []types.Value // of the row that it is on, the ctid in each of its binding's rowSources

	backlog *executor.Backlog
	skipped int64 // the rows before the backlog's first
}

func (c *cursor) onRow() bool { return c.at > 0 && c.at <= c.read }

func (c *cursor) checkScrollable() error {
	if c.Scrollable {
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").WithHint("Declare it with SCROLL option to enable backward scan.")
}

// forward moves over at most limit rows and returns them, or nil at the end.
func (p *portal) forward(limit int) (batch *types.Batch, err error) {
	c := p.cursor
	if c.at < c.read {
		batch, err = c.backlog.Read(c.at-c.skipped, limit, false)
	} else {
		batch, err = p.readMore(limit)
	}
	if batch == nil || err != nil {
		c.at = c.read + 1
		return nil, err
	}
	c.at += int64(len(batch.Sel))
	p.noteCurrent(batch)
	return batch, nil
}

// backward is forward the other way, for a cursor that has a backlog of all its rows.
func (p *portal) backward(limit int) (*types.Batch, error) {
	c := p.cursor
	if c.at <= 1 {
		c.at = 0
		return nil, nil
	}
	batch, err := c.backlog.Read(c.at-2, limit, true)
	if err == nil {
		c.at -= int64(len(batch.Sel))
		p.noteCurrent(batch)
	}
	return batch, err
}

func (p *portal) noteCurrent(batch *types.Batch) {
	c := p.cursor
	if c.current = c.current[:0]; c.plan != nil {
		for _, column := range batch.Columns[len(p.result.Columns):] {
			c.current = append(c.current, column.Get(batch.Sel[len(batch.Sel)-1]))
		}
	}
}

// readMore takes rows from the query, and adds them to the backlog if there is one.
func (p *portal) readMore(limit int) (*types.Batch, error) {
	c := p.cursor
	if c.exhausted {
		return nil, nil
	}
	batch, err := p.pull(limit)
	if c.exhausted = batch == nil; c.exhausted || err != nil {
		return nil, err
	}
	if c.read += int64(len(batch.Sel)); c.backlog != nil {
		err = c.backlog.Add(batch)
	}
	return batch, err
}

// readTo runs the query until it has given so many rows, or its last.
func (p *portal) readTo(rows int64) (err error) {
	for c := p.cursor; c.read < rows && !c.exhausted && err == nil; {
		_, err = p.readMore(int(min(rows-c.read, types.BatchSize)))
	}
	return err
}

// keepRest gives a declared cursor a backlog of the rows that its query has yet to give.
func (p *portal) keepRest() {
	c := p.cursor
	c.backlog, c.skipped = executor.NewBacklog(p.Database.Engine(), p.Settings.WorkMem, len(c.plan.Result)), c.read
}

// keepAll gives a scrollable cursor a backlog from its first row on.
func (p *portal) keepAll() (err error) {
	c := p.cursor
	if err := c.checkScrollable(); err != nil || c.backlog != nil {
		return err
	}
	reached := c.at
	if c.read > 0 {
		p.finish()
		run, err := c.plan.Start(&p.Context)
		if err != nil {
			return err
		}
		p.stage, p.run, c.read, c.exhausted = started, run, 0, false
	}
	p.keepRest()
	err = p.readTo(reached)
	c.at = min(reached, c.read+1)
	return err
}

// seek goes to a row without returning any, or as far as there are rows.
func (p *portal) seek(row int64) error {
	c := p.cursor
	if row = max(row, 0); row == c.at {
		return nil
	}
	if row < c.at {
		if err := p.keepAll(); err != nil {
			return err
		}
	}
	if c.at = 0; row == 0 {
		return nil
	}
	if err := p.readTo(row - 1); err != nil {
		return err
	}
	c.at = min(row-1, c.read)
	_, err := p.forward(1)
	return err
}
