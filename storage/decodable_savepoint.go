package storage

import (
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// decodableMark is the part of a Savepoint that decoding needs. The zero mark is that of a whole rollback,
// which the abort record tells of.
type decodableMark struct {
	last             wal.LSN
	sub              uint64
	set, speculative bool
}

// mark begins a subtransaction.
func (d *decodable) mark() decodableMark {
	m := decodableMark{last: d.last, sub: d.sub, set: true}
	d.sub = unassigned
	return m
}

// Speculate is Savepoint for a short insertion that may be taken back, and which the caller must Release.
// Decoding holds the rows back until then, so they need no subtransaction.
func (tx *Tx) Speculate() Savepoint {
	s := tx.Savepoint()
	s.decodable.speculative, tx.decodable.speculating, tx.decodable.sub = true, true, s.decodable.sub
	return s
}

func (tx *Tx) releaseDecodable(m decodableMark) {
	if !m.speculative {
		tx.decodable.sub = m.sub
	} else if tx.decodable.speculating = false; tx.decodable.last > m.last {
		_ = tx.logControl(logical.Confirm, nil) // It fails only if the commit will too.
	}
}

func (tx *Tx) rollBackDecodable(m decodableMark) (err error) {
	if m.set && !m.speculative {
		tx.decodable.sub = unassigned
	}
	if m.set && tx.decodable.last > m.last {
		err = tx.logControl(logical.RollbackTo, func(dst []byte) []byte { return wire.Append(dst, m.last) })
		tx.decodable.last = m.last
	}
	return err
}

// logControl logs a small record, for which the log's margin has room.
func (tx *Tx) logControl(kind logical.Kind, body func(dst []byte) []byte) (err error) {
	if err := tx.engine.enter(); err != nil {
		return err
	}
	defer tx.engine.leave(&err)
	h := tx.header(kind)
	tx.record = h.Append(tx.record[:0], body)
	tx.emit()
	return nil
}
