package wal

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

const (
	segmentSize = 16 << 20
	// The least and the most zeros that follow a small flush when it lengthens a file.
	minPadding, maxPadding = 64 << 10, 1 << 20

	perLogID = 1 << 32 / segmentSize
)

// SegmentSize is wal_segment_size.
const SegmentSize = segmentSize

// SegmentStart is where the segment that holds a position begins.
func SegmentStart(at LSN) LSN { return at - at%segmentSize }

// segments presents the segment files as one range of bytes. One goroutine uses it at a time.
type segments struct {
	fs  vfs.FS
	dir string
	// history names the files. All who use the directory share it.
	history *atomic.Pointer[History]

	file   vfs.File // nil if none is open
	named  *History // what named it
	number uint64
	size   int64
}

func newSegments(disk vfs.FS, dir string, h *History) segments {
	s := segments{fs: disk, dir: dir, history: new(atomic.Pointer[History])}
	s.history.Store(h)
	return s
}

// another returns the same files for another goroutine.
func (s *segments) another() segments { return segments{fs: s.fs, dir: s.dir, history: s.history} }

func (s *segments) path(number uint64) string {
	return filepath.Join(s.dir, s.history.Load().FileName(number*segmentSize))
}

// ParseSegmentName returns the timeline of a segment's file and the position at which it begins.
func ParseSegmentName(name string) (t Timeline, start LSN, ok bool) {
	var high, low uint64
	_, err := fmt.Sscanf(name, "%08X%08X%08X", &t, &high, &low)
	start = (high*perLogID + low) * segmentSize
	return t, start, err == nil && SegmentName(t, start) == name
}

// place names the file that holds a position, and the offset in it.
func (s *segments) place(at LSN) string {
	return fmt.Sprintf("byte %d of file %q", at%segmentSize, s.path(at/segmentSize))
}

// list returns the numbers of the segments that exist, in order.
func (s *segments) list() (numbers []uint64, err error) {
	names, err := s.fs.List(s.dir)
	for _, name := range names {
		if _, start, ok := ParseSegmentName(name); ok && s.history.Load().FileName(start) == name {
			numbers = append(numbers, start/segmentSize)
		}
	}
	return numbers, err
}

func (s *segments) create(number uint64) error {
	file, err := s.fs.Create(s.path(number))
	if err != nil {
		return err
	}
	return file.Close()
}

// removeBefore may be called by any goroutine.
func (s *segments) removeBefore(at LSN) error {
	names, err := s.fs.List(s.dir)
	for _, name := range names {
		if _, start, ok := ParseSegmentName(name); ok && err == nil && start+segmentSize <= at {
			err = s.fs.Remove(filepath.Join(s.dir, name))
		}
	}
	return err
}

func (s *segments) close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (s *segments) open(number uint64) (err error) {
	named := s.history.Load()
	if s.file != nil && s.number == number && s.named == named {
		return nil
	}
	if err = s.close(); err != nil {
		return err
	}
	if s.file, err = s.fs.Open(s.path(number)); err != nil {
		return err
	}
	s.number, s.named = number, named
	s.size, err = s.file.Size()
	return err
}

// read fills p from the position, with zeros past the end of a file.
func (s *segments) read(p []byte, at LSN) error {
	clear(p)
	for len(p) > 0 {
		offset := int(at % segmentSize)
		n := min(len(p), segmentSize-offset)
		err := s.open(at / segmentSize)
		if err == nil {
			_, err = s.file.ReadAt(p[:n], int64(offset))
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		p, at = p[n:], at+LSN(n)
	}
	return nil
}

// write puts p at the position and syncs it.
func (s *segments) write(p []byte, at LSN) error {
	small := len(p) < maxPadding/4
	for len(p) > 0 {
		offset := int64(at % segmentSize)
		n := min(int64(len(p)), segmentSize-offset)
		if err := s.open(at / segmentSize); err != nil {
			return err
		}
		if _, err := s.file.WriteAt(p[:n], offset); err != nil {
			return err
		}
		if end := offset + n; end > s.size {
			if s.size = end; small {
				s.pad()
			}
		}
		if err := s.file.Sync(); err != nil {
			return err
		}
		p, at = p[n:], at+LSN(n)
	}
	return nil
}

// pad lengthens the file with zeros, by more the longer it is. It only saves time, so it may fail.
func (s *segments) pad() {
	n := min(max(s.size, minPadding), maxPadding, segmentSize-s.size)
	if vfs.WriteZeros(s.file, s.size, n) == nil {
		s.size += n
	}
}

// discard empties the files from the position to the last segment, and gives their space back.
// They stay, so that a missing one is always damage.
func (s *segments) discard(at LSN, last uint64, durably bool) error {
	for number, size := at/segmentSize, int64(at%segmentSize); number <= last; number, size = number+1, 0 {
		err := s.open(number)
		if err == nil {
			s.size, err = size, s.file.Truncate(size)
		}
		if err == nil && durably {
			err = s.file.Sync()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
