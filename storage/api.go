// Package storage keeps tables and indexes under transactions.
//
// This package is internal to pgcalf; its API may change.
package storage

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

var errUnbuilt = errors.ErrUnsupported

// RelID names a table or an index. Ids are never reused.
type RelID = uint64

// CatalogTable is a table of (KindInt64, KindBytes) that always exists.
const CatalogTable RelID = 1

// RowID is a row's place: block<<16 | slot.
type RowID = int64

// MakeRowID returns the id of a slot of a block.
func MakeRowID(block int, slot int32) RowID { return RowID(block)<<16 | RowID(slot) }

// SplitRowID is the inverse of MakeRowID.
func SplitRowID(row RowID) (block int, slot int32) { return int(row >> 16), int32(row & 0xffff) }

// MaxKeySize is the length of the longest index key. A longer one is refused with 54000.
const MaxKeySize = 8191

// Column is the layout of a table's column.
type Column struct {
	Kind  types.Kind
	Scale int16
}

// Options configure an Engine.
type Options struct {
	Dir             string        // "" keeps everything in memory
	FS              vfs.FS        // nil is the operating system's
	Fsync           bool          // as PostgreSQL's fsync
	Logger          *slog.Logger  // nil discards
	MaxLogSize      int64         // log bytes between checkpoints; 0 is 1 GiB
	DeadlockTimeout time.Duration // 0 is one second
}

// LockMode is one of PostgreSQL's eight lock modes, weakest first.
type LockMode uint8

