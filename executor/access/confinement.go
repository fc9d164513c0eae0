package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/types"
)

// A confinement is a partition's constraint: each ancestor must route its rows towards it. That of
// a default partition changes with its siblings, so it follows the catalog and not the Destination.
type confinement struct {
	table   *catalog.Relation
	boundIn *catalog.Snapshot
	levels  []level
	columns []int // that it reads
	outside []bool
}

type level struct {
	*partition.Router
	set   catalog.Partitions
	child types.OID
}

func newConfinement(table *catalog.Relation) *confinement {
	if table.Partition == nil {
		return nil
	}
	return &confinement{table: table}
}

// refresh binds a confinement, which may be nil, in the statement's catalog.
func (k *confinement) refresh(c *Context) error {
	if k == nil || k.boundIn == c.Catalog {
		return nil
	}
	k.boundIn, k.levels, k.columns = nil, nil, nil
	for child, parent := k.table, c.Catalog.Parent(k.table); parent != nil; child, parent = parent, c.Catalog.Parent(parent) {
		router, err := partition.NewRouter(c.Session.Binder(), parent, k.table)
		if err != nil {
			return err
		}
		k.levels, k.columns = append(k.levels, level{router, c.Catalog.Partitions(parent.OID), child.OID}), include(k.columns, router.Columns...)
	}
	k.boundIn = c.Catalog
	return nil
}

func (k *confinement) dependsOn(changed []int) bool { return k != nil && overlap(k.columns, changed) }

// test marks in k.outside those of the first n rows that belong elsewhere.
func (k *confinement) test(c *Context, row []*types.Vector, n int) error {
	k.outside = slices.Grow(k.outside[:0], n)[:n]
	if clear(k.outside); n == 0 {
		return nil
	}
	for _, l := range k.levels {
		if err := l.Load(c.Env, row, types.All(n)); err != nil {
			return err
		}
		for _, i := range types.All(n) {
			k.outside[i] = k.outside[i] || l.Find(l.set, i).OID != l.child
		}
	}
	return nil
}

// checkConfinement goes on from checkRows, which has found n good rows and perhaps a fault.
func (w *Writer) checkConfinement(c *Context, changed []int, n int, f *fault) (int, *fault) {
	k := w.confinement
	if err := k.refresh(c); err != nil {
		return 0, &fault{err: err}
	}
	if !k.dependsOn(changed) {
		return n, f
	}
	if err := k.test(c, w.row, n); err != nil {
		return 0, &fault{err: err}
	}
	if row := slices.Index(k.outside, true); row >= 0 {
		return row, &fault{outside: true}
	}
	return n, f
}

// Confined reports whether a table's rows all meet its partition constraint as the catalog has it.
// The caller holds a lock that keeps out other writers.
func Confined(c *Context, table *catalog.Relation) (confined bool, err error) {
	k := newConfinement(table)
	if err := k.refresh(c); err != nil {
		return false, err
	}
	w := newBareWriter(table)
	confined = true
	err = eachBlock(c, table, k.columns, func(loaded []*types.Vector, sel types.Selection) error {
		if !confined {
			return nil
		}
		w.take(k.columns, loaded, sel)
		err := k.test(c, w.row, len(sel))
		confined = !slices.Contains(k.outside, true)
		return err
	})
	return confined, err
}
