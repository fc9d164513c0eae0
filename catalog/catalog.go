package catalog

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// oidsPerLimit is how many OIDs are reserved with one write.
const oidsPerLimit = 1024 * oidsPerObject

// Catalog is the committed catalog of one database.
type Catalog struct {
	database *storage.Database
	root     atomic.Pointer[Snapshot]
	// committing is shared by the commits that change the catalog, from their log record until they are published.
	committing sync.RWMutex

	// published guards changes to root.
	published struct {
		sync.Mutex
		last *commit
	}

	users userViews

	oids struct {
		sync.Mutex
		next, limit types.OID
		row         entry // that holds limit
	}
}

// Open loads the catalog that database holds, over the built-in objects.
func Open(database *storage.Database, builtin *Snapshot) (*Catalog, error) {
	c, root := &Catalog{database: database}, *builtin
	c.oids.limit = FirstUserOID
	tx := database.NewTx()
	err := c.scan(tx, func(oid types.OID, r record, row storage.RowID) {
		e := entry{object: r.object(), row: row, stored: true}
		if r.OIDLimit != 0 {
			c.oids.limit, c.oids.row = r.OIDLimit, e
		} else {
			root.apply(change{oid, e})
		}
	})
	if err := errors.Join(err, tx.Rollback()); err != nil {
		return nil, err
	}
	c.oids.next = c.oids.limit
	c.root.Store(&root)
	return c, nil
}

// Freeze waits for the commits in flight that change the catalog, and holds off others until thaw.
// It waits for no lock and no open transaction.
func (c *Catalog) Freeze() (thaw func()) {
	c.committing.Lock()
	c.oids.Lock()
	return func() {
		c.oids.Unlock()
		c.committing.Unlock()
	}
}

// Fork returns the catalog of a copy of c's database, in constant time: the two share their objects.
// The caller keeps c frozen from before storage makes the copy until Fork returns, so that both are
// of one instant.
func (c *Catalog) Fork(copied *storage.Database) *Catalog {
	fork := &Catalog{database: copied}
	fork.root.Store(c.root.Load())
	fork.oids.next, fork.oids.limit, fork.oids.row = c.oids.next, c.oids.limit, c.oids.row
	return fork
}

// Unused reports whether DDL has never made an object. It is for a catalog that nobody shares yet.
func (c *Catalog) Unused() bool { return c.oids.limit == FirstUserOID }

// Snapshot returns the newest committed catalog.
func (c *Catalog) Snapshot() *Snapshot { return c.root.Load() }

func (c *Catalog) scan(tx *storage.Tx, visit func(types.OID, record, storage.RowID)) error {
	table, snapshot := c.database.Table(storage.CatalogTable), tx.Snapshot()
	var view storage.View
	var oids, records types.Vector
	for block := range table.Blocks() {
		if err := table.Read(&snapshot, block, []int{0, 1}, nil, &view); err != nil {
			return err
		}
		if len(view.Visible) == 0 {
			continue
		}
		view.Load(0, view.Visible, &oids)
		view.Load(1, view.Visible, &records)
		for _, slot := range view.Visible {
			r, err := decodeRecord(records.Get(slot).Str)
			if err != nil {
				return err
			}
			visit(types.OID(oids.Get(slot).Int), r, storage.MakeRowID(block, slot))
		}
	}
	return nil
}

// insertRow stores a record.
func (c *Catalog) insertRow(tx *storage.Tx, oid types.OID, r record) (entry, error) {
	data, err := r.encode()
	if err != nil {
		return entry{}, err
	}
	columns := types.NewVectors(2)
	columns[0].Fill(types.KindInt64, types.IntValue(int64(oid)), 1)
	columns[1].Fill(types.KindBytes, types.StringValue(data), 1)
	rows, err := c.database.Table(storage.CatalogTable).Insert(tx, columns, types.All(1), nil)
	if err != nil {
		return entry{}, err
	}
	return entry{object: r.object(), row: rows[0], stored: true}, nil
}

// deleteRow removes e's row, if it has one. The caller's locks keep other writers away from it.
func (c *Catalog) deleteRow(ctx context.Context, tx *storage.Tx, e entry) error {
	if !e.stored {
		return nil
	}
	tx.NextCommand()
	snapshot := tx.Snapshot()
	done, _, err := c.database.Table(storage.CatalogTable).Delete(ctx, tx, &snapshot, []storage.RowID{e.row}, types.All(1))
	if err == nil && done != 1 {
		return pgerr.New(pgerr.InternalError, "tuple concurrently updated")
	}
	return err
}

// NewOID returns an OID that no object has ever had.
func (c *Catalog) NewOID() (types.OID, error) {
	c.oids.Lock()
	defer c.oids.Unlock()
	if c.oids.next == c.oids.limit {
		if err := c.reserveOIDs(); err != nil {
			return 0, err
		}
	}
	c.oids.next += oidsPerObject
	return c.oids.next - oidsPerObject, nil
}

// reserveOIDs raises the stored limit in a transaction of its own. It need not wait for the disk,
// since its commit is in the log before that of any object that gets one of the OIDs.
func (c *Catalog) reserveOIDs() error {
	if c.oids.limit > math.MaxUint32-oidsPerLimit {
		return pgerr.New(pgerr.ProgramLimitExceeded, "out of OIDs")
	}
	tx, limit := c.database.NewTx(), c.oids.limit+oidsPerLimit
	tx.Hide()
	row, err := c.insertRow(tx, 0, record{OIDLimit: limit})
	if err == nil {
		err = c.deleteRow(context.Background(), tx, c.oids.row)
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	if err := tx.Commit(false, nil); err != nil {
		return err
	}
	c.oids.limit, c.oids.row = limit, row
	return nil
}
