package storage

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/tablespace"
)

// tablespaceFiles are the open files of a directory's tablespaces.
type tablespaceFiles struct {
	changing sync.Mutex // comes before the gate

	mu   sync.Mutex
	open map[TablespaceID]*tablespaceFile
	// removed have no name any more, but a fork or a backup may still use them.
	removed []*tablespaceFile
}

type tablespaceFile struct {
	*tablespace.File
	cache *cache.Cache
}

func (d *disk) directory() tablespace.Directory { return tablespace.Directory{FS: d.fs, Path: d.dir} }

func (t *tablespaceFiles) all() []*tablespaceFile {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.open))
}

func (t *tablespaceFiles) sync() (err error) {
	for _, f := range t.all() {
		err = errors.Join(err, f.Extents.Sync())
	}
	return err
}

func (t *tablespaceFiles) close() (err error) {
	for _, f := range append(t.all(), t.removed...) {
		err = errors.Join(err, f.Close())
	}
	return err
}

// tablespaceFile returns nil for the default tablespace, and in memory.
func (e *Engine) tablespaceFile(id TablespaceID) *tablespaceFile {
	if id == DefaultTablespace || e.disk == nil {
		return nil
	}
	t := &e.disk.tablespaces
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id]
}

func (e *Engine) cacheOf(id TablespaceID) *cache.Cache {
	if f := e.tablespaceFile(id); f != nil {
		return f.cache
	}
	return e.cache
}

func (e *Engine) addTablespaceFile(id TablespaceID, f *tablespace.File) {
	t := &e.disk.tablespaces
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[TablespaceID]*tablespaceFile{}
	}
	t.open[id] = &tablespaceFile{f, e.cache.Beside(f.Extents, id)}
}

func (e *Engine) createTablespaceFile(id TablespaceID, location string) error {
	if e.tablespaceFile(id) != nil { // An earlier attempt was rolled back.
		return nil
	}
	f, err := e.disk.directory().Create(id, location)
	if err == nil {
		e.addTablespaceFile(id, f)
	}
	return err
}

// openTablespaces opens those that a manifest has listed, before it names their frames.
func (e *Engine) openTablespaces(r *cache.Manifest) error {
	for _, t := range e.Database(SharedDatabase).tablespaces() {
		f, err := e.disk.directory().Open(t.number)
		if err != nil {
			return err
		}
		e.addTablespaceFile(t.number, f)
		r.Include(e.cacheOf(t.number))
	}
	return nil
}

// sweepTablespaces follows a checkpoint. It removes the tablespaces that neither that nor the engine
// has, and shrinks the others.
func (e *Engine) sweepTablespaces() error {
	d, t := e.disk, &e.disk.tablespaces
	if !t.changing.TryLock() { // Its holder may be waiting for this checkpoint. The next one sweeps.
		return nil
	}
	defer t.changing.Unlock()
	ids, err := d.directory().List()
	for _, id := range ids {
		f := e.tablespaceFile(id)
		switch {
		case f == nil && e.InRecovery(): // Replay may yet come to its creation.
		case !e.hasTablespace(id) && d.durable.databases[SharedDatabase].tablespace(id) == nil:
			err = errors.Join(err, d.directory().Remove(id))
			t.retire(id)
		case f != nil:
			err = errors.Join(err, f.Extents.Shrink())
		}
	}
	if d.users.Load() == 1 {
		for _, f := range t.removed {
			err = errors.Join(err, f.Close())
		}
		t.removed = nil
	}
	return err
}

func (t *tablespaceFiles) retire(id TablespaceID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.open[id]; f != nil {
		t.removed = append(t.removed, f)
		delete(t.open, id)
	}
}
