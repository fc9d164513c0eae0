package session

import (
	"time"

	"github.com/pgcalf/pgcalf/storage"
)

// logBaseline is the log's counts when the statistics were last reset.
type logBaseline struct {
	counts storage.LogStats
	at     time.Time
}

// LogStats returns the log's counts since they were reset, and when that was.
func (s *Session) LogStats() (_ storage.LogStats, reset time.Time) {
	base := s.instance.logBaseline.Load()
	now := s.instance.engine.LogStats()
	now.Records, now.Bytes = now.Records-base.counts.Records, now.Bytes-base.counts.Bytes
	now.Writes, now.Syncs = now.Writes-base.counts.Writes, now.Syncs-base.counts.Syncs
	return now, base.at
}

// ResetLogStats starts the counts of LogStats again, for every session.
func (s *Session) ResetLogStats() { s.instance.resetLogStats() }

func (in *Instance) resetLogStats() {
	in.logBaseline.Store(&logBaseline{in.engine.LogStats(), time.Now()})
}
