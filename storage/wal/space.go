package wal

import (
	"errors"
	"sync"
	"sync/atomic"
)

// The least and the most that is allocated beyond what is asked for, so that few calls allocate.
const minHeadroom, maxHeadroom = 64 << 10, 4 << 20

// space is the disk space that is allocated to the log.
type space struct {
	end atomic.Uint64 // nothing is written past it

	mu    sync.Mutex
	files segments
	last  uint64 // the last segment that exists
}

// Reserve makes sure that the disk has room for n bytes past End, so that writing them cannot fail
// for want of space. Its failure does not stop the log, unless a sync failed. Nearly always it only
// compares two numbers.
func (l *Log) Reserve(n int64) error { return l.allocate(l.End() + LSN(n)) }

// allocate makes room for frames that end at the position, and for the header of the next.
func (l *Log) allocate(upTo LSN) error {
	s := &l.space
	if upTo += headerSize; upTo < s.end.Load() || l.memory != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := l.Err(); err != nil || upTo < s.end.Load() {
		return err
	}
	err := l.grow(upTo + min(max(l.End()-l.opened, minHeadroom), maxHeadroom))
	if err == nil || l.Err() != nil {
		return err
	}
	return l.grow(upTo + 1)
}

func (l *Log) grow(upTo LSN) error {
	s := &l.space
	for at := s.end.Load(); at < upTo; at = s.end.Load() {
		if at/segmentSize > s.last {
			if err := l.addSegment(); err != nil {
				return err
			}
		}
		if err := s.files.open(at / segmentSize); err != nil {
			return err
		}
		n := min(upTo-at, segmentSize-at%segmentSize)
		if err := s.files.file.Allocate(int64(at%segmentSize), int64(n)); err != nil {
			return err
		}
		s.end.Store(at + n)
	}
	return nil
}

// addSegment syncs each name by itself, so that a crash leaves no gap among the segments.
func (l *Log) addSegment() error {
	s := &l.space
	if err := s.files.create(s.last + 1); err != nil {
		return err
	}
	if err := s.files.fs.SyncDir(s.files.dir); err != nil {
		l.stop(err)
		return err
	}
	s.last++
	return nil
}

// release gives back the space past the log's end, unless a failure has left it unknown where that is.
func (s *space) release(end LSN, known bool) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known && s.end.Load() > end {
		err = s.files.discard(end, s.last, false)
	}
	s.end.Store(0)
	return errors.Join(err, s.files.close())
}
