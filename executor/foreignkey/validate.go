package foreignkey

import (
	"cmp"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Validate checks the rows that a table has against one of its foreign keys. It locks none: the key
// is in force already, or else the caller keeps out the writers of both tables.
func (e *Enforcer) Validate(c *access.Context, constraint types.OID) error {
	e.begin(c, false)
	k, err := e.key(constraint)
	if err != nil {
		return err
	}
	newest := e.newest()
	known, err := e.someKeys(k, &newest)
	if err != nil {
		return err
	}
	var doubtful types.Selection
	var key []byte
	return e.scan(&k.referencing, &newest, nil, func(_ int, values []*types.Vector, sel types.Selection) (err error) {
		if e.compared, err = k.referencing.comparable(e.c.Env, values, sel, e.compared); err != nil {
			return err
		}
		doubtful = doubtful[:0]
		for _, row := range sel {
			if key = k.referencing.appendKey(key[:0], e.compared, row); !known[string(key)] {
				doubtful = append(doubtful, row)
			}
		}
		e.search.start(&k.referenced, newest)
		f, err := e.checkPresent(k, values, doubtful, false)
		return cmp.Or(err, f.err)
	})
}

// someKeys returns as many referenced keys as fit maintenance_work_mem, or none if searching the index
// for each referencing row is cheaper than reading them.
func (e *Enforcer) someKeys(k *key, snapshot *storage.Snapshot) (map[string]bool, error) {
	const readsPerSearch, entryBytes = 4, 48
	rows := func(s *side) int64 { return e.c.Database.Table(s.table.Storage).LiveRows() }
	room, count := e.c.Settings.MaintenanceWorkMem, rows(&k.referenced)
	if count > readsPerSearch*rows(&k.referencing) {
		return nil, nil
	}
	keys := make(map[string]bool, min(int(count), room/entryBytes))
	var key []byte
	return keys, e.scan(&k.referenced, snapshot, nil, func(_ int, values []*types.Vector, sel types.Selection) (err error) {
		e.compared, err = k.referenced.comparable(e.c.Env, values, sel, e.compared)
		for i := 0; i < len(sel) && room > 0 && err == nil; i++ {
			if countNulls(values, sel[i]) == 0 {
				key = k.referenced.appendKey(key[:0], e.compared, sel[i])
				keys[e.search.keep(key)], room = true, room-len(key)-entryBytes
			}
		}
		return err
	})
}
