package access

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// findConflict returns the rival, under an exclusion constraint, of a key that the row at own has. It does not wait.
// It removes the entries of dead rows that it meets, which would pile up under a row that often moves.
func (k *keyer) findConflict(c *Context, snap *storage.Snapshot, key []byte, own storage.RowID) (rival storage.Rival, err error) {
	index, table := c.Database.Index(k.index.Storage), c.Database.Table(k.table.Relation.Storage)
	var deadKeys [][]byte
	var deadRows []storage.RowID
	err = k.scheme.Search(index, key, func(other []byte, row storage.RowID) (found bool, err error) {
		if row == own {
			return false, nil
		}
		if rival, err = table.RivalAt(c.Tx, snap, row); rival.State == storage.NoRival && len(deadRows) < types.BatchSize {
			deadKeys, deadRows = append(deadKeys, slices.Clone(other)), append(deadRows, row)
		}
		return rival.State != storage.NoRival, err
	})
	if deadRows != nil && err == nil {
		_, err = index.Prune(table, deadKeys, deadRows)
	}
	return rival, err
}

// insertExcluding adds an entry for a row of the batch to the index of an exclusion constraint.
func (w *Writer) insertExcluding(c *Context, k *keyer, row int32, e storage.Entry, isArbiter bool) error {
	index, key, deferrable := c.Database.Index(k.index.Storage), e.UniquePart(), k.index.Index.Deferrable
	for {
		var rival storage.Rival
		snap := c.Tx.Snapshot()
		err := index.Exclusively(k.scheme.Group(key), func() (err error) {
			if rival, err = k.findConflict(c, &snap, key, e.Row); err == nil && (rival.State == storage.NoRival || deferrable) {
				_, err = index.Insert(c.Env.Context, c.Tx, e, nil)
			}
			return err
		})
		switch {
		case err != nil || rival.State == storage.NoRival:
			return err
		case deferrable:
			return w.queueDoubt(c, k.index, e)
		case isArbiter:
			return errLostRace
		case !rival.InDoubt():
			source, err := newEntrySource(c, k.table.Relation, k.index)
			if err != nil {
				return err
			}
			return source.errConflicting(k.describeKey(c.Env, row), rival.Row)
		}
		if err := rival.Await(c.Env.Context, c.Tx); err != nil {
			return err
		}
	}
}

// recheckExcluded returns the violation, if any, of a row that the transaction wrote with a key that was in doubt.
func (s *entrySource) recheckExcluded(key []byte, row storage.RowID) (violation, err error) {
	for c := s.c; ; {
		snap := c.Tx.Snapshot()
		if own, err := s.rows.RivalAt(c.Tx, &snap, row); own.State == storage.NoRival {
			return nil, err
		}
		rival, err := s.findConflict(c, &snap, key, row)
		if rival.State == storage.NoRival || err != nil {
			return nil, err
		}
		if has, err := c.Database.Index(s.index.Storage).Has(key, row); !has { // It was taken back, and its slot is another row's.
			return nil, err
		}
		if !rival.InDoubt() {
			s.snapshot = newestSnapshot(c)
			own, err := s.keyOf(row)
			return s.errConflicting(own, rival.Row), err
		}
		if err := rival.Await(c.Env.Context, c.Tx); err != nil {
			return nil, err
		}
	}
}

// errConflicting is the violation of a row whose key describeKey has given.
func (s *entrySource) errConflicting(key string, rival storage.RowID) error {
	e := pgerr.New(pgerr.ExclusionViolation, `conflicting key value violates exclusion constraint "%s"`, s.index.Name)
	existing, err := s.keyOf(rival)
	if key == "" || existing == "" {
		return cmp.Or(err, s.blame(e.WithDetail("Key conflicts with existing key.")))
	}
	return s.blame(e.WithDetail("Key %s conflicts with existing key %s.", key, existing))
}

// checkExcluded fails if any two entries of an index that has just been built conflict.
func (s *entrySource) checkExcluded() error {
	index := s.c.Database.Index(s.index.Storage)
	var cursor storage.Cursor
	for index.Seek(&cursor, nil, nil, false); ; {
		rows, keys, err := cursor.Next(types.BatchSize, true)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = s.scheme.Search(index, keys[i], func(_ []byte, other storage.RowID) (bool, error) {
				if other == rows[i] {
					return false, s.c.Env.Interrupted()
				}
				return true, s.errConflictingRows(min(rows[i], other), max(rows[i], other))
			})
		}
		if err != nil || len(rows) < types.BatchSize {
			return err
		}
	}
}

func (s *entrySource) errConflictingRows(a, b storage.RowID) error {
	e := pgerr.New(pgerr.ExclusionViolation, `could not create exclusion constraint "%s"`, s.index.Name)
	first, err := s.keyOf(a)
	if first == "" {
		return cmp.Or(err, s.blame(e.WithDetail("Key conflicts exist.")))
	}
	second, err := s.keyOf(b)
	return cmp.Or(err, s.blame(e.WithDetail("Key %s conflicts with key %s.", first, second)))
}
