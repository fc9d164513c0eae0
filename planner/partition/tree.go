package partition

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Use is a table that a plan rests on, besides those that its statement names, or whose children it does.
type Use struct {
	Relation   *catalog.Relation
	Partitions catalog.Partitions
	Heirs      catalog.Heirs
	Mode       storage.LockMode
}

// Holds reports whether the table is still as the plan found it.
func (u *Use) Holds(s *catalog.Snapshot) bool {
	return s.Relation(u.Relation.OID) == u.Relation && s.Partitions(u.Relation.OID) == u.Partitions && s.Heirs(u.Relation.OID) == u.Heirs
}

// Tree is a partitioned table with the conditions of one scan of it. It is immutable once expanded.
type Tree struct {
	Use
	keys   []expr.Expr // over the scan's columns
	clause *clause
	below  map[types.OID]*Tree
	// ordered says that no default partition was kept.
	ordered bool
}

// An Expansion finds and locks the tables that a scan of a partitioned one must read.
type Expansion struct {
	Session    Session
	Env        *expr.Env
	Table      *query.Table
	Mode       storage.LockMode
	Conditions []expr.Expr
	Values     Values
	// Only, unless 0, is the one of the table's own partitions that is to be read.
	Only types.OID

	// Leaves are those that hold rows, in the order of their bounds. Uses has the others too.
	Leaves []*catalog.Relation
	Uses   []Use
}

// Expand sets Leaves and Uses. A weakly locked ALTER may have replaced the table since it was bound,
// and a use of the old one would never hold.
func (x *Expansion) Expand() (*Tree, error) {
	return x.expand(cmp.Or(x.Session.Catalog().Relation(x.Table.Relation.OID), x.Table.Relation))
}

func (x *Expansion) expand(parent *catalog.Relation) (*Tree, error) {
	t := &Tree{Use: Use{Relation: parent, Partitions: x.Session.Catalog().Partitions(parent.OID), Mode: x.Mode}, ordered: true}
	if err := x.bindKeys(t); err != nil {
		return nil, err
	}
	x.Uses = append(x.Uses, t.Use)
	for _, slot := range t.choose(x.Values) {
		if x.Only != 0 && parent.OID == x.Table.Relation.OID && slot.OID != x.Only {
			continue
		}
		if err := x.Session.LockRelation(slot.OID, x.Mode); err != nil {
			return nil, err
		}
		t.ordered = t.ordered && !slot.Default
		switch child := x.Session.Catalog().Relation(slot.OID); {
		case child == nil: // The parent's Use no longer holds.
		case child.Partitioning == nil:
			x.Leaves, x.Uses = append(x.Leaves, child), append(x.Uses, Use{Relation: child, Mode: x.Mode})
		default:
			below, err := x.expand(child)
			if err != nil {
				return nil, err
			}
			if t.below == nil {
				t.below = map[types.OID]*Tree{}
			}
			t.below[child.OID] = below
		}
	}
	return t, nil
}

func (x *Expansion) bindKeys(t *Tree) (err error) {
	if t.keys, err = currentKeys(x.Session.Binder(), t.Relation, x.Table.Relation); err != nil {
		return err
	}
	scanned := map[expr.ColumnID]expr.Expr{}
	for _, place := range catalog.MapColumns(t.Relation, x.Table.Relation, t.Relation.Partitioning.Columns) {
		column := x.Table.Relation.Columns[place]
		scanned[expr.ColumnID(place)] = &expr.Column{Typed: expr.Typed{Typ: column.Type, Mod: column.Typmod}, ID: x.Table.Columns[place]}
	}
	for i, key := range t.keys {
		t.keys[i] = logical.Fold(x.Env, logical.Substitute(key, scanned))
	}
	m := matcher{binder: x.Session.Binder(), env: x.Env, keys: t.keys, declared: t.Relation.Partitioning.Keys, own: logical.SetOf(x.Table.AllColumns()...)}
	t.clause = m.all(x.Conditions)
	return nil
}

func (t *Tree) choose(values Values) []catalog.Slot {
	return choose(t.Relation.Partitioning.Strategy, t.Partitions, solver{len(t.keys), values}.solve(t.clause))
}

// Each prunes again with more values, and visits what is left. That includes the Leaves which must be read.
func (t *Tree) Each(values Values, visit func(types.OID)) {
	for _, slot := range t.choose(values) {
		if below := t.below[slot.OID]; below != nil {
			below.Each(values, visit)
		} else {
			visit(slot.OID)
		}
	}
}

// Orders reports whether reading the Leaves forward, or all backward, and each in an order gives that order.
func (t *Tree) Orders(order []query.SortKey) bool {
	if len(order) == 0 || !t.ordered || t.Relation.Partitioning.Strategy != catalog.ByRange {
		return false
	}
	for i, key := range t.keys[:min(len(t.keys), len(order))] {
		if column, ok := key.(*expr.Column); !ok || column.ID != order[i].Column || order[i].Order.Descending != order[0].Order.Descending ||
			order[i].Order.Collator != t.Relation.Partitioning.Keys[i].Collator {
			return false
		}
	}
	for _, below := range t.below {
		if !below.Orders(order) {
			return false
		}
	}
	return true
}

// Pinpoints reports whether the conditions ask for one value of each key, which is in one partition.
func (t *Tree) Pinpoints() bool {
	fixed := make([]bool, len(t.keys))
	var mark func(c *clause)
	mark = func(c *clause) {
		switch {
		case c == nil:
		case c.kind == comparison && c.op == expr.Eq:
			fixed[c.key] = true
		case c.kind == allOf:
			for _, arg := range c.args {
				mark(arg)
			}
		}
	}
	mark(t.clause)
	return !slices.Contains(fixed, false)
}

// Holding lists the tables that may have rows with given values in some of a parent's columns. The
// values must have the index keys and the hashes of the columns' own types. It locks nothing.
func Holding(s *catalog.Snapshot, parent *catalog.Relation, value func(column string) (*types.Type, types.Value), visit func(types.OID)) {
	keys := parent.Partitioning.Keys
	boxes := solver{width: len(keys)}.everything()
	for i, key := range keys {
		if key.Column < 0 {
			continue
		}
		if t, v := value(parent.Columns[key.Column].Name); t != nil {
			boxes[0][i] = pointSpan(t, v, key.Order())
		}
	}
	for _, slot := range choose(parent.Partitioning.Strategy, s.Partitions(parent.OID), boxes) {
		if child := s.Relation(slot.OID); child.Partitioning != nil {
			Holding(s, child, value, visit)
		} else {
			visit(slot.OID)
		}
	}
}
