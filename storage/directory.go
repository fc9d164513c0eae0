package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	lockFile     = "pgcalf.lock"
	manifestFile = "pgcalf.manifest"
	stagedFile   = manifestFile + ".new"
	dataFile     = "pgcalf.data"
	logDirectory = "pg_wal"

	defaultMaxLogSize = 1 << 30
)

// files is what an engine's forks need of its directory: the blocks, and the lock that keeps others
// from overwriting them.
type files struct {
	lock        io.Closer
	data        *extent.File
	tablespaces tablespaceFiles
	users       atomic.Int32
}

// disk is an open data directory.
type disk struct {
	*files
	fs         vfs.FS
	dir        string
	salt       uint32
	history    *wal.History // as the manifest had it at Open
	maxLogSize atomic.Uint64
	tempFiles  atomic.Uint64

	timeout          atomic.Int64               // a time.Duration
	timer            atomic.Pointer[time.Timer] // runs only while a change waits for a checkpoint
	nextCheckpoint   atomic.Uint64
	checkpointWanted atomic.Bool
	background       sync.WaitGroup

	// checkpointing guards what is known of the durable manifest.
	checkpointing sync.RWMutex
	durable       *manifest
	exact         bool          // it has what a crash would lose
	redo          atomic.Uint64 // its redo
	restored      bool          // from a backup, and not yet recovered to its end
	backupEnd     wal.LSN
}

func (d *disk) path(name string) string { return filepath.Join(d.dir, name) }

// MustExist fails unless a directory has a database, be it damaged, so that Open would not create one.
func MustExist(disk vfs.FS, dir string) error {
	names, err := disk.List(dir)
	switch {
	case slices.Contains(names, manifestFile) || slices.Contains(names, dataFile):
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return diskError(err, "could not open data directory %q", dir)
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "%q is not a data directory", dir).WithDetail("It has no file %q.", manifestFile)
}

func (e *Engine) openDirectory(options Options) (err error) {
	defer func() { e.stopOnPanic(recover(), &err) }()
	d := &disk{
		files: new(files),
		fs:    cmp.Or[vfs.FS](options.FS, vfs.OS{}),
		dir:   filepath.Clean(options.Dir),
	}
	d.tune(options.MaxLogSize, options.CheckpointTimeout)
	d.users.Store(1)
	if e.disk, e.files = d, d.files; !options.Fsync {
		d.fs = vfs.WithoutSync(d.fs)
	}
	if err := vfs.MakeDurableDir(d.fs, d.dir); err != nil {
		return err
	}
	if d.lock, err = d.fs.Lock(d.path(lockFile)); errors.Is(err, vfs.ErrLocked) {
		return pgerr.New(pgerr.LockFileExists, "another instance of pgcalf, or a fork of one, is using it")
	} else if err != nil {
		return err
	}
	if err := d.noticeBackup(options.exporting); err != nil {
		return err
	}
	manifest, err := vfs.ReadFile(d.fs, d.path(manifestFile))
	if errors.Is(err, fs.ErrNotExist) && options.Recover {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "it is to be recovered, but has no file %q", manifestFile).
			WithHint("Restore a base backup into it first.")
	} else if errors.Is(err, fs.ErrNotExist) {
		manifest, err = d.create()
	}
	if err == nil {
		manifest, err = manifestBody(manifest)
	}
	if err == nil {
		err = d.clearTempFiles()
	}
	if err != nil {
		return err
	}
	// An earlier process may have died between replacing the manifest and syncing its name.
	if err := d.fs.SyncDir(d.dir); err != nil {
		return err
	}
	if d.data, err = extent.Open(d.fs, d.path(dataFile)); err != nil {
		return err
	}
	e.cache = cache.New(d.data, cmp.Or(options.CacheSize, defaultCacheSize))
	e.inRecovery.Store(options.Recover)
	if err := e.loadSlots(options.Inspect); err != nil {
		return err
	}
	return e.recover(manifest, options.Retention)
}

