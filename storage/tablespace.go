package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// TablespaceID names a tablespace. Whoever creates one never uses its id again.
type TablespaceID = tablespace.ID

// DefaultTablespace is the data directory itself.
const DefaultTablespace TablespaceID = 0

// The errors of DropTablespace and Relocate that the caller words.
var (
	ErrTablespaceNotEmpty = errors.New("the tablespace is not empty")
	ErrNoTablespace       = errors.New("the tablespace does not exist")
)

// listedTablespace is a relation of the shared database that stands for a tablespace, so that one is
// created, dropped, undone and replayed as any relation is.
type listedTablespace struct {
	relation
	number   TablespaceID
	location string // as it was given; a link may have been changed since
}

func newListedTablespace(i identity, id TablespaceID, location string) *listedTablespace {
	t := &listedTablespace{number: id, location: location}
	t.init(i)
	return t
}

func readListedTablespace(r *wire.Reader, i identity) *listedTablespace {
	t := newListedTablespace(i, TablespaceID(r.Int(math.MaxUint32)), string(r.Bytes()))
	r.Check(i.database.id == SharedDatabase && t.number != DefaultTablespace)
	return t
}

func (*listedTablespace) Bytes() int64                                      { return 0 }
func (*listedTablespace) blocks() cache.Blocks                              { return nil }
func (*listedTablespace) verify(func(error))                                {}
func (*listedTablespace) restoreContents(*cache.Manifest)                   {}
func (*listedTablespace) appendContents(dst []byte, _ cache.Written) []byte { return dst }
func (t *listedTablespace) crashed() stored                                 { return t }

func (t *listedTablespace) share(i identity) stored {
	return newListedTablespace(i, t.number, t.location)
}

func (t *listedTablespace) appendDefinition(dst []byte) []byte {
	return wire.AppendBytes(wire.Append(wire.Append(dst, tablespaceKind), t.number), t.location)
}

// tablespaces returns those of the shared database, or of a share of it.
func (d *Database) tablespaces() (listed []*listedTablespace) {
	for _, r := range d.relations.all() {
		if t, ok := r.(*listedTablespace); ok {
			listed = append(listed, t)
		}
	}
	return listed
}

func (d *Database) tablespace(id TablespaceID) *listedTablespace {
	for _, t := range d.tablespaces() {
		if t.number == id {
			return t
		}
	}
	return nil
}

func (e *Engine) hasTablespace(id TablespaceID) bool {
	return id == DefaultTablespace || e.Database(SharedDatabase).tablespace(id) != nil
}

// TablespaceLocation is where a tablespace's link leads, or for one in place the link's name.
func (e *Engine) TablespaceLocation(id TablespaceID) string {
	if f := e.tablespaceFile(id); f != nil && f.Linked {
		return f.Location
	} else if t := e.Database(SharedDatabase).tablespace(id); f == nil && t != nil && t.location != "" {
		return t.location
	}
	return tablespace.LinkName(id)
}

// TablespaceUse returns the size before compression of what each database has in a tablespace.
func (e *Engine) TablespaceUse(id TablespaceID) map[DatabaseID]int64 {
	use := map[DatabaseID]int64{}
	for _, d := range e.databases.all() {
		for _, r := range d.relations.all() {
			if r.blocks() != nil && r.base().Tablespace() == id {
				use[d.id] += r.Bytes()
			}
		}
	}
	return use
}

// CreateTablespace makes a tablespace in an existing directory, or with "" in place. A rollback removes
// it. In memory it has no file.
func (tx *Tx) CreateTablespace(id TablespaceID, location string) (err error) {
	e := tx.engine
	if err := e.checkLocation(location); err != nil {
		return err
	}
	if d := e.disk; d != nil {
		// No sweep may find the files before they are listed.
		d.tablespaces.changing.Lock()
		defer d.tablespaces.changing.Unlock()
		if err := e.createTablespaceFile(id, location); err != nil {
			return diskError(errors.Join(err, d.directory().Remove(id)), "could not create a tablespace in directory %q", location)
		}
	}
	_, err = tx.createIn(e.Database(SharedDatabase), Logged, func(i identity) stored { return newListedTablespace(i, id, location) })
	return err
}

func (e *Engine) checkLocation(location string) error {
	if location == "" {
		return nil
	}
	var disk vfs.FS = vfs.OS{}
	if e.disk != nil {
		disk = e.disk.fs
	}
	if _, err := disk.List(location); errors.Is(err, fs.ErrNotExist) {
		return pgerr.New(pgerr.UndefinedFile, `directory "%s" does not exist`, location)
	} else if err != nil {
		return diskError(err, "could not open directory %q", location)
	}
	if slices.ContainsFunc(e.Database(SharedDatabase).tablespaces(), func(t *listedTablespace) bool {
		return vfs.SameDir(e.TablespaceLocation(t.number), location)
	}) {
		return pgerr.New(pgerr.ObjectInUse, `directory "%s" already in use as a tablespace`, location)
	}
	return nil
}

// replayCreateTablespace makes a new relation's file, if it is a tablespace. Recovery goes on even if
// this machine has no such location.
func (e *Engine) replayCreateTablespace(created stored) error {
	t, ok := created.(*listedTablespace)
	if !ok || e.disk == nil {
		return nil
	}
	err := e.createTablespaceFile(t.number, t.location)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		e.logger.Warn("the tablespace's location cannot be used, so it is kept in the data directory", "location", t.location, "error", err)
		err = cmp.Or(e.disk.directory().Remove(t.number), e.createTablespaceFile(t.number, ""))
	}
	return err
}

// DropTablespace removes an empty tablespace when the transaction commits. Its files go at the next
// checkpoint.
func (tx *Tx) DropTablespace(id TablespaceID) error {
	e := tx.engine
	if !tx.locks.TryAcquire(tablespaceLock(id), AccessExclusive) || len(e.TablespaceUse(id)) > 0 {
		return ErrTablespaceNotEmpty
	}
	t := e.Database(SharedDatabase).tablespace(id)
	if t == nil {
		return ErrNoTablespace
	}
	return tx.drop(t.ref())
}

// tablespaceLock is shared by those who move a relation in or out, since a rollback moves it back.
func tablespaceLock(id TablespaceID) LockTag {
	const pgTablespace = 1213
	return LockTag{Kind: LockObject, Database: SharedDatabase, A: uint64(id), B: pgTablespace}
}
