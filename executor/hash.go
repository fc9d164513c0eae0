package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A hashTable is the inner side of a hash join. Those who arrive while it is being filled may help;
// the last of them to finish indexes the rows, and everyone else waits for that.
type hashTable struct {
	mu      sync.Mutex
	ready   chan struct{} // closed once the rows are indexed or on disk; nil until someone arrives
	filling int           // participants
	sealed  bool          // too late to help
	parts   []hashPart

	innerSide
	account spill.Account

	probing int  // participants
	probed  bool // and nobody will again
	// For a join whose participants share the giving of inner rows.
	marked chan struct{} // closed once it is probed
	swept  atomic.Int64  // inner rows that somebody has claimed

	// The rest is for a table that does not fit in memory.
	spilled      atomic.Bool
	inner, outer []spill.Tape // by partition
	ranges       []hashtable.KeyRange
	filterBytes  int
	partitioned  chan struct{} // closed once outer is complete
	claimed      atomic.Int32  // partitions
	batches      atomic.Int64  // for EXPLAIN
}

// A hashPart is what one participant has read. Its rows have the Hash's output columns, then its keys.
type hashPart struct {
	rows    store
	account spill.Account
}

// An innerSide is some inner rows in memory, ready to be probed.
type innerSide struct {
	rows    store
	index   *hashtable.Index
	matched []atomic.Bool // for each row, if the join gives rows by whether they matched
}

// newInnerSide takes over rows that have so many columns before their keys.
func newInnerSide(rows store, width int, trackMatches bool) innerSide {
	side := innerSide{rows: rows, index: hashtable.NewIndex(rows.columns[width:], rows.rows)}
	for _, key := range rows.columns[width:] {
		*key = types.Vector{}
	}
	if side.rows.columns = rows.columns[:width]; trackMatches {
		side.matched = make([]atomic.Bool, rows.rows)
	}
	return side
}

func (s *innerSide) bytes() int { return s.rows.bytes() + s.index.Bytes() + 4*len(s.matched) }

// hashBuilder is one participant's means to fill a hashTable.
type hashBuilder struct {
	*worker
	node     *plan.Hash
	input    operator
	payload  picker
	keys     *hashKeys
	account  spill.Account // for its tapes
	counters *explain.Counters
}

func (w *worker) newHashBuilder(n *plan.Hash) *hashBuilder {
	layout := n.Input().Info().Output
	counters := w.countersOf(n)
	return &hashBuilder{
		worker: w, node: n, input: w.build(n.Input()), payload: newPicker(n.Output, layout), keys: w.newHashKeys(n.Keys, layout),
		account: w.newAccount(counters), counters: counters,
	}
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
	part := hashPart{newStore(len(b.node.Output) + len(b.node.Keys)), b.newAccount(b.counters)}
	rows, err := b.read(t, &part)
	if err != nil {
		part.account.Release()
		return err
	}
	t.mu.Lock()
	t.parts = append(t.parts, part)
	t.filling--
	t.sealed = t.filling == 0
	last := t.sealed
	t.mu.Unlock()
	if last {
		err = b.seal(t, trackMatches)
	}
	b.counters.AddLoop(rows, time.Since(began))
	return err
}

// read puts the participant's rows in its part until anyone's do not fit, and then on the table's tapes.
func (b *hashBuilder) read(t *hashTable, part *hashPart) (rows int, err error) {
	var columns []*types.Vector
	var out *innerWriter
	err = drain(b.input, func(batch *types.Batch) error {
		keys, err := b.keys.eval(batch.Columns, batch.Sel)
		if err != nil {
			return err
		}
		columns = append(append(columns[:0], b.payload.pick(batch.Columns)...), keys...)
		if rows += len(batch.Sel); out != nil {
			return out.add(columns, batch.Sel)
		}
		if part.rows.keep(&b.space, columns, batch.Sel); part.account.Hold(rows, b.bytesOf(&part.rows)) && !t.spilled.Load() {
			return nil
		}
		t.spilled.Store(true)
		out = b.newInnerWriter()
		return out.take(part)
	})
	if out != nil && err == nil {
		err = out.finish(t)
	}
	return rows, err
}

// bytesOf is about what some rows will take with their index.
func (b *hashBuilder) bytesOf(rows *store) int {
	return rows.bytes() + hashtable.IndexBytes(rows.rows, len(b.node.Keys))
}

func (b *hashBuilder) seal(t *hashTable, trackMatches bool) error {
	if t.account = b.newAccount(b.counters); !t.spilled.Load() {
		b.sealInMemory(t, trackMatches)
	} else if err := b.sealSpilled(t); err != nil {
		return err
	}
	t.parts = nil
	close(t.ready)
	return nil
}

func (b *hashBuilder) sealInMemory(t *hashTable, trackMatches bool) {
	slices.SortFunc(t.parts, func(a, b hashPart) int { return b.rows.rows - a.rows.rows })
	all := t.parts[0].rows
	for i := range t.parts {
		part := &t.parts[i]
		if i > 0 && part.rows.rows > 0 {
			all.add(part.rows.columns, appendRange(nil, 0, part.rows.rows))
			all.text += part.rows.text
		}
		part.rows = store{}
		part.account.Release()
	}
	t.innerSide = newInnerSide(all, len(b.node.Output), trackMatches)
	t.account.Hold(all.rows, t.bytes())
	for key, number := range b.node.KeyFilters {
		if number >= 0 {
			b.keyFilters[number].Store(t.index.Filter(key))
		}
	}
	b.report(t, &t.innerSide)
}

// report tells EXPLAIN of rows that are in memory.
func (b *hashBuilder) report(t *hashTable, side *innerSide) {
	b.counters.Memory, b.counters.Batches = max(b.counters.Memory, side.bytes()), int(t.batches.Load())
}

// restart readies the table of a join that is not partial for other outer rows.
func (t *hashTable) restart(space *spill.Space) {
	clear(t.matched)
	if t.probing, t.probed = 0, false; t.spilled.Load() {
		freeTapes(space, t.outer)
		t.outer, t.partitioned = nil, make(chan struct{})
		t.claimed.Store(0)
	}
}

// release lets go of the rows, which nobody may be using.
func (t *hashTable) release(space *spill.Space) {
	for i := range t.parts {
		t.parts[i].account.Release()
	}
	t.account.Release()
	freeTapes(space, t.inner)
	freeTapes(space, t.outer)
	t.innerSide = innerSide{}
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
	if t.probed = t.probing == 0; t.probed && t.marked != nil {
		close(t.marked)
	}
	return t.probed
}

// awaitMarks returns once every participant has ended its probing.
func (t *hashTable) awaitMarks(env *expr.Env) error {
	t.mu.Lock()
	if t.marked == nil && !t.probed {
		t.marked = make(chan struct{})
	}
	marked := t.marked
	t.mu.Unlock()
	if marked == nil {
		return nil
	}
	select {
	case <-marked:
		return nil
	case <-env.Context.Done():
		return env.Interrupted()
	}
}

// addOuter is endProbing for a participant that has partitioned its outer rows.
func (t *hashTable) addOuter(tapes []spill.Tape) {
	t.mu.Lock()
	t.outer = appendTapes(t.outer, tapes)
	t.mu.Unlock()
	if t.endProbing() {
		close(t.partitioned)
	}
}
