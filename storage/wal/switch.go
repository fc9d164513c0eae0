package wal

import "github.com/pgcalf/pgcalf/storage/wire"

// Switch fills the current segment, unless it is empty, so that a frame ends with it, and flushes the
// log. The filling is records of one byte, kind, and then zeros. It returns where that began.
func (l *Log) Switch(kind byte) (LSN, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.flushing {
		l.turn[l.round%2].Wait()
	}
	from := l.End()
	if l.err != nil || from%segmentSize == 0 && len(l.buffer) == 0 {
		return from, l.err
	}
	if len(l.buffer) == 0 {
		l.buffer = append(l.buffer, make([]byte, headerSize)...)
	}
	// Replay reads a kind and three numbers of every record.
	const least, most = 8, 64
	left := int(segmentSize - (l.start+LSN(len(l.buffer)))%segmentSize)
	if left < least {
		left += segmentSize
	}
	for left > 0 {
		size := left - 1
		if left > most { // Its length takes one to four bytes, and a short record follows.
			size = left - most/2
		}
		l.buffer = append(append(wire.Append(l.buffer, size), kind), make([]byte, size-1)...)
		left -= wire.Size(size) + size
	}
	l.end.Store(l.start + LSN(len(l.buffer)))
	l.lead(nil)
	l.spare = nil
	return from, l.err
}
