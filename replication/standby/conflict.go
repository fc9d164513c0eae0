package standby

import (
	"time"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// grace is how long a session whose statement was cancelled may stay in the way, as one with a savepoint does.
const grace = time.Second

// patience is what replay knows of those whom it waits for. Only replay uses it.
type patience struct {
	// caughtUp is when it last had nothing to do. The delay counts from then, so it bounds the lag, not each wait.
	caughtUp time.Time

	at    wal.LSN             // where it waits
	asked map[int32]time.Time // when each process was told to give way there
}

// host is a standby's storage.Host.
type host struct {
	*session.Instance
	standby *Standby
}

func (h host) Obstructed(why storage.Obstacle, pids []int32) {
	s, p := h.standby, &h.standby.patience
	s.report()
	if delay := s.maxDelay(); why != storage.Deadlock && (delay < 0 || time.Since(p.caughtUp) < delay) {
		return
	}
	if at := s.recovery.Replayed(); at != p.at || p.asked == nil {
		p.at, p.asked = at, map[int32]time.Time{}
	}
	for _, pid := range pids {
		force := session.Reminder
		if since, again := p.asked[pid]; !again {
			force, p.asked[pid] = session.FirstRequest, time.Now()
		} else if time.Since(since) > grace {
			force = session.LastResort
		}
		h.Displace(pid, why, force)
	}
}

func (s *Standby) maxDelay() time.Duration {
	v := &s.instance.Settings().Standby
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fromArchive {
		return v.MaxArchiveDelay
	}
	return v.MaxStreamingDelay
}

func (h host) Restarted(redo wal.LSN) {
	if s := h.standby; s.plan.Archive != nil {
		s.plan.Archive.Restarted(s.ctx, s.engine.History().FileName(redo))
	}
}
