package storage

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

const maxColumns = math.MaxUint16

// relations holds the tables and indexes, including those whose creation has not committed.
type relations struct {
	mu      sync.RWMutex
	tables  map[RelID]*Table
	indexes map[RelID]*Index
	lastID  atomic.Uint64
}

// relation is what tables and indexes have in common.
type relation struct {
	engine  *Engine
	id      RelID
	removed atomic.Bool
}

// enter begins an operation on the relation. Its caller's locks keep the relation from being
// dropped; the check keeps a caller's mistake out of the log, where it would defeat recovery.
func (r *relation) enter() error {
	if r.removed.Load() {
		return errNoRelation(r.id)
	}
	return r.engine.enter()
}

func errNoRelation(id RelID) error {
	return pgerr.New(pgerr.InternalError, "storage relation %d does not exist", id)
}

// Table returns a table, or nil if there is none.
func (e *Engine) Table(id RelID) *Table {
	e.relations.mu.RLock()
	defer e.relations.mu.RUnlock()
	return e.relations.tables[id]
}

// Index returns an index, or nil if there is none.
func (e *Engine) Index(id RelID) *Index {
	e.relations.mu.RLock()
	defer e.relations.mu.RUnlock()
	return e.relations.indexes[id]
}

func (e *Engine) exists(id RelID) bool { return e.Table(id) != nil || e.Index(id) != nil }

func (e *Engine) addTable(id RelID, columns []Column) *Table {
	t := newTable(e, id, columns)
	e.relations.mu.Lock()
	defer e.relations.mu.Unlock()
	e.relations.tables[id] = t
	raise(&e.relations.lastID, id)
	return t
}

func (e *Engine) addIndex(id RelID, tree *btree.Tree) {
	e.relations.mu.Lock()
	defer e.relations.mu.Unlock()
	e.relations.indexes[id] = &Index{relation: relation{engine: e, id: id}, tree: tree}
	raise(&e.relations.lastID, id)
}

// raise matters only to recovery, which has one goroutine: otherwise the id came from the counter.
func raise(counter *atomic.Uint64, id uint64) {
	if id > counter.Load() {
		counter.Store(id)
	}
}

func (e *Engine) remove(id RelID) {
	r := &e.relations
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.tables[id]; t != nil {
		t.removed.Store(true)
		delete(r.tables, id)
	}
	if x := r.indexes[id]; x != nil {
		x.removed.Store(true)
		delete(r.indexes, id)
	}
}

// CreateTable makes an empty table, which a rollback removes.
func (tx *Tx) CreateTable(columns []Column, _ Persistence) (id RelID, err error) {
	if len(columns) > maxColumns || slices.ContainsFunc(columns, invalidColumn) {
		return 0, pgerr.New(pgerr.InternalError, "invalid layout for a table")
	}
	e := tx.engine
	if err := e.enter(); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	id = e.relations.lastID.Add(1)
	e.applyCreateTable(tx.write(), id, slices.Clone(columns))
	tx.log(recordCreateTable, id, func(dst []byte) []byte { return appendColumns(dst, columns) })
	return id, nil
}

// CreateIndex makes an empty index, which a rollback removes.
func (tx *Tx) CreateIndex(Method, Persistence) (id RelID, err error) {
	e := tx.engine
	if err := e.enter(); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	id = e.relations.lastID.Add(1)
	e.applyCreateIndex(tx.write(), id)
	tx.log(recordCreateIndex, id, nil)
	return id, nil
}

// Drop removes a table or an index when the transaction commits. The caller's locks must keep out
// its other users.
func (tx *Tx) Drop(id RelID) (err error) {
	e := tx.engine
	if id == CatalogTable || !e.exists(id) {
		return errNoRelation(id)
	}
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave(&err)
	e.applyDrop(tx.write(), id)
	tx.log(recordDrop, id, nil)
	return nil
}

func invalidColumn(c Column) bool { return c.Kind < types.KindBool || c.Kind > types.KindBytes }

func appendColumns(dst []byte, columns []Column) []byte {
	dst = wire.Append(dst, len(columns))
	for _, c := range columns {
		dst = wire.Append(wire.Append(dst, c.Kind), uint16(c.Scale))
	}
	return dst
}

func readColumns(r *wire.Reader) []Column {
	columns := make([]Column, r.Int(min(r.Len(), maxColumns)))
	for i := range columns {
		columns[i] = Column{Kind: types.Kind(r.Int(math.MaxUint8)), Scale: int16(r.Int(math.MaxUint16))}
		r.Check(!invalidColumn(columns[i]))
	}
	return columns
}
