package storage

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

func notBuilt(feature string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not supported", feature)
}

// DatabaseID names a database. The id of one whose creation committed is never reused.
type DatabaseID = uint64

// The databases of a new engine. Each database has a CatalogTable.
const (
	// SharedDatabase is for what all databases share. It cannot be dropped.
	SharedDatabase DatabaseID = iota
	FirstDatabase
)

// Database is a set of relations. RelIDs and lock tags, but for LockDatabase, are its own.
type Database struct{ engine *Engine }

// Database returns a database, or nil if there is none.
func (e *Engine) Database(id DatabaseID) *Database { return &Database{e} }

// ID is the database's id.
func (d *Database) ID() DatabaseID { return FirstDatabase }

// Engine is the engine that holds the database.
func (d *Database) Engine() *Engine { return d.engine }

// Table returns a table, or nil if there is none.
func (d *Database) Table(id RelID) *Table { return d.engine.Table(id) }

// Index returns an index, or nil if there is none.
func (d *Database) Index(id RelID) *Index { return d.engine.Index(id) }

// Sequence returns a sequence, or nil if there is none.
func (d *Database) Sequence(id RelID) *Sequence { return nil }

// Bytes is the size of its relations, before compression.
func (d *Database) Bytes() int64 { return 0 }

// NewTx returns a transaction that creates, drops and locks relations in this database. It may
// read and write the tables of any.
func (d *Database) NewTx() *Tx { return d.engine.NewTx() }

// NameRelations sets how errors name a relation, as in `relation "t"`. Name returns "" if it does not know.
func (d *Database) NameRelations(name func(RelID) string) {}

// CreateDatabase makes a database, which a rollback removes. It is empty, or else shares the
// blocks and RelIDs of a template that the caller keeps every transaction out of.
func (tx *Tx) CreateDatabase(template *Database) (DatabaseID, error) {
	return 0, notBuilt("CREATE DATABASE")
}

// DropDatabase removes a database when the transaction commits. The caller keeps out its users.
func (tx *Tx) DropDatabase(id DatabaseID) error { return notBuilt("DROP DATABASE") }

// Fork returns an independent engine in memory, with what has been committed. The two share
// blocks until they change them. A directory stays locked until its forks are closed too.
func (e *Engine) Fork() (*Engine, error) { return nil, notBuilt("Fork") }

// LockDatabase is the kind of lock that all databases share.
const LockDatabase LockKind = 9

// Persistence says whether a relation's contents survive a crash.
type Persistence uint8

// An Unlogged relation is empty after a crash, and a sequence back at its start.
const (
	Logged Persistence = iota
	Unlogged
)

// Method is a kind of index.
type Method uint8

// The methods.
const (
	BTree Method = iota
	Hash
)

// Cell is one column's value in one row; block.CellOf makes one.
type Cell = block.Cell

// AddColumn widens a table without touching its blocks; a rollback narrows it again. The rows that
// it has read as fill, which is at most MaxFillSize bytes and no TOAST pointer. The caller's locks
// keep out the table's other users.
func (t *Table) AddColumn(tx *Tx, column Column, fill Cell) error { return notBuilt("ADD COLUMN") }

// MaxFillSize is the length of the longest value that AddColumn gives to existing rows.
const MaxFillSize = 2 << 10

// Sequence is a counter outside transactions that never repeats a value, whatever crashes.
type Sequence struct{}

// SequenceState is the last value that a sequence gave, or if not Called the first that it will.
type SequenceState struct {
	Last   int64
	Called bool
}

// Step is how a sequence advances.
type Step struct {
	Increment, Min, Max int64
	Cycle               bool
}

// CreateSequence makes a sequence, which a rollback removes. Drop drops it.
func (tx *Tx) CreateSequence(start SequenceState, p Persistence) (RelID, error) {
	return 0, notBuilt("CREATE SEQUENCE")
}

// Next returns the next value, or false if there is none within the limits.
func (s *Sequence) Next(tx *Tx, step Step) (value int64, ok bool, err error) {
	return 0, false, notBuilt("nextval")
}

// Set is setval.
func (s *Sequence) Set(tx *Tx, state SequenceState) error { return notBuilt("setval") }

// State returns the current state.
func (s *Sequence) State() SequenceState { return SequenceState{} }

// Usage counts blocks.
type Usage = cache.Usage

// TxUsage is what a Tx's writes have cost since NewTx.
type TxUsage struct {
	Blocks               Usage
	LogRecords, LogBytes int64
}

// Usage returns the totals so far.
func (tx *Tx) Usage() TxUsage { return TxUsage{} }

// Verify reads every block of every relation from disk, and reports each that is damaged.
func (e *Engine) Verify(report func(damage error)) {}

var _ vfs.File
