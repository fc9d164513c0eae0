package tablespace

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// File is a tablespace's open file of extents.
type File struct {
	Extents  *extent.File
	Location string
	Linked   bool // unless it is in place

	token string
	lock  io.Closer
}

// Create makes an empty tablespace at a location, or with "" in place. One that has a link already,
// from before a crash, is emptied and stays where it is.
func (d Directory) Create(id ID, location string) (*File, error) {
	ids, err := d.List()
	switch {
	case err != nil:
	case slices.Contains(ids, id):
		err = errors.Join(d.empty(id), d.FS.SyncDir(d.path(Links)))
	case location == "":
		err = vfs.MakeDurableDir(d.FS, d.path(LinkName(id)))
	default:
		err = d.link(id, location)
	}
	f := &File{token: NewToken()}
	if f.Location, f.Linked = d.Location(id); err == nil {
		err = d.setTokens(id, f.token)
	}
	if err == nil {
		err = extent.Create(d.FS, f.path(DataName(f.token)))
	}
	if err != nil {
		return nil, err
	}
	return d.open(f)
}

// Open opens a tablespace that Create made, here or in the directory of which this is a backup.
func (d Directory) Open(id ID) (*File, error) {
	data, err := d.DataPath(id)
	if err != nil {
		return nil, err
	}
	tokens, err := d.tokens(id)
	if err != nil {
		return nil, err
	}
	f := &File{token: tokens[0]}
	f.Location, f.Linked = d.Location(id)
	if rival, err := d.rival(id, f.Location, f.token); err != nil {
		return nil, err
	} else if rival != "" {
		return nil, pgerr.New(pgerr.ObjectInUse, "file %q of tablespace %d belongs to data directory %q", data, id, rival).
			WithHint("Copy %q as well, and point the link %q to the copy.", f.Location, d.path(LinkName(id)))
	}
	names, err := d.FS.List(f.Location)
	if err == nil && len(tokens) == 1 && f.Linked && !slices.Contains(names, ownerName(f.token)) {
		f.token = NewToken()
		tokens = []string{f.token, tokens[0]}
		err = d.setTokens(id, tokens...)
	}
	if err == nil && data != f.path(DataName(f.token)) {
		err = d.FS.Rename(data, f.path(DataName(f.token)))
	}
	if err != nil {
		return nil, err
	}
	if f, err = d.open(f); err != nil || len(tokens) == 1 {
		return f, err
	}
	if err := d.setTokens(id, f.token); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (d Directory) open(f *File) (_ *File, err error) {
	if f.lock, err = d.FS.Lock(f.path(ownerName(f.token))); errors.Is(err, vfs.ErrLocked) {
		return nil, pgerr.New(pgerr.ObjectInUse, "another instance of pgcalf is using file %q", f.path(DataName(f.token)))
	} else if err != nil {
		return nil, err
	}
	if err = d.own(f); err == nil {
		err = d.removeFiles(f.Location, tempName(f.token))
	}
	if err == nil {
		f.Extents, err = extent.Open(d.FS, f.path(DataName(f.token)))
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

// own notes the data directory as the file's owner, and syncs the names in the location.
func (d Directory) own(f *File) error {
	name := f.path(ownerName(f.token))
	self, err := filepath.Abs(d.Path)
	if owner, _ := vfs.ReadFile(d.FS, name); err == nil && string(owner) != self {
		err = vfs.WriteFile(d.FS, name, []byte(self))
	}
	if err != nil {
		return err
	}
	return d.FS.SyncDir(f.Location)
}

func (f *File) path(name string) string { return filepath.Join(f.Location, name) }

// TempPath is the path for a temporary file, which the next Open removes.
func (f *File) TempPath(number uint64) string { return f.path(fmt.Sprint(tempName(f.token), number)) }

// Close closes the file.
func (f *File) Close() error { return errors.Join(f.Extents.Close(), f.lock.Close()) }
