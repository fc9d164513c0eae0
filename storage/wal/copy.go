package wal

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Copied is a log that a backup has made. It may end anywhere, even inside a frame.
type Copied struct {
	files segments
	// End is that of the last whole frame.
	End LSN
}

// Survey reads a copied log from the frame at start on.
func Survey(disk vfs.FS, dir string, start LSN, salt uint32) (_ *Copied, err error) {
	history, err := readHistory(disk, dir)
	if err != nil {
		return nil, err
	}
	c := &Copied{newSegments(disk, dir, history), start}
	defer func() { err = errors.Join(err, c.files.close()) }()
	buffer := make([]byte, readAhead)
	for {
		if whole, err := c.pass(buffer, salt); errors.Is(err, fs.ErrNotExist) || err == nil && !whole {
			return c, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// pass moves the end past the frame there, if that is whole.
func (c *Copied) pass(buffer []byte, salt uint32) (whole bool, err error) {
	if err := c.files.read(buffer[:headerSize], c.End); err != nil {
		return false, err
	}
	h, ok := parseHeader(buffer, c.End, salt)
	end, checksum := c.End+headerSize+h.size, uint32(0)
	for at := c.End + headerSize; ok && at < end; at += readAhead {
		piece := buffer[:min(readAhead, end-at)]
		if err := c.files.read(piece, at); err != nil {
			return false, err
		}
		checksum = wire.Checksum(checksum, piece)
	}
	if whole = ok && checksum == h.checksum; whole {
		c.End = end
	}
	return whole, nil
}

// Trim leaves the log as one that was closed at its End.
func (c *Copied) Trim() error {
	s, last := &c.files, (c.End+headerSize)/segmentSize
	if err := s.fs.MakeDir(s.dir); err != nil {
		return err
	}
	numbers, err := s.list()
	for _, number := range slices.Backward(numbers) {
		if number > last && err == nil {
			err = s.fs.Remove(s.path(number))
		}
	}
	for number := c.End / segmentSize; number <= last && err == nil; number++ {
		if !slices.Contains(numbers, number) {
			err = s.create(number)
		}
	}
	if err == nil {
		err = s.discard(c.End, last, true)
	}
	return errors.Join(err, s.close(), s.fs.SyncDir(s.dir))
}
