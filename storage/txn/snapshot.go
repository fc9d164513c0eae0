package txn

import (
	"math"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/ssi"
)

// Position is a place in the undo log. Zero is none, and is below every bound.
type Position uint64

// Ticket orders pins in time.
type Ticket uint64

// Command numbers the statements of a transaction.
type Command uint64

// Writer is a transaction that has written, as its undo records know it.
type Writer struct {
	link    link
	commit  atomic.Uint64
	visible atomic.Bool // set after the commit is published
}

// firstCommit is a number that every snapshot sees.
const firstCommit = 1

// Committed reports whether new snapshots see the transaction.
func (w *Writer) Committed() bool { return w.visible.Load() }

// Number is the place of its commit among all, or 0.
func (w *Writer) Number() uint64 {
	if !w.Committed() {
		return 0
	}
	return w.commit.Load()
}

// Recall makes a new Writer stand for one that committed with the number, or with 0 long ago.
func (w *Writer) Recall(number uint64) {
	w.commit.Store(max(number, firstCommit))
	w.visible.Store(true)
}

// Snapshot decides which versions of rows a statement sees. It may be copied and shared.
type Snapshot struct {
	// Serial, unless nil, is told of all that is read with the snapshot.
	Serial *ssi.Txn

	commit  uint64
	bound   Position
	ticket  Ticket
	self    *Writer
	command Command
}

// AnyVersion returns the snapshot that ignores visibility.
func AnyVersion() Snapshot { return Snapshot{commit: math.MaxUint64, bound: math.MaxUint64} }

// IgnoresVisibility reports whether s is AnyVersion.
func (s *Snapshot) IgnoresVisibility() bool { return s.bound == math.MaxUint64 }

// As returns s for a transaction, nil until it writes, whose earlier commands it then sees too.
func (s Snapshot) As(self *Writer, command Command) Snapshot {
	s.self, s.command = self, command
	return s
}

// Command is the first of its transaction's commands that s does not see.
func (s *Snapshot) Command() Command { return s.command }

// Settled reports whether the change at a position is visible without a look at its record.
func (s *Snapshot) Settled(p Position) bool { return p < s.bound }

// Sees reports whether what a writer did in a command is visible.
func (s *Snapshot) Sees(w *Writer, command Command) bool {
	if w == s.self {
		return command < s.command
	}
	commit := w.commit.Load()
	return commit != 0 && commit <= s.commit
}

// Covers reports whether s sees all that other sees, the writes of other's own transaction included.
func (s *Snapshot) Covers(other *Snapshot) bool {
	if s.self == other.self {
		return s.commit >= other.commit && (s.self == nil || s.command >= other.command)
	}
	return s.commit >= other.commit && (other.self == nil || s.Sees(other.self, other.command))
}

// After reports whether s was pinned after Manager.Now returned the ticket.
func (s *Snapshot) After(t Ticket) bool { return s.ticket > t }
