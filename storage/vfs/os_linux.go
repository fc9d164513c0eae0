package vfs

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Sync uses fdatasync, which spares the file system's journal when only times have changed.
func (f osFile) Sync() error {
	for {
		switch err := unix.Fdatasync(int(f.Fd())); err {
		case nil:
			return nil
		case unix.EINTR:
		default:
			return &fs.PathError{Op: "fdatasync", Path: f.Name(), Err: err}
		}
	}
}
