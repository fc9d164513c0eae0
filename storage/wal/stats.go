package wal

// Stats counts the log's work since it was opened.
type Stats struct {
	Records, Bytes int64 // appended; Bytes includes the frames' headers
	Writes, Syncs  int64 // calls that flushes made
	Flushed        LSN   // the log is durable up to here
}

// Stats returns the counts so far.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := l.stats
	stats.Bytes, stats.Flushed = int64(l.End()-l.opened), l.flushed.Load()
	return stats
}
