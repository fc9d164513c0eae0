package wal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// LSN is a byte offset in the log.
type LSN = uint64

// FormatLSN prints a position as PostgreSQL does.
func FormatLSN(at LSN) string { return fmt.Sprintf("%X/%X", at>>32, uint32(at)) }

const (
	// asyncDelay is how long an asynchronous commit may wait for its flush to begin.
	asyncDelay = 100 * time.Millisecond
	// Past eagerBacklog unflushed bytes a flush starts in the background; past maxBacklog
	// writers wait for it.
	eagerBacklog = 2 << 20
	maxBacklog   = 32 << 20
)

// Log is an open log.
type Log struct {
	files  segments // the flush's leader owns it
	space  space
	memory *memory // in place of those two, or nil
	salt   uint32
	opened LSN // the end that Open found

	end, flushed atomic.Uint64
	retention    retention

	mu sync.Mutex
	// buffer is the frame being gathered, which will lie at start; spare was the one before.
	buffer, spare []byte
	start         LSN
	flushing      bool
	// turn[round%2] wakes those whom the flush under way covers, and the other those who need
	// the next, so that nobody is woken only to sleep again.
	turn  [2]sync.Cond
	round int
	timer *time.Timer
	due   time.Duration // the armed timer's delay, or 0
	err   error
	stats Stats
	// following is set while the log is a Follower's.
	following bool
	// advanced is closed by the next flush. It is nil unless somebody waits for that.
	advanced chan struct{}
}

// End is the position after the last record.
func (l *Log) End() LSN { return l.end.Load() }

// Append adds a record and returns the position after it. It does no I/O, so a latch may be held.
func (l *Log) Append(record []byte) LSN {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.buffer) == 0 {
		if l.following {
			panic("a record was added to the copy of a log")
		}
		l.buffer = append(l.buffer, make([]byte, headerSize)...)
	}
	l.buffer = wire.AppendBytes(l.buffer, record)
	l.stats.Records++
	if len(l.buffer) > eagerBacklog {
		l.schedule(time.Nanosecond)
	}
	end := l.start + LSN(len(l.buffer))
	l.end.Store(end)
	return end
}

// Throttle waits for the disk if too much is unflushed. Writers call it while they hold no latch.
func (l *Log) Throttle() error {
	if flushed := l.flushed.Load(); l.End()-flushed > maxBacklog {
		return l.Flush(flushed + 1)
	}
	return nil
}

// FlushSoon has everything appended so far flushed in the background.
func (l *Log) FlushSoon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.schedule(asyncDelay)
}

func (l *Log) schedule(delay time.Duration) {
	if l.err != nil || l.due != 0 && l.due <= delay {
		return
	}
	if l.due = delay; l.timer == nil {
		l.timer = time.AfterFunc(delay, l.flushInBackground)
	} else {
		l.timer.Reset(delay)
	}
}

func (l *Log) flushInBackground() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.due = 0
	l.flush(l.End(), nil)
	if len(l.buffer) == 0 && cap(l.spare) > eagerBacklog {
		l.buffer, l.spare = nil, nil // the load is over
	}
}

// Flush returns once the log is durable up to the position.
func (l *Log) Flush(upTo LSN) error { return l.Await(upTo, nil) }

// Await is Flush that publishes its wait.
func (l *Log) Await(upTo LSN, waits *waitevent.Slot) error {
	if l.flushed.Load() >= upTo {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flush(upTo, waits); l.flushed.Load() >= upTo {
		return nil
	}
	return l.err
}

// Err is the failure that stopped the log, if one has.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// stop makes every flush that has not begun fail.
func (l *Log) stop(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, cause)
	l.announce()
	l.turn[(l.round+1)%2].Broadcast()
}

// Cut flushes the log and returns its end, where a frame will begin. The caller keeps out Append.
func (l *Log) Cut() (LSN, error) {
	end := l.End()
	return end, l.Flush(end)
}

func (l *Log) flush(upTo LSN, waits *waitevent.Slot) {
	defer waits.Begin(waitevent.LogTurn).End()
	for l.err == nil && l.flushed.Load() < upTo {
		switch {
		case !l.flushing:
			l.lead(waits)
		case upTo <= l.start:
			l.turn[l.round%2].Wait()
		default:
			l.turn[(l.round+1)%2].Wait()
		}
	}
}

// lead writes the gathered frame, without the mutex meanwhile.
func (l *Log) lead(waits *waitevent.Slot) {
	frame, at := l.buffer, l.start
	l.buffer, l.spare, l.start = l.spare[:0], nil, at+LSN(len(frame))
	l.flushing = true
	l.round++
	l.mu.Unlock()
	err := l.write(frame, at, waits)
	l.mu.Lock()
	defer l.announce()
	if l.flushing = false; cap(frame) <= 2*maxBacklog {
		l.spare = frame
	}
	l.turn[l.round%2].Broadcast()
	if err != nil {
		l.err = cmp.Or(l.err, err)
		l.turn[(l.round+1)%2].Broadcast()
		return
	}
	l.countWrite(at, l.start)
	l.flushed.Store(l.start)
	l.turn[(l.round+1)%2].Signal()
}

func (l *Log) countWrite(from, to LSN) {
	segments := int64((to-1)/segmentSize - from/segmentSize + 1)
	if l.stats.Writes += segments; l.memory == nil && vfs.Syncs(l.files.fs) {
		l.stats.Syncs += segments
	}
}

func (l *Log) write(frame []byte, at LSN, waits *waitevent.Slot) error {
	if seal(frame, at, l.salt); l.memory != nil {
		l.memory.append(frame)
		return nil
	}
	if waits.Begin(waitevent.LogWrite); vfs.Syncs(l.files.fs) {
		waits.Begin(waitevent.LogSync)
	}
	if err := l.allocate(at + LSN(len(frame))); err != nil {
		return err
	}
	return l.files.write(frame, at)
}

// Close waits for a flush under way and closes the log. What is unflushed is lost.
func (l *Log) Close() error {
	l.mu.Lock()
	for l.flushing {
		l.turn[l.round%2].Wait()
	}
	if l.timer != nil {
		l.timer.Stop()
	}
	healthy := l.err == nil
	l.err = errors.Join(l.err, fs.ErrClosed)
	l.announce()
	l.turn[(l.round+1)%2].Broadcast()
	err := l.files.close()
	l.mu.Unlock()
	return errors.Join(err, l.space.release(l.flushed.Load(), healthy))
}
