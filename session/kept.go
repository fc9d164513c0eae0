package session

import (
	"slices"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// keptRows is rows that are all added and then read once. It is an expr.RowReader.
type keptRows struct {
	backlog     *executor.Backlog
	added, read int64
	// An operator that was left reading them may pass to another session, and close them again there.
	closed atomic.Bool
}

func (f *frame) newKeptRows(columns int) *keptRows {
	return &keptRows{backlog: executor.NewBacklog(f.Database.Engine(), f.Settings.WorkMem, columns)}
}

func (k *keptRows) add(batch *types.Batch) error {
	k.added += int64(len(batch.Sel))
	return k.backlog.Add(batch)
}

func (k *keptRows) Next(limit int) (*types.Batch, error) {
	if k.read == k.added {
		return nil, nil
	}
	batch, err := k.backlog.Read(k.read, limit, false)
	if err == nil {
		k.read += int64(len(batch.Sel))
	}
	return batch, err
}

func (k *keptRows) Close() {
	if k != nil && !k.closed.Swap(true) {
		k.backlog.Close()
		k.backlog = nil
	}
}

// own has the result of a function closed with the calling statement, if it is not read to its end.
func (c *caller) own(result *keptRows) {
	c.results = append(slices.DeleteFunc(c.results, func(k *keptRows) bool { return k.closed.Load() }), result)
}

func (c *caller) closeResults() {
	for _, result := range c.results {
		result.Close()
	}
	c.results = nil
}

// makeRoom moves the rows of a SQL function's result out of its vectors, unless they are few.
func (c *call) makeRoom(coming int) error {
	const few = 64
	rows := c.out[0].Len()
	if rows < few && rows+coming <= types.BatchSize {
		return nil
	}
	if c.kept == nil {
		c.kept = c.newKeptRows(len(c.out))
	}
	err := c.kept.add(&types.Batch{Columns: c.out, Sel: types.All(rows)})
	for i, t := range c.function.ResultTypes() {
		c.out[i].Reset(t.Kind, 0)
	}
	return err
}

// earlier hands the kept rows of a call that has ended to its caller.
func (c *call) earlier(to *caller, err error) (expr.RowReader, error) {
	if c.kept == nil || err != nil {
		c.kept.Close()
		return nil, err
	}
	to.own(c.kept)
	return c.kept, nil
}
