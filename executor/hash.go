package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A hashTable is the inner side of a hash join. Those who arrive while it is being filled may help;
// the last of them to finish indexes the rows, and everyone else waits for that.
type hashTable struct {
	mu      sync.Mutex
	ready   chan struct{} // closed once rows and index are set; nil until someone arrives
	filling int           // participants
	sealed  bool          // too late to help
	parts   []store       // each has the Hash's output columns, then its keys

	rows    store
	index   *hashtable.Index
	matched []atomic.Bool // for each row, if the join gives rows by whether they matched

	probing int  // participants
	probed  bool // and nobody will again
}

// hashBuilder is one participant's means to fill a hashTable.
type hashBuilder struct {
	*worker
	node     *plan.Hash
	input    operator
	payload  picker
	keys     *hashKeys
	counters *explain.Counters // or nil
}

func (w *worker) newHashBuilder(n *plan.Hash) *hashBuilder {
	layout := n.Input().Info().Output
	b := &hashBuilder{worker: w, node: n, input: w.build(n.Input()), payload: newPicker(n.Output, layout), keys: w.newHashKeys(n.Keys, layout)}
	if w.profile != nil {
		b.counters = w.profile.Counters(n, w.number)
	}
	return b
}

// await returns once the table is ready, having helped to fill it if it could.
func (b *hashBuilder) await(t *hashTable, trackMatches bool) error {
	t.mu.Lock()
	helps := t.ready == nil || !t.sealed && b.node.Workers > 0
	if t.ready == nil {
		t.ready = make(chan struct{})
	}
	if helps {
		t.filling++
	}
	t.mu.Unlock()
	if helps {
		if err := b.help(t, trackMatches); err != nil {
			return err // The Gather, if there is one, now cancels those who wait.
		}
	}
	select {
	case <-t.ready:
		return nil
	case <-b.env.Context.Done():
		return b.env.Interrupted()
	}
}

func (b *hashBuilder) help(t *hashTable, trackMatches bool) error {
	began := time.Now()
	part, columns := newStore(len(b.node.Output)+len(b.node.Keys)), []*types.Vector(nil)
	err := drain(b.input, func(batch *types.Batch) error {
		keys, err := b.keys.eval(batch.Columns, batch.Sel)
		if err == nil {
			columns = append(append(columns[:0], b.payload.pick(batch.Columns)...), keys...)
			part.add(columns, batch.Sel)
		}
		return err
	})
	if err != nil {
		return err
	}
	t.mu.Lock()
	t.parts = append(t.parts, part)
	t.filling--
	t.sealed = t.filling == 0
	last := t.sealed
	t.mu.Unlock()
	if last {
		b.seal(t, trackMatches)
	}
	if b.counters != nil {
		b.counters.AddLoop(part.rows, time.Since(began))
	}
	return nil
}

func (b *hashBuilder) seal(t *hashTable, trackMatches bool) {
	slices.SortFunc(t.parts, func(a, b store) int { return b.rows - a.rows })
	all := t.parts[0]
	for _, part := range t.parts[1:] {
		if part.rows > 0 {
			all.add(part.columns, appendRange(nil, 0, part.rows))
		}
	}
	width := len(b.node.Output)
	t.parts, t.rows, t.index = nil, store{all.columns[:width:width], all.rows}, hashtable.NewIndex(all.columns[width:], all.rows)
	clear(all.columns[width:])
	if trackMatches {
		t.matched = make([]atomic.Bool, all.rows)
	}
	for key, number := range b.node.KeyFilters {
		if number >= 0 {
			b.keyFilters[number].Store(t.index.Filter(key))
		}
	}
	if b.counters != nil {
		b.counters.Memory = t.rows.bytes() + t.index.Bytes()
	}
	close(t.ready)
}

// startProbing reports whether any outer rows may be left.
func (t *hashTable) startProbing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.probed {
		t.probing++
	}
	return !t.probed
}

// endProbing reports whether the caller is the last, so that every match is now marked.
func (t *hashTable) endProbing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.probing--
	t.probed = t.probing == 0
	return t.probed
}
