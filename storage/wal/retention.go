package wal

import "sync"

// retention is what keeps the log from being removed.
type retention struct {
	mu     sync.Mutex
	oldest LSN // all from here on is there
	keep   LSN // so many bytes before the end stay
	holds  map[*Hold]LSN
}

// Hold keeps the log from a position on. It does not outlast the process.
type Hold struct{ log *Log }

// Oldest is the first position that has not been removed.
func (l *Log) Oldest() LSN {
	l.retention.mu.Lock()
	defer l.retention.mu.Unlock()
	return l.retention.oldest
}

// Keep makes the last so many bytes stay, as wal_keep_size asks.
func (l *Log) Keep(bytes int64) {
	l.retention.mu.Lock()
	defer l.retention.mu.Unlock()
	l.retention.keep = LSN(bytes)
}

// Hold keeps the log from a position on, or fails if that has been removed.
func (l *Log) Hold(at LSN) (*Hold, error) {
	h := &Hold{l}
	if err := h.Move(at); err != nil {
		return nil, err
	}
	return h, nil
}

// HoldAll keeps all that is left of the log. Its holder then finds out what it needs, and moves it there.
func (l *Log) HoldAll() *Hold {
	h, r := &Hold{l}, &l.retention
	r.mu.Lock()
	defer r.mu.Unlock()
	r.set(h, r.oldest)
	return h
}

// Move changes the position, either way. It fails only if that has been removed.
func (h *Hold) Move(at LSN) error {
	r := &h.log.retention
	r.mu.Lock()
	defer r.mu.Unlock()
	if at < r.oldest {
		return h.log.errRemoved(at)
	}
	r.set(h, at)
	return nil
}

func (r *retention) set(h *Hold, at LSN) {
	if r.holds == nil {
		r.holds = map[*Hold]LSN{}
	}
	r.holds[h] = at
}

// Release ends the hold, unless it is nil.
func (h *Hold) Release() {
	if h == nil {
		return
	}
	r := &h.log.retention
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.holds, h)
}

// RemoveBefore deletes the segments that lie wholly before a flushed position, but for those that are held or kept.
func (l *Log) RemoveBefore(at LSN) error {
	if l.memory != nil {
		if at, more := l.giveUp(at, chunkSize); more {
			l.memory.removeBefore(at)
		}
	} else if at, more := l.giveUp(at, segmentSize); more {
		return l.files.removeBefore(at)
	}
	return nil
}

// giveUp moves the oldest position towards another, in whole units, and reports whether it has moved.
func (l *Log) giveUp(at, unit LSN) (oldest LSN, moved bool) {
	r, end := &l.retention, l.End()
	r.mu.Lock()
	defer r.mu.Unlock()
	at = min(at, end-min(end, r.keep))
	for _, held := range r.holds {
		at = min(at, held)
	}
	if at -= at % unit; at <= r.oldest {
		return r.oldest, false
	}
	r.oldest = at
	return at, true
}
