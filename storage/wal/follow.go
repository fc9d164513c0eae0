package wal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// overlapSize is how much of two logs is compared. It has the times of commits, so no others are the same there.
const overlapSize = 4 << 10

var (
	// ErrDiverged says that the bytes given to a Follower differ from those that it has.
	ErrDiverged = errors.New("the logs differ")
	// ErrNoFrame says that the bytes given to a Follower do not go on with a frame of its log.
	ErrNoFrame = errors.New("no valid frame")
)

// Follower is the writing end of a log that is a copy of another, byte for byte. Only whole frames
// reach its files, and nothing can be appended until it ends. One goroutine uses it at a time.
//
// It syncs many frames at once, so after a power cut whole ones may lie behind a torn one.
type Follower struct {
	log     *Log
	pending []byte // what comes after the flushed end
	whole   int    // how much of that is verified frames
}

// Follow opens a log as a copy, without replaying it. Its directory may lack the log from start on.
// The timeline is at least that of known.
func Follow(disk vfs.FS, dir string, start LSN, salt uint32, known *History) (*Follower, error) {
	if err := vfs.MakeDurableDir(disk, dir); err != nil {
		return nil, err
	}
	history, err := readHistory(disk, dir)
	if err == nil && history.Timeline < known.Timeline {
		history, err = known, writeHistory(disk, dir, known)
	}
	if err != nil {
		return nil, err
	}
	r := recovery{segments: newSegments(disk, dir, history), salt: salt, start: start, end: start, copied: true}
	if err := r.reach(start); err != nil {
		return nil, errors.Join(err, r.close())
	}
	l, err := r.run(func([]byte) error { return nil })
	if err != nil {
		return nil, err
	}
	l.following = true
	return &Follower{log: l}, nil
}

// reach makes the segment of a position exist, and be as long as that.
func (s *segments) reach(at LSN) error {
	numbers, err := s.list()
	if err == nil && !slices.Contains(numbers, at/segmentSize) {
		err = s.create(at / segmentSize)
	}
	if err == nil {
		err = s.open(at / segmentSize)
	}
	if size := int64(at % segmentSize); err == nil && s.size < size {
		s.size, err = size, s.file.Truncate(size)
	}
	return err
}

// writeHistory makes a timeline the directory's.
func writeHistory(disk vfs.FS, dir string, h *History) error {
	return install(disk, filepath.Join(dir, "history.new"), filepath.Join(dir, HistoryFileName(h.Timeline)), h.Text())
}

// install makes a file durable whole or not at all.
func install(disk vfs.FS, staged, name string, data []byte) error {
	if err := vfs.WriteFile(disk, staged, data); err != nil {
		_ = disk.Remove(staged) // It only takes room.
		return err
	}
	if err := disk.Rename(staged, name); err != nil {
		return err
	}
	return disk.SyncDir(filepath.Dir(name))
}

// Prepend makes a copy begin with an earlier segment. It asks for each that it lacks in turn, and keeps them
// all until hold has run.
func (l *Log) Prepend(from LSN, segment func(start LSN) ([]byte, error), hold func()) error {
	all := l.HoldAll()
	defer all.Release()
	// The last one joins them to the rest. Without it the next Open or checkpoint removes them.
	for at := from; at < l.Oldest(); at += segmentSize {
		data, err := segment(at)
		if err == nil {
			err = install(l.files.fs, filepath.Join(l.files.dir, "segment.new"), l.files.path(at/segmentSize), data)
		}
		if err != nil {
			return err
		}
	}
	l.retention.mu.Lock()
	l.retention.oldest = min(l.retention.oldest, from)
	l.retention.set(all, l.retention.oldest)
	l.retention.mu.Unlock()
	hold()
	return nil
}

// Log is the copy, whose flushed end is that of the frames received.
func (f *Follower) Log() *Log { return f.log }

// Position is where the next byte belongs.
func (f *Follower) Position() LSN { return f.log.Flushed() + LSN(len(f.pending)) }

// Unflushed is the size of the whole frames that wait for Flush.
func (f *Follower) Unflushed() int { return f.whole }

// Reset forgets what has not been flushed.
func (f *Follower) Reset() { f.pending, f.whole = f.pending[:0], 0 }

// Add takes bytes that belong at Position, or if nothing is unflushed anywhere before it. Those that the
// log has are compared with it. After ErrNoFrame the frames before the fault can still be flushed.
func (f *Follower) Add(at LSN, data []byte) error {
	flushed := f.log.Flushed()
	if at < flushed && len(f.pending) == 0 {
		n := min(LSN(len(data)), flushed-at)
		if err := f.compare(at, data[:n]); err != nil || n == LSN(len(data)) {
			return err
		}
		at, data = at+n, data[n:]
	}
	if at != f.Position() {
		return fmt.Errorf("got the log at %s in place of %s", FormatLSN(at), FormatLSN(f.Position()))
	}
	for f.pending = append(f.pending, data...); len(f.pending)-f.whole >= headerSize; {
		frame, start := f.pending[f.whole:], flushed+LSN(f.whole)
		h, ok := parseHeader(frame, start, f.log.salt)
		if ok && h.size > uint64(len(frame)-headerSize) {
			break
		}
		if !ok || wire.Checksum(0, frame[headerSize:][:h.size]) != h.checksum {
			f.pending = f.pending[:f.whole]
			return fmt.Errorf("%w at %s", ErrNoFrame, FormatLSN(start))
		}
		f.whole += headerSize + int(h.size)
	}
	return nil
}

