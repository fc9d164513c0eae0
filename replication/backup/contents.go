package backup

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/session/archive"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// A sink takes the entries of a data directory, each after its parent.
type sink interface {
	directory(name string) error
	file(f storage.BackupFile) error
}

func addFiles(to sink, files ...storage.BackupFile) error {
	for _, f := range files {
		if err := to.file(f); err != nil {
			return err
		}
	}
	return nil
}

// size is a sink that only measures.
type size int64

func (*size) directory(string) error { return nil }

func (s *size) file(f storage.BackupFile) error {
	*s += size(f.Size)
	return nil
}

// contents is what a backup has before its end is known.
type contents struct {
	storage.Contents
	dir   string // with the other files, or "" if they are out of reach
	apart bool   // the tablespaces that are linked are left out
}

// write gives a sink all but the manifest.
func (c contents) write(to sink) error {
	for _, name := range []string{storage.LogDirectory, archive.StatusDirectory, tablespace.Links} {
		if err := to.directory(name); err != nil {
			return err
		}
	}
	if err := c.writeOthers(to); err != nil {
		return err
	}
	for _, t := range c.Tablespaces {
		if c.apart && t.Linked {
			continue
		}
		t.File.Name = path.Join(tablespace.LinkName(t.ID), t.File.Name)
		if err := to.directory(tablespace.LinkName(t.ID)); err != nil {
			return err
		}
		if err := to.file(t.File); err != nil {
			return err
		}
	}
	return addFiles(to, c.Data...)
}

func (c contents) size() (int64, error) {
	total := size(c.Manifest.Size)
	err := c.write(&total)
	return int64(total), err
}

// writeOthers follows a link to a file, since configuration is often linked in, but none to a directory.
func (c contents) writeOthers(to sink) error {
	if c.dir == "" {
		return nil
	}
	return fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && name != "." && c.leavesOut(name, entry) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		} else if err == nil {
			info, err = os.Stat(filepath.Join(c.dir, name))
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) && name != ".":
			return nil
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			return to.directory(name)
		case info.Mode().IsRegular():
			return c.writeOther(to, name)
		}
		return nil
	})
}

func (c contents) leavesOut(name string, entry fs.DirEntry) bool {
	return storage.OwnsFile(name) || name == manifestName || name == "lost+found" || strings.HasPrefix(name, ".s.PGSQL.") ||
		entry.IsDir() && slices.ContainsFunc(c.Tablespaces, func(t storage.BackupTablespace) bool {
			return vfs.SameDir(t.Location, filepath.Join(c.dir, name))
		})
}

// writeOther gives a file the size that it has when it is opened, whatever happens to it then.
func (c contents) writeOther(to sink, name string) (err error) {
	f, err := os.Open(filepath.Join(c.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return to.file(storage.BackupFile{Name: name, Size: info.Size(), Copy: func(w io.Writer) error {
		_, err := io.CopyN(w, io.MultiReader(f, zeros{}), info.Size())
		return err
	}})
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// ending returns the last files of a backup. What the original archives, the copy takes for done.
func ending(b *storage.Backup, name string, withLog bool) ([]storage.BackupFile, error) {
	label, err := b.Finish(name)
	files := []storage.BackupFile{label}
	for _, history := range b.Histories() {
		files = append(files, history, storage.BackupBytes(archive.Mark(path.Base(history.Name)), nil))
	}
	if last := wal.SegmentStart(b.Stop); last > 0 {
		files = append(files, storage.BackupBytes(archive.Mark(b.History.FileName(last-1)), nil))
	}
	if withLog {
		files = append(files, b.Log()...)
	}
	return append(files, b.Manifest), err
}
