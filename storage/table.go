package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/txn"
)

// Table is a table's rows. Its methods may be called concurrently.
type Table struct {
	relation
	columns []Column
	source  extent.Source[block.Block]
	blocks  atomic.Pointer[[]*tableBlock]

	live, dead, bytes, changes atomic.Int64
	// queued counts the transactions in the queues of its rows.
	queued atomic.Int32

	inserting sync.Mutex
	roomy     []*tableBlock // blocks that may not be full, under inserting
	vacuuming sync.Mutex
}

// tableBlock is a block and what is known of it without loading or latching it.
type tableBlock struct {
	extent.Page[block.Block, *block.Block]
	table   *Table
	number  int
	summary block.Summary // under the latch

	newest     atomic.Uint64 // the highest undo position that any slot has had
	sweptAt    atomic.Uint64 // the ticket of the moment when vacuum last freed slots
	rows, dead atomic.Int32
	full       atomic.Bool

	// Under the table's insertion mutex.
	offered, quarantined bool
}

func newTable(e *Engine, id RelID, columns []Column) *Table {
	t := &Table{relation: relation{engine: e, id: id}, columns: columns}
	t.source.Decode = func(data []byte) (*block.Block, error) { return block.Decode(columns, data) }
	t.blocks.Store(new([]*tableBlock))
	return t
}

// Columns returns the layout, which the caller must not change.
func (t *Table) Columns() []Column { return t.columns }

// Blocks is the number of blocks, which never decreases.
func (t *Table) Blocks() int { return len(*t.blocks.Load()) }

// LiveRows counts the rows that there would be if every open transaction committed.
func (t *Table) LiveRows() int64 { return t.live.Load() }

// DeadRows counts the slots that wait for vacuum.
func (t *Table) DeadRows() int64 { return t.dead.Load() }

// Changes counts the rows written since Open. It never decreases.
func (t *Table) Changes() int64 { return t.changes.Load() }

// Bytes is the size of the live and dead rows, before compression.
func (t *Table) Bytes() int64 { return t.bytes.Load() }

// AllVisible reports whether snap sees the row of every index entry that points into the block.
func (t *Table) AllVisible(snap *Snapshot, block int) bool {
	// Vacuum sets sweptAt before it lowers dead, so they are read in the other order.
	p := t.block(block)
	return p != nil && p.settled(snap) && p.dead.Load() == 0 && snap.After(txn.Ticket(p.sweptAt.Load()))
}

// settled reports whether snap sees every change that the block has had.
func (p *tableBlock) settled(snap *Snapshot) bool { return snap.Settled(txn.Position(p.newest.Load())) }

// block returns a block, or nil if there is none.
func (t *Table) block(number int) *tableBlock {
	if blocks := *t.blocks.Load(); uint(number) < uint(len(blocks)) {
		return blocks[number]
	}
	return nil
}

func (t *Table) addBlock(summary block.Summary) *tableBlock {
	p := &tableBlock{table: t, number: t.Blocks()}
	p.summarize(summary)
	p.offer()
	return p
}

// publish lets readers find a new block.
func (p *tableBlock) publish() {
	blocks := append(*p.table.blocks.Load(), p)
	p.table.blocks.Store(&blocks)
}

// get returns the block, loading it if need be. The latch is held.
func (p *tableBlock) get() (*block.Block, error) {
	b, err := p.Get(&p.table.source)
	if err != nil {
		return nil, diskError(err, "could not read block %d of storage relation %d", p.number, p.table.id)
	}
	return b, nil
}

func (p *tableBlock) summarize(s block.Summary) {
	t, old := p.table, p.summary
	if s == old {
		return
	}
	p.summary = s
	p.rows.Store(int32(s.Rows()))
	p.dead.Store(s.Dead)
	p.full.Store(s.Full())
	t.live.Add(int64(s.Live - old.Live))
	t.dead.Add(int64(s.Dead - old.Dead))
	t.bytes.Add(s.Bytes - old.Bytes)
}

// offer lists the block for insertions, if it has room. The insertion mutex is held.
func (p *tableBlock) offer() {
	if !p.offered && !p.full.Load() {
		p.offered, p.table.roomy = true, append(p.table.roomy, p)
	}
}

// reusable reports whether no open snapshot may still hold the id of a slot that vacuum freed.
func (p *tableBlock) reusable() bool {
	p.quarantined = p.quarantined && !p.table.engine.txns.Outlived(txn.Ticket(p.sweptAt.Load()))
	return !p.quarantined
}

// target returns a block with a slot for a new row. The insertion mutex is held.
func (t *Table) target(tx *Tx) *tableBlock {
	for len(t.roomy) > 0 {
		i := 0
		if !t.roomy[i].reusable() {
			if i = len(t.roomy) - 1; !t.roomy[i].reusable() {
				break
			}
		}
		p := t.roomy[i]
		if !p.full.Load() {
			return p
		}
		p.offered, t.roomy = false, slices.Delete(t.roomy, i, i+1)
	}
	tx.log(recordExtend, t.id, nil)
	return t.applyExtend()
}
