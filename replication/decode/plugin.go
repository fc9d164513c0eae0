package decode

import (
	"context"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/description"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// Table describes a table as it was at a change. A Decoder gives the same pointer for as long as the
// description stays the same, so a plugin may keep what it derives by OID and compare pointers.
type Table = description.Table

// Transaction is the transaction that a callback is about. The pointer is the same in all of them.
type Transaction struct {
	XID      uint32
	FirstLSN wal.LSN // of its first record
	// These are of its commit, prepare or abort record, and zero until that has been read.
	FinalLSN, EndLSN wal.LSN
	Time             time.Time
	// Origin has only its ID until then.
	Origin logical.Origin
	// These are of its prepare record, if the plugin is told of that.
	GID           string
	PrepareEndLSN wal.LSN
	PrepareTime   time.Time
	// Streamed says that a block of it has been streamed before. It is false during the first.
	Streamed bool
}

// Changes is a batch of rows of one table that one operation changed. It is valid only during the
// callback, its strings too. The plugin must not change it.
type Changes struct {
	Table     *Table
	Operation catalog.TriggerEvent // OnInsert, OnUpdate or OnDelete
	LSN       wal.LSN
	XID       uint32 // of the subtransaction, or else of the transaction
	Rows      types.Selection
	// New has a vector for each of Table.Columns, and is nil for a delete. Large values are expanded,
	// but for those that are Unchanged. A dropped column must not be read.
	New []*types.Vector
	// Old is like it, with NULL in the columns that are not in Table.Key, and with no value Unchanged. It
	// is nil for an insert, and if the table has no identity. Every row has it: see HasOld.
	Old []*types.Vector

	hasOld []bool
}

// HasOld reports whether PostgreSQL would send the old key or row: for a delete, under REPLICA
// IDENTITY FULL, and if the key changed or is stored out of line.
func (c *Changes) HasOld(row int32) bool { return c.Old != nil && c.hasOld[row] }

// Unchanged reports whether a value of New is a large one that the update kept, and the log lacks.
func (c *Changes) Unchanged(column int, row int32) bool {
	return c.New[column].IsPacked(row) && !c.New[column].IsNull(row)
}

// Truncate is one TRUNCATE, with those of its tables that the plugin wants: one at least.
type Truncate struct {
	LSN                      wal.LSN
	XID                      uint32 // as of Changes
	Tables                   []*Table
	Cascade, RestartIdentity bool
}

// Message is what pg_logical_emit_message wrote.
type Message struct {
	LSN             wal.LSN // the end of its record, which the function returned
	XID             uint32  // as of Changes; 0 unless it is transactional
	Transactional   bool
	Prefix, Content string
}

// Plugin is an output plugin. One goroutine calls it, and an error from it ends decoding. A transaction
// comes as one of
//
//	Begin changes Commit
//	BeginPrepare changes Prepare ... CommitPrepared or RollbackPrepared
//	(StreamStart changes StreamStop | StreamAbort of a subtransaction)... StreamCommit, StreamAbort or StreamPrepare
//
// where changes are calls of Change, Truncate and Message. StreamPrepare is followed as Prepare is.
// One whose changes were all unwanted, or that only ran DDL, still gets its Begin and Commit.
type Plugin interface {
	// Capabilities is asked once.
	Capabilities() Capabilities

	// WantsTable and WantsOrigin are asked before a change is buffered. The answer for a description
	// and an operation is kept. WantsOrigin is not asked about work that was done here.
	WantsTable(table *Table, operation catalog.TriggerEvent) bool
	WantsOrigin(origin logical.OriginID) bool
	// WantsPrepare says whether a prepared transaction is sent at PREPARE, or else as an ordinary one
	// when it commits. It is asked only with two-phase decoding.
	WantsPrepare(gid string) bool

	Begin(tx *Transaction) error
	Change(tx *Transaction, changes *Changes) error
	Truncate(tx *Transaction, truncate *Truncate) error
	// Message has no tx unless the message is transactional.
	Message(tx *Transaction, message *Message) error
	Commit(tx *Transaction) error

	BeginPrepare(tx *Transaction) error
	Prepare(tx *Transaction) error
	CommitPrepared(tx *Transaction) error
	RollbackPrepared(tx *Transaction) error

	// StreamStart and StreamStop are given the positions of the block's first and last changes.
	StreamStart(tx *Transaction, at wal.LSN) error
	StreamStop(tx *Transaction, at wal.LSN) error
	// StreamAbort undoes what was streamed under xid, which is tx.XID or a subtransaction's. For a
	// subtransaction, when is zero. Later subtransactions are aborted first.
	StreamAbort(tx *Transaction, xid uint32, at wal.LSN, when time.Time) error
	StreamCommit(tx *Transaction) error
	StreamPrepare(tx *Transaction) error
}

// Capabilities is what a plugin's options have come to.
type Capabilities struct {
	Binary    bool // its output is not text
	Streaming bool
	Rewrites  bool // it wants the rows that ALTER TABLE copies, as insertions
	// TwoPhase asks for two-phase decoding, on a slot that may not have it yet. NoTwoPhase says that the
	// plugin cannot take it, even if the slot has.
	TwoPhase, NoTwoPhase bool
}

// Output takes what a plugin writes, and does not keep data. As in PostgreSQL, at is FirstLSN for
// Begin and BeginPrepare, EndLSN for what ends a transaction, and otherwise the position given to the callback.
type Output interface {
	Write(at wal.LSN, xid uint32, data []byte) error
}

// Option is an option of START_REPLICATION or of pg_logical_slot_get_changes.
type Option struct {
	Name, Value string
	Bare        bool // it has no value
}

// Setup is what a plugin starts with.
type Setup struct {
	Context    context.Context
	Options    []Option
	Output     Output
	Style      *types.Style
	SearchPath []string
	Encoding   *charset.Charset // of the client, or nil for UTF8
	// Catalog returns the database's newest catalog, which may be newer than any change.
	Catalog func() *catalog.Snapshot
	// OriginName returns "" for an origin that has been dropped.
	OriginName func(logical.OriginID) string
	Warn       func(*pgerr.Error)
}
