package storage

import (
	"math"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Persistence says whether a relation's contents survive a crash.
type Persistence uint8

// After a crash an Unlogged relation is empty, and such a sequence is back at its start.
const (
	Logged Persistence = iota
	Unlogged
)

// relationKind is stored in the log and the manifest.
type relationKind uint8

const (
	tableKind relationKind = iota
	indexKind
	sequenceKind
	tablespaceKind
)

// stored is a table, an index or a sequence.
type stored interface {
	base() *relation
	Bytes() int64
	// blocks returns nil if it has none.
	blocks() cache.Blocks
	// share returns a copy that shares its blocks. The gate is closed.
	share(identity) stored
	// crashed returns what a crash leaves of it: itself, or a replacement.
	crashed() stored
	// appendDefinition appends its kind and what readRelation needs to make it empty.
	appendDefinition(dst []byte) []byte
	// appendContents appends a flushed share, for restoreContents to fill an empty one with.
	appendContents(dst []byte, written cache.Written) []byte
	restoreContents(r *cache.Manifest)
	// verify reports the blocks of a share that are damaged on disk.
	verify(report func(error))
}

// ref names a relation, or with a relation of zero its database.
type ref struct {
	database DatabaseID
	relation RelID
}

func (r ref) append(dst []byte) []byte { return wire.Append(wire.Append(dst, r.database), r.relation) }
func readRef(r *wire.Reader) ref       { return ref{r.Uint(), r.Uint()} }

type identity struct {
	database    *Database
	id          RelID
	persistence Persistence
	firstIn     TablespaceID // where it was when it was made or shared
}

func (i identity) ref() ref { return ref{i.database.id, i.id} }

// home is where its blocks belong.
func (i identity) home() cache.Home {
	return cache.Home{Cache: i.database.engine.cacheOf(i.firstIn), Explain: func(number int, cause error) error {
		return diskError(cause, "could not read block %d of %s", number, i.database.name(i.id))
	}}
}

// relation is what tables, indexes and sequences have in common.
type relation struct {
	identity
	engine  *Engine
	removed atomic.Bool
	placed  atomic.Uint32 // its tablespace
}

func (r *relation) init(i identity) {
	r.identity, r.engine = i, i.database.engine
	r.placed.Store(i.firstIn)
}

// in is the identity of a copy in a database.
func (r *relation) in(d *Database) identity { return identity{d, r.id, r.persistence, r.Tablespace()} }

func (r *relation) base() *relation { return r }

// enter begins an operation that changes the relation. Its caller's locks keep the relation from
// being dropped; the check keeps a caller's mistake out of the log, where it would defeat recovery.
func (r *relation) enter(tx *Tx) error {
	err := tx.enter()
	if err == nil && r.removed.Load() {
		r.engine.gate.RUnlock()
		return errNoRelation(r.id)
	}
	return err
}

// log appends a record of a change to the relation's contents, unless they are unlogged.
func (r *relation) log(tx *Tx, kind recordKind, body func(dst []byte) []byte) uint64 {
	if r.persistence == Unlogged {
		return 0
	}
	return tx.log(kind, r.ref(), body)
}

func errNoRelation(id RelID) error {
	return pgerr.New(pgerr.InternalError, "storage relation %d does not exist", id)
}

// relation returns a relation, or nil.
func (e *Engine) relation(name ref) stored {
	if d := e.Database(name.database); d != nil {
		return d.relations.get(name.relation)
	}
	return nil
}

func (e *Engine) exists(name ref) bool {
	return name.relation == 0 && e.Database(name.database) != nil || e.relation(name) != nil
}

// remove removes a relation or a database, if it exists.
func (e *Engine) remove(name ref) {
	switch {
	case !e.exists(name):
	case name.relation == 0:
		e.databases.take(name.database).release()
	default:
		release(e.Database(name.database).relations.take(name.relation))
	}
}

func release(r stored) {
	if r.base().removed.Store(true); r.blocks() != nil {
		r.blocks().Release()
	}
}

// appendRelation appends a relation's persistence plus twice its tablespace, and its definition.
func appendRelation(dst []byte, r stored) []byte {
	return r.appendDefinition(wire.Append(dst, uint64(r.base().persistence)|uint64(r.base().Tablespace())<<1))
}

// readRelation reads what appendRelation wrote, and returns an empty relation.
func readRelation(r *wire.Reader, d *Database, id RelID) stored {
	r.Check(id != 0 && d.relations.get(id) == nil)
	kept := r.Int(math.MaxUint32<<1 | 1)
	i := identity{d, id, Persistence(kept & 1), TablespaceID(kept >> 1)}
	switch relationKind(r.Int(int(tablespaceKind))) {
	case tablespaceKind:
		return readListedTablespace(r, i)
	case indexKind:
		return readIndex(r, i)
	case sequenceKind:
		return newSequence(i, readSequenceState(r))
	default:
		return newTable(i, readLayout(r))
	}
}

// create makes an empty relation, which a rollback removes.
func (tx *Tx) create(p Persistence, build func(identity) stored) (RelID, error) {
	return tx.createIn(tx.database, p, build)
}

func (tx *Tx) createIn(d *Database, p Persistence, build func(identity) stored) (id RelID, err error) {
	e := tx.engine
	if err := tx.enter(); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	if e.Database(d.id) == nil {
		return 0, errNoDatabase(d.id)
	}
	id = d.relations.lastID.Add(1)
	r := build(identity{d, id, p, DefaultTablespace})
	e.applyCreate(tx.write(), r)
	tx.log(recordCreate, r.base().ref(), func(dst []byte) []byte { return appendRelation(dst, r) })
	return id, nil
}

// Drop removes a relation when the transaction commits. The caller's locks must keep out its other
// users.
func (tx *Tx) Drop(id RelID) error {
	name := ref{tx.database.id, id}
	if id == CatalogTable || tx.engine.relation(name) == nil {
		return errNoRelation(id)
	}
	return tx.drop(name)
}

func (tx *Tx) drop(name ref) (err error) {
	e := tx.engine
	if err := tx.enter(); err != nil {
		return err
	}
	defer e.leave(&err)
	e.applyDrop(tx.write(), name)
	tx.log(recordDrop, name, nil)
	return nil
}
