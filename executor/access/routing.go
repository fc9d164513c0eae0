package access

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// routing is the part of a Writer that only a partitioned table has. It stores nothing itself, but
// passes each row to the Writer of a partition, which it locks and binds when it first needs it. A table
// that is written with its heirs has one too, and a further Writer for its own rows.
type routing struct {
	branches map[types.OID]*branch
	targets  []types.OID         // for each row in hand, the table that it has been routed to
	homes    []*catalog.Relation // for each of places

	sources *types.Vector // the tableoid of the rows to update or delete
	pinned  bool          // an update may not move a row

	gathered, moving []*types.Vector
}

// A branch is the Writer's table, or a descendant of it.
type branch struct {
	relation *catalog.Relation
	boundIn  *catalog.Snapshot
	router   *partition.Router // unless it holds rows

	writer       *Writer
	places, from []int // its column for each of the root's, and the reverse; -1 for a dropped one
	row          []*types.Vector
}

func newRouting(table *query.Table) *routing {
	if !table.SpansTables() {
		return nil
	}
	width := len(table.Relation.Columns)
	return &routing{branches: map[types.OID]*branch{}, gathered: types.NewVectors(width), moving: types.NewVectors(width)}
}

// Locate gives the tableoid of the rows that Update and Delete will be given. It may be nil unless
// the table is partitioned.
func (w *Writer) Locate(tables *types.Vector) {
	if w.routing != nil {
		w.routing.sources = tables
	}
}

// Homes lists the partition for each row that was just written or deleted. It is nil for any other table.
func (w *Writer) Homes() []*catalog.Relation {
	if w.routing == nil {
		return nil
	}
	return w.routing.homes
}

// open locks a table of the family, and moves the statement on to the catalog that the lock holds in.
func (w *Writer) open(c *Context, oid types.OID) (b *branch, err error) {
	root := w.dest.Relation
	if oid != root.OID {
		if err := c.Session.LockRelation(oid, storage.RowExclusive); err != nil {
			return nil, err
		}
	}
	c.Catalog = c.Session.Catalog()
	if b = w.routing.branches[oid]; b != nil && b.boundIn == c.Catalog {
		return b, nil
	}
	b = &branch{relation: c.Catalog.Relation(oid), boundIn: c.Catalog}
	switch {
	case b.relation == nil || !c.Catalog.Within(b.relation, root.OID):
		return nil, pgerr.New(pgerr.ObjectInUse, `a partition of "%s" was removed while a statement was writing to it`, root.Name)
	case b.relation.Partitioning != nil:
		b.router, err = partition.NewRouter(c.Session.Binder(), b.relation, root)
	default:
		err = b.bind(c, root)
	}
	if err != nil {
		return nil, err
	}
	if w.guard != nil && b.writer != nil {
		b.writer.guard = &guarding{Guard: w.guard.Guard, places: b.places}
	}
	w.routing.branches[oid] = b
	return b, c.Triggers.Target().Admit(b.relation)
}

func (b *branch) bind(c *Context, root *catalog.Relation) error {
	dest, _, err := binder.BindDestination(c.Session.Binder(), b.relation)
	if err != nil {
		return err
	}
	b.writer, b.row = NewWriter(dest), make([]*types.Vector, len(b.relation.Columns))
	b.places, b.from = catalog.ColumnMap(root, b.relation), catalog.ColumnMap(b.relation, root)
	return nil
}

// arrange sets out to n rows of a table, each column of which is at one of the places in source, or NULL.
func arrange(out []*types.Vector, table *catalog.Relation, places []int, source []*types.Vector, n int) []*types.Vector {
	for column, place := range places {
		if place >= 0 {
			out[column] = source[place]
			continue
		}
		out[column] = new(types.Vector)
		out[column].Fill(table.Columns[column].Type.Kind, types.Null(), n)
	}
	return out
}

// A routingFault is the first row in hand that has no place.
type routingFault struct {
	row int
	err error
}

// route sets the targets of the n rows in hand, up to the first that has none.
func (w *Writer) route(c *Context, n int) (routingFault, error) {
	r, first := w.routing, routingFault{row: n}
	if good, f := w.checkConfinement(c, w.all, n, nil); f != nil {
		first = routingFault{good, w.describe(c, f, int32(good))}
	}
	r.targets = slices.Grow(r.targets[:0], n)[:n]
	if w.dest.WithHeirs { // A new row is the table's own.
		for row := range r.targets {
			r.targets[row] = w.dest.Relation.OID
		}
	}
	if first.row == 0 {
		return first, nil
	}
	err := w.routeBelow(c, w.dest.Relation.OID, types.All(first.row), &first)
	return first, err
}

