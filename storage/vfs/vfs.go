// Package vfs is the file system as storage sees it: the operating system's, or an in-memory twin
// that loses unsynced writes, fails chosen calls and fills up. An Overlay keeps changes from either.
//
// Invariants:
//   - A file's contents are durable only after File.Sync. Until then each sector that was
//     written is either old or new, and what a file grew by is new or zeros.
//   - A failed Sync may have lost the writes before it for good, though they can still be read.
//   - The creation, renaming or removal of a file or directory is durable only after SyncDir of
//     the directory that it is in.
//
// This package is internal to pgcalf; its API may change.
package vfs

import (
	"errors"
	"io"
	iofs "io/fs"
	"path/filepath"
)

const (
	// SectorSize is what a disk writes either whole or not at all.
	SectorSize = 512
	pageSize   = 4096
)

// ErrLocked is Lock's answer when somebody else holds the lock.
var ErrLocked = errors.New("file is locked")

// FS is a file system. A missing file is reported as fs.ErrNotExist.
type FS interface {
	// Create opens an empty file, replacing any that has the name.
	Create(name string) (File, error)
	// Open opens an existing file for reading and writing.
	Open(name string) (File, error)
	Remove(name string) error
	Rename(from, to string) error
	// Link makes a symbolic link, which Remove removes. Only the operating system follows one.
	Link(target, name string) error
	// ReadLink fails if the name is not that of a link.
	ReadLink(name string) (string, error)
	// MakeDir creates a directory and its parents, unless they exist.
	MakeDir(dir string) error
	// List returns the names in a directory, sorted.
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// Lock creates a file and holds it exclusively until it is closed or the process ends.
	Lock(name string) (io.Closer, error)
}

// File is an open file. It may be used by several goroutines.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	// Allocate sets disk space aside for a range that holds no data yet, so that writing there cannot
	// fail for want of it. The file may grow, by zeros. Truncate gives the space back.
	Allocate(offset, size int64) error
	Truncate(size int64) error
	Sync() error
}

// WithoutSync returns fs with syncs that do nothing, as fsync=off asks.
func WithoutSync(fs FS) FS { return unsyncedFS{fs} }

// Syncs reports whether a file system's syncs are real.
func Syncs(fs FS) bool {
	_, off := fs.(unsyncedFS)
	return !off
}

type unsyncedFS struct{ FS }

type unsyncedFile struct{ File }

func (fs unsyncedFS) Create(name string) (File, error) { return unsynced(fs.FS.Create(name)) }
func (fs unsyncedFS) Open(name string) (File, error)   { return unsynced(fs.FS.Open(name)) }
func (unsyncedFS) SyncDir(string) error                { return nil }
func (unsyncedFile) Sync() error                       { return nil }

func unsynced(f File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{f}, nil
}

// MakeDurableDir makes a directory and its missing parents, and syncs their names. A directory that is
// empty counts as missing, since whoever made it may have died before syncing it.
func MakeDurableDir(fs FS, dir string) error {
	names, err := fs.List(dir)
	parent := filepath.Dir(dir)
	if len(names) > 0 || parent == dir || err != nil && !errors.Is(err, iofs.ErrNotExist) {
		return ignoreDenial(err)
	}
	if err := MakeDurableDir(fs, parent); err != nil {
		return err
	}
	if err := fs.MakeDir(dir); err != nil {
		return err
	}
	return ignoreDenial(fs.SyncDir(parent))
}

// ignoreDenial lets a database lie below a directory that its user may enter but not read.
func ignoreDenial(err error) error {
	if errors.Is(err, iofs.ErrPermission) {
		return nil
	}
	return err
}

// ReadFile returns a file's contents.
func ReadFile(fs FS, name string) (data []byte, err error) {
	f, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	size, err := f.Size()
	if err != nil || size == 0 {
		return nil, err
	}
	data = make([]byte, size)
	_, err = f.ReadAt(data, 0)
	return data, err
}

// WriteFile creates a file and syncs its contents, but not its name.
func WriteFile(fs FS, name string, data []byte) error {
	f, err := fs.Create(name)
	if err != nil {
		return err
	}
	if _, err = f.WriteAt(data, 0); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// WriteZeros fills a range with zeros a page at a time: a larger write would get a large folio in
// Linux's page cache, which every later sync of a few bytes would write out whole.
func WriteZeros(f io.WriterAt, offset, size int64) error {
	zeros := make([]byte, pageSize)
	for end := offset + size; offset < end; {
		n, err := f.WriteAt(zeros[:min(pageSize-offset%pageSize, end-offset)], offset)
		if err != nil {
			return err
		}
		offset += int64(n)
	}
	return nil
}
