package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// GroupingSets gives a row for each group of each of several sets of keys.
type GroupingSets struct {
	cached
	Input Node
	*Expansion
	Aggregates []*query.Aggregate
}

// Expansion turns a row into one for each grouping set, after which one grouping serves them all.
type Expansion struct {
	// Common are the input's columns that every set groups by.
	Common []expr.ColumnID
	// Copies are the other keys. Each is a new column, which is NULL in the sets that lack it, so
	// nothing that holds for the input's column is taken to hold for it.
	Copies []KeyCopy
	Sets   [][]expr.ColumnID
	// Number is the column that tells the sets apart.
	Number    expr.ColumnID
	Groupings []Grouping
}

// KeyCopy is a key that only some sets have.
type KeyCopy struct{ ID, Source expr.ColumnID }

// Grouping is a call of GROUPING.
type Grouping struct {
	ID   expr.ColumnID
	Keys []expr.ColumnID
}

// Value is the call's result for the groups of a set.
func (g Grouping) Value(set []expr.ColumnID) (bits int64) {
	for _, key := range g.Keys {
		if bits <<= 1; !slices.Contains(set, key) {
			bits++
		}
	}
	return bits
}

// Keys lists the columns that identify a group.
func (e *Expansion) Keys() []expr.ColumnID {
	keys := append([]expr.ColumnID{e.Number}, e.Common...)
	for _, key := range e.Copies {
		keys = append(keys, key.ID)
	}
	return keys
}

// Sources lists the input's columns that some set groups by.
func (e *Expansion) Sources() []expr.ColumnID {
	sources := slices.Clone(e.Common)
	for _, key := range e.Copies {
		sources = append(sources, key.Source)
	}
	return withoutRepeats(sources)
}

// GroupingColumns lists the results of GROUPING.
func (e *Expansion) GroupingColumns() (columns []expr.ColumnID) {
	for _, grouping := range e.Groupings {
		columns = append(columns, grouping.ID)
	}
	return columns
}

// HasEmptySet reports whether there is a group even if there is no row.
func (e *Expansion) HasEmptySet() bool {
	return slices.ContainsFunc(e.Sets, func(set []expr.ColumnID) bool { return len(set) == 0 })
}

// groupingSets returns whole, which groups by all the keys, as the query's sets would have it.
// sources has the input's column for each of the keys.
func (b *builder) groupingSets(whole *Aggregate, s *query.Select, sources []expr.ColumnID) Node {
	if s.GroupingSets == nil || len(s.GroupingSets.Sets) == 1 {
		for _, grouping := range s.Groupings {
			b.inlined[grouping.ID] = &expr.Const{Typed: expr.Of(types.Int4), Value: types.IntValue(0)}
		}
		return whole
	}
	e := &Expansion{Number: b.Columns.New(expr.Of(types.Int4))}
	columns := map[expr.ColumnID]expr.ColumnID{}
	for i, key := range s.GroupBy {
		if key.Implied || s.GroupingSets.InAll(key.ID) {
			columns[key.ID], e.Common = sources[i], append(e.Common, sources[i])
			continue
		}
		id := b.Columns.New(b.Columns.Info[sources[i]].Typed)
		columns[key.ID], b.inlined[key.ID], e.Copies = id, b.Columns.Ref(id), append(e.Copies, KeyCopy{id, sources[i]})
	}
	e.Common = withoutRepeats(e.Common)
	for _, written := range s.GroupingSets.Sets {
		set := make([]expr.ColumnID, len(written))
		for i, id := range written {
			set[i] = columns[id]
		}
		e.Sets = append(e.Sets, set)
	}
	for _, call := range s.Groupings {
		grouping := Grouping{ID: call.ID}
		for _, arg := range call.Args {
			grouping.Keys = append(grouping.Keys, columns[arg.(*expr.Column).ID])
		}
		e.Groupings = append(e.Groupings, grouping)
	}
	n := &GroupingSets{Input: whole.Input, Expansion: e, Aggregates: whole.Aggregates}
	for i, aggregate := range n.Aggregates {
		n.Input = b.computeOnce(n.Input, aggregate)
		copy(aggregate.Args, b.exprs(s.Aggregates[i].DirectArgs())) // These read the group's keys.
	}
	return n
}

// computeOnce makes columns of those of an aggregate's inputs that must not run again for each set.
func (b *builder) computeOnce(input Node, a *query.Aggregate) Node {
	if !slices.ContainsFunc(a.Inputs(), func(e expr.Expr) bool { return !copyable(e) }) {
		return input
	}
	var filter expr.Expr
	compute := func(e expr.Expr) expr.Expr {
		typed := expr.TypeOf(e)
		if filter != nil {
			e = &expr.Case{Typed: typed, Whens: []expr.When{{Condition: filter, Result: e}}, Else: &expr.Const{Typed: typed, Value: types.Null()}}
		}
		id := b.Columns.New(typed)
		input = &Extend{Input: input, Items: []Item{{id, e}}}
		return b.Columns.Ref(id)
	}
	if a.Filter != nil {
		filter = compute(a.Filter)
		a.Filter = filter
	}
	computed := map[expr.Expr]expr.Expr{}
	args := a.AggregatedArgs()
	for i, arg := range args {
		args[i] = compute(arg)
		computed[arg] = args[i]
	}
	for i, key := range a.OrderBy {
		if a.OrderBy[i].Expr = computed[key.Expr]; a.OrderBy[i].Expr == nil {
			a.OrderBy[i].Expr = compute(key.Expr)
		}
	}
	return input
}
