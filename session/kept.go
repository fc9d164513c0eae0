package session

import (
	"slices"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor"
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