// create makes an empty directory, and returns its manifest. That comes last, so after a crash it
// just starts again.
func (d *disk) create() ([]byte, error) {
	err := wal.Create(d.fs, d.path(logDirectory))
	if err == nil {
		err = extent.Create(d.fs, d.path(dataFile))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("it has data but no file %q: %w", manifestFile, wire.ErrMalformed)
	}
	if err != nil {
		return nil, err
	}
	if err := d.fs.SyncDir(d.dir); err != nil {
		return nil, err
	}
	empty := newEngine(nil, 0)
	empty.disk = &disk{salt: rand.Uint32()}
	empty.initialize()
	m := empty.describe(0)
	if err := d.stageManifest(m); err != nil {
		return nil, err
	}
	return m.encode(), d.switchManifest()
}

func (d *disk) stageManifest(m *manifest) error {
	return vfs.WriteFile(d.fs, d.path(stagedFile), m.encode())
}

func (d *disk) switchManifest() error {
	if err := d.fs.Rename(d.path(stagedFile), d.path(manifestFile)); err != nil {
		return err
	}
	return d.fs.SyncDir(d.dir)
}

// recover restores the checkpoint, replays the log, and rolls back what did not commit.
func (e *Engine) recover(manifest []byte, retention Retention) error {
	d := e.disk
	redo, err := e.restore(manifest)
	if err != nil {
		return err
	}
	d.durable, d.exact = e.describe(redo), true
	d.redo.Store(redo)
	d.nextCheckpoint.Store(redo + d.maxLogSize.Load()/2)
	if e.InRecovery() {
		return e.startRecovery(redo, retention)
	}
	if err := d.trimBackup(redo); err != nil {
		return err
	}
	r := replayer{Engine: e}
	log, err := wal.Open(d.fs, d.path(logDirectory), redo, d.salt, r.replay)
	if err != nil {
		return err
	}
	if err := e.attachLog(log, retention); err != nil {
		return err
	}
	if err := d.leaveBackup(log.End()); err != nil {
		return err
	}
	if err := e.markStart(); err != nil {
		return err
	}
	unfinished, err := e.rollBackUnfinished()
	if err == nil && r.records > 0 {
		e.logger.Info("recovered from the log", "from", wal.FormatLSN(redo), "records", r.records, "rolled_back", unfinished)
	}
	return err
}

// markStart logs a record if there are unlogged relations, so that a crash from now on empties them.
func (e *Engine) markStart() error {
	for _, d := range e.databases.all() {
		if slices.ContainsFunc(d.relations.all(), func(r stored) bool { return r.base().persistence == Unlogged }) {
			return e.flush(d.NewTx().log(recordStart, ref{}, nil))
		}
	}
	return nil
}

// rollBackUnfinished leaves the prepared transactions open, and returns the number of the others.
func (e *Engine) rollBackUnfinished() (n int, err error) {
	for _, w := range e.unfinished() {
		if w.prepared != nil {
			err = e.resumePrepared(w.prepared)
		} else {
			tx := e.newTx(nil)
			if tx.writer = w; w.locks != nil { // A standby has taken the locks.
				tx.locks = w.locks
			}
			n, err = n+1, tx.Rollback()
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}

// closeFiles closes whatever is open, but for what forks still use.
func (e *Engine) closeFiles() (err error) {
	if d := e.disk; d != nil {
		d.stopTimer()
		d.background.Wait()
		d.checkpointing.Lock()
		defer d.checkpointing.Unlock()
	}
	if e.log != nil {
		err = e.log.Close()
	}
	if r := e.Recovery(); r != nil {
		err = errors.Join(err, r.reader.Close())
	}
	return errors.Join(err, e.files.leave())
}

// leave closes the files after their last user.
func (f *files) leave() error {
	if f == nil || f.users.Add(-1) > 0 {
		return nil
	}
	err := f.tablespaces.close()
	if f.data != nil {
		err = errors.Join(err, f.data.Close())
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}
