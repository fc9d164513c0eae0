// Package logical has the formats of what the log holds for logical decoding.
//
// Such a record is an envelope around an ordinary one, or around nothing:
//
//	100 | kind | transaction | database | origin | subtransaction | description | 1 if tentative | size of the body | body | ordinary record
//
// Replay takes the ordinary record out and goes on as it would without. A decoder needs no record
// that lacks an envelope.
//
// Invariants:
//   - A change names a description of its table by a number, and that description lies between the
//     last Restart record and the change.
//   - A Restart record lists every transaction that has a change before it and no end before it.
//   - The chunks that the values of a batch of rows point to come before its changes, and after those
//     of the batch before. The exception is a value that an update keeps.
//   - Subtransactions are stretches of a transaction's records. A rollback discards all from a position on.
//   - Nothing here trusts the bytes that it reads.
//
// This package is internal to pgcalf; its API may change.
package logical

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// The first bytes of records. They are among storage's kinds.
const (
	bareCommit = 1
	envelope   = 100
)

// Kind is stored in the log: never renumber them.
type Kind uint8

// The kinds, with their bodies.
const (
	Insert     Kind = iota + 1 // nothing: the ordinary record has the rows
	Update                     // see AppendUpdated
	Delete                     // see AppendDeleted
	NewChunks                  // nothing: the ordinary record inserts them
	OldChunk                   // its row's id | its data
	Truncate                   // see Truncation
	Message                    // see Emitted
	Describe                   // a description, which gets the record's number
	Restart                    // see RestartPoint
	RollbackTo                 // a position
	Confirm                    // nothing: the tentative changes before it stay
	Commit                     // see End
	Prepare                    // see End
	Abort                      // see End
	Progress                   // of the record's origin: its remote position, or 0 to forget it
)

// ReservedPrefix is that of the messages by which DDL and sequences replicate.
const ReservedPrefix = "pgcalf"

// OriginID names a replication origin. Zero is none: the work was done here.
type OriginID = uint16

// Origin says where a transaction came from, and where and when it ended there.
type Origin struct {
	ID   OriginID
	LSN  wal.LSN
	Time time.Time // may be zero
}

// Header begins an envelope. What a record has none of is zero.
type Header struct {
	Kind           Kind
	XID, Database  uint64
	Origin         OriginID
	Subtransaction uint64
	Description    uint32
	// Tentative marks a change that a Confirm or a RollbackTo follows at once.
	Tentative bool
}

// Record is an envelope, taken apart.
type Record struct {
	Header
	Body, Ordinary []byte
}

// Is reports whether a record of the log is an envelope.
func Is(record []byte) bool { return len(record) > 0 && record[0] == envelope }

// IsBareCommit reports whether a record is a commit without an envelope.
func IsBareCommit(record []byte) bool { return len(record) > 0 && record[0] == bareCommit }

// ErrPrimaryLevel is the error of a standby that meets a commit which cannot be decoded.
func ErrPrimaryLevel() error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "logical decoding on standby requires wal_level >= logical on the primary")
}

// Append appends all of an envelope but the ordinary record. Body may be nil.
func (h *Header) Append(dst []byte, body func(dst []byte) []byte) []byte {
	dst = wire.Append(wire.Append(wire.Append(append(dst, envelope, byte(h.Kind)), h.XID), h.Database), h.Origin)
	dst = appendBool(wire.Append(wire.Append(dst, h.Subtransaction), h.Description), h.Tentative)
	start := len(dst)
	if body != nil {
		dst = body(dst)
	}
	var size [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, wire.Append(size[:0], len(dst)-start)...)
}

// Parse takes an envelope apart. The result aliases it.
func Parse(record []byte) (parsed Record, err error) {
	r := wire.NewReader(record)
	r.Check(r.Uint() == envelope)
	parsed.Header = Header{
		Kind: Kind(r.Int(int(Progress))), XID: r.Uint(), Database: r.Uint(), Origin: OriginID(r.Int(math.MaxUint16)),
		Subtransaction: r.Uint(), Description: uint32(r.Int(math.MaxUint32)), Tentative: readBool(r),
	}
	parsed.Body = r.Bytes()
	parsed.Ordinary = r.Take(r.Len())
	return parsed, r.Err()
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func readBool(r *wire.Reader) bool { return r.Int(1) == 1 }
