package storage

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

// SystemID is PostgreSQL's system identifier. It is chosen with the directory, and so its backups and
// standbys have the same. Each engine in memory has its own.
func (e *Engine) SystemID() uint64 {
	const mark = 1 << 62 // so that it is never 0, and as long as PostgreSQL's
	if e.disk != nil {
		return mark | uint64(e.disk.salt)
	}
	e.systemID.CompareAndSwap(0, mark|rand.Uint64N(mark))
	return e.systemID.Load()
}

// FileInfo describes a file of the data directory.
type FileInfo struct {
	Name     string
	Size     int64
	Modified time.Time // or zero
}

// LogFiles lists the files in pg_wal.
func (e *Engine) LogFiles() (files []FileInfo, err error) {
	if e.disk == nil {
		return nil, nil
	}
	names, err := e.disk.fs.List(e.disk.path(logDirectory))
	if err != nil {
		return nil, diskError(err, "could not open directory %q", logDirectory)
	}
	for _, name := range names {
		if info, err := e.disk.stat(filepath.Join(logDirectory, name)); err == nil { // Else it is gone, or a directory.
			files = append(files, info)
		}
	}
	return files, nil
}

// ManifestTime is when the last checkpoint ended, or zero.
func (e *Engine) ManifestTime() (time.Time, error) {
	if e.disk == nil {
		return time.Time{}, nil
	}
	info, err := e.disk.stat(manifestFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, diskError(err, "could not stat file %q", manifestFile)
	}
	return info.Modified, nil
}

func (d *disk) stat(name string) (FileInfo, error) {
	f, err := d.fs.Open(d.path(name))
	if err != nil {
		return FileInfo{}, err
	}
	size, err := f.Size()
	return FileInfo{filepath.Base(name), size, vfs.Modified(f)}, errors.Join(err, f.Close())
}
