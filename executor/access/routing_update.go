package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A change writes some rows of one partition, up to the first conflict.
type change func(b *branch, sel types.Selection) (done int, stop storage.Conflict, err error)

// bySource applies a change to each run of rows that are in one partition.
func (w *Writer) bySource(c *Context, sel types.Selection, apply change) (done int, stop storage.Conflict, err error) {
	oids := types.Values[int64](w.routing.sources)
	for done < len(sel) && stop.Kind == storage.NoConflict && err == nil {
		oid, end := oids[sel[done]], done+1
		for end < len(sel) && oids[sel[end]] == oid {
			end++
		}
		var b *branch
		if b, err = w.open(c, types.OID(oid)); err == nil {
			var n int
			n, stop, err = apply(b, sel[done:end])
			done += n
		}
	}
	return done, stop, err
}

func (w *Writer) routeDelete(c *Context, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (int, storage.Conflict, error) {
	r := w.routing
	r.homes = r.homes[:0]
	return w.bySource(c, sel, func(b *branch, sel types.Selection) (int, storage.Conflict, error) {
		done, stop, err := b.writer.Delete(c, snap, rows, sel)
		for range done {
			r.homes = append(r.homes, b.relation)
		}
		return done, stop, err
	})
}

// A routedUpdate is one call of Update on a partitioned table.
type routedUpdate struct {
	*Writer
	c       *Context
	snap    *storage.Snapshot
	rows    []storage.RowID
	columns []int
	values  []*types.Vector

	written []storage.RowID
	homes   []*catalog.Relation
	needed  storage.RowLockMode
}

func (w *Writer) routeUpdate(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	u := routedUpdate{Writer: w, c: c, snap: snap, rows: rows, columns: columns, values: values}
	for i, column := range columns {
		if definition := w.dest.Relation.Columns[column]; definition.Generated {
			values[i] = new(types.Vector)
			values[i].Reset(definition.Type.Kind, types.Span(sel))
		}
	}
	apply := u.updateFiring
	if w.dest.WithHeirs { // No row moves, and each table fires its own triggers.
		apply = u.updatePartition
	}
	done, stop, err = w.bySource(c, sel, apply)
	w.places, w.routing.homes = u.written, u.homes
	w.rekeys = slices.Grow(w.rekeys[:0], done+1)[:done+1]
	w.rekeys[done] = u.needed == storage.ForUpdate
	return done, stop, err
}

// updatePartition writes in order each run of rows that stay, and of rows that leave.
func (u *routedUpdate) updatePartition(b *branch, sel types.Selection) (done int, stop storage.Conflict, err error) {
	changed := catalog.MapColumns(u.dest.Relation, b.relation, u.columns)
	leaving, err := u.findLeaving(b.writer, changed, sel)
	for done < len(sel) && stop.Kind == storage.NoConflict && err == nil {
		end, n := done+1, 0
		for end < len(sel) && leaving[end] == leaving[done] && (!leaving[done] || !u.c.Triggers.Target().SeesOrder()) {
			end++
		}
		if leaving[done] {
			n, stop, err = u.move(b, changed, sel[done:end])
			u.needed = storage.ForUpdate
		} else {
			n, stop, err = u.stay(b, changed, sel[done:end])
		}
		done += n
	}
	return done, stop, err
}

func (u *routedUpdate) stay(b *branch, changed []int, sel types.Selection) (done int, stop storage.Conflict, err error) {
	values := slices.Clone(u.values)
	if done, stop, err = b.writer.Update(u.c, u.snap, u.rows, changed, values, sel); err != nil {
		return done, stop, err
	}
	u.written, u.needed = append(u.written, b.writer.places[:done]...), b.writer.NeededLockMode(done)
	u.homes = append(u.homes, slices.Repeat([]*catalog.Relation{b.relation}, done)...)
	for i, v := range values {
		u.keepGenerated(i, v, sel[:done], sel)
	}
	return done, stop, nil
}

// keepGenerated copies what a partition has computed for one of the listed columns, if that is generated.
func (u *routedUpdate) keepGenerated(i int, computed *types.Vector, from, to types.Selection) {
	if u.dest.Relation.Columns[u.columns[i]].Generated {
		for j, row := range from {
			u.values[i].Set(to[j], computed.Get(row))
		}
	}
}

// takeNew makes a partition's batch in hand the new versions of rows, as far as some columns go.
func (u *routedUpdate) takeNew(leaf *Writer, changed, columns []int, sel types.Selection) (n int, err error) {
	leaf.take(changed, u.values, sel)
	leaf.takeIDs(u.rows, sel)
	leaf.needed = leaf.needed[:0]
	leaf.includeUnchanged(columns, changed)
	return leaf.complete(u.c, u.snap, changed, leaf.needed)
}

func (u *routedUpdate) findLeaving(leaf *Writer, changed []int, sel types.Selection) ([]bool, error) {
	k, leaving := leaf.confinement, make([]bool, len(sel))
	if err := k.refresh(u.c); err != nil || !k.dependsOn(changed) {
		return leaving, err
	}
	n, err := u.takeNew(leaf, changed, k.columns, sel)
	if err == nil {
		err = k.test(u.c, leaf.row, n)
	}
	copy(leaving, k.outside)
	return leaving, err
}

// move deletes rows from their partition, and inserts their new versions where those belong.
func (u *routedUpdate) move(b *branch, changed []int, sel types.Selection) (done int, stop storage.Conflict, err error) {
	r, leaf, root := u.routing, b.writer, u.dest.Relation
	if r.pinned {
		return 0, stop, pgerr.New(pgerr.FeatureNotSupported, "invalid ON UPDATE specification").
			WithDetail("The result tuple would appear in a different partition than the original tuple.")
	}
	n, err := u.takeNew(leaf, changed, leaf.all, sel)
	if err != nil {
		return 0, stop, err
	}
	for column, v := range arrange(make([]*types.Vector, len(root.Columns)), root, b.places, leaf.row, n) {
		r.moving[column].Gather(v, types.All(n))
	}
	written := len(u.written)
	err = u.c.Triggers.Target().Move(func() (err error) {
		leaf.departsFrom = root
		done, stop, err = leaf.Delete(u.c, u.snap, u.rows, sel)
		leaf.departsFrom = nil
		return err
	}, func() error { return u.arrive(sel[:done]) })
	switch {
	case done == 0 || err != nil:
	case len(u.written) == written:
		u.skip(b)
	default:
		err = leaf.queueDeparted(u.c, root, u.written[written:], u.homes[written:])
	}
	return done, stop, err
}

// arrive inserts the new versions of rows that have been deleted.
func (u *routedUpdate) arrive(sel types.Selection) error {
	if len(sel) == 0 {
		return nil
	}
	row := slices.Clone(u.routing.moving)
	if err := u.routeInsert(u.c, row, types.All(len(sel))); err != nil {
		return err
	}
	for i, column := range u.columns {
		u.keepGenerated(i, row[column], types.All(len(sel)), sel)
	}
	u.written, u.homes = append(u.written, u.places...), append(u.homes, u.routing.homes...)
	return nil
}
