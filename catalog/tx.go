package catalog

import (
	"sync"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Tx is one session's uncommitted changes. After Commit or Discard it is ready for the next transaction.
type Tx struct {
	catalog *Catalog
	changes []change

	// overlay is base with the first applied changes. The mutex lets a statement's workers ask for it.
	mutex         sync.Mutex
	base, overlay *Snapshot
	applied       int
}

// change gives an OID a new entry. One without an object removes it.
type change struct {
	oid types.OID
	entry
}

func (s *Snapshot) apply(c change) {
	if c.object == nil {
		s.remove(c.oid)
	} else {
		s.put(c.entry)
	}
}

// NewTx returns a transaction with no changes.
func (c *Catalog) NewTx() *Tx { return &Tx{catalog: c} }

// Dirty reports whether the transaction has changed the catalog.
func (tx *Tx) Dirty() bool { return len(tx.changes) > 0 }

// Snapshot returns the newest committed catalog with the transaction's own changes.
func (tx *Tx) Snapshot() *Snapshot {
	root := tx.catalog.root.Load()
	if !tx.Dirty() {
		return root
	}
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if tx.base != root {
		tx.base, tx.overlay, tx.applied = root, root, 0
	}
	if tx.applied < len(tx.changes) {
		overlay := *tx.overlay
		for _, c := range tx.changes[tx.applied:] {
			overlay.apply(c)
		}
		tx.overlay, tx.applied = &overlay, len(tx.changes)
	}
	return tx.overlay
}

// Commit commits the storage transaction that holds the changes, and shows them to everyone as it
// becomes visible, before its locks go.
func (tx *Tx) Commit(storageTx *storage.Tx, sync bool) error {
	if !tx.Dirty() {
		return storageTx.Commit(sync, nil)
	}
	tx.catalog.committing.RLock()
	defer tx.catalog.committing.RUnlock()
	return storageTx.Commit(sync, tx.publish)
}

func (tx *Tx) publish() {
	for tx.Dirty() {
		if overlay := tx.Snapshot(); tx.catalog.root.CompareAndSwap(tx.base, overlay) {
			tx.Discard()
		}
	}
}

// Discard forgets the changes, whose rows storage rolls back.
func (tx *Tx) Discard() { *tx = Tx{catalog: tx.catalog} }

// Savepoint is a place in a transaction's changes.
type Savepoint int

// Savepoint returns the current place.
func (tx *Tx) Savepoint() Savepoint { return Savepoint(len(tx.changes)) }

// ChangedSince lists the objects that were created, changed or removed since a savepoint, once for each change.
func (tx *Tx) ChangedSince(savepoint Savepoint) (oids []types.OID) {
	for _, c := range tx.changes[min(savepoint, tx.Savepoint()):] {
		oids = append(oids, c.oid)
	}
	return oids
}

// RollbackTo forgets the changes made since a savepoint.
func (tx *Tx) RollbackTo(savepoint Savepoint) {
	if savepoint < tx.Savepoint() {
		*tx = Tx{catalog: tx.catalog, changes: tx.changes[:savepoint]}
	}
}
