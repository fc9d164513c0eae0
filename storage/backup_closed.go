package storage

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// ClosedContents returns the files of a directory that nobody has open, as they are, and the lock
// that keeps it so. They are readable until the overlay is closed.
func ClosedContents(overlay *vfs.Overlay, dir string) (c Contents, lock io.Closer, err error) {
	d := &disk{fs: overlay, dir: dir}
	if err := MustExist(overlay, dir); err != nil {
		return c, nil, err
	}
	if lock, err = overlay.Lock(d.path(lockFile)); errors.Is(err, vfs.ErrLocked) {
		return c, nil, pgerr.New(pgerr.LockFileExists, "data directory %q is in use", dir).WithHint("Back it up through the server that has it open.")
	} else if err != nil {
		return c, nil, diskError(err, "could not open data directory %q", dir)
	}
	if err = d.noticeBackup(false); err == nil {
		err = d.listContents(&c)
	}
	if err != nil {
		return c, nil, errors.Join(diskError(err, "could not read data directory %q", dir), lock.Close())
	}
	return c, lock, nil
}

func (d *disk) listContents(c *Contents) error {
	names := []string{dataFile}
	if d.restored {
		names = append(names, labelFile)
	}
	logged, err := d.fs.List(d.path(logDirectory))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range logged {
		if strings.Trim(strings.TrimSuffix(name, ".history"), "0123456789ABCDEF") == "" {
			names = append(names, path.Join(logDirectory, name))
		}
	}
	for _, name := range names {
		file, err := d.wholeFile(name, d.path(name))
		if err != nil {
			return err
		}
		c.Data = append(c.Data, file)
	}
	if c.Manifest, err = d.wholeFile(manifestFile, d.path(manifestFile)); err != nil {
		return err
	}
	ids, err := d.directory().List()
	for _, id := range ids {
		t := BackupTablespace{ID: id}
		t.Location, t.Linked = d.directory().Location(id)
		data, err := d.directory().DataPath(id)
		if errors.Is(err, wire.ErrMalformed) { // A crash may leave it half made. If it is needed, the copy does not open.
			continue
		} else if err == nil {
			t.File, err = d.wholeFile("", data)
		}
		if err != nil {
			return err
		}
		c.addTablespace(t)
	}
	return err
}

func (d *disk) wholeFile(name, from string) (BackupFile, error) {
	f, err := d.fs.Open(from)
	if err != nil {
		return BackupFile{}, err
	}
	size, err := f.Size()
	return BackupFile{name, size, func(w io.Writer) error {
		_, err := io.CopyN(w, io.NewSectionReader(f, 0, size), size)
		return err
	}}, err
}
