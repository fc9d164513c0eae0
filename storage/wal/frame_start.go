package wal

// FrameStart returns where a frame begins, at or before the next record.
func (l *Log) FrameStart() LSN {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.start
}
