package storage

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Table is a table's rows. Its methods may be called concurrently.
type Table struct {
	relation
	layout atomic.Pointer[layout]
	pages  *cache.Map[block.Block, tableBlock]

	live, dead, bytes, changes atomic.Int64
	// queued counts the transactions in the queues of its rows.
	queued atomic.Int32

	inserting sync.Mutex
	roomy     []int32 // blocks that may not be full, under inserting
	vacuuming sync.Mutex
	// backdating keeps new rows from pointing to their undo. See Backdate.
	backdating  bool
	description atomic.Pointer[Description] // the last that Describe made
}

func newTable(i identity, l *layout) *Table {
	t := new(Table)
	t.init(i)
	t.layout.Store(l)
	t.pages = cache.NewMap(i.home(), blockCodec{t.engine}, t.open)
	return t
}

// Columns returns the layout, which the caller must not change.
func (t *Table) Columns() []Column { return t.layout.Load().columns }

// Blocks is the number of blocks, which never decreases.
func (t *Table) Blocks() int { return t.pages.Len() }

// LiveRows counts the rows that there would be if every open transaction committed.
func (t *Table) LiveRows() int64 { return t.live.Load() }

// DeadRows counts the slots that wait for vacuum.
func (t *Table) DeadRows() int64 { return t.dead.Load() }

// Changes counts the rows written since Open. It never decreases.
func (t *Table) Changes() int64 { return t.changes.Load() }

// Bytes is the size of the live and dead rows and of the free slots among them, before compression.
func (t *Table) Bytes() int64 { return t.bytes.Load() }

// AllVisible reports whether snap sees the row of every index entry that points into the block. It never
// does for a serializable reader, whose rows Fetch must record.
func (t *Table) AllVisible(snap *Snapshot, block int) bool {
	// Vacuum sets sweptAt before it lowers dead, so they are read in the other order.
	p := t.block(block)
	return p != nil && snap.Serial == nil && p.settled(snap) && p.dead.Load() == 0 && snap.After(txn.Ticket(p.sweptAt.Load()))
}

// block returns a block, or nil if there is none.
func (t *Table) block(number int) *tableBlock { return t.pages.At(number) }

func (t *Table) count(now, before cache.Summary) {
	t.live.Add(int64(now.Live - before.Live))
	t.dead.Add(int64(now.Dead - before.Dead))
	t.bytes.Add(now.Size() - before.Size())
}

// target returns a block with a slot for a new row. The insertion mutex is held.
func (t *Table) target(tx *Tx) *tableBlock {
	for i := t.reusableBlock(); i >= 0; i = t.reusableBlock() {
		p := t.block(int(t.roomy[i]))
		if !p.full.Load() {
			return p
		}
		if p.offered = false; i == 0 {
			t.roomy = t.roomy[1:]
		} else {
			t.roomy = t.roomy[:i]
		}
	}
	t.log(tx, recordExtend, nil)
	tx.usage.Blocks.Dirtied++
	return t.applyExtend()
}

// reusableBlock returns the first or last place in roomy, with a block that is not quarantined, or
// -1. It searches only when neither end will do, which a new block at the last then mends.
func (t *Table) reusableBlock() int {
	reusable := func(number int32) bool { return t.block(int(number)).reusable() }
	switch last := len(t.roomy) - 1; {
	case last < 0:
		return -1
	case reusable(t.roomy[0]):
		return 0
	case reusable(t.roomy[last]):
		return last
	}
	i := slices.IndexFunc(t.roomy, reusable)
	if i > 0 {
		t.roomy[0], t.roomy[i], i = t.roomy[i], t.roomy[0], 0
	}
	return i
}

func (t *Table) blocks() cache.Blocks { return t.pages }

func (t *Table) share(i identity) stored {
	share := newTable(i, t.layout.Load())
	share.pages.ShareFrom(t.pages)
	share.live.Store(t.live.Load())
	share.dead.Store(t.dead.Load())
	share.bytes.Store(t.bytes.Load())
	share.roomy = slices.Clone(t.roomy)
	return share
}

func (t *Table) crashed() stored {
	if t.persistence == Unlogged {
		return newTable(t.in(t.database), t.layout.Load())
	}
	return t
}

func (t *Table) appendDefinition(dst []byte) []byte {
	return t.layout.Load().append(wire.Append(dst, tableKind))
}

func (t *Table) appendContents(dst []byte, written cache.Written) []byte {
	return t.pages.Append(dst, written)
}

func (t *Table) restoreContents(r *cache.Manifest) {
	t.pages.Restore(r, func(number int, s cache.Summary) {
		if t.count(s, cache.Summary{}); !block.Summary(s).Full() {
			t.roomy = append(t.roomy, int32(number))
		}
	})
	r.Check(t.pages.Count() == t.pages.Len())
}

func (t *Table) verify(report func(error)) {
	t.pages.Verify(func(b *block.Block, s cache.Summary) error {
		if b.Summary() != block.Summary(s) || !t.layout.Load().fits(b) {
			return fmt.Errorf("the block does not match the manifest: %w", wire.ErrMalformed)
		}
		return nil
	}, report)
}
