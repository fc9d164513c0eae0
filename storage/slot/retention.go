package slot

import (
	"errors"
	"log/slog"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Attach holds back a log that has been replayed, before any of it is removed.
func (st *Store) Attach(log *wal.Log, logger *slog.Logger) error {
	st.files.Lock()
	defer st.files.Unlock()
	st.mu.Lock()
	st.log, st.logger = log, logger
	var useless []*Slot
	for _, s := range st.byName {
		if s.holdFor(&s.saved) == nil || s.holdFor(&s.info.State) == nil {
			continue
		}
		if s.info.Lost = true; s.info.Copied {
			useless = append(useless, s)
		} else {
			logger.Warn("the log that a replication slot needs is missing", "slot", s.info.Name, "restart_lsn", wal.FormatLSN(s.info.Restart))
		}
	}
	st.mu.Unlock()
	for _, s := range useless {
		if err := s.remove(); err != nil {
			return err
		}
	}
	return nil
}

// Checkpoint precedes the removal of the log before a position. It invalidates the slots that hold
// back too much, and saves the progress of the others. It waits for no holder.
func (st *Store) Checkpoint(removable wal.LSN) (err error) {
	for _, s := range st.all() {
		s.invalidateBefore(removable)
		err = errors.Join(err, s.Save())
		st.complain(s.Publish())
	}
	return err
}

// Limit is the position before which max_slot_wal_keep_size lets no slot hold the log, or 0.
func (st *Store) Limit() wal.LSN {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.limit()
}

func (st *Store) limit() wal.LSN {
	if st.log == nil || st.limits.Bytes < 0 {
		return 0
	}
	end := wal.SegmentStart(st.log.End())
	return end - min(end, wal.SegmentStart(wal.LSN(st.limits.Bytes)))
}

func (s *Slot) invalidateBefore(removable wal.LSN) {
	st := s.store
	st.mu.Lock()
	defer st.mu.Unlock()
	limit := min(st.limit(), wal.SegmentStart(removable))
	if !s.info.Reserves() || s.info.Restart >= limit {
		return
	}
	st.logger.Warn("invalidating obsolete replication slot", "slot", s.info.Name, "restart_lsn", wal.FormatLSN(s.info.Restart),
		"bytes_past_limit", limit-s.info.Restart, "hint", "You might need to increase max_slot_wal_keep_size.")
	if s.info.Lost = true; !s.durable() {
		s.hold.Release()
		s.hold = nil
	}
	if s.horizon != nil {
		s.horizon.Close()
		s.horizon = nil
	}
	if s.terminate != nil {
		s.terminate(pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command").
			WithDetail(`Replication slot "%s" has exceeded max_slot_wal_keep_size.`, s.info.Name))
	}
}
