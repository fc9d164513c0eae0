package wal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

const (
	segmentSize = 16 << 20
	// The most zeros that follow a small flush when it lengthens a file.
	preallocation = 1 << 20
	// Zeros are written a page at a time: a larger write would get a large folio in Linux's
	// page cache, which every later commit would then write out whole.
	pageSize = 4096

	segmentName = "00000001%08X%08X"
	perLogID    = 1 << 32 / segmentSize
)

// segments presents the segment files as one range of bytes. One goroutine uses it at a time.
type segments struct {
	fs  vfs.FS
	dir string

	file   vfs.File // nil if none is open
	number uint64
	size   int64
}

func (s *segments) path(number uint64) string {
	return filepath.Join(s.dir, fmt.Sprintf(segmentName, number/perLogID, number%perLogID))
}

// list returns the numbers of the segments that exist, in order.
func (s *segments) list() (numbers []uint64, err error) {
	names, err := s.fs.List(s.dir)
	for _, name := range names {
		var high, low uint64
		if _, err := fmt.Sscanf(name, segmentName, &high, &low); err == nil && filepath.Base(s.path(high*perLogID+low)) == name {
			numbers = append(numbers, high*perLogID+low)
		}
	}
	return numbers, err
}

func (s *segments) close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (s *segments) open(number uint64) (err error) {
	if s.file != nil && s.number == number {
		return nil
	}
	if err = s.close(); err != nil {
		return err
	}
	if s.file, err = s.fs.Open(s.path(number)); err != nil {
		return err
	}
	s.number = number
	s.size, err = s.file.Size()
	return err
}

func (s *segments) openOrCreate(number uint64) error {
	err := s.open(number)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if s.file, err = s.fs.Create(s.path(number)); err != nil {
		return err
	}
	s.number, s.size = number, 0
	return s.fs.SyncDir(s.dir)
}

// read fills p from the position, with zeros where nothing was written.
func (s *segments) read(p []byte, at LSN) error {
	clear(p)
	for len(p) > 0 {
		offset := int(at % segmentSize)
		n := min(len(p), segmentSize-offset)
		err := s.open(at / segmentSize)
		if err == nil {
			_, err = s.file.ReadAt(p[:n], int64(offset))
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		p, at = p[n:], at+LSN(n)
	}
	return nil
}

// write puts p at the position and syncs it.
func (s *segments) write(p []byte, at LSN) error {
	small := len(p) < preallocation/4
	for len(p) > 0 {
		offset := int64(at % segmentSize)
		n := min(int64(len(p)), segmentSize-offset)
		if err := s.openOrCreate(at / segmentSize); err != nil {
			return err
		}
		if _, err := s.file.WriteAt(p[:n], offset); err != nil {
			return err
		}
		if end := offset + n; end > s.size {
			if s.size = end; small {
				s.preallocate()
			}
		}
		if err := s.file.Sync(); err != nil {
			return err
		}
		p, at = p[n:], at+LSN(n)
	}
	return nil
}

// preallocate lengthens the file with zeros, by more the longer it is. It only saves time, so a
// full disk merely stops it.
func (s *segments) preallocate() {
	zeros := make([]byte, pageSize)
	for end := min(s.size+min(max(s.size, 16*pageSize), preallocation), segmentSize); s.size < end; {
		n, err := s.file.WriteAt(zeros[s.size%pageSize:], s.size)
		if s.size += int64(n); err != nil {
			return
		}
	}
}

// truncate durably discards everything from the position on.
func (s *segments) truncate(at LSN) error {
	last := at / segmentSize
	if err := s.openOrCreate(last); err != nil {
		return err
	}
	numbers, err := s.list()
	if err != nil {
		return err
	}
	// One at a time from the end, so that a crash leaves no hole among the segments.
	for _, number := range slices.Backward(numbers) {
		if number > last {
			err = s.fs.Remove(s.path(number))
		}
		if err = errors.Join(err, s.fs.SyncDir(s.dir)); err != nil {
			return err
		}
		if number <= last {
			break
		}
	}
	s.size = int64(at % segmentSize)
	if err := s.file.Truncate(s.size); err != nil {
		return err
	}
	return s.file.Sync()
}
