package apply

import (
	"bytes"
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// missing is the place of a row that has not been found.
const missing storage.RowID = -1

// errStale says that a partition changed while its lock was awaited, and so needs a newer snapshot.
var errStale = errors.New("apply: the snapshot is older than a partition")

// A finder finds rows by their replica identity, in a target's table or in one of its descendants.
type finder struct {
	target *target
	table  *catalog.Relation

	// Of a partitioned table:
	router     *partition.Router // nil unless the identity has the partition key
	partitions map[types.OID]*finder

	// Of any other. The columns are the target's, but for own, which are the table's for compared.
	index                 *catalog.Relation // or nil
	probed, compared, own []int

	cursor                    storage.Cursor
	lower, upper, want, image []byte
	found                     []int32
	loaded, values            []*types.Vector
	expanded                  []types.Vector
}

func newFinder(c *access.Context, t *target, table *catalog.Relation) (f *finder, err error) {
	f = &finder{target: t, table: table}
	if table.Partitioning != nil {
		f.partitions = map[types.OID]*finder{}
		if !slices.ContainsFunc(table.Partitioning.Columns, func(column int) bool { return f.known(column) < 0 }) {
			f.router, err = partition.NewRouter(c.Session.Binder(), table, t.table)
		}
		return f, err
	}
	full := catalog.ReplicaIdentity(t.remote.Identity) == catalog.ReplicaFull
	identity := identityIndex(c.Catalog, table)
	switch {
	case identity != nil && len(f.leadingKeys(identity)) == len(identity.Index.Keys):
		f.index, f.probed = identity, f.leadingKeys(identity)
	case full:
		f.chooseIndex(c.Catalog)
	case identity != nil:
		return nil, errNotReady(`publisher did not send replica identity column expected by the logical replication target relation "%s"`, nameOf(t.remote))
	default:
		return nil, errNotReady(`logical replication target relation "%s" has neither REPLICA IDENTITY index nor PRIMARY KEY and published relation does not have REPLICA IDENTITY FULL`, nameOf(t.remote))
	}
	return f, nil
}

// identityIndex falls back on the primary key, whatever the table's own REPLICA IDENTITY is.
func identityIndex(s *catalog.Snapshot, table *catalog.Relation) *catalog.Relation {
	byDefault := *table
	byDefault.ReplicaIdentity = catalog.ReplicaDefault
	for _, index := range []*catalog.Relation{s.IdentityIndex(table), s.IdentityIndex(&byDefault)} {
		if index != nil && index.Index.Valid() {
			return index
		}
	}
	return nil
}

// known returns the target's column for one of the table's, or -1 unless that is in the publisher's replica identity.
func (f *finder) known(column int) int {
	t := f.target
	if column < 0 || f.table.Columns[column].Dropped {
		return -1
	}
	if at := t.table.FindColumn(f.table.Columns[column].Name); t.sources[at] >= 0 && t.remote.Columns[t.sources[at]].Key {
		return at
	}
	return -1
}

func (f *finder) leadingKeys(index *catalog.Relation) (columns []int) {
	for _, key := range index.Index.Keys {
		if f.known(key.Column) < 0 {
			break
		}
		columns = append(columns, f.known(key.Column))
	}
	return columns
}

// chooseIndex is for whole rows. It prefers a unique key, and then the index of which it can use the most.
func (f *finder) chooseIndex(s *catalog.Snapshot) {
	best := 0
	for _, oid := range f.table.Indexes {
		index := s.Relation(oid)
		x, probed := index.Index, f.leadingKeys(index)
		merit := len(probed)
		if x.Unique && merit == len(x.Keys) {
			merit += len(f.table.Columns)
		}
		if merit > best && x.Valid() && x.Predicate == "" && x.OtherMethod == 0 {
			f.index, f.probed, best = index, probed, merit
		}
	}
	for column := range f.table.Columns {
		if at := f.known(column); at >= 0 {
			f.compared, f.own = append(f.compared, at), append(f.own, column)
		}
	}
	f.loaded, f.values, f.expanded = types.NewVectors(len(f.own)), make([]*types.Vector, len(f.own)), make([]types.Vector, len(f.own))
}

// matchesExactly reports whether a row that is found has in a column of the target the very value that was sought.
func (f *finder) matchesExactly(column int) bool {
	return slices.Contains(f.probed, column) && !f.index.Index.Hashed && types.KeyIsLossless(f.target.table.Columns[column].Type)
}

// find sets the place and the home of each selected row of the batch that it finds.
func (f *finder) find(c *access.Context, b *batch, sel types.Selection) error {
	switch {
	case f.partitions != nil:
		return f.findInPartitions(c, b, sel)
	case f.index == nil || f.index.Index.Hashed && slices.ContainsFunc(sel, f.target.keys[f.probed[0]].IsNull):
		return f.scan(c, b, sel)
	}
	index, table := c.Database.Index(f.index.Storage), c.Database.Table(f.table.Storage)
	scans := activity.Scans{Started: int64(len(sel)), Last: c.Env.StatementTime.UnixMicro()}
	for _, row := range sel {
		place, err := f.probe(c, index, table, row, &scans)
		if err != nil {
			return err
		}
		f.note(b, row, place)
	}
	c.Activity.Relation(f.index.OID).Stripe().Add(scans)
	return nil
}

func (f *finder) note(b *batch, row int32, place storage.RowID) {
	b.places[row], types.Values[int64](&b.homes)[row] = place, int64(f.table.OID)
}

func (f *finder) findInPartitions(c *access.Context, b *batch, sel types.Selection) error {
	set := c.Catalog.Partitions(f.table.OID)
	if f.router == nil {
		sel = slices.Clone(sel)
		for _, oid := range set.All() {
			if err := f.findIn(c, b, oid, sel); err != nil {
				return err
			}
			sel = slices.DeleteFunc(sel, func(row int32) bool { return b.places[row] != missing })
		}
		return nil
	}
	if err := f.router.Load(c.Env, f.target.keys, sel); err != nil {
		return err
	}
	groups := map[types.OID]types.Selection{}
	for _, row := range sel {
		oid := f.router.Find(set, row).OID
		groups[oid] = append(groups[oid], row)
	}
	for oid, rows := range groups {
		if err := f.findIn(c, b, oid, rows); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) findIn(c *access.Context, b *batch, oid types.OID, sel types.Selection) (err error) {
	if oid == 0 || len(sel) == 0 {
		return nil
	}
	if err := c.Session.LockRelation(oid, storage.RowExclusive); err != nil {
		return err
	}
	table, child := c.Catalog.Relation(oid), f.partitions[oid]
	if c.Session.Catalog().Relation(oid) != table {
		return errStale
	}
	if child == nil || child.table != table {
		if child, err = newFinder(c, f.target, table); err != nil {
			return err
		}
		f.partitions[oid] = child
	}
	return child.find(c, b, sel)
}

func (f *finder) probe(c *access.Context, index *storage.Index, table *storage.Table, row int32, scans *activity.Scans) (storage.RowID, error) {
	const atOnce = 32
	t, x := f.target, f.index.Index
	f.lower = f.lower[:0]
	for i, column := range f.probed {
		f.lower = types.AppendKey(f.lower, t.table.Columns[column].Type, t.keys[column], row, x.Keys[i].Order)
	}
	if x.Hashed {
		f.lower = storage.HashKey(f.lower, 0)
	}
	f.upper, f.want = storage.AppendSuccessor(f.upper[:0], f.lower), f.appendSought(f.want[:0], row)
	for index.Seek(&f.cursor, f.lower, f.upper, false); ; {
		candidates, keys, err := f.cursor.Next(atOnce, true)
		if err == nil {
			f.found, err = table.Fetch(&c.Snapshot, candidates, f.own, f.loaded, f.found[:0], nil)
		}
		if err == nil {
			err = f.expand(c, types.All(len(f.found)))
		}
		if err != nil {
			return missing, err
		}
		scans.Read, scans.Fetched = scans.Read+int64(len(candidates)), scans.Fetched+int64(len(f.found))
		if len(candidates)-len(f.found) > atOnce/2 {
			_, _ = index.Prune(table, keys, candidates) // It only saves time.
		}
		for i, at := range f.found {
			if f.image = f.appendLoaded(f.image[:0], int32(i)); bytes.Equal(f.image, f.want) {
				return candidates[at], nil
			}
		}
		if err := c.Env.Interrupted(); err != nil || len(candidates) < atOnce {
			return missing, err
		}
	}
}

func (f *finder) expand(c *access.Context, sel types.Selection) (err error) {
	for i, v := range f.loaded {
		if f.values[i], err = expr.Expand(c.Env, v, sel, &f.expanded[i]); err != nil {
			return err
		}
	}
	return nil
}

// appendSought and appendLoaded give the same bytes for rows that are equal in the compared columns.
func (f *finder) appendSought(dst []byte, row int32) []byte {
	for _, column := range f.compared {
		dst = types.AppendKey(dst, f.target.table.Columns[column].Type, f.target.keys[column], row, types.Order{})
	}
	return dst
}

func (f *finder) appendLoaded(dst []byte, row int32) []byte {
	for i, column := range f.own {
		dst = types.AppendKey(dst, f.table.Columns[column].Type, f.values[i], row, types.Order{})
	}
	return dst
}

// bounds lets a scan skip blocks, by the columns of integers.
func (f *finder) bounds(sel types.Selection) (ranges []storage.Range) {
	for i, column := range f.compared {
		v := f.target.keys[column]
		if v.Kind != types.KindInt16 && v.Kind != types.KindInt32 && v.Kind != types.KindInt64 || slices.ContainsFunc(sel, v.IsNull) {
			continue
		}
		r := storage.Range{Column: f.own[i], Min: v.Get(sel[0]).Int, Max: v.Get(sel[0]).Int}
		for _, row := range sel {
			r.Min, r.Max = min(r.Min, v.Get(row).Int), max(r.Max, v.Get(row).Int)
		}
		ranges = append(ranges, r)
	}
	return ranges
}

// scan reads the table once for all the rows. Equal rows of the batch get different rows of the table.
func (f *finder) scan(c *access.Context, b *batch, sel types.Selection) error {
	wanted := make(map[string]types.Selection, len(sel))
	for _, row := range sel {
		f.want = f.appendSought(f.want[:0], row)
		wanted[string(f.want)] = append(wanted[string(f.want)], row)
	}
	table, ranges, left := c.Database.Table(f.table.Storage), f.bounds(sel), len(sel)
	scans := activity.Scans{Started: 1, Last: c.Env.StatementTime.UnixMicro()}
	var view storage.View
	for block := range table.BeginScan(&c.Snapshot) {
		if err := errors.Join(c.Env.Interrupted(), table.Read(&c.Snapshot, block, f.own, ranges, &view)); err != nil {
			return err
		}
		if scans.Read += int64(len(view.Visible)); len(view.Visible) == 0 {
			continue
		}
		for i, v := range f.loaded {
			view.Load(i, view.Visible, v)
		}
		if err := f.expand(c, view.Visible); err != nil {
			return err
		}
		for _, slot := range view.Visible {
			f.image = f.appendLoaded(f.image[:0], slot)
			if rows := wanted[string(f.image)]; len(rows) > 0 {
				f.note(b, rows[0], storage.MakeRowID(block, slot))
				wanted[string(f.image)], left = rows[1:], left-1
			}
		}
		if left == 0 {
			break
		}
	}
	c.Activity.Relation(f.table.OID).Stripe().Add(scans)
	return nil
}
