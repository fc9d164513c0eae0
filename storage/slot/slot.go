package slot

import (
	"context"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Holder is a process that uses slots.
type Holder struct {
	PID int32
	// Terminate, unless nil, ends it because its slot has been invalidated. It does not wait.
	Terminate context.CancelCauseFunc
}

// Stats are the figures of pg_stat_replication_slots.
type Stats struct {
	SpillTxns, SpillCount, SpillBytes    int64
	StreamTxns, StreamCount, StreamBytes int64
	TotalTxns, TotalBytes                int64
}

// Horizon keeps vacuum from what a standby's queries may read, for as long as its slot exists.
type Horizon interface {
	Set(needed wal.LSN)
	Close()
}

// Info is a slot as others see it.
type Info struct {
	State
	ActivePID  int32 // or 0
	Stats      Stats
	StatsReset time.Time // or zero
}

// Slot is a slot, for its holder to use until Release.
type Slot struct {
	store *Store

	// Under the store's mutex.
	info      Info
	terminate context.CancelCauseFunc
	freed     chan struct{} // closed when its holder goes; nil unless somebody waits for that
	hold      *wal.Hold
	horizon   Horizon
	// finished is set by Persist. Until then Release drops the slot.
	finished bool
	// What the file has, and the log.
	saved, logged State
	loggedAt      wal.LSN
}

// State returns the slot as it is now.
func (s *Slot) State() State {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	return s.info.State
}

// durable reports whether the slot has a file.
func (s *Slot) durable() bool { return s.finished && !s.info.Temporary && s.store.fs != nil }

// Advance notes progress, without I/O. It is durable after Save or the next checkpoint. Restart may go
// back only in a slot that has reserved nothing or is not yet finished, and fails if that place has been removed.
func (s *Slot) Advance(p Progress) error {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	next := s.info.State
	if next.Lost {
		return next.errLost()
	}
	if next.Progress = p; s.hold == nil || !s.durable() {
		if err := s.holdFor(&next); err != nil {
			return err
		}
	}
	s.info.State = next
	return nil
}

// holdFor holds as much of the log as a state needs.
func (s *Slot) holdFor(state *State) (err error) {
	switch log := s.store.log; {
	case log == nil: // It is being replayed, and none of it is removed meanwhile.
	case !state.Reserves():
		s.hold.Release()
		s.hold = nil
	case s.hold == nil:
		s.hold, err = log.Hold(state.Restart)
	default:
		err = s.hold.Move(state.Restart)
	}
	return err
}

func (s *State) errLost() error {
	const detail = "This slot has been invalidated because it exceeded the maximum reserved size."
	if s.Logical() {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `can no longer get changes from replication slot "%s"`, s.Name).WithDetail(detail)
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `can no longer access replication slot "%s"`, s.Name).WithDetail(detail)
}

// CheckDecodable fails unless a session of the database may get changes from the slot.
func (s *Slot) CheckDecodable(database types.OID) error {
	switch state := s.State(); {
	case !state.Logical():
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot use physical replication slot for logical decoding")
	case state.Database != database:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `replication slot "%s" was not created in this database`, state.Name)
	case state.Lost:
		return state.errLost()
	}
	return nil
}

// Persist finishes the creation of the slot: from now on Release keeps it, and so does a crash unless it is temporary.
func (s *Slot) Persist() error {
	s.setFinished(true)
	err := s.Save()
	if err == nil {
		err = s.store.publish(s, true)
	}
	if err != nil {
		s.setFinished(false)
	}
	return err
}

func (s *Slot) setFinished(finished bool) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.finished = finished
}

// Save makes the slot's progress durable.
func (s *Slot) Save() error {
	s.store.files.Lock()
	defer s.store.files.Unlock()
	return s.save()
}

// Publish logs a logical slot's progress, for standbys and recovery, without waiting for the disk.
func (s *Slot) Publish() error { return s.store.publish(s, false) }

// Release ends the use of the slot. A temporary one stays its holder's.
func (s *Slot) Release() {
	st := s.store
	st.mu.Lock()
	finished := s.finished
	st.mu.Unlock()
	if !finished {
		st.complain(s.drop())
		return
	}
	st.complain(s.Publish())
	st.mu.Lock()
	defer st.mu.Unlock()
	if !s.info.Temporary {
		s.free()
	}
}

func (s *Slot) free() {
	if s.info.ActivePID, s.terminate = 0, nil; s.freed != nil {
		close(s.freed)
		s.freed = nil
	}
}

// Count adds to the slot's statistics.
func (s *Slot) Count(more Stats) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	n := &s.info.Stats
	n.SpillTxns, n.SpillCount, n.SpillBytes = n.SpillTxns+more.SpillTxns, n.SpillCount+more.SpillCount, n.SpillBytes+more.SpillBytes
	n.StreamTxns, n.StreamCount, n.StreamBytes = n.StreamTxns+more.StreamTxns, n.StreamCount+more.StreamCount, n.StreamBytes+more.StreamBytes
	n.TotalTxns, n.TotalBytes = n.TotalTxns+more.TotalTxns, n.TotalBytes+more.TotalBytes
}

// SetHorizon passes hot standby feedback to the slot's Horizon, which it makes at the first need.
func (s *Slot) SetHorizon(needed wal.LSN, create func() Horizon) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if s.info.Lost {
		return
	}
	if s.horizon == nil {
		s.horizon = create()
	}
	s.horizon.Set(needed)
}