// Overlap returns from where on another log should be compared with this one, which is to go on from
// end. That is before any padding, in which all logs are alike.
func (f *Follower) Overlap(end LSN) (LSN, error) {
	kept := end - min(f.log.Oldest(), end)
	if end%segmentSize != 0 || kept == 0 {
		return end - min(kept, overlapSize), nil
	}
	last := make([]byte, segmentSize)
	if err := f.log.files.read(last, end-segmentSize); err != nil {
		return 0, err
	}
	for telling := 0; len(last) > 0 && telling < overlapSize; last = last[:len(last)-1] {
		if last[len(last)-1] != 0 {
			telling++
		}
	}
	return end - segmentSize + LSN(len(last)), nil
}

// compare passes over zeros, which are all that a log has before the checkpoint at which it began. If
// theirs are padding then no frame will follow, unless this log ends with its segment too.
func (f *Follower) compare(at LSN, theirs []byte) error {
	if oldest := f.log.Oldest(); at < oldest {
		at, theirs = oldest, theirs[min(oldest-at, LSN(len(theirs))):]
	}
	ours := make([]byte, len(theirs))
	if err := f.log.files.read(ours, at); err != nil {
		return err
	}
	strict := f.log.Flushed()%segmentSize == 0
	for i, b := range ours {
		if b != theirs[i] && b != 0 && (theirs[i] != 0 || strict) {
			return fmt.Errorf("%w at %s", ErrDiverged, FormatLSN(at+LSN(i)))
		}
	}
	return nil
}

// Flush makes the whole frames durable, and shows them to Readers. Unless the log's Err is then set,
// a failure was for want of space and has changed nothing.
func (f *Follower) Flush() error {
	l, at := f.log, f.log.Flushed()
	if err := l.Err(); err != nil || f.whole == 0 {
		return err
	}
	end := at + LSN(f.whole)
	if err := l.allocate(end); err != nil {
		return err
	}
	if err := l.files.write(f.pending[:f.whole], at); err != nil {
		l.stop(err)
		return err
	}
	if rest := f.pending[f.whole:]; cap(f.pending) > 2*eagerBacklog {
		f.pending = slices.Clone(rest)
	} else {
		f.pending = append(f.pending[:0], rest...)
	}
	f.whole = 0
	l.mu.Lock()
	defer l.mu.Unlock()
	l.countWrite(at, end)
	l.endAt(end)
	return nil
}

// endAt moves the end of a copy. The mutex is held.
func (l *Log) endAt(end LSN) {
	l.start = end
	l.end.Store(end)
	l.flushed.Store(end)
	l.announce()
}

// Switch goes on to a timeline that is a child of the log's, and gives up what lies past their fork,
// but for the records before end of the frame that begins there. Any failure stops the log.
func (f *Follower) Switch(next *History, end LSN) error {
	l, fork := f.log, next.Forks[len(next.Forks)-1].End
	f.Reset()
	l.space.mu.Lock()
	defer l.space.mu.Unlock()
	files := newSegments(l.files.fs, l.files.dir, next)
	err := l.Err()
	if err == nil {
		err = errors.Join(l.copyTo(&files, fork, end), files.close())
	}
	if err == nil {
		err = writeHistory(files.fs, files.dir, next)
	}
	if err != nil {
		l.stop(err)
		return err
	}
	l.space.last = (end + headerSize) / segmentSize
	l.space.end.Store(end)
	l.mu.Lock()
	defer l.mu.Unlock()
	// Whoever sees the new files must not take the old end for theirs.
	l.flushed.Store(fork)
	l.files.history.Store(next)
	l.opened = min(l.opened, end)
	l.endAt(end)
	return nil
}

// copyTo makes the first segments of a new timeline.
func (l *Log) copyTo(files *segments, fork, end LSN) error {
	start := fork - fork%segmentSize
	data := make([]byte, end-start)
	if err := l.files.read(data, start); err != nil {
		return err
	}
	if end > fork {
		seal(data[fork-start:], fork, l.salt)
	}
	// An attempt that a crash cut short may have left some.
	numbers, err := files.list()
	for _, number := range numbers {
		if err == nil && number >= start/segmentSize {
			err = files.fs.Remove(files.path(number))
		}
	}
	for number := start / segmentSize; err == nil && number <= (end+headerSize)/segmentSize; number++ {
		err = files.create(number)
	}
	if err == nil {
		err = files.write(data, start)
	}
	if err != nil {
		return err
	}
	return files.fs.SyncDir(files.dir)
}

// End lets records be appended to the log.
func (f *Follower) End() {
	f.log.mu.Lock()
	defer f.log.mu.Unlock()
	f.log.following = false
}

// FrameEnd is where the frame of the last record that Next gave ends.
func (r *Reader) FrameEnd() LSN { return r.next }

// BetweenFrames reports whether the last record that Next gave was the last of its frame.
func (r *Reader) BetweenFrames() bool { return r.at == r.next }
