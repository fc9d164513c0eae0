package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Recheck says how to bring one row of a query up to date, under READ COMMITTED, when the rows of some
// of its tables have newer versions. As in PostgreSQL's EvalPlanQual, every other relation is pinned
// to the row that it joined with. Its values are at hand, so nothing is scanned again, and what is
// left of the query is a list of steps.
type Recheck struct {
	Tables []*query.Table
	// Before is computed from the row as it was.
	Before []Item
	// Fetched has, for each table, the columns to read from the newer version.
	Fetched [][]expr.ColumnID
	Steps   []RecheckStep
}

// RecheckStep computes the column of Item or, if IsTest, tests its expression. A test that fails
// fills the columns of Pads with NULL, or drops the row if Pads is nil.
type RecheckStep struct {
	Item
	IsTest bool
	Pads   ColumnSet
}

// RecheckOf returns the re-check of a node whose conditions have been pushed down.
func (t *Tree) RecheckOf(n Node, tables ...*query.Table) *Recheck {
	b := recheckBuilder{tree: t, Recheck: &Recheck{Tables: tables}}
	for _, table := range tables {
		b.changing = b.changing.Union(SetOf(table.AllColumns()...))
	}
	b.walk(n)
	return b.Recheck
}

type recheckBuilder struct {
	*Recheck
	tree     *Tree
	changing ColumnSet // the columns that may not be as they were
}

func (b *recheckBuilder) affects(n Node) bool {
	p := PropertiesOf(n)
	return p.Output.Intersects(b.changing) || p.Free.Intersects(b.changing)
}

// walk adds the steps of n. The kinds of node that it leaves out are pinned.
func (b *recheckBuilder) walk(n Node) {
	if !b.affects(n) {
		return
	}
	switch n := n.(type) {
	case *Sort:
		b.walk(n.Input)
	case *Barrier:
		b.walk(n.Input)
	case *Filter:
		b.walk(n.Input)
		b.require(n.Conditions...)
	case *Extend:
		b.walk(n.Input)
		for _, item := range n.Items {
			b.compute(item)
		}
	case *Join:
		b.join(n)
	}
}

func (b *recheckBuilder) require(conditions ...expr.Expr) {
	conditions, _ = partition(conditions, func(e expr.Expr) bool { return ColumnsOf(e).Intersects(b.changing) || Volatile(e) })
	if len(conditions) > 0 {
		b.Steps = append(b.Steps, RecheckStep{Item: Item{Expr: And(conditions)}, IsTest: true})
	}
}

func (b *recheckBuilder) compute(item Item) {
	b.Steps = append(b.Steps, RecheckStep{Item: item})
	b.changing.Add(item.ID)
}

// join has no step for an anti-join, which is pinned to the lack of a row.
func (b *recheckBuilder) join(n *Join) {
	if n.Kind == query.FullJoin {
		return
	}
	switch b.walk(n.Left); {
	case b.tree.standsForSubquery(n.Right):
		b.rerun(n)
	case n.Kind == query.InnerJoin:
		b.walk(n.Right)
		b.require(n.On...)
	case n.Kind == query.LeftJoin:
		on := n.On
		if _, lateral, ok := pullCorrelated(n.Right, outputOf(n.Left)); ok {
			on = slices.Concat(lateral, on)
		}
		if ColumnsOf(on...).Intersects(b.changing) {
			b.Steps = append(b.Steps, RecheckStep{Item: Item{Expr: And(on)}, IsTest: true, Pads: outputOf(n.Right)})
			b.changing = b.changing.Union(outputOf(n.Right))
		}
	case n.Kind == query.SemiJoin:
		b.semiJoin(n)
	}
}

// semiJoin pins a row that is not at hand, by requiring the keys that it matched to stay as they were.
func (b *recheckBuilder) semiJoin(n *Join) {
	left, right, onlyKeys := outputOf(n.Left), outputOf(n.Right), true
	for _, condition := range n.On {
		switch key, _, isKey := Equality(condition, left, right); {
		case !ColumnsOf(condition).Intersects(b.changing):
		case isKey:
			old := Item{b.tree.Columns.New(expr.TypeOf(key)), key}
			b.Before = append(b.Before, old)
			b.require(&expr.Compare{Op: expr.Eq, Left: key, Right: b.tree.Columns.Ref(old.ID)})
		case ColumnsOf(condition).Intersects(right):
			onlyKeys = false
		default:
			b.require(condition)
		}
	}
	if !onlyKeys {
		b.require(b.matches(n))
	}
}

// standsForSubquery reports whether n is the groups that joinWithGroups has put in place of a subquery.
func (t *Tree) standsForSubquery(n Node) bool {
	if filter, ok := n.(*Filter); ok {
		n = filter.Input
	}
	groups, ok := n.(*Aggregate)
	return ok && len(groups.Aggregates) > 0 && t.unnested.Has(groups.Aggregates[0].ID)
}

// rerun makes a subquery of such groups again, since subqueries are not pinned.
func (b *recheckBuilder) rerun(n *Join) {
	if !ColumnsOf(n.On...).Intersects(b.changing) {
		return
	}
	if n.Kind == query.InnerJoin {
		b.require(b.matches(n))
	}
	for id := range outputOf(n.Right).Intersect(b.tree.unnested).All() {
		b.compute(Item{id, b.overMatches(n, expr.ScalarSubquery, b.tree.Columns.Info[id].Typed, id)})
	}
}

func (b *recheckBuilder) matches(n *Join) expr.Expr {
	return b.overMatches(n, expr.ExistsSubquery, expr.Of(types.Bool))
}

// overMatches returns a subquery over the right rows of a join that match the left row.
func (b *recheckBuilder) overMatches(n *Join, kind expr.SubqueryKind, typed expr.Typed, output ...expr.ColumnID) expr.Expr {
	body := &Body{Root: filter(n.Right, n.On), Output: output}
	s := &expr.Subquery{Typed: typed, Kind: kind, Body: body}
	b.tree.Columns.passFree(s, body)
	return s
}

// Prune drops the steps that no needed column rests on, and sets Fetched. It returns the columns that
// the steps read from the row as it was, or from an enclosing query.
func (r *Recheck) Prune(needed ColumnSet) (reads ColumnSet) {
	var kept []RecheckStep
	for _, step := range slices.Backward(r.Steps) {
		switch {
		case !step.IsTest && (needed.Has(step.ID) || reads.Has(step.ID)):
			reads = reads.Minus(SetOf(step.ID))
		case !step.IsTest, step.Pads != nil && !step.Pads.Intersects(needed) && !step.Pads.Intersects(reads):
			continue
		}
		kept = append(kept, step)
		reads.addRead(step.Expr)
	}
	slices.Reverse(kept)
	r.Steps = kept
	for _, table := range r.Tables {
		own := SetOf(table.AllColumns()...)
		r.Fetched, reads = append(r.Fetched, own.Intersect(needed.Union(reads)).List()), reads.Minus(own)
	}
	for _, item := range r.Before {
		reads = reads.Minus(SetOf(item.ID)).Union(ColumnsOf(item.Expr))
	}
	return reads
}

// Exprs lists all that a re-check evaluates.
func (r *Recheck) Exprs() []expr.Expr {
	exprs := ItemExprs(r.Before)
	for _, step := range r.Steps {
		exprs = append(exprs, step.Expr)
	}
	return exprs
}
