package storage

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// DatabaseID names a database. The id of one whose creation committed is never reused.
type DatabaseID = uint64

// The databases of a new engine.
const (
	// SharedDatabase is for what all databases share. It cannot be dropped.
	SharedDatabase DatabaseID = iota
	FirstDatabase
)

// Database is a set of relations, among them a CatalogTable. RelIDs and lock tags, but for those of
// kind LockDatabase, are its own.
type Database struct {
	engine    *Engine
	id        DatabaseID
	relations registry[stored]
	namer     atomic.Pointer[func(RelID) string]
}

// registry holds things by id, including those whose creation has not committed.
// Reading it takes no lock.
type registry[T any] struct {
	byID   sync.Map // of uint64 to T
	lastID atomic.Uint64
}

func (r *registry[T]) get(id uint64) T {
	value, _ := r.byID.Load(id)
	item, _ := value.(T)
	return item
}

func (r *registry[T]) add(id uint64, item T) {
	// Only recovery adds an id that did not come from the counter.
	if r.byID.Store(id, item); id > r.lastID.Load() {
		r.lastID.Store(id)
	}
}

func (r *registry[T]) take(id uint64) T {
	defer r.byID.Delete(id)
	return r.get(id)
}

func (r *registry[T]) each(yield func(uint64, T) bool) {
	r.byID.Range(func(id, item any) bool { return yield(id.(uint64), item.(T)) })
}

// all returns the items in order of id.
func (r *registry[T]) all() []T {
	byID := maps.Collect(r.each)
	items := make([]T, len(byID))
	for i, id := range slices.Sorted(maps.Keys(byID)) {
		items[i] = byID[id]
	}
	return items
}

// Database returns a database, or nil if there is none.
func (e *Engine) Database(id DatabaseID) *Database { return e.databases.get(id) }

// addDatabase adds an empty database, or a copy of a template.
func (e *Engine) addDatabase(id DatabaseID, template *Database) {
	if template != nil {
		e.databases.add(id, template.share(e, id))
		return
	}
	e.databases.add(id, e.newDatabase(id))
}

func (e *Engine) newDatabase(id DatabaseID) *Database {
	d := &Database{engine: e, id: id}
	columns := []Column{{Kind: types.KindInt64}, {Kind: types.KindBytes}}
	d.add(newTable(identity{d, CatalogTable, Logged, DefaultTablespace}, &layout{columns: columns}))
	return d
}

// share returns a copy, for an engine, that shares its blocks. The gate is closed.
func (d *Database) share(e *Engine, id DatabaseID) *Database {
	share := &Database{engine: e, id: id}
	share.relations.lastID.Store(d.relations.lastID.Load())
	for _, r := range d.relations.each {
		share.add(r.share(r.base().in(share)))
	}
	return share
}

func (d *Database) add(r stored) { d.relations.add(r.base().id, r) }

func (d *Database) release() {
	for _, r := range d.relations.each {
		release(r)
	}
}

// ID is the database's id.
func (d *Database) ID() DatabaseID { return d.id }

// Engine is the engine that holds the database.
func (d *Database) Engine() *Engine { return d.engine }

// Table returns a table, or nil if there is none.
func (d *Database) Table(id RelID) *Table {
	t, _ := d.relations.get(id).(*Table)
	return t
}

// Index returns an index, or nil if there is none.
func (d *Database) Index(id RelID) *Index {
	x, _ := d.relations.get(id).(*Index)
	return x
}

// Sequence returns a sequence, or nil if there is none.
func (d *Database) Sequence(id RelID) *Sequence {
	s, _ := d.relations.get(id).(*Sequence)
	return s
}

// Bytes is the size of its relations, before compression.
func (d *Database) Bytes() (size int64) {
	for _, r := range d.relations.all() {
		size += r.Bytes()
	}
	return size
}

// NameRelations sets how errors name a relation, as in `relation "t"`. Name returns "" if it does
// not know. It may be called under a latch.
func (d *Database) NameRelations(name func(RelID) string) { d.namer.Store(&name) }

func (d *Database) name(id RelID) string {
	if namer := d.namer.Load(); namer != nil {
		if name := (*namer)(id); name != "" {
			return name
		}
	}
	if id == CatalogTable {
		return fmt.Sprintf("the catalog of storage database %d", d.id)
	}
	return fmt.Sprintf("storage relation %d of database %d", id, d.id)
}

// CreateDatabase makes a database, which a rollback removes. It is empty, or else shares the
// blocks and RelIDs of a template that the caller keeps every transaction out of.
func (tx *Tx) CreateDatabase(template *Database) (id DatabaseID, err error) {
	e := tx.engine
	if err := tx.prepare(); err != nil {
		return 0, err
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	defer func() { e.stopOnPanic(recover(), &err) }()
	if err := e.check(); err != nil {
		return 0, err
	}
	from := SharedDatabase // stands for none
	if template != nil {
		if from = template.id; from == SharedDatabase || e.Database(from) != template {
			return 0, errNoDatabase(from)
		}
	}
	id = e.databases.lastID.Add(1)
	e.applyCreateDatabase(tx.write(), id, template)
	tx.log(recordCreateDatabase, ref{database: id}, func(dst []byte) []byte { return wire.Append(dst, from) })
	return id, nil
}

// DropDatabase removes a database when the transaction commits. The caller keeps out its users.
func (tx *Tx) DropDatabase(id DatabaseID) error {
	if id == SharedDatabase || tx.engine.Database(id) == nil {
		return errNoDatabase(id)
	}
	return tx.drop(ref{database: id})
}

func errNoDatabase(id DatabaseID) error {
	return pgerr.New(pgerr.InternalError, "storage database %d does not exist", id)
}
