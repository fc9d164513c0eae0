package catalog

import (
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Replayed is the changes of a primary's transaction that a standby is about to commit.
type Replayed struct {
	tx    *Tx
	limit types.OID // of the OIDs given out, or 0 if that stays
	row   entry     // that holds it
}

// Follow reads the rows that a replayed transaction has changed.
func (c *Catalog) Follow(rows []storage.CatalogChange) (*Replayed, error) {
	r := &Replayed{tx: c.NewTx()}
	for _, changed := range rows {
		oid, data, err := c.readRow(changed.Row)
		if err != nil {
			return nil, err
		}
		if !changed.Inserted {
			if oid != 0 {
				r.tx.changes = append(r.tx.changes, change{oid: oid})
			}
			continue
		}
		stored, err := decodeRecord(data)
		if err != nil {
			return nil, err
		}
		next := change{oid, entry{object: stored.object(), row: changed.Row, stored: true}}
		switch last := len(r.tx.changes) - 1; {
		case stored.OIDLimit != 0:
			r.limit, r.row = stored.OIDLimit, next.entry
		case last >= 0 && r.tx.changes[last].oid == oid && r.tx.changes[last].object == nil: // It was replaced, not dropped.
			r.tx.changes[last] = next
		default:
			r.tx.changes = append(r.tx.changes, next)
		}
	}
	return r, nil
}

// Changed lists the objects that are created, changed or removed.
func (r *Replayed) Changed() []types.OID { return r.tx.ChangedSince(0) }

// Publish shows the changes to everyone, as their commit becomes visible to the snapshot. An index that
// they make valid lacks the rows which only older snapshots see.
func (r *Replayed) Publish(first storage.Snapshot) {
	c := r.tx.catalog
	for _, changed := range r.tx.changes {
		index, _ := changed.object.(*Relation)
		if index == nil || index.Index == nil || !index.Index.Valid() {
			continue
		}
		old := c.Snapshot().Relation(index.OID)
		if stored := c.database.Index(index.Storage); stored != nil && (old == nil || old.Storage != index.Storage || !old.Index.Valid()) {
			stored.StartCompleting(first)
		}
	}
	r.tx.publish()
	if oids := &c.oids; r.limit != 0 {
		oids.Lock()
		defer oids.Unlock()
		oids.next, oids.limit, oids.row = r.limit, r.limit, r.row
	}
}

// HoldOffFreeze keeps Freeze waiting, as a commit in flight does.
func (c *Catalog) HoldOffFreeze() (release func()) {
	c.committing.RLock()
	return c.committing.RUnlock
}
