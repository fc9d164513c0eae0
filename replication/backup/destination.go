package backup

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// Progress is how far a backup has come. The total is an estimate until the copying ends.
type Progress struct {
	Done, Total int64 // bytes
	Verifying   bool
}

// Options are those of a backup to a directory.
type Options struct {
	Report     func(Progress) // may be nil
	SkipVerify bool
}

// destination is a sink that fills a directory.
type destination struct {
	Options
	ctx      context.Context
	fs       vfs.OS
	dir      string
	made     []string // directories, to sync
	progress Progress
}

// fill makes a backup in a directory that is empty or missing, and leaves it so after a failure. The
// configuration has what it takes to read the copy's values.
func fill(ctx context.Context, dir string, options Options, config session.Config, write func(*destination) error) (err error) {
	d := &destination{Options: options, ctx: ctx, dir: dir, made: []string{dir}}
	names, err := d.fs.List(dir)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case dir == "":
		return pgerr.New(pgerr.InvalidParameterValue, "a backup needs a directory")
	case len(names) > 0:
		return pgerr.New(pgerr.DuplicateFile, "directory %q exists but is not empty", dir)
	case err != nil && !missing:
		return err
	}
	if err := vfs.MakeDurableDir(d.fs, dir); err != nil {
		return err
	}
	// Of two backups to one directory, the second fails here.
	mark, err := os.OpenFile(d.path(storage.IncompleteFile), os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	finished := false
	defer func() {
		if !finished {
			err = errors.Join(err, d.discard(missing))
		}
	}()
	steps := []func() error{
		mark.Close, d.sync, func() error { return write(d) }, d.sync, func() error { return d.verify(config) },
		func() error { return d.fs.Remove(d.path(storage.IncompleteFile)) }, func() error { return d.fs.SyncDir(dir) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	finished = true
	return nil
}

func (d *destination) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

func (d *destination) sync() (err error) {
	for _, dir := range d.made {
		err = errors.Join(err, d.fs.SyncDir(dir))
	}
	return err
}

// discard removes the mark last.
func (d *destination) discard(whole bool) error {
	names, err := d.fs.List(d.dir)
	for _, name := range names {
		if name != storage.IncompleteFile {
			err = errors.Join(err, os.RemoveAll(d.path(name)))
		}
	}
	if err == nil {
		err = os.RemoveAll(d.path(storage.IncompleteFile))
	}
	if err == nil && whole {
		err = d.fs.Remove(d.dir)
	}
	return err
}

func (d *destination) report(p Progress) {
	if d.progress = p; d.Report != nil {
		d.Report(p)
	}
}

func (d *destination) directory(name string) error {
	d.made = append(d.made, d.path(name))
	return d.fs.MakeDir(d.path(name))
}

func (d *destination) file(f storage.BackupFile) (err error) {
	if slices.Contains([]string{standby.SignalFile, standby.RecoverySignalFile}, f.Name) {
		return nil
	}
	file, err := d.fs.Create(d.path(f.Name))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffered := bufio.NewWriterSize(metered{io.NewOffsetWriter(file, 0), d}, int(min(f.Size, 1<<20)))
	if err := f.Copy(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

type metered struct {
	out io.Writer
	*destination
}

func (m metered) Write(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.out.Write(p)
	done := m.progress.Done + int64(n)
	m.report(Progress{Done: done, Total: max(done, m.progress.Total)})
	return n, err
}

// verify restores the copy under an overlay, and returns the first problem that a check finds.
func (d *destination) verify(config session.Config) (err error) {
	if d.report(Progress{Done: d.progress.Done, Total: d.progress.Done, Verifying: !d.SkipVerify}); d.SkipVerify {
		return nil
	}
	overlay := vfs.ReadOnly()
	defer func() { err = errors.Join(err, overlay.Close()) }()
	if err := overlay.Remove(d.path(storage.IncompleteFile)); err != nil {
		return err
	}
	var first error
	config.Dir, config.FS = d.dir, overlay
	_, err = session.CheckDirectory(d.ctx, config, func(problem error) {
		if first == nil {
			first = problem
		}
	})
	if err == nil && first != nil {
		problem := *pgerr.From(first)
		problem.Message = "the copy is damaged: " + problem.Message
		return &problem
	}
	return err
}
