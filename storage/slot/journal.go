package slot

import (
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Journal is where the records of logical slots go.
type Journal interface {
	// InRecovery reports whether the log is another server's, to which nothing may be added.
	InRecovery() bool
	// Logical reports whether wal_level is. A standby on which it is not keeps no copies.
	Logical() bool
	// Followed reports whether there is any sign of a standby. Until there is, only drops are logged.
	Followed() bool
	// LogSlot appends a record for Store.Replay and returns its end. With flush it waits for the disk.
	LogSlot(record []byte, flush bool) (wal.LSN, error)
}

func (st *Store) inRecovery() bool { return st.journal != nil && st.journal.InRecovery() }

func (st *Store) publish(s *Slot, flush bool) error {
	st.mu.Lock()
	needed := s.newsworthy()
	st.mu.Unlock()
	if !needed || st.inRecovery() || !st.journal.Followed() {
		return nil
	}
	st.files.Lock()
	defer st.files.Unlock()
	st.mu.Lock()
	state, needed := s.info.State, s.newsworthy()
	st.mu.Unlock()
	if !needed {
		return nil
	}
	start := st.log.End()
	end, err := st.journal.LogSlot(state.append(appendFlag(nil, true)), flush)
	if err != nil {
		return err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	if s.logged, s.loggedAt = state, end; start != st.quiet.end {
		st.quiet.start = start
	}
	st.quiet.end = end
	return nil
}

// newsworthy reports whether the slot has changed since it was logged. To have passed nothing but
// records of slots is no change, or the consumers of an idle server would keep each other busy.
func (s *Slot) newsworthy() bool {
	now, was, quiet := &s.info.State, &s.logged, s.store.quiet
	if !s.durable() || !now.Logical() || *now == *was {
		return false
	}
	idle := s.loggedAt != 0 && was.Confirmed >= quiet.start && now.Confirmed <= quiet.end
	return !idle || now.Lost != was.Lost || now.TwoPhase != was.TwoPhase
}

// logDrop is called with the mutex of the files held.
func (s *Slot) logDrop() error {
	st := s.store
	st.mu.Lock()
	state, durable := s.info.State, s.durable()
	st.mu.Unlock()
	if !durable || !state.Logical() || st.inRecovery() {
		return nil
	}
	_, err := st.journal.LogSlot(state.append(appendFlag(nil, false)), true)
	return err
}

// Replay applies a record. On a standby it keeps a copy of the slot, if the log that the slot needs is there.
func (st *Store) Replay(r *wire.Reader) error {
	exists := r.Int(1) == 1
	state, err := readState(r)
	if err != nil {
		return err
	}
	standby := st.inRecovery()
	st.files.Lock()
	defer st.files.Unlock()
	st.mu.Lock()
	st.setUncopied(state.Name, nil)
	s := st.byName[state.Name]
	same, stale := s != nil && s.info.id == state.id, s != nil && s.info.Copied && standby
	if same && exists {
		s.follow(state)
	}
	st.mu.Unlock()
	switch {
	case same && exists:
		return nil
	case same || stale && exists:
		if err := s.remove(); err != nil {
			return err
		}
	}
	if exists && standby && st.journal.Logical() {
		st.copy(state)
	}
	return nil
}

// follow takes the progress in a record, unless the slot is further already.
func (s *Slot) follow(record State) {
	now := &s.info.State
	if now.Lost || s.info.ActivePID != 0 || record.Confirmed < now.Confirmed || record.Restart < now.Restart {
		return
	}
	// A standby has limits of its own, but nobody will ever advance a slot that its primary has lost.
	now.Progress, now.Lost = record.Progress, record.Lost
	s.logged = *now
}

// copy adds a primary's slot, unless one of this server's own has the name.
func (st *Store) copy(state State) {
	st.mu.Lock()
	if st.byName[state.Name] != nil || state.Lost {
		st.mu.Unlock()
		return
	}
	state.Copied = true
	s := st.add(state)
	if s.finished, s.logged = true, state; s.holdFor(&state) != nil {
		s.forget()
		st.setUncopied(state.Name, &state)
	}
	st.mu.Unlock()
	st.complain(s.save()) // A full disk must not stop replay. Each checkpoint tries again.
}
