package storage

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

const tempDirectory = "pgsql_tmp"

// CanSpill reports whether there is a directory for temporary files.
func (e *Engine) CanSpill() bool { return e.disk != nil }

// TempFile is a file that Close removes, or else the next Open. It is never synced.
type TempFile struct {
	vfs.File
	fs   vfs.FS
	name string
}

// TempFile creates an empty temporary file, if CanSpill.
func (e *Engine) TempFile() (*TempFile, error) { return e.TempFileIn(DefaultTablespace) }

// TempFileIn is TempFile in a tablespace, unless that has been dropped.
func (e *Engine) TempFileIn(in TablespaceID) (*TempFile, error) {
	d := e.disk
	number := d.tempFiles.Add(1)
	name := filepath.Join(d.path(tempDirectory), fmt.Sprint("pgsql_tmp", number))
	if f := e.tablespaceFile(in); f != nil {
		name = f.TempPath(number)
	}
	file, err := d.fs.Create(name)
	if err != nil {
		return nil, diskError(err, "could not create temporary file %q", name)
	}
	return &TempFile{file, d.fs, name}, nil
}

// WriteAt writes all of data, or fails with a SQLSTATE.
func (f *TempFile) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(data, offset)
	if err != nil {
		return n, diskError(err, "could not write to temporary file %q", f.name)
	}
	return n, nil
}

// ReadAt fills data, or fails with a SQLSTATE.
func (f *TempFile) ReadAt(data []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(data, offset)
	if n < len(data) {
		return n, diskError(err, "could not read from temporary file %q", f.name)
	}
	return n, nil
}

// Close closes and removes the file.
func (f *TempFile) Close() error { return errors.Join(f.File.Close(), f.fs.Remove(f.name)) }

// clearTempFiles removes what a crash left.
func (d *disk) clearTempFiles() error {
	dir := d.path(tempDirectory)
	if err := d.fs.MakeDir(dir); err != nil {
		return err
	}
	names, err := d.fs.List(dir)
	for _, name := range names {
		err = errors.Join(err, d.fs.Remove(filepath.Join(dir, name)))
	}
	return err
}
