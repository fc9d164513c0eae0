package foreignkey

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A fan is the part of a search that only a partitioned side has. It keeps the keys with the
// partitions that may have them, and then searches one partition after another.
type fan struct {
	whole  *side
	of     *side // whose types the keys have
	keys   []fannedKey
	order  []types.OID
	wanted map[types.OID][]int // places in keys
}

type fannedKey struct {
	values []types.Value
	number int32
}

func (s *search) addToFan(of *side, values []*types.Vector, row, number int32) {
	f, key := s.fan, fannedKey{number: number}
	for i := range of.types {
		key.values = append(key.values, values[i].Get(row))
	}
	f.of, f.keys = of, append(f.keys, key)
	partition.Holding(s.c.Catalog, f.whole.table, func(name string) (*types.Type, types.Value) {
		i := slices.Index(f.whole.columns, f.whole.table.FindColumn(name))
		if i < 0 || f.whole.casts[i] != nil {
			return nil, types.Value{}
		}
		return of.types[i], key.values[i]
	}, func(oid types.OID) {
		if f.wanted[oid] == nil {
			f.order = append(f.order, oid)
		}
		f.wanted[oid] = append(f.wanted[oid], len(f.keys)-1)
	})
}

// eachPartition is each for a partitioned side. While it visits, the search is one of that partition.
func (s *search) eachPartition(visit func() error) error {
	f, snapshot, pinned := s.fan, s.snapshot, s.pinned
	var values []*types.Vector
	for _, oid := range f.order {
		if err := s.c.Tx.Lock(s.c.Env.Context, catalog.RelationLock(oid), storage.RowShare); err != nil {
			return err
		}
		newest := s.Session.Catalog()
		table := newest.Relation(oid)
		if table == nil {
			continue
		}
		if !pinned { // An older snapshot finds nothing in a partition that was rewritten before the lock was had.
			snapshot = s.c.Tx.Newest(&snapshot)
		}
		part := &side{table: table, columns: catalog.MapColumns(f.whole.table, table, f.whole.columns), types: f.whole.types, casts: f.whole.casts}
		part.chooseIndex(newest)
		s.start(part, snapshot)
		if values == nil {
			values = types.NewVectors(len(part.columns))
		}
		for _, place := range f.wanted[oid] {
			for i, value := range f.keys[place].values {
				values[i].Fill(f.of.types[i].Kind, value, 1)
			}
			s.add(f.of, values, 0, f.keys[place].number)
		}
		if err := s.each(visit); err != nil {
			return err
		}
	}
	return nil
}

// locate tells the writer of an action which partition the matches are in.
func (e *Enforcer) locate(k *key, matches int) {
	if k.From.Partitioning != nil {
		tables := new(types.Vector)
		tables.Fill(types.KindInt64, types.IntValue(int64(e.search.side.table.OID)), matches)
		k.writer.Locate(tables)
	}
}

// FirstReferrer describes a key of a partition, which has just left its parent, to which a foreign
// key still refers. It returns "" if there is none. The caller keeps out the writers of both tables.
func (e *Enforcer) FirstReferrer(c *access.Context, constraint types.OID, table *catalog.Relation) (described string, err error) {
	e.begin(c, false)
	k, err := e.key(constraint)
	if err != nil {
		return "", err
	}
	newest, gone := e.newest(), k.referenced
	gone.table, gone.columns = table, catalog.MapColumns(k.referenced.table, table, gone.columns)
	err = e.scan(&gone, &newest, nil, func(_ int, values []*types.Vector, sel types.Selection) (err error) {
		if described != "" {
			return nil
		}
		if e.compared, err = gone.comparable(e.c.Env, values, sel, e.compared); err != nil {
			return err
		}
		e.search.start(&k.referencing, newest)
		for _, row := range sel {
			if countNulls(values, row) == 0 {
				e.search.add(&gone, e.compared, row, row)
			}
		}
		return e.search.each(func() (err error) {
			if described == "" {
				described, err = gone.describe(e.c.Env, values, e.search.numbers[0])
			}
			return err
		})
	})
	return described, err
}
