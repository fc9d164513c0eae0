package backup

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
)

const defaultLabel = "pgcalf backup"

// OfInstance backs an open instance up, be it in memory.
func OfInstance(ctx context.Context, in *session.Instance, dir string, options Options) error {
	config := in.Config()
	if err := checkOutside(config.Dir, dir); err != nil {
		return err
	}
	return fill(ctx, dir, options, config, func(d *destination) (err error) {
		if config.Dir == "" {
			return in.Engine().WriteDirectory(ctx, d.fs, dir, func(done, total int64) { d.report(Progress{Done: done, Total: total}) })
		}
		b, err := in.Engine().BeginBackup(true)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, b.Close()) }()
		if err := d.take(contentsOf(config, b)); err != nil {
			return err
		}
		last, err := ending(b, defaultLabel, true)
		if err != nil {
			return err
		}
		return addFiles(d, last...)
	})
}

func contentsOf(config session.Config, b *storage.Backup) contents {
	if config.FS != nil {
		return contents{Contents: b.Contents}
	}
	return contents{Contents: b.Contents, dir: config.Dir}
}

// OfDirectory backs up a data directory that is not in use, and changes nothing in it.
func OfDirectory(ctx context.Context, source, dir string, options Options) (err error) {
	if err := checkOutside(source, dir); err != nil {
		return err
	}
	overlay := vfs.ReadOnly()
	defer func() { err = errors.Join(err, overlay.Close()) }()
	stored, lock, err := storage.ClosedContents(overlay, source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	return fill(ctx, dir, options, session.Config{Codecs: toast.NewRegistry()}, func(d *destination) error {
		if err := d.take(contents{Contents: stored, dir: source}); err != nil {
			return err
		}
		return d.file(stored.Manifest)
	})
}

func (d *destination) take(c contents) error {
	total, err := c.size()
	if err != nil {
		return err
	}
	d.report(Progress{Total: total})
	return c.write(d)
}

// checkOutside keeps a backup from copying itself.
func checkOutside(source, dir string) error {
	above, err := filepath.Abs(dir)
	for ; source != "" && err == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
		if resolved, err := filepath.EvalSymlinks(above); err == nil {
			above = resolved
		}
		if vfs.SameDir(above, source) {
			return pgerr.New(pgerr.InvalidParameterValue, "directory %q is inside the data directory", dir)
		}
	}
	return err
}
