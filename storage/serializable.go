package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/storage/ssi"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

func (r ref) tracked() ssi.Relation { return ssi.Relation{Database: r.database, ID: r.relation} }

// BeginSerializable makes a transaction that has yet to write serializable, and returns the snapshot
// that it must keep to. Reads are tracked if they use that snapshot, or what Refresh makes of it.
func (tx *Tx) BeginSerializable(readOnly bool) (snap Snapshot) {
	serial := tx.engine.serializable.Begin(readOnly, func() { snap = tx.Snapshot() })
	return tx.serialize(serial, snap)
}

func (tx *Tx) serialize(serial *ssi.Txn, snap Snapshot) Snapshot {
	serial.Process.Store(tx.locks.Process().PID)
	if tx.serial, snap.Serial = serial, serial; tx.writer != nil {
		serial.Identify(tx.writer.id)
	}
	return snap
}

// BeginDeferred is BeginSerializable for a read-only transaction that waits until it has a snapshot
// with which it cannot fail. It fails with the context's cause.
func (tx *Tx) BeginDeferred(ctx context.Context) (Snapshot, error) {
	defer tx.locks.Process().Waits.Begin(waitevent.SafeSnapshot).End()
	for ctx.Err() == nil {
		snap := tx.BeginSerializable(true)
		select {
		case <-tx.serial.Decided():
		case <-ctx.Done():
		}
		if tx.serial.Safe() {
			return snap, nil
		}
		tx.abortSerial()
		tx.ReleaseSnapshots()
	}
	return Snapshot{}, context.Cause(ctx)
}

// CheckSerializable fails with 40001 if the transaction must not commit. Otherwise it will never be
// made to fail, and must read and write no more. Commit calls it.
func (tx *Tx) CheckSerializable() error {
	if tx.serial == nil {
		return nil
	}
	return tx.serial.Prepare()
}

// RecoverSerializable stands for BeginSerializable and CheckSerializable in a transaction that was
// prepared before a restart. It comes before any new transaction begins.
func (tx *Tx) RecoverSerializable() { tx.serial = tx.engine.serializable.Recover(tx.ID()) }

func (tx *Tx) abortSerial() {
	if tx.serial != nil {
		tx.serial.Abort()
		tx.serial = nil
	}
}

// SerializableReads lists what serializable transactions have read, for as long as that matters.
func (e *Engine) SerializableReads() []ssi.Read { return e.serializable.Reads() }

// BeginScan is Blocks for one who will Read them all. The rows of later blocks count as read too.
func (t *Table) BeginScan(snap *Snapshot) (blocks int) {
	if snap.Serial != nil {
		snap.Serial.ReadTable(t.ref().tracked())
	}
	return t.Blocks()
}

// reading comes before a read of some rows, or with nil of a block.
func (t *Table) reading(serial *ssi.Txn, rows []RowID) error {
	if rows == nil {
		serial.ReadTable(t.ref().tracked())
	} else {
		serial.ReadRows(t.ref().tracked(), rows)
	}
	return serial.MayRead()
}

// wroteRows follows a change of rows[i] for each i of sel.
func (w *write) wroteRows(rows []RowID, sel types.Selection) error {
	if w.tx.serial == nil {
		return nil
	}
	return w.tx.serial.WroteRows(w.table.ref().tracked(), rows, sel)
}

// wroteKey follows the insertion of an entry, or the finding of a duplicate: one who has read that
// the key is absent is then told to try again, rather than that it is there.
func (x *Index) wroteKey(tx *Tx, key []byte) error {
	if tx.serial == nil {
		return nil
	}
	return tx.serial.WroteKey(x.ref().tracked(), key)
}

// Overwrite puts the transaction in conflict with all who have read a relation that it empties or drops.
func (tx *Tx) Overwrite(id RelID) error {
	if tx.serial == nil {
		return nil
	}
	return tx.serial.WroteAll(ref{tx.database.id, id}.tracked())
}

// InheritReaders makes the serializable readers of a relation, which will get no more writes, readers
// of all of the table that will. The caller's locks keep out new readers.
func (d *Database) InheritReaders(table, from RelID) {
	d.engine.serializable.Inherit(ref{d.id, table}.tracked(), ref{d.id, from}.tracked())
}
