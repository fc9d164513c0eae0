package vfs

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// OS is the operating system's file system. What it creates is private to the user.
type OS struct{}

type osFile struct{ *os.File }

func open(name string, flags int) (File, error) {
	f, err := os.OpenFile(name, flags, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

func (OS) Create(name string) (File, error) { return open(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC) }
func (OS) Open(name string) (File, error)   { return open(name, os.O_RDWR) }
func (OS) Remove(name string) error         { return os.Remove(name) }
func (OS) Rename(from, to string) error     { return os.Rename(from, to) }
func (OS) MakeDir(dir string) error         { return os.MkdirAll(dir, 0o700) }

func (OS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (OS) SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Lock uses flock, which unlike fcntl's locks also keeps out the same process.
func (OS) Lock(name string) (io.Closer, error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return lock(f, unix.LOCK_EX)
}

func lock(f *os.File, how int) (io.Closer, error) {
	err := unix.Flock(int(f.Fd()), how|unix.LOCK_NB)
	if err == nil {
		return f, nil
	}
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = ErrLocked
	}
	return nil, errors.Join(err, f.Close())
}

// ReadOnly returns the operating system's file system under an overlay. It needs no right to write,
// and its locks keep out only those who may.
func ReadOnly() *Overlay { return NewOverlay(readOnlyOS{}) }

type readOnlyOS struct{ OS }

func (readOnlyOS) Open(name string) (File, error) { return open(name, os.O_RDONLY) }

func (readOnlyOS) Lock(name string) (io.Closer, error) {
	f, err := os.Open(name)
	if errors.Is(err, os.ErrNotExist) {
		return io.NopCloser(nil), nil // so nobody holds it
	} else if err != nil {
		return nil, err
	}
	return lock(f, unix.LOCK_SH)
}

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
