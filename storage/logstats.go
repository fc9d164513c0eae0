package storage

import "github.com/pgcalf/pgcalf/storage/wal"

// LogStats counts the log's records, bytes, writes and syncs since Open, and has the position up
// to which it is durable.
type LogStats = wal.Stats

// LogStats returns the counts so far, which in memory are zeros.
func (e *Engine) LogStats() LogStats {
	if e.log == nil {
		return LogStats{}
	}
	return e.log.Stats()
}
