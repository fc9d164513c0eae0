package wal

import (
	"io/fs"
	"slices"
	"sync"
)

// chunkSize is the unit in which a log in memory grows and is removed.
const chunkSize = 64 << 10

// memory stands in for the files of a log that has none.
type memory struct {
	mu     sync.RWMutex
	start  LSN
	chunks [][]byte // all but the last are full
}

// InMemory returns an empty log that has no files, and so serves only its Readers. It begins with
// the second segment, since 0 means no position to PostgreSQL's clients.
func InMemory() *Log {
	l := newLog(newSegments(nil, "", &History{Timeline: FirstTimeline}), 0, segmentSize, segmentSize)
	l.memory = &memory{start: segmentSize}
	return l
}

func (m *memory) append(p []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(p) > 0 {
		if len(m.chunks) == 0 || len(m.chunks[len(m.chunks)-1]) == chunkSize {
			m.chunks = append(m.chunks, make([]byte, 0, chunkSize))
		}
		last := &m.chunks[len(m.chunks)-1]
		n := min(len(p), chunkSize-len(*last))
		*last, p = append(*last, p[:n]...), p[n:]
	}
}

// read fills p with bytes that have been appended.
func (m *memory) read(p []byte, at LSN) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if at < m.start {
		return fs.ErrNotExist
	}
	for at -= m.start; len(p) > 0; {
		n := copy(p, m.chunks[at/chunkSize][at%chunkSize:])
		p, at = p[n:], at+LSN(n)
	}
	return nil
}

// removeBefore drops the chunks before the one that begins at a position.
func (m *memory) removeBefore(at LSN) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if at > m.start {
		m.chunks, m.start = slices.Delete(m.chunks, 0, int((at-m.start)/chunkSize)), at
	}
}
