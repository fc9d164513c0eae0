package storage

import "github.com/pgcalf/pgcalf/storage/txn"

// Export keeps a snapshot valid, for other transactions to import, until it is closed.
type Export struct {
	engine *Engine
	pin    txn.Pin
	snap   Snapshot
}

// Export shares one of the transaction's valid snapshots, without the transaction's own changes.
func (tx *Tx) Export(snap Snapshot) *Export {
	x := &Export{engine: tx.engine, snap: snap}
	x.engine.txns.Adopt(&x.pin, &tx.pin)
	return x
}

// Close ends the export. Those who have imported the snapshot keep it.
func (x *Export) Close() { x.engine.txns.Release(&x.pin) }

// Import gives a transaction that has no snapshot that of an export, which is not closed meanwhile.
func (tx *Tx) Import(x *Export) Snapshot {
	tx.ReleaseSnapshots()
	tx.engine.txns.Adopt(&tx.pin, &x.pin)
	snap := tx.Refresh(x.snap)
	snap.Serial = nil
	return snap
}

// ImportSerializable is Import and BeginSerializable. The exporter is serializable, and read-only
// only if the importer is. It reports false if the exporter has ended.
func (tx *Tx) ImportSerializable(x *Export, readOnly bool) (_ Snapshot, ok bool) {
	serial := tx.engine.serializable.Join(x.snap.Serial, readOnly)
	if serial == nil {
		return Snapshot{}, false
	}
	return tx.serialize(serial, tx.Import(x)), true
}
