package vfs

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Sync uses fdatasync, which spares the file system's journal when only times have changed.
func (f osFile) Sync() error { return f.call("fdatasync", unix.Fdatasync) }

func (f osFile) Allocate(offset, size int64) error {
	err := f.call("fallocate", func(fd int) error { return unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, offset, size) })
	if errors.Is(err, errors.ErrUnsupported) {
		return WriteZeros(f, offset, size)
	}
	return err
}

func (f osFile) call(name string, syscall func(fd int) error) error {
	for {
		switch err := syscall(int(f.Fd())); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: name, Path: f.Name(), Err: err}
		}
	}
}
