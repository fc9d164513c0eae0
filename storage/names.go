package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
)

// RelID names a relation of a database. The id of one whose creation committed is never reused.
type RelID = uint64

// CatalogTable is a table of (KindInt64, KindBytes) that every database has.
const CatalogTable RelID = 1

// RowID is a row's place: block<<16 | slot.
type RowID = int64

// MakeRowID returns the id of a slot of a block.
func MakeRowID(block int, slot int32) RowID { return RowID(block)<<16 | RowID(slot) }

// SplitRowID is the inverse of MakeRowID.
func SplitRowID(row RowID) (block int, slot int32) { return int(row >> 16), int32(row & 0xffff) }

// MaxKeySize is the length of the longest index key.
const MaxKeySize = entries.MaxKeySize

// AnyVersion returns a snapshot that ignores visibility: it sees the newest values of every row
// that vacuum has not freed. It needs no transaction. TOAST reads chunks with it.
func AnyVersion() Snapshot { return txn.AnyVersion() }

type (
	// Column is the layout of a table's column.
	Column = block.Layout
	// Cell is one column's value in one row; block.CellOf makes one.
	Cell = block.Cell
	// Usage counts blocks.
	Usage = cache.Usage
	// Snapshot decides which versions of rows a statement sees.
	Snapshot = txn.Snapshot
	// LockTag names something to lock.
	LockTag = lock.Tag
	// LockKind says what a LockTag's numbers mean.
	LockKind = lock.Kind
	// LockMode is one of PostgreSQL's eight lock modes.
	LockMode = lock.Mode
)

// The kinds of lock.
const (
	LockRelation = lock.Relation
	LockName     = lock.Name
	LockObject   = lock.Object
	LockDatabase = lock.Database
)

// The lock modes, weakest first.
const (
	AccessShare          = lock.AccessShare
	RowShare             = lock.RowShare
	RowExclusive         = lock.RowExclusive
	ShareUpdateExclusive = lock.ShareUpdateExclusive
	Share                = lock.Share
	ShareRowExclusive    = lock.ShareRowExclusive
	Exclusive            = lock.Exclusive
	AccessExclusive      = lock.AccessExclusive
)
