package executor

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A deal is the rows of a Redistribute, in a partition for each participant. Those who arrive while
// it is being made help, and give no row until it is complete, so nobody waits for one who is
// suspended. Each then claims partitions until none is left.
type deal struct {
	mu      sync.Mutex
	dealers int
	sealed  bool
	ready   chan struct{} // closed once it is sealed
	hands   [][]*hand     // by partition
	rows    int

	claimed      atomic.Int32
	claimedEmpty atomic.Bool
}

// A hand is the rows that one participant has dealt to one partition.
type hand struct {
	batches []store
	bytes   int // of those, but for the last while it is being filled
	account spill.Account
	tape    spill.Tape
}

func (d *deal) join() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.sealed {
		d.dealers++
	}
	return !d.sealed
}

func (d *deal) add(hands []hand, rows int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range hands {
		d.hands[i] = append(d.hands[i], &hands[i])
	}
	d.rows += rows
	if d.dealers--; d.dealers == 0 {
		d.sealed = true
		close(d.ready)
	}
}

// claimEmpty is true for one of those who have read all that they could, if there was no row at all.
func (d *deal) claimEmpty() bool { return d.rows == 0 && !d.claimedEmpty.Swap(true) }

// release lets go of the rows, which nobody may be using.
func (d *deal) release(space *spill.Space) {
	for _, partition := range d.hands {
		for _, h := range partition {
			h.account.Release()
			space.Free(&h.tape)
		}
	}
}

func (w *worker) dealOf(n *plan.Redistribute) *deal {
	return sharedState(w, n, &deal{ready: make(chan struct{}), hands: make([][]*hand, w.team.size)})
}

// redistribute gives a participant all the rows that have some of the keys.
type redistribute struct {
	*worker
	node     *plan.Redistribute
	counters *explain.Counters
	input    operator
	keys     *hashKeys
	payload  picker
	account  spill.Account // for the rows that it is dealing

	deal    *deal
	unread  []*hand // of the partition that it has claimed
	tape    tapeScan
	reading bool // the tape of the first of those
	batch   types.Batch
}

func (w *worker) newRedistribute(n *plan.Redistribute, counters *explain.Counters) *redistribute {
	layout := n.Input().Info().Output
	return &redistribute{
		worker: w, node: n, counters: counters, input: w.build(n.Input()), keys: w.newHashKeys(n.Keys, layout),
		payload: newPicker(n.Output, layout), account: w.newAccount(counters), tape: w.newTapeScan(counters, len(n.Output)),
	}
}

// open is called once, since the node is partial.
func (r *redistribute) open() error { return nil }

func (r *redistribute) close() {
	r.account.Release()
	r.tape.close()
	r.input.close()
}

func (r *redistribute) next(wanted int) (*types.Batch, error) {
	if r.deal == nil {
		if err := r.await(); err != nil {
			return nil, err
		}
	}
	for {
		if err := r.env.Interrupted(); err != nil {
			return nil, err
		}
		if len(r.unread) == 0 {
			partition := int(r.deal.claimed.Add(1)) - 1
			if partition >= len(r.deal.hands) {
				return nil, nil
			}
			r.unread = r.deal.hands[partition]
		}
		if batch, err := r.read(r.unread[0], wanted); batch != nil || err != nil {
			return batch, err
		}
		r.unread, r.reading = r.unread[1:], false
	}
}

// read gives some rows of a hand, and lets go of them, so that the consumer has their memory.
func (r *redistribute) read(h *hand, wanted int) (*types.Batch, error) {
	if len(h.batches) > 0 {
		first := h.batches[0]
		h.batches[0], h.batches, h.bytes = store{}, h.batches[1:], h.bytes-first.bytes()
		h.account.Hold(0, h.bytes)
		r.batch = types.Batch{Columns: first.columns, Sel: types.All(first.rows)}
		return &r.batch, nil
	}
	if h.tape.Rows == 0 {
		return nil, nil
	}
	if !r.reading {
		r.tape.start(h.tape)
		r.reading = true
	}
	batch, err := r.tape.next(wanted)
	if batch == nil {
		r.space.Free(&h.tape)
	}
	return batch, err
}

// await returns once the deal is complete, having helped to make it if it could.
func (r *redistribute) await() error {
	if r.deal = r.dealOf(r.node); r.deal.join() {
		if err := r.dealInput(); err != nil {
			return err // The Gather now cancels those who wait.
		}
	}
	select {
	case <-r.deal.ready:
		return nil
	case <-r.env.Context.Done():
		return r.env.Interrupted()
	}
}

// dealInput keeps rows in memory until that is full, and then moves them and all later ones to tapes.
func (r *redistribute) dealInput() error {
	// No consumer's own partitions have this level, so they divide the rows differently.
	const level = -1
	hands, rows, onTape := make([]hand, r.team.size), 0, false
	partitioner := r.account.NewPartitioner(len(hands), level)
	err := drain(r.input, func(batch *types.Batch) error {
		keys, err := r.keys.eval(batch.Columns, batch.Sel)
		if err != nil {
			return err
		}
		columns, bytes := r.payload.pick(batch.Columns), 0
		if rows += len(batch.Sel); onTape {
			return partitioner.Add(keys, columns, batch.Sel)
		}
		for i, some := range partitioner.Divide(keys, batch.Sel) {
			bytes += hands[i].keep(&r.space, columns, some)
		}
		r.counters.Memory = max(r.counters.Memory, bytes)
		if onTape = !r.account.Hold(rows, bytes); onTape {
			return r.evict(hands, partitioner)
		}
		return nil
	})
	if err != nil {
		return err
	}
	tapes, err := partitioner.Finish()
	if err != nil {
		return err
	}
	r.account.Release()
	for i := range hands {
		h := &hands[i]
		h.bytes, h.account, h.tape = h.size(), r.newAccount(r.counters), tapes[i]
		h.account.Hold(0, h.bytes)
		r.counters.Disk += h.tape.Bytes
	}
	r.deal.add(hands, rows)
	return nil
}

func (r *redistribute) evict(hands []hand, to *spill.Partitioner) error {
	for i := range hands {
		for _, batch := range hands[i].batches {
			if err := to.AddTo(i, batch.columns, types.All(batch.rows)); err != nil {
				return err
			}
		}
		hands[i] = hand{}
	}
	r.account.Release()
	return nil
}

// keep adds at most a batch of rows, and returns the bytes of all so far.
func (h *hand) keep(space *spill.Space, columns []*types.Vector, rows []int32) int {
	if len(rows) > 0 {
		// Rows that fill a good part of a batch are not worth copying again to make room for more.
		if last := len(h.batches) - 1; last < 0 || h.batches[last].rows >= min(types.BatchSize/4, types.BatchSize-len(rows)) {
			h.bytes, h.batches = h.size(), append(h.batches, newStore(len(columns)))
		}
		h.batches[len(h.batches)-1].keep(space, columns, rows)
	}
	return h.size()
}

// size is for a hand that is being dealt.
func (h *hand) size() int {
	if len(h.batches) == 0 {
		return 0
	}
	return h.bytes + h.batches[len(h.batches)-1].bytes()
}
