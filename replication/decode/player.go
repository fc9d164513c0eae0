package decode

import (
	"bytes"
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// maxExpanded is about how many bytes of large values a plugin is given at once.
const maxExpanded = 4 << 20

// player gives a transaction's entries to the plugin.
type player struct {
	*Decoder
	ctx context.Context

	// Scratch space.
	page    []byte
	rows    logical.Rows
	changes Changes
	packed  []packedColumn
}

// packedColumn is a vector that has packed values.
type packedColumn struct {
	vector *types.Vector
	column int
	old    bool
}

// chunks are those of one batch of a writer that no row has used yet.
type chunks struct {
	byRow map[storage.RowID]chunk
	used  bool // a change has followed them, so the next chunk begins another batch
}

// chunk has its data, or else its place in the buffer's file.
type chunk struct {
	data     []byte
	offset   int64
	size     int
	borrowed bool // data is part of a page
}

// play empties the buffer, and returns the position of its last entry.
func (p *player) play(tx *transaction, streaming bool) (last wal.LSN, err error) {
	if !tx.sent {
		tx.sent, p.stats.TotalTxns = true, p.stats.TotalTxns+1
	}
	err = tx.buffer.each(&p.page, func(e *entry) error {
		if p.ctx.Err() != nil {
			return context.Cause(p.ctx)
		}
		if last = e.at; streaming {
			tx.noteStreamed(e)
		}
		p.stats.TotalBytes += int64(entryOverhead + len(e.payload))
		return p.playEntry(tx, e)
	})
	if cap(p.page) > maxExpanded {
		p.page = nil
	}
	for row, c := range tx.chunks.byRow {
		if c.borrowed {
			tx.chunks.byRow[row] = chunk{data: bytes.Clone(c.data)}
		}
	}
	p.emptyBuffer(tx, len(tx.chunks.byRow) > 0)
	return last, err
}

// noteStreamed lists the subtransaction of an entry.
func (tx *transaction) noteStreamed(e *entry) {
	if e.xid == tx.XID || tx.seen[e.xid] {
		return
	}
	if tx.seen == nil {
		tx.seen = map[uint32]bool{}
	}
	tx.seen[e.xid] = true
	first := e.at
	if e.kind == logical.Message {
		first-- // It is the end of the record.
	}
	tx.streamed = append(tx.streamed, subtransaction{e.xid, first})
}

func (p *player) playEntry(tx *transaction, e *entry) error {
	switch e.kind {
	case logical.NewChunks, logical.OldChunk:
		return tx.chunks.add(e)
	case logical.Message:
		m, err := logical.ReadEmitted(e.payload)
		if err != nil {
			return err
		}
		return p.Plugin.Message(&tx.Transaction, &Message{LSN: e.at, XID: e.xid, Transactional: true, Prefix: m.Prefix, Content: m.Content})
	case logical.Truncate:
		t, err := p.truncation(e.payload)
		if t.LSN, t.XID = e.at, e.xid; err != nil || len(t.Tables) == 0 {
			return err
		}
		return p.Plugin.Truncate(&tx.Transaction, &t)
	}
	if tx.chunks.used = true; e.kind == unwantedRows {
		return nil
	}
	return p.playRows(tx, e)
}

// truncation returns one with the tables that the plugin wants.
func (d *Decoder) truncation(body []byte) (Truncate, error) {
	read, err := logical.ReadTruncation(body)
	truncate := Truncate{Cascade: read.Cascade, RestartIdentity: read.RestartIdentity}
	for i := 0; i < len(read.Descriptions) && err == nil; i++ {
		var t *table
		if t, err = d.describe(read.Descriptions[i]); err == nil && d.wants(t, catalog.OnTruncate) {
			truncate.Tables = append(truncate.Tables, t.Table)
		}
	}
	return truncate, err
}

func (cs *chunks) add(e *entry) error {
	if cs.used && len(cs.byRow) > 0 || cs.byRow == nil {
		cs.byRow = map[storage.RowID]chunk{}
	}
	cs.used = false
	return logical.EachChunk(e.kind, e.payload, func(row int64, start, end int) {
		if e.offset < 0 {
			cs.byRow[row] = chunk{data: e.payload[start:end], borrowed: true}
		} else {
			cs.byRow[row] = chunk{offset: e.offset + int64(start), size: end - start}
		}
	})
}

// takeChunk appends a chunk, which belongs to one value.
func (tx *transaction) takeChunk(dst []byte, row storage.RowID) ([]byte, error) {
	c, found := tx.chunks.byRow[row]
	if !found {
		return nil, wire.ErrMalformed
	}
	if delete(tx.chunks.byRow, row); c.size == 0 {
		return append(dst, c.data...), nil
	}
	dst = slices.Grow(dst, c.size)[:len(dst)+c.size]
	_, err := tx.buffer.file.ReadAt(dst[len(dst)-c.size:], c.offset)
	return dst, err
}

func (p *player) playRows(tx *transaction, e *entry) error {
	t, rows, c := e.table, &p.rows, &p.changes
	if err := rows.Read(e.kind, e.payload, t.layouts, t.Key); err != nil || rows.Count == 0 {
		return err
	}
	*c = Changes{Table: t.Table, Operation: operationsOf(e.kind), LSN: e.at, XID: e.xid, New: rows.New, Old: rows.Old, hasOld: rows.KeyChanged}
	for row := 0; t.Identity == catalog.ReplicaFull && c.Old != nil && row < rows.Count; row++ {
		c.hasOld[row] = true
	}
	p.packed = p.packed[:0]
	for side, vectors := range [][]*types.Vector{c.New, c.Old} {
		for i, v := range vectors {
			if len(v.Packed) > 0 && v.Kind == types.KindBytes && !t.Columns[i].Dropped {
				p.packed = append(p.packed, packedColumn{v, i, side == 1})
			}
		}
	}
	if len(p.packed) == 0 {
		c.Rows = types.All(rows.Count)
		return p.Plugin.Change(&tx.Transaction, c)
	}
	for start, end := 0, 0; start < rows.Count; start = end {
		for size := 0; end < rows.Count && size < maxExpanded; end++ {
			n, err := p.expand(tx, int32(end))
			if size += n; err != nil {
				return err
			}
		}
		c.Rows = types.All(end)[start:]
		if err := p.Plugin.Change(&tx.Transaction, c); err != nil {
			return err
		}
		for _, packed := range p.packed {
			clear(types.Values[string](packed.vector)[start:end])
		}
	}
	return nil
}

// expand expands the packed values of a row, but for the unchanged ones, and returns their size.
func (p *player) expand(tx *transaction, row int32) (size int, err error) {
	for _, packed := range p.packed {
		v := packed.vector
		if !v.IsPacked(row) || v.IsNull(row) {
			continue
		}
		value := &types.Values[string](v)[row]
		switch outside := toast.InChunks(*value); {
		case outside && packed.old:
			p.changes.hasOld[row] = true
		case outside && p.rows.Kept(packed.column, row):
			continue
		}
		if *value, err = p.Codecs.Assemble(*value, tx.takeChunk); err != nil {
			return 0, err
		}
		v.Packed[row], size = false, size+len(*value)
	}
	return size, nil
}
