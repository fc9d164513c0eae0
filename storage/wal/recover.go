package wal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Create makes an empty log, and syncs all but its directory's name. It fails with fs.ErrExist if
// anything has been logged there.
func Create(disk vfs.FS, dir string) error {
	s := newSegments(disk, dir, &History{Timeline: FirstTimeline})
	if err := disk.MakeDir(dir); err != nil {
		return err
	}
	numbers, err := s.list()
	if err == nil && len(numbers) > 0 {
		if err = errors.Join(s.open(numbers[0]), s.close()); err == nil && (numbers[0] > 0 || s.size > 0) {
			err = fs.ErrExist
		}
	}
	if err == nil {
		err = s.create(0)
	}
	if err != nil {
		return err
	}
	return disk.SyncDir(dir)
}

// Open passes each record from start on to replay, cuts off a torn tail, and returns the log,
// ready to append. Start must come from Cut, or be 0. A record's memory is valid only during the
// call. Damage is reported as wire.ErrMalformed, and changes no file.
func Open(disk vfs.FS, dir string, start LSN, salt uint32, replay func(record []byte) error) (*Log, error) {
	history, err := readHistory(disk, dir)
	if err != nil {
		return nil, err
	}
	r := recovery{segments: newSegments(disk, dir, history), salt: salt, start: start, end: start}
	return r.run(replay)
}

func (r *recovery) run(replay func(record []byte) error) (*Log, error) {
	err := r.survey()
	if err == nil {
		err = r.replay(replay)
	}
	if err == nil {
		err = r.settle()
	}
	if err != nil {
		return nil, errors.Join(err, r.close())
	}
	l := newLog(r.segments, r.salt, r.oldest, r.end)
	l.space.files, l.space.last = r.another(), r.last
	l.space.end.Store(r.end)
	return l, nil
}

func newLog(files segments, salt uint32, oldest, end LSN) *Log {
	l := &Log{files: files, salt: salt, start: end, opened: end, retention: retention{oldest: oldest}}
	for i := range l.turn {
		l.turn[i].L = &l.mu
	}
	l.end.Store(end)
	l.flushed.Store(end)
	return l
}

// recovery reads the log.
type recovery struct {
	segments
	salt   uint32
	start  LSN
	oldest LSN    // where the unbroken run of segments that has the start begins
	last   uint64 // the last segment
	limit  LSN    // nothing was written past it
	end    LSN    // of the frames replayed so far
	frame  []byte // the last of those
	copied bool   // it is a Follower's, and may end anywhere
}

// survey finds the last segment and the limit, and checks that no segment before them is missing.
func (r *recovery) survey() error {
	numbers, err := r.list()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	next := r.end / segmentSize
	r.limit, r.oldest = next*segmentSize, next*segmentSize
	for _, number := range slices.Backward(numbers) {
		if (number+1)*segmentSize == r.oldest {
			r.oldest -= segmentSize
		}
	}
	for _, number := range numbers {
		if number > next {
			return r.missing(next)
		}
		if number == next {
			if err := r.open(number); err != nil {
				return err
			}
			if next++; r.size > 0 {
				r.limit = number*segmentSize + LSN(r.size)
			}
		}
	}
	if next == r.end/segmentSize {
		return r.missing(next)
	}
	if r.last = next - 1; r.limit < r.end {
		return fmt.Errorf("the log ends before the checkpoint, which is at %s: %w", r.place(r.end), wire.ErrMalformed)
	}
	return nil
}

func (r *recovery) missing(number uint64) error {
	return fmt.Errorf("log file %q is missing: %w", r.path(number), wire.ErrMalformed)
}

func (r *recovery) replay(apply func(record []byte) error) error {
	var next []byte
	for {
		frame, whole, err := r.readFrame(next)
		if err != nil {
			return err
		}
		if !whole {
			return r.checkTail(frame)
		}
		for records := wire.NewReader(frame[headerSize:]); records.Len() > 0; {
			record := records.Bytes()
			if err = records.Err(); err == nil {
				err = apply(record)
			}
			if err != nil {
				return fmt.Errorf("replaying the log at %s: %w", r.place(r.end), err)
			}
		}
		next, r.frame, r.end = r.frame, frame, r.end+LSN(len(frame))
	}
}

// readFrame reads the frame at the end: all of it, or the header if that is bad, or nothing if the
// files end too soon.
func (r *recovery) readFrame(buffer []byte) (frame []byte, whole bool, err error) {
	if frame, err = r.readMore(buffer[:0], headerSize); frame == nil {
		return nil, false, err
	}
	h, ok := parseHeader(frame, r.end, r.salt)
	if !ok {
		return frame, false, nil
	}
	if frame, err = r.readMore(frame, h.size); frame == nil {
		return nil, false, err
	}
	return frame, wire.Checksum(0, frame[headerSize:]) == h.checksum, nil
}

func (r *recovery) readMore(frame []byte, n uint64) ([]byte, error) {
	at := r.end + LSN(len(frame))
	if (at+n)/segmentSize > r.last && !r.copied {
		return nil, r.missing(r.last + 1)
	}
	if at+n > r.limit {
		return nil, nil
	}
	frame = slices.Grow(frame, int(n))[:len(frame)+int(n)]
	if err := r.read(frame[at-r.end:], at); err != nil {
		return nil, err
	}
	return frame, nil
}

// checkTail makes sure that the bad frame at the end is one that a crash may have torn: the disk
// never got some sector of it, and no frame follows it.
func (r *recovery) checkTail(frame []byte) error {
	damaged := fmt.Errorf("the log is damaged in the frame at %s: %w", r.place(r.end), wire.ErrMalformed)
	switch torn := frame == nil || hasBlankSector(frame, r.end); {
	case torn && r.copied:
		return nil
	case !torn && !r.copied:
		return damaged
	}
	const step = 64 << 10
	buffer := make([]byte, min(step, r.limit-r.end)+headerSize)
	for at := r.end + 1; at < r.limit; at += step {
		window := buffer[:min(step+headerSize-1, r.limit-at)]
		if err := r.read(window, at); err != nil {
			return err
		}
		if hasHeader(window, at, r.salt) {
			return damaged
		}
	}
	return nil
}

func hasBlankSector(data []byte, at LSN) bool {
	for n := int(vfs.SectorSize - at%vfs.SectorSize); len(data) > 0; n = vfs.SectorSize {
		n = min(n, len(data))
		if bytes.Count(data[:n], []byte{0}) == n {
			return true
		}
		data = data[n:]
	}
	return false
}

func hasHeader(data []byte, at LSN, salt uint32) bool {
	for {
		i := bytes.IndexByte(data, wire.Version)
		if i < 0 || len(data)-i < headerSize {
			return false
		}
		if _, ok := parseHeader(data[i:], at+LSN(i), salt); ok {
			return true
		}
		data, at = data[i+1:], at+LSN(i+1)
	}
}

// settle makes the log durable as it was read, and discards the rest. The last frame is written
// again: if its sync failed, the cache may have it and take it for written though the disk does not.
func (r *recovery) settle() error {
	if err := r.write(r.frame, r.end-LSN(len(r.frame))); err != nil {
		return err
	}
	if next := (r.end + headerSize) / segmentSize; r.copied && next > r.last {
		if err := r.create(next); err != nil {
			return err
		}
		r.last = next
	}
	if err := r.discard(r.end, r.last, true); err != nil {
		return err
	}
	if err := r.removeBefore(r.oldest); err != nil { // a crash may have brought them back
		return err
	}
	return r.fs.SyncDir(r.dir)
}