// The lock modes.
const (
	AccessShare LockMode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// LockKind says what a LockTag's numbers mean.
type LockKind uint8

// The kinds of lock.
const (
	LockRelation LockKind = iota + 1 // A is the relation's OID
	LockName
	LockObject
)

// LockTag names something to lock.
type LockTag struct {
	Kind LockKind
	A, B uint64
}

// Snapshot decides which versions of rows a statement sees.
type Snapshot struct{}

// AnyVersion returns a snapshot that ignores visibility: it sees the newest values of every row
// that vacuum has not freed. It needs no transaction. TOAST reads chunks with it.
func AnyVersion() Snapshot { return Snapshot{} }

// Engine is an open database.
type Engine struct{}

func Open(Options) (*Engine, error) { return nil, errUnbuilt }
func (*Engine) Close() error        { return errUnbuilt }
func (*Engine) Checkpoint() error   { return errUnbuilt }
func (*Engine) NewTx() *Tx          { return nil }
func (*Engine) LSN() uint64         { return 0 }

// Table returns a table, or nil if there is none. So does Index.
func (*Engine) Table(RelID) *Table { return nil }
func (*Engine) Index(RelID) *Index { return nil }

// Tx is a transaction. After Commit or Rollback it is ready for the next; it needs no closing.
type Tx struct{}

// Savepoint is a place in a transaction.
type Savepoint struct{}

// Snapshot sees every commit so far and the transaction's earlier commands: call NextCommand
// first to see the current command's writes. It is valid until ReleaseSnapshots or the end.
func (*Tx) Snapshot() Snapshot                                      { return Snapshot{} }
func (*Tx) Refresh(s Snapshot) Snapshot                             { return s }
func (*Tx) ReleaseSnapshots()                                       {}
func (*Tx) NextCommand()                                            {}
func (*Tx) ID() uint64                                              { return 0 }
func (*Tx) Commit(sync bool, visible func()) error                  { return errUnbuilt }
func (*Tx) Rollback() error                                         { return errUnbuilt }
func (*Tx) Savepoint() Savepoint                                    { return Savepoint{} }
func (*Tx) RollbackTo(Savepoint) error                              { return errUnbuilt }
func (*Tx) Lock(ctx context.Context, tag LockTag, m LockMode) error { return errUnbuilt }
func (*Tx) CreateTable([]Column) (RelID, error)                     { return 0, errUnbuilt }
func (*Tx) CreateIndex() (RelID, error)                             { return 0, errUnbuilt }
func (*Tx) Drop(RelID) error                                        { return errUnbuilt }

// Table is a table's rows.
type Table struct{}

// Range says that a scan wants only rows whose column lies between Min and Max, inclusive.
type Range struct {
	Column   int // of the table
	Min, Max int64
}

// View is one block as a snapshot sees it.
type View struct{ Visible types.Selection }

func (*View) Load(i int, sel types.Selection, out *types.Vector) {}

// ConflictKind says why a row could not be changed.
type ConflictKind uint8

// The kinds of conflict.
const (
	NoConflict ConflictKind = iota
	SelfModified
	Updated
	Deleted
)

// Conflict is what stopped a write.
type Conflict struct {
	Kind ConflictKind
	Row  RowID
}

func (*Table) Columns() []Column                         { return nil }
func (*Table) Blocks() int                               { return 0 }
func (*Table) LiveRows() int64                           { return 0 }
func (*Table) DeadRows() int64                           { return 0 }
func (*Table) Changes() int64                            { return 0 }
func (*Table) Bytes() int64                              { return 0 }
func (*Table) AllVisible(snap *Snapshot, block int) bool { return false }
func (*Table) Read(snap *Snapshot, block int, columns []int, ranges []Range, view *View) error {
	return errUnbuilt
}

// Fetch takes any number of rows, in any order; ids that name no row are not found.
func (*Table) Fetch(snap *Snapshot, rows []RowID, columns []int, out []*types.Vector, found []int32) ([]int32, error) {
	return nil, errUnbuilt
}

// Insert appends the new rows' ids to rows, in the order of sel.
func (*Table) Insert(tx *Tx, columns []*types.Vector, sel types.Selection, rows []RowID) ([]RowID, error) {
	return nil, errUnbuilt
}

// Update changes rows[i] to row i of values for each i of sel; done counts the elements of sel
// before the one that stopped it.
func (*Table) Update(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop Conflict, err error) {
	return 0, stop, errUnbuilt
}
func (*Table) Move(ctx context.Context, tx *Tx, snap *Snapshot, row RowID, columns []int, values []*types.Vector, i int32) (RowID, Conflict, error) {
	return 0, Conflict{}, errUnbuilt
}
func (*Table) Delete(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, sel types.Selection) (done int, stop Conflict, err error) {
	return 0, stop, errUnbuilt
}

// Vacuum is all of vacuum for one table: it finds the rows that no snapshot can see, removes their
// entries from indexes, which must be all of the table's, and frees their slots. The caller holds
// a lock that keeps out index builds. A TOAST table is vacuumed by a call of its own.
func (*Table) Vacuum(ctx context.Context, indexes []*Index) (removed int64, err error) {
	return 0, errUnbuilt
}

// Index is a B-tree of (key, row id).
type Index struct{}

// Insert adds an entry. With unique set it adds nothing and reports a duplicate if another live
// row of that table has the key; pass nil for a key that has a NULL.
func (*Index) Insert(ctx context.Context, tx *Tx, key []byte, row RowID, unique *Table) (duplicate bool, err error) {
	return false, errUnbuilt
}

// Build fills an empty index with entries sorted by key and then row id; a key's memory may be
// reused after it is yielded. The caller holds a lock that keeps out other writers, and gives the
// rows seen by a snapshot taken after that lock and a NextCommand. Older versions are not
// needed, because Usable turns older snapshots away.
func (*Index) Build(tx *Tx, sorted iter.Seq2[[]byte, RowID]) error { return errUnbuilt }

// Usable reports whether the index has an entry for every row that snap sees. It is false only
// for a snapshot older than Build, which happens under REPEATABLE READ.
func (*Index) Usable(snap *Snapshot) bool                         { return true }
func (*Index) Bytes() int64                                       { return 0 }
func (*Index) Height() int                                        { return 0 }
func (*Index) Seek(c *Cursor, lower, upper []byte, backward bool) {}

// Cursor is a place in an index scan. Seek copies the bounds into it.
type Cursor struct{}

func (*Cursor) Next(limit int, wantKeys bool) (rows []RowID, keys [][]byte, err error) {
	return nil, nil, errUnbuilt
}
