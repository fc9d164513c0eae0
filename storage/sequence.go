package storage

import (
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	// A sequence logs this many values ahead, so a crash skips at most as many. It doubles the number
	// while it uses them up within busyInterval, as long as that is a sliver of its range.
	minAhead, maxAhead = 32, 4096
	busyInterval       = 100 * time.Millisecond
	rangePerAhead      = 1 << 16
)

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

// left is how many values follow one within the limits.
func (s Step) left(value int64) uint64 {
	switch {
	case s.Increment > 0 && value < s.Max:
		return uint64(s.Max-value) / uint64(s.Increment)
	case s.Increment < 0 && value > s.Min:
		return uint64(value-s.Min) / uint64(-s.Increment)
	}
	return 0
}

func (s Step) after(state SequenceState) (value int64, ok bool) {
	switch {
	case !state.Called:
		return state.Last, true
	case s.left(state.Last) > 0:
		return state.Last + s.Increment, true
	case s.Increment > 0:
		return s.Min, s.Cycle
	}
	return s.Max, s.Cycle
}

// Sequence is a counter outside transactions. It gives a value only once a bound at or past it is
// on disk, so no crash makes it repeat one, committed or not.
type Sequence struct {
	relation
	start SequenceState
	bound SequenceState // the last that was logged; it changes only in an operation

	advancing  sync.Mutex
	step       Step
	ahead      uint64 // values that the bound still covers
	stride     uint64
	reservedAt time.Time
	announced  *SequenceState // the last bound that was

	mu    sync.Mutex // so that a closed gate can read the state
	state SequenceState
}

func newSequence(i identity, start SequenceState) *Sequence {
	s := &Sequence{start: start, bound: start, state: start}
	s.init(i)
	return s
}

// CreateSequence makes a sequence, which a rollback removes. Drop drops it.
func (tx *Tx) CreateSequence(start SequenceState, p Persistence) (RelID, error) {
	return tx.create(p, func(i identity) stored { return newSequence(i, start) })
}

// State returns the current state.
func (s *Sequence) State() SequenceState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Bound returns the state that a crash would leave.
func (s *Sequence) Bound() SequenceState {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	return s.bound
}

// Announce calls tell with the bound, until that reports having told of it. The bound stays as it is meanwhile.
func (s *Sequence) Announce(tell func(bound SequenceState) (told bool, err error)) error {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	if s.announced != nil && *s.announced == s.bound {
		return nil
	}
	told, err := tell(s.bound)
	if told && err == nil {
		s.announced = new(s.bound)
	}
	return err
}

// Draw takes count values in a row, each one increment past the last. That is fewer than wanted if
// they reach a limit, and 0 if there is none left.
func (s *Sequence) Draw(tx *Tx, step Step, wanted int64) (first, count int64, err error) {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	first, ok := step.after(s.state)
	if !ok {
		return 0, 0, nil
	}
	more := min(uint64(wanted-1), step.left(first))
	last := first + int64(more)*step.Increment
	if s.ahead > more && step == s.step {
		s.ahead -= more + 1
	} else if err := s.reserve(tx, step, last); err != nil {
		return 0, 0, err
	}
	if err := s.setState(SequenceState{last, true}); err != nil {
		return 0, 0, err
	}
	return first, int64(more) + 1, nil
}

// reserve logs a bound some way past a value.
func (s *Sequence) reserve(tx *Tx, step Step, value int64) error {
	left := step.left(value)
	if now := time.Now(); now.Sub(s.reservedAt) < busyInterval && left/rangePerAhead > s.stride {
		s.stride, s.reservedAt = min(2*s.stride, maxAhead), now
	} else {
		s.stride, s.reservedAt = minAhead, now
	}
	ahead := min(s.stride, left)
	err := s.logBound(tx, SequenceState{value + int64(ahead)*step.Increment, true})
	if err == nil {
		s.step, s.ahead = step, ahead
	}
	return err
}

// Set is setval.
func (s *Sequence) Set(tx *Tx, state SequenceState) error {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	if err := s.logBound(tx, state); err != nil {
		return err
	}
	return s.setState(state)
}

// setState fails once Close may have saved the state.
func (s *Sequence) setState(state SequenceState) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.engine.check()
	if err == nil {
		s.state = state
	}
	return err
}

func (s *Sequence) logBound(tx *Tx, bound SequenceState) error {
	s.ahead = 0
	end, err := s.appendBound(tx, bound)
	if err != nil || end == 0 {
		return err
	}
	return s.engine.flush(end)
}

func (s *Sequence) appendBound(tx *Tx, bound SequenceState) (end uint64, err error) {
	if err := s.enter(tx); err != nil {
		return 0, err
	}
	defer s.engine.leave(&err)
	s.bound = bound
	return s.log(tx, recordSequence, bound.append), nil
}

func (s SequenceState) append(dst []byte) []byte {
	if dst = wire.AppendSigned(dst, s.Last); s.Called {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func readSequenceState(r *wire.Reader) SequenceState { return SequenceState{r.Signed(), r.Int(1) == 1} }

// Bytes is the size that PostgreSQL gives a sequence.
func (s *Sequence) Bytes() int64 { return 8 << 10 }

func (s *Sequence) blocks() cache.Blocks { return nil }
func (s *Sequence) verify(func(error))   {}

func (s *Sequence) share(i identity) stored {
	share := newSequence(i, s.start)
	share.state, share.bound = s.State(), s.bound
	return share
}

func (s *Sequence) crashed() stored {
	if s.persistence == Unlogged {
		return newSequence(s.identity, s.start)
	}
	s.state = s.bound
	return s
}

func (s *Sequence) appendDefinition(dst []byte) []byte {
	return s.start.append(wire.Append(dst, sequenceKind))
}

func (s *Sequence) appendContents(dst []byte, _ cache.Written) []byte { return s.state.append(dst) }

func (s *Sequence) restoreContents(r *cache.Manifest) { s.applyBound(readSequenceState(r.Reader)) }
