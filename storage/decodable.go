package storage

import (
	"bytes"
	"math"
	"slices"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// Description is what the log says of a table whose changes can be decoded. See package logical.
type Description struct {
	table, chunks *Table // chunks may be nil
	data          []byte
	key           []int
	// logged is the engine's count of restart points when it was last logged, and then its number.
	logged atomic.Uint64
}

// Describe returns a description with the caller's data. Key lists the columns whose old values are to be
// logged, and chunks names the table with the large values, if there is one.
func (t *Table) Describe(data []byte, key []int, chunks RelID) *Description {
	d := &Description{table: t, chunks: t.database.Table(chunks), data: data, key: key}
	if last := t.description.Load(); last != nil && last.chunks == d.chunks && bytes.Equal(last.data, data) && slices.Equal(last.key, key) {
		return last
	}
	t.description.Store(d)
	return d
}

// decodable is what a transaction keeps for decoding's sake.
type decodable struct {
	listed       bool    // restart points list it
	last         wal.LSN // the end of its last record in an envelope
	sub          uint64  // its subtransaction: 0 for none, or unassigned
	speculating  bool
	finishing    bool // it was prepared
	hidden       bool
	descriptions map[*Table]*Description

	images []byte // the body of the next Update or Delete
	row    []block.Cell
}

// unassigned is a subtransaction that has yet to write.
const unassigned = math.MaxUint64

// reset keeps the scratch space that is small.
func (d *decodable) reset() {
	const fewTables = 16
	if len(d.descriptions) > fewTables || cap(d.images) > maxScratch {
		d.descriptions, d.images = nil, nil
	}
	clear(d.descriptions)
	*d = decodable{descriptions: d.descriptions, images: d.images, row: d.row}
}

// BeginDecodable comes before the caller reads the catalog to describe a table. A slot that is created after
// a change to the catalog then either waits for the transaction, or gets descriptions that know of it.
func (tx *Tx) BeginDecodable() error {
	if tx.decodable.listed {
		return nil
	}
	if _, err := tx.AssignID(); err != nil {
		return err
	}
	q := &tx.engine.commits
	q.mu.Lock()
	defer q.mu.Unlock()
	tx.decodable.listed, tx.writer.unlisted = true, false
	return nil
}

// Decode follows BeginDecodable. It makes the transaction's changes of a logged table decodable from now on.
func (tx *Tx) Decode(d *Description) {
	if tx.decodable.descriptions == nil {
		tx.decodable.descriptions = map[*Table]*Description{}
	}
	if tx.decodable.descriptions[d.table] = d; d.chunks != nil {
		tx.decodable.descriptions[d.chunks] = d
	}
}

func (tx *Tx) descriptionOf(t *Table) *Description {
	if !tx.decodable.listed {
		return nil
	}
	return tx.decodable.descriptions[t]
}

// captureRows comes before rows are updated, or with no cells deleted, and before that is logged.
func (tx *Tx) captureRows(t *Table, b *block.Block, slots types.Selection, cells []block.Cell, kind logical.Kind) {
	switch d, s := tx.descriptionOf(t), &tx.decodable; {
	case d == nil || d.table != t:
	case kind == logical.Delete:
		s.images = logical.AppendDeleted(s.images[:0], b, slots, d.key)
	default:
		s.images = logical.AppendUpdated(s.images[:0], b, slots, cells, d.key, &s.row)
	}
}

// imagesSize is about what captureRows adds to the record of so many rows.
func (tx *Tx) imagesSize(t *Table, rows int) int {
	if tx.descriptionOf(t) == nil {
		return 0
	}
	return 2 * rows * int(t.Bytes()/max(1, t.LiveRows()+t.DeadRows()))
}

// logDecodable logs a change of rows in an envelope, and reports whether it is one that needs it.
func (tx *Tx) logDecodable(kind recordKind, t *Table, body func(dst []byte) []byte) bool {
	d, as, images := tx.descriptionOf(t), logical.Update, tx.decodable.images
	switch {
	case d == nil || kind == recordVacuum || t == d.chunks && kind != recordInsert:
		return false
	case t == d.chunks:
		as, images = logical.NewChunks, nil
	case kind == recordInsert:
		as, images = logical.Insert, nil
	case kind == recordDelete:
		as = logical.Delete
	}
	tx.logChange(as, d, func(dst []byte) []byte { return append(dst, images...) }, func(dst []byte) []byte {
		return tx.appendRecord(dst, kind, t.ref(), body)
	})
	return true
}

func (tx *Tx) header(kind logical.Kind) logical.Header {
	h := logical.Header{Kind: kind, XID: tx.ID(), Origin: tx.origin.ID, Tentative: tx.decodable.speculating}
	if tx.database != nil { // It is nil in recovery.
		h.Database = tx.database.id
	}
	return h
}

// logChange logs what a rollback discards, in an operation. The description and the ordinary record may be nil.
func (tx *Tx) logChange(kind logical.Kind, d *Description, body, ordinary func(dst []byte) []byte) wal.LSN {
	e, h := tx.engine, tx.header(kind)
	if tx.decodable.sub == unassigned {
		tx.decodable.sub = e.newSubtransaction()
	}
	if h.Subtransaction = tx.decodable.sub; e.log.End() >= e.restarts.next.Load() {
		e.logRestartPoint(func() bool { return e.log.End() >= e.restarts.next.Load() })
	}
	e.restarts.mu.RLock()
	defer e.restarts.mu.RUnlock()
	if d != nil {
		h.Description = tx.logDescription(d)
	}
	if tx.record = h.Append(tx.record[:0], body); ordinary != nil {
		tx.record = ordinary(tx.record)
	}
	tx.decodable.last = tx.emit()
	return tx.decodable.last
}

func (e *Engine) newSubtransaction() uint64 {
	e.commits.mu.Lock()
	defer e.commits.mu.Unlock()
	e.commits.lastID++
	return e.commits.lastID
}

// logDescription returns the number of a description, having logged it unless that was done since the last
// restart point. Writers that get here together may each log it, under a number of their own.
func (tx *Tx) logDescription(d *Description) uint32 {
	r := &tx.engine.restarts
	if logged := d.logged.Load(); uint32(logged>>32) == r.count && uint32(logged) != 0 {
		return uint32(logged)
	}
	h := logical.Header{Kind: logical.Describe, Database: d.table.database.id, Description: r.descriptions.Add(1)}
	tx.record = h.Append(tx.record[:0], func(dst []byte) []byte { return append(dst, d.data...) })
	tx.emit()
	d.logged.Store(uint64(r.count)<<32 | uint64(h.Description))
	return h.Description
}

// logAlone logs a change that is only for decoding, and has about so many bytes.
func (tx *Tx) logAlone(size int, log func() wal.LSN) (end wal.LSN, err error) {
	loan := int64(size / undoRecordSize)
	tx.engine.debt.Add(loan)
	defer tx.engine.debt.Add(-loan)
	if err := tx.enter(); err != nil {
		return 0, err
	}
	defer tx.engine.leave(&err)
	return log(), nil
}

// LogOldChunk logs a chunk of a value whose row is about to be updated or deleted, and which is part of the key.
func (tx *Tx) LogOldChunk(d *Description, row RowID, data string) error {
	_, err := tx.logAlone(len(data), func() wal.LSN {
		return tx.logChange(logical.OldChunk, d, func(dst []byte) []byte { return append(wire.Append(dst, row), data...) }, nil)
	})
	return err
}

// LogTruncation follows BeginDecodable.
func (tx *Tx) LogTruncation(t logical.Truncation) error {
	body := t.Append(nil)
	_, err := tx.logAlone(len(body), func() wal.LSN {
		return tx.logChange(logical.Truncate, nil, func(dst []byte) []byte { return append(dst, body...) }, nil)
	})
	return err
}

// LogMessage logs a message for output plugins, if the engine is Logical, and returns the end of the log after it.
func (tx *Tx) LogMessage(prefix, content string, transactional bool) (wal.LSN, error) {
	e, m := tx.engine, logical.Emitted{Prefix: prefix, Content: content}
	if !e.Logical() {
		return e.LSN(), nil
	}
	if transactional {
		if err := tx.BeginDecodable(); err != nil {
			return 0, err
		}
	}
	return tx.logAlone(len(prefix)+len(content), func() wal.LSN {
		if transactional {
			return tx.logChange(logical.Message, nil, m.Append, nil)
		}
		defer e.log.FlushSoon()
		h := logical.Header{Kind: logical.Message, Database: tx.database.id, Origin: tx.origin.ID}
		tx.record = h.Append(tx.record[:0], m.Append)
		return tx.emit()
	})
}
