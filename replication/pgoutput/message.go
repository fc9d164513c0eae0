package pgoutput

import (
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// The versions of the protocol, by what each adds.
const (
	BasicVersion     = 1
	StreamingVersion = 2
	TwoPhaseVersion  = 3
	ParallelVersion  = 4
)

// Message is a pointer to one of the structs below.
type Message interface {
	// Append adds the message's bytes to dst.
	Append(dst []byte) []byte
	parse(*reader)
}

// Streamed is part of each message that may come within a stream.
type Streamed struct {
	XID uint32 // of the transaction or subtransaction; 0, and not sent, outside a stream
}

// Begin opens a transaction that has committed.
type Begin struct {
	FinalLSN wal.LSN // of its commit
	Time     datetime.Timestamp
	XID      uint32
}

// Commit closes what Begin opened.
type Commit struct {
	LSN, EndLSN wal.LSN
	Time        datetime.Timestamp
}

// Origin says that the transaction was itself replicated.
type Origin struct {
	LSN  wal.LSN // of its commit there
	Name string
}

// Relation describes the rows of a table.
type Relation struct {
	Streamed
	OID          types.OID
	Schema, Name string // the schema is "" for pg_catalog
	Identity     byte   // pg_class.relreplident
	Columns      []Column
}

// Column is a column of a Relation.
type Column struct {
	Key    bool // it is part of the replica identity
	Name   string
	Type   types.OID
	Typmod int32
}

// Type names a type that is not built in. For a domain the names are those of its base type.
type Type struct {
	Streamed
	OID          types.OID
	Schema, Name string
}

// ValueKind says how a column's value is given.
type ValueKind byte

// The kinds of value.
const (
	Null      ValueKind = 'n'
	Unchanged ValueKind = 'u' // a large value that an UPDATE left alone
	Text      ValueKind = 't'
	Binary    ValueKind = 'b'
)

// Value is one column of a row.
type Value struct {
	Kind ValueKind
	Data []byte
}

// Tuple has a value for each column of a Relation.
type Tuple []Value

// OldKind says what a change tells of the row as it was.
type OldKind byte

// The kinds of old row.
const (
	NoOld  OldKind = 0   // of an UPDATE that kept its key
	OldKey OldKind = 'K' // the columns that are no part of the key are null
	OldRow OldKind = 'O'
)

// Insert is a new row.
type Insert struct {
	Streamed
	Relation types.OID
	New      Tuple
}

// Update is a changed row.
type Update struct {
	Streamed
	Relation types.OID
	OldKind  OldKind
	Old, New Tuple
}

// Delete is a removed row.
type Delete struct {
	Streamed
	Relation types.OID
	OldKind  OldKind
	Old      Tuple
}

// Truncate empties tables.
type Truncate struct {
	Streamed
	Cascade, RestartIdentity bool
	Relations                []types.OID
}

// LogicalMessage is what pg_logical_emit_message wrote.
type LogicalMessage struct {
	Streamed
	Transactional bool
	LSN           wal.LSN
	Prefix        string
	Content       []byte
}

// StreamStart opens a run of changes of a transaction in progress.
type StreamStart struct {
	XID   uint32
	First bool
}

// StreamStop closes what StreamStart opened.
type StreamStop struct{}

// StreamCommit commits a transaction that was streamed.
type StreamCommit struct {
	XID uint32
	Commit
}

// StreamAbort rolls back a streamed transaction, or a subtransaction of it.
type StreamAbort struct {
	XID, SubXID uint32
	// Timed says that the rest is sent, as it is for parallel streaming.
	Timed bool
	LSN   wal.LSN
	Time  datetime.Timestamp
}

// Phase is a step of a two-phase commit.
type Phase struct {
	LSN, EndLSN wal.LSN
	Time        datetime.Timestamp
	XID         uint32
	GID         string
}

// BeginPrepare opens a transaction that has been prepared.
type BeginPrepare struct{ Phase }

// Prepare closes what BeginPrepare opened.
type Prepare struct{ Phase }

// StreamPrepare prepares a transaction that was streamed.
type StreamPrepare struct{ Phase }

// CommitPrepared commits a prepared transaction.
type CommitPrepared struct{ Phase }

// RollbackPrepared rolls back a prepared transaction, which may never have been sent.
type RollbackPrepared struct {
	PrepareEndLSN, EndLSN wal.LSN
	PrepareTime, Time     datetime.Timestamp
	XID                   uint32
	GID                   string
}

// The first bytes of the messages.
const (
	tagBegin            = 'B'
	tagCommit           = 'C'
	tagOrigin           = 'O'
	tagRelation         = 'R'
	tagType             = 'Y'
	tagInsert           = 'I'
	tagUpdate           = 'U'
	tagDelete           = 'D'
	tagTruncate         = 'T'
	tagMessage          = 'M'
	tagStreamStart      = 'S'
	tagStreamStop       = 'E'
	tagStreamCommit     = 'c'
	tagStreamAbort      = 'A'
	tagBeginPrepare     = 'b'
	tagPrepare          = 'P'
	tagStreamPrepare    = 'p'
	tagCommitPrepared   = 'K'
	tagRollbackPrepared = 'r'

	tagNew = 'N' // before a new row
)
