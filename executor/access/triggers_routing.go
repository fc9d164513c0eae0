package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// beforeInsert returns the row to insert, or nil. The triggers of a partitioned table may not send it elsewhere.
func (w *Writer) beforeInsert(c *Context, t *trigger.Table, columns []*types.Vector, row int32) ([]*types.Vector, error) {
	changed, err := t.BeforeInsert(columns, row)
	k := w.confinement
	if changed == nil || k == nil || t.ChangedBy() == "" {
		return changed, err
	}
	if err := k.refresh(c); err != nil {
		return nil, err
	}
	if err := k.test(c, changed, 1); err != nil {
		return nil, err
	} else if !k.outside[0] {
		return changed, nil
	}
	return nil, pgerr.New(pgerr.FeatureNotSupported, "moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported").
		WithDetail(`Before executing trigger "%s", the row was to be in partition "%s.%s".`, t.ChangedBy(), w.dest.SchemaName, w.dest.Relation.Name)
}

// insertionOrder divides the first n rows in hand by their targets. If a trigger can tell, it keeps their order.
func (r *routing) insertionOrder(c *Context, n int) (runs []types.Selection) {
	if !c.Triggers.Target().SeesOrder() {
		return r.groups(types.All(n))
	}
	for start, end := 0, 0; start < n; start = end {
		for end < n && r.targets[end] == r.targets[start] {
			end++
		}
		runs = append(runs, types.All(end)[start:])
	}
	return runs
}

// updateFiring is updatePartition, after any BEFORE UPDATE triggers. They have a say in which rows leave.
func (u *routedUpdate) updateFiring(b *branch, sel types.Selection) (int, storage.Conflict, error) {
	t, leaf, root := u.c.Triggers.Rows(b.relation), b.writer, u.dest.Relation
	if t == nil || !t.Precedes(catalog.OnUpdate) {
		return u.updatePartition(b, sel)
	}
	leaf.firing.preceded = true
	whole, assigned := *u, catalog.MapColumns(root, b.relation, u.columns)
	defer func() {
		leaf.firing.preceded, u.rows, u.columns, u.values = false, whole.rows, whole.columns, whole.values
		u.needed = leaf.UpdateLockMode(assigned)
	}()
	return leaf.eachUpdated(u.c, t, u.snap, u.rows, assigned, u.values, sel, func(row []storage.RowID, columns []int, values []*types.Vector) (stop storage.Conflict, err error) {
		if values == nil {
			u.skip(b)
			return stop, nil
		}
		u.rows, u.columns, u.values = row, catalog.MapColumns(b.relation, root, columns), slices.Clone(values)
		_, stop, err = u.updatePartition(b, types.All(1))
		return stop, err
	})
}

// skip accounts for a row that a trigger has kept as it was.
func (u *routedUpdate) skip(b *branch) {
	u.written, u.homes = append(u.written, nowhere), append(u.homes, b.relation)
}
