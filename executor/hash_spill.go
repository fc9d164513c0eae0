package executor

import (
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// An innerWriter partitions the inner rows of a hash join that do not fit in memory.
type innerWriter struct {
	node    *plan.Hash
	out     *spill.Partitioner
	ranges  []hashtable.KeyRange // of the keys that have a filter to publish
	present []int32
}

func (b *hashBuilder) newInnerWriter() *innerWriter {
	return &innerWriter{node: b.node, out: newJoinPartitioner(&b.account, b.node), ranges: make([]hashtable.KeyRange, len(b.node.KeyFilters))}
}

// newJoinPartitioner is for the first split of either side of a join.
func newJoinPartitioner(account *spill.Account, n *plan.Hash) *spill.Partitioner {
	if len(n.Keys) == 0 {
		return account.NewPartitioner(1, 0)
	}
	p := account.NewPartitioner(spill.MaxFanOut, 0)
	p.ScattersNulls = true
	return p
}

// add takes rows that have the Hash's output columns, and then its keys.
func (w *innerWriter) add(columns []*types.Vector, rows []int32) error {
	keys := columns[len(w.node.Output):]
	for key, number := range w.node.KeyFilters {
		if number >= 0 {
			w.ranges[key].Add(keys[key], withoutNulls(keys, rows, &w.present))
		}
	}
	return w.out.Add(keys, columns, rows)
}

// take writes a part, and lets go of it.
func (w *innerWriter) take(part *hashPart) error {
	err := part.rows.eachBatch(w.add)
	part.rows = store{}
	part.account.Release()
	return err
}

// finish hands the tapes over to the table.
func (w *innerWriter) finish(t *hashTable) error {
	tapes, err := w.out.Finish()
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.inner = appendTapes(t.inner, tapes); t.ranges == nil {
		t.ranges = make([]hashtable.KeyRange, len(w.ranges))
	}
	for key, keys := range w.ranges {
		t.ranges[key].Merge(keys)
	}
	return nil
}

// appendTapes adds one participant's partitions to those of the others.
func appendTapes(all, own []spill.Tape) []spill.Tape {
	if all == nil {
		return own
	}
	for i := range own {
		all[i].Append(own[i])
	}
	return all
}

// sealSpilled writes the parts of those who finished before the table overflowed.
func (b *hashBuilder) sealSpilled(t *hashTable) error {
	out := b.newInnerWriter()
	for i := range t.parts {
		if err := out.take(&t.parts[i]); err != nil {
			return err
		}
	}
	if err := out.finish(t); err != nil {
		return err
	}
	t.partitioned = make(chan struct{})
	t.batches.Store(int64(len(t.inner)))
	b.counters.Batches = len(t.inner)
	for key, number := range b.node.KeyFilters {
		if number < 0 {
			continue
		}
		filter, err := b.readKeyFilter(t, key)
		if err != nil {
			return err
		}
		b.keyFilters[number].Store(filter)
	}
	return nil
}

// readKeyFilter makes the filter of a key from the tapes, if one fits. It saves spilling the outer
// rows that it drops.
func (b *hashBuilder) readKeyFilter(t *hashTable, key int) (*hashtable.KeyFilter, error) {
	filter := t.ranges[key].NewFilter(t.account.Room() / 2 / len(b.node.Keys))
	if filter == nil {
		return nil, nil
	}
	t.filterBytes += filter.Bytes()
	t.account.Hold(0, t.filterBytes)
	var present []int32
	scan := b.newTapeScan(b.counters, len(b.node.Output)+len(b.node.Keys))
	for _, tape := range t.inner {
		scan.start(tape)
		err := consumeAll(&scan, func(batch *types.Batch) error {
			keys := batch.Columns[len(b.node.Output):]
			filter.Add(keys[key], withoutNulls(keys, batch.Sel, &present))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return filter, nil
}
