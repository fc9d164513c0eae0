package configuration

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

const (
	mainFile = "postgresql.conf"
	autoFile = "postgresql.auto.conf"

	autoHeading     = "# ALTER SYSTEM writes this file, and keeps no comment in it.\n"
	maxIncludeDepth = 10
)

// Entry is a line of a file: a setting with its value, or a fault, or both.
type Entry struct {
	settings.Origin
	Name, Value string
	// Applied says that a reload would put the value in force.
	Applied bool
	// Err is why it could not.
	Err error
}

// located returns the entry's error with its file and line.
func (e *Entry) located() error {
	located := *pgerr.From(e.Err)
	if e.Line > 0 {
		located.Message = fmt.Sprintf(`file "%s" line %d: %s`, e.File, e.Line, located.Message)
	}
	return &located
}

// A directory has an instance's files.
type directory struct {
	fs   vfs.FS // nil is the operating system's
	path string
}

func (d directory) disk() vfs.FS { return cmp.Or[vfs.FS](d.fs, vfs.OS{}) }

// readFile needs no right to write, which vfs does, since a file may be another user's or mounted read-only.
func (d directory) readFile(path string) ([]byte, error) {
	if d.fs == nil {
		return os.ReadFile(path)
	}
	return vfs.ReadFile(d.fs, path)
}

// read returns the entries of one of the directory's files, if it exists, and of those that it includes.
func (d directory) read(name string) []Entry {
	r := reader{directory: d}
	if err := r.include(filepath.Join(d.path, name), 0); err != nil && !isMissing(err) {
		r.entries = append(r.entries, Entry{Err: fileError(err)})
	}
	return r.entries
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func fileError(err error) error {
	code := pgerr.ConfigFileError
	if errors.Is(err, syscall.EIO) {
		code = pgerr.IOError
	} else if errors.Is(err, syscall.ENOSPC) {
		code = pgerr.DiskFull
	}
	return pgerr.New(code, "could not read configuration: %v", err)
}

type reader struct {
	directory
	entries []Entry
	tooDeep bool // after which nothing more is included, since files that include each other multiply
}

func (r *reader) include(path string, depth int) error {
	if r.tooDeep = r.tooDeep || depth > maxIncludeDepth; r.tooDeep {
		return &fs.PathError{Op: "include", Path: path, Err: errors.New("maximum nesting depth exceeded")}
	}
	data, err := r.readFile(path)
	for i, line := range strings.Split(string(data), "\n") {
		e := Entry{Origin: settings.Origin{Source: settings.FromFile, File: path, Line: i + 1}}
		if e.Name, e.Value, e.Err = parseLine(line); e.Err == nil && r.obey(&e, depth) {
			e.Name, e.Value = "", ""
		}
		if e.Name != "" || e.Err != nil {
			r.entries = append(r.entries, e)
		}
	}
	return err
}

// obey reports whether an entry is a directive, and then carries it out.
func (r *reader) obey(e *Entry, depth int) bool {
	path := e.Value
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(e.File), path)
	}
	var err error
	switch strings.ToLower(e.Name) {
	case "include":
		err = r.include(path, depth+1)
	case "include_if_exists":
		if err = r.include(path, depth+1); isMissing(err) {
			err = nil
		}
	case "include_dir":
		err = r.includeAll(path, depth+1)
	default:
		return false
	}
	if err != nil {
		e.Err = fileError(err)
	}
	return true
}

func (r *reader) includeAll(dir string, depth int) error {
	names, err := r.disk().List(dir)
	for _, name := range names {
		if err == nil && strings.HasSuffix(name, ".conf") && !strings.HasPrefix(name, ".") {
			err = r.include(filepath.Join(dir, name), depth)
		}
	}
	return err
}

// writeAuto replaces the file of ALTER SYSTEM, so that a crash leaves either the old one or the new.
func (d directory) writeAuto(entries []Entry) error {
	text := []byte(autoHeading)
	for _, e := range entries {
		text = append(text, formatLine(e.Name, e.Value)...)
	}
	disk, path := d.disk(), filepath.Join(d.path, autoFile)
	err := vfs.WriteFile(disk, path+".tmp", text)
	if err == nil {
		err = disk.Rename(path+".tmp", path)
	}
	if err == nil {
		err = disk.SyncDir(d.path)
	}
	if err != nil {
		return pgerr.New(pgerr.IOError, `could not write to file "%s": %v`, path, err)
	}
	return nil
}
