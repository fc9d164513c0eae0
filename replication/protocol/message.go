package protocol

import (
	"encoding/binary"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// The first byte of each message.
const (
	XLogDataKind  = 'w'
	KeepaliveKind = 'k'
	StatusKind    = 'r'
	FeedbackKind  = 'h'
)

// XLogData comes before bytes of the log, or one message of an output plugin.
type XLogData struct {
	Start, End wal.LSN // of the data, and of the sender's log
	Sent       datetime.Timestamp
}

// Keepalive says how far the sender has come.
type Keepalive struct {
	End   wal.LSN
	Sent  datetime.Timestamp
	Reply bool // a Status is wanted at once
}

// Status says how far the receiver has come.
type Status struct {
	Written, Flushed, Applied wal.LSN
	Sent                      datetime.Timestamp
	Reply                     bool // a Keepalive is wanted at once
}

// Feedback is hot standby feedback. Where PostgreSQL has a transaction id and its epoch, pgcalf has a position.
type Feedback struct {
	Sent datetime.Timestamp
	// Horizon says that every snapshot of the standby, now and later, sees the commits up to here. 0 withdraws the feedback.
	Horizon wal.LSN
}

// Now is the time as messages have it.
func Now() datetime.Timestamp { return datetime.FromTime(time.Now()) }

// Append appends the message.
func (m XLogData) Append(dst []byte) []byte {
	return appendWords(dst, XLogDataKind, m.Start, m.End, uint64(m.Sent))
}

// Append appends the message.
func (m Keepalive) Append(dst []byte) []byte {
	return appendFlag(appendWords(dst, KeepaliveKind, m.End, uint64(m.Sent)), m.Reply)
}

// ParseStatus reads a message that begins with StatusKind.
func ParseStatus(data []byte) (Status, error) {
	if len(data) < 34 {
		return Status{}, errShort()
	}
	return Status{word(data, 0), word(data, 1), word(data, 2), datetime.Timestamp(word(data, 3)), data[33] != 0}, nil
}

// ParseFeedback reads a message that begins with FeedbackKind.
func ParseFeedback(data []byte) (Feedback, error) {
	if len(data) < 25 {
		return Feedback{}, errShort()
	}
	horizon := word(data, 1)
	return Feedback{datetime.Timestamp(word(data, 0)), horizon<<32 | horizon>>32}, nil
}

func appendWords(dst []byte, kind byte, words ...uint64) []byte {
	dst = append(dst, kind)
	for _, w := range words {
		dst = binary.BigEndian.AppendUint64(dst, w)
	}
	return dst
}

func appendFlag(dst []byte, set bool) []byte {
	if set {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func word(data []byte, i int) uint64 { return binary.BigEndian.Uint64(data[1+8*i:]) }

func errShort() error { return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message") }
