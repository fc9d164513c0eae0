package catalog

import (
	"iter"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Tx is one session's uncommitted changes. After Commit or Discard it is ready for the next transaction.
type Tx struct {
	catalog   *Catalog
	changes   []change
	temporary *temporary // nil until the session has made its temporary schema
	actor     actor

	// overlay is base, the root as of the commit seen, with the first len(replaced) changes. The mutex
	// lets a statement's workers ask for it.
	mutex         sync.Mutex
	base, overlay *Snapshot
	seen          *commit
	replaced      []change // what undoes each of those
}

// A commit is a link in the list of published changes. Only the transactions that have yet to
// catch up with it keep it alive.
type commit struct {
	changes []change
	next    *commit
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
	s := tx.newest()
	if tx.temporary != nil {
		s = tx.temporary.view(s)
	}
	if values := tx.actor.values; values != nil && (*values).Users.Current != SuperuserOID {
		return tx.userView(s)
	}
	return s
}

func (tx *Tx) newest() *Snapshot {
	root := tx.catalog.root.Load()
	if !tx.Dirty() {
		return root
	}
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if tx.base != root {
		tx.catalog.published.Lock()
		defer tx.catalog.published.Unlock()
		tx.catchUp()
	}
	return tx.applyOwn()
}

// catchUp moves the overlay onto the newest root, by whichever is less work: applying what others
// have committed, which commutes with the transaction's changes, or starting again.
func (tx *Tx) catchUp() {
	published := &tx.catalog.published
	var missed []change
	for c := tx.seen; c != nil && c.next != nil && len(missed) < len(tx.replaced); c = c.next {
		missed = append(missed, c.next.changes[:min(len(c.next.changes), len(tx.replaced))]...)
	}
	if published.last == nil {
		published.last = new(commit)
	}
	if tx.base, tx.seen = tx.catalog.root.Load(), published.last; len(missed) >= len(tx.replaced) {
		tx.overlay, tx.replaced = tx.base, tx.replaced[:0]
		return
	}
	tx.overlay = tx.overlay.changed(slices.All(missed))
}

func (s *Snapshot) changed(changes iter.Seq2[int, change]) *Snapshot {
	changed := *s
	for _, c := range changes {
		changed.apply(c)
	}
	return &changed
}

// applyOwn brings the overlay up to the transaction's last change.
func (tx *Tx) applyOwn() *Snapshot {
	if len(tx.replaced) < len(tx.changes) {
		overlay := *tx.overlay
		for _, c := range tx.changes[len(tx.replaced):] {
			old, _ := overlay.objects.get(id(c.oid))
			tx.replaced = append(tx.replaced, change{c.oid, old})
			overlay.apply(c)
		}
		tx.overlay = &overlay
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
	if !tx.Dirty() {
		return
	}
	published := &tx.catalog.published
	published.Lock()
	defer published.Unlock()
	if tx.base != tx.catalog.root.Load() {
		tx.catchUp()
	}
	tx.catalog.root.Store(tx.applyOwn())
	published.last.next = &commit{changes: tx.changes}
	published.last = published.last.next
	tx.Discard()
}

// Discard forgets the changes, whose rows storage rolls back.
func (tx *Tx) Discard() {
	tx.changes, tx.base, tx.overlay, tx.seen, tx.replaced = nil, nil, nil, nil, nil
}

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

// RelationAt returns a relation, which the transaction has locked, as it was at a savepoint.
func (tx *Tx) RelationAt(savepoint Savepoint, oid types.OID) *Relation {
	for _, c := range slices.Backward(tx.changes[:min(savepoint, tx.Savepoint())]) {
		if c.oid == oid {
			relation, _ := c.object.(*Relation)
			return relation
		}
	}
	return tx.catalog.Snapshot().Relation(oid)
}

// SnapshotAt returns the newest catalog without the transaction's changes since a savepoint, of which there are some.
func (tx *Tx) SnapshotAt(savepoint Savepoint) *Snapshot {
	newest := tx.newest() // which brings replaced up to date
	return newest.changed(slices.Backward(tx.replaced[savepoint:]))
}

// RollbackTo forgets the changes made since a savepoint. Call it before their locks go.
func (tx *Tx) RollbackTo(savepoint Savepoint) {
	if savepoint == 0 {
		tx.Discard()
	}
	if int(savepoint) < len(tx.replaced) {
		tx.overlay, tx.replaced = tx.overlay.changed(slices.Backward(tx.replaced[savepoint:])), tx.replaced[:savepoint]
	}
	tx.changes = tx.changes[:min(savepoint, tx.Savepoint())]
}

// Copy returns a transaction that sees the changes so far and makes none, for another goroutine.
func (tx *Tx) Copy() *Tx {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	return &Tx{
		catalog: tx.catalog, changes: slices.Clip(tx.changes), temporary: tx.temporary,
		base: tx.base, overlay: tx.overlay, seen: tx.seen, replaced: slices.Clone(tx.replaced),
	}
}
