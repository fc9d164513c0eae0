package access

import (
	"bytes"
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// VerifyIndex returns the first fault that it finds in an index: a structure out of order, a
// visible row without its entry, an entry that points to a visible row with another key or to no
// row at all, or a key that a unique index has twice. It needs maintenance_work_mem and any lock
// on the table; writers may go on meanwhile.
func VerifyIndex(c *Context, index *catalog.Relation) error {
	if index.Index.Empty() {
		return nil
	}
	source, err := newEntrySource(c, c.Catalog.Relation(index.Index.Table), index)
	if err != nil {
		return err
	}
	v := verifier{entrySource: source, stored: c.Database.Index(index.Storage)}
	if err := v.stored.Verify(c.Env.Context); err != nil {
		return err
	}
	v.stored.Seek(&v.cursor, nil, nil, false)
	if err := v.sorted(v.expect); err != nil {
		return err
	}
	_, err = v.passTo(nil, 0)
	return err
}

// verifier walks an index beside the sorted entries that it must have.
type verifier struct {
	*entrySource
	stored   *storage.Index
	cursor   storage.Cursor
	unread   []storage.RowID
	keys     [][]byte // as unread
	previous []byte
	// strays are those among the cursor's last entries that no visible row calls for.
	strays    []storage.RowID
	strayKeys [][]byte
}

func (v *verifier) expect(e storage.Entry, unique bool) error {
	if unique && bytes.Equal(e.UniquePart(), v.previous) {
		return v.corrupted("has a duplicate key in", e.Row)
	}
	v.previous = append(v.previous[:0], e.UniquePart()...)
	found, err := v.passTo(e.Key, e.Row)
	if !found && err == nil {
		return v.corrupted("lacks the entry of", e.Row)
	}
	return err
}

// passTo reads the index up to an entry, or to its end for a nil key.
func (v *verifier) passTo(key []byte, row storage.RowID) (found bool, err error) {
	for {
		if len(v.unread) == 0 {
			if err := cmp.Or(v.c.Env.Interrupted(), v.checkStrays()); err != nil {
				return false, err
			}
			if v.unread, v.keys, err = v.cursor.Next(types.BatchSize, true); len(v.unread) == 0 {
				return false, err
			}
		}
		if order := cmp.Or(bytes.Compare(v.keys[0], key), cmp.Compare(v.unread[0], row)); key == nil || order < 0 {
			v.strays, v.strayKeys = append(v.strays, v.unread[0]), append(v.strayKeys, v.keys[0])
		} else if found = order == 0; !found {
			return false, nil
		}
		if v.unread, v.keys = v.unread[1:], v.keys[1:]; found {
			return true, nil
		}
	}
}

// checkStrays makes sure that each belongs to a row that is dead, or too new to be seen.
func (v *verifier) checkStrays() error {
	rows, keys := v.strays, v.strayKeys
	v.strays, v.strayKeys = rows[:0], keys[:0]
	visible, err := v.rows.Fetch(&v.snapshot, rows, nil, nil, nil, nil)
	if err != nil {
		return err
	}
	if len(visible) > 0 {
		return v.corrupted("has a wrong key for", rows[visible[0]])
	}
	anyVersion := storage.AnyVersion()
	occupied, err := v.rows.Fetch(&anyVersion, rows, nil, nil, nil, nil)
	for i := 0; i < len(rows) && err == nil; i++ {
		if len(occupied) > 0 && int(occupied[0]) == i {
			occupied = occupied[1:]
		} else {
			err = v.checkRemoved(keys[i], rows[i])
		}
	}
	return err
}

// checkRemoved makes sure that an entry to a free slot is gone by now, as it is if a vacuum freed it.
func (v *verifier) checkRemoved(key []byte, row storage.RowID) error {
	there, err := v.stored.Has(key, row)
	if there {
		return v.corrupted("has an entry for the missing", row)
	}
	return err
}

func (v *verifier) corrupted(fault string, row storage.RowID) error {
	block, slot := storage.SplitRowID(row)
	e := pgerr.New(pgerr.IndexCorrupted, `index "%s" %s row (%d,%d) of table "%s"`, v.index.Name, fault, block, slot, v.table.Relation.Name).
		WithHint("Please REINDEX it.")
	e.Schema, e.Table = v.table.Schema, v.table.Relation.Name
	return e
}
