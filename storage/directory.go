package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	lockFile     = "pgcalf.lock"
	manifestFile = "pgcalf.manifest"
	dataFile     = "pgcalf.data"
	logDirectory = "pg_wal"

	defaultMaxLogSize = 1 << 30
)

// disk is an open data directory.
type disk struct {
	fs         vfs.FS
	dir        string
	lock       io.Closer
	data       *extent.File
	salt       uint32
	maxLogSize uint64

	tempFiles         atomic.Uint64
	nextCheckpoint    atomic.Uint64
	checkpointStarted atomic.Bool
	background        sync.WaitGroup

	// checkpointing guards what is known of the durable manifest.
	checkpointing sync.Mutex
	redo          wal.LSN
	used          []extent.Extent
}

func (d *disk) path(name string) string { return filepath.Join(d.dir, name) }

func (e *Engine) openDirectory(options Options) (err error) {
	defer func() { e.stopOnPanic(recover(), &err) }()
	d := &disk{
		fs:  cmp.Or[vfs.FS](options.FS, vfs.OS{}),
		dir: filepath.Clean(options.Dir), maxLogSize: uint64(cmp.Or(options.MaxLogSize, defaultMaxLogSize)),
	}
	if e.disk = d; !options.Fsync {
		d.fs = vfs.WithoutSync(d.fs)
	}
	if err := d.fs.MakeDir(d.path(logDirectory)); err != nil {
		return err
	}
	if d.lock, err = d.fs.Lock(d.path(lockFile)); errors.Is(err, vfs.ErrLocked) {
		return pgerr.New(pgerr.LockFileExists, "another instance of pgcalf is using it")
	} else if err != nil {
		return err
	}
	if err := d.clearTempFiles(); err != nil {
		return err
	}
	m, err := d.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		m, err = d.create()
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
	return e.recover(m)
}

func (d *disk) readManifest() (*manifest, error) {
	data, err := vfs.ReadFile(d.fs, d.path(manifestFile))
	if err != nil {
		return nil, err
	}
	return decodeManifest(data)
}

// create makes an empty database. The manifest comes last, so after a crash it just starts again.
func (d *disk) create() (*manifest, error) {
	segments, err := d.fs.List(d.path(logDirectory))
	if err != nil {
		return nil, err
	}
	if len(segments) > 0 {
		return nil, fmt.Errorf("it has files in %q but no %q: %w", logDirectory, manifestFile, wire.ErrMalformed)
	}
	if err := extent.Create(d.fs, d.path(dataFile)); err != nil {
		return nil, err
	}
	if err := d.fs.SyncDir(filepath.Dir(d.dir)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err := d.fs.SyncDir(d.dir); err != nil {
		return nil, err
	}
	m := &manifest{salt: rand.Uint32()}
	return m, d.writeManifest(m)
}

func (d *disk) writeManifest(m *manifest) error {
	name := d.path(manifestFile)
	if err := vfs.WriteFile(d.fs, name+".new", m.encode()); err != nil {
		return err
	}
	if err := d.fs.Rename(name+".new", name); err != nil {
		return err
	}
	return d.fs.SyncDir(d.dir)
}

// recover restores the checkpoint, replays the log, and rolls back what did not commit.
func (e *Engine) recover(m *manifest) error {
	d := e.disk
	d.salt, d.redo, d.used = m.salt, m.redo, m.extents()
	d.nextCheckpoint.Store(m.redo + d.maxLogSize)
	if err := e.restore(m); err != nil {
		return err
	}
	r := replayer{Engine: e}
	log, err := wal.Open(d.fs, d.path(logDirectory), m.redo, m.salt, r.replay)
	if err != nil {
		return err
	}
	e.log = log
	unfinished, err := e.rollBackUnfinished()
	if err == nil && r.records > 0 {
		e.logger.Info("recovered from the log", "from", wal.FormatLSN(m.redo), "records", r.records, "rolled_back", unfinished)
	}
	return err
}

// rollBackUnfinished goes from the newest transaction to the oldest, and returns their number.
func (e *Engine) rollBackUnfinished() (int, error) {
	writers := slices.SortedFunc(maps.Values(e.commits.open), func(a, b *writer) int { return cmp.Compare(b.id, a.id) })
	for _, w := range writers {
		tx := e.NewTx()
		tx.writer = w
		if err := tx.Rollback(); err != nil {
			return 0, err
		}
	}
	return len(writers), nil
}

func (e *Engine) restore(m *manifest) error {
	e.commits.lastID = m.lastXID
	raise(&e.relations.lastID, m.lastRelation)
	for _, image := range m.tables {
		t := e.addTable(image.id, image.columns)
		t.source.File = e.disk.data
		for i, summary := range image.summaries {
			p := t.addBlock(summary)
			p.Restore(image.blocks[i].Extent)
			p.publish()
		}
	}
	for _, image := range m.indexes {
		tree, err := btree.Restore(e.disk.data, image.shape, image.nodes)
		if err != nil {
			return err
		}
		e.addIndex(image.id, tree)
	}
	for r := wire.NewReader(m.openUndoChains); r.Len() > 0; {
		if err := e.restoreOpenUndo(r); err != nil {
			return err
		}
	}
	return nil
}

// closeFiles closes whatever is open.
func (e *Engine) closeFiles() (err error) {
	d := e.disk
	d.background.Wait()
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	if e.log != nil {
		err = e.log.Close()
	}
	if d.data != nil {
		err = errors.Join(err, d.data.Close())
	}
	if d.lock != nil {
		err = errors.Join(err, d.lock.Close())
	}
	return err
}
