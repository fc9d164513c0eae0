package storage

import (
	"slices"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// tableBlock is a block and what is known of it without loading or latching it.
type tableBlock struct {
	*cache.Page[block.Block]
	table *Table

	// newest is the highest undo position that any slot has had. It starts at zero, since a table
	// that is opened or copied has no snapshot older than its rows.
	newest     atomic.Uint64
	sweptAt    atomic.Uint64 // the ticket of the moment when vacuum last freed slots
	rows, dead atomic.Int32
	full       atomic.Bool

	locks []*rowLocks // under the latch

	// Under the table's insertion mutex.
	offered, quarantined bool
}

func (t *Table) open(page *cache.Page[block.Block]) *tableBlock {
	p := &tableBlock{Page: page, table: t}
	p.publish(block.Summary(page.Summary()))
	return p
}

func (p *tableBlock) publish(s block.Summary) {
	p.rows.Store(int32(s.Rows()))
	p.dead.Store(s.Dead)
	p.full.Store(s.Full())
}

// settled reports whether snap sees every change that the block has had.
func (p *tableBlock) settled(snap *Snapshot) bool { return snap.Settled(txn.Position(p.newest.Load())) }

// read returns the block with some columns loaded. Passing says that it is part of a big scan. The
// latch is held.
func (p *tableBlock) read(columns []int, passing bool, usage *Usage) (*block.Block, error) {
	b := p.Cached(passing)
	if b == nil || !b.Holds(columns) {
		return p.Load(cache.Need{Partial: true, Columns: slices.Clone(columns), Passing: passing}, usage)
	}
	if usage != nil {
		usage.Hits++
	}
	return b, nil
}

// whole returns the block with every column of the table, ready for Change. The write latch is held,
// in an operation.
func (p *tableBlock) whole(usage *Usage) (b *block.Block, err error) {
	if b = p.Cached(false); b == nil || !b.Whole() {
		if b, err = p.Load(cache.Need{}, usage); err != nil {
			return nil, err
		}
	} else if usage != nil {
		usage.Hits++
	}
	if l := p.table.layout.Load(); b.Width() < len(l.columns) {
		b = p.Change(b, usage)
		for column := b.Width(); column < len(l.columns); column++ {
			b.Widen(l.columns[column], l.addedAt(column).fill)
		}
		p.changed(b)
	}
	return b, nil
}

// changed ends a change of the block.
func (p *tableBlock) changed(b *block.Block) {
	before, now := p.Summary(), b.Summary()
	if p.Changed(b, cache.Summary(now)); now != block.Summary(before) {
		p.publish(now)
		p.table.count(cache.Summary(now), before)
	}
}

// offer lists the block for insertions, if it has room. The insertion mutex is held.
func (p *tableBlock) offer() {
	if !p.offered && !p.full.Load() {
		p.offered, p.table.roomy = true, append(p.table.roomy, int32(p.Number()))
	}
}

// reusable reports whether no open snapshot may still hold the id of a slot that vacuum freed.
func (p *tableBlock) reusable() bool {
	p.quarantined = p.quarantined && !p.table.engine.txns.Outlived(txn.Ticket(p.sweptAt.Load()))
	return !p.quarantined
}

// blockCodec stores table blocks: the head is an extent's first part, and each column another.
type blockCodec struct{ engine *Engine }

// horizon is where the undo positions begin that a block must keep.
func (c blockCodec) horizon() txn.Position {
	start := c.engine.txns.Undo.Start()
	if kept := txn.Position(c.engine.undoKept.Load()); kept != 0 {
		return min(start, kept)
	}
	return start
}

func (c blockCodec) Clone(b *block.Block) *block.Block { return b.Clone(c.horizon()) }
func (blockCodec) Footprint(b *block.Block) int        { return b.Footprint() }

func (c blockCodec) Encode(b *block.Block, w *extent.Writer) {
	w.Part(func(dst []byte) []byte { return b.AppendHead(dst, c.horizon()) })
	var scratch types.Vector
	for column := range b.Width() {
		w.Part(func(dst []byte) []byte { return b.AppendColumn(dst, column, &scratch) })
	}
}

func (c blockCodec) Decode(r *extent.Reader, b *block.Block, need cache.Need) (*block.Block, error) {
	if b == nil {
		head, err := r.Part(0)
		if err != nil {
			return nil, err
		}
		if b, err = block.DecodeHead(head, c.horizon()); err != nil {
			return nil, err
		}
	}
	columns := need.Columns
	for column := 0; !need.Partial && column < b.Width(); column++ {
		columns = append(columns, column)
	}
	return b.Loaded(columns, func(column int) ([]byte, error) { return r.Part(1 + column) })
}