func (w *Writer) routeBelow(c *Context, oid types.OID, rows types.Selection, first *routingFault) error {
	b, err := w.open(c, oid)
	if err != nil || b.router == nil {
		return err
	}
	if err := b.router.Load(c.Env, w.row, rows); err != nil {
		return err
	}
	r, set := w.routing, c.Catalog.Partitions(oid)
	for i, row := range rows {
		slot := b.router.Find(set, row)
		if r.targets[row] = slot.OID; slot.OID == 0 || slot.Detaching {
			if rows = rows[:i]; int(row) < first.row {
				*first = routingFault{int(row), errNoPartition(c, b, row)}
			}
			break
		}
	}
	for _, group := range r.groups(rows) {
		if err := w.routeBelow(c, r.targets[group[0]], group, first); err != nil {
			return err
		}
	}
	return nil
}

func errNoPartition(c *Context, b *branch, row int32) error {
	e := pgerr.New(pgerr.CheckViolation, `no partition of relation "%s" found for row`, b.relation.Name)
	if c.Env.MayShow(b.relation, b.relation.Partitioning.Columns...) {
		e = e.WithDetail("Partition key of the failing row contains %s.", b.router.Describe(c.Env.Style, row))
	}
	e.Schema, e.Table = c.Catalog.Schema(b.relation.Schema).Name, b.relation.Name
	return e
}

// groups divides rows by their targets. The groups come in the order of their first rows.
func (r *routing) groups(rows types.Selection) (groups []types.Selection) {
	if len(rows) == 0 {
		return nil
	}
	if !slices.ContainsFunc(rows, func(row int32) bool { return r.targets[row] != r.targets[rows[0]] }) {
		return []types.Selection{rows}
	}
	places := map[types.OID]int{}
	for _, row := range rows {
		place, known := places[r.targets[row]]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[r.targets[row]] = place
		}
		groups[place] = append(groups[place], row)
	}
	return groups
}

// rowsFor returns some of the rows in hand as a partition's, numbered from 0.
func (w *Writer) rowsFor(b *branch, rows types.Selection) []*types.Vector {
	source := w.row
	if !types.Dense(rows) {
		source = w.routing.gathered
		for column, v := range source {
			if b.places[column] >= 0 {
				v.Gather(w.row[column], rows)
			}
		}
	}
	return arrange(b.row, b.relation, b.from, source, len(rows))
}

// routeInsert writes each partition's rows together. After a violation it goes on with the earlier
// rows of the others, so as to fail as going row by row would.
func (w *Writer) routeInsert(c *Context, columns []*types.Vector, sel types.Selection) error {
	if err := w.generate(c, columns, sel); err != nil { // for RETURNING
		return err
	}
	w.take(w.all, columns, sel)
	r, n := w.routing, len(sel)
	w.failed, w.places, r.homes = 0, slices.Grow(w.places[:0], n)[:n], slices.Grow(r.homes[:0], n)[:n]
	first, err := w.route(c, n)
	if err != nil {
		return err
	}
	for _, rows := range r.insertionOrder(c, first.row) {
		end, _ := slices.BinarySearch(rows, int32(first.row))
		if rows = rows[:end]; end == 0 {
			break
		}
		b := r.branches[r.targets[rows[0]]]
		if err := b.writer.Insert(c, w.rowsFor(b, rows), types.All(len(rows))); err != nil {
			if first = (routingFault{int(rows[b.writer.FailedRow()]), err}); !isViolation(err) {
				break
			}
			continue
		}
		w.keepOwnGenerated(b, columns, sel, rows)
		for i, row := range rows {
			w.places[row], r.homes[row] = b.writer.places[i], b.relation
		}
	}
	if first.err != nil {
		w.failed = int32(first.row)
	}
	return cmp.Or(first.err, c.Env.Interrupted())
}

func isViolation(err error) bool {
	return pgerr.Is(err, pgerr.CheckViolation) || pgerr.Is(err, pgerr.NotNullViolation) || pgerr.Is(err, pgerr.UniqueViolation) ||
		pgerr.Is(err, pgerr.ExclusionViolation)
}
