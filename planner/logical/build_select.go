package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// body builds a query whose consumer needs every output as a column.
func (b *builder) body(s *query.Select) Body {
	root, columns := b.materialize(b.query(s, false), targetIDs(s.Outputs()))
	return Body{Root: root, Output: columns}
}

// query builds a SELECT and leaves its targets in b.inlined. nullable says that an outer join may
// pad the rows, after which only real columns, and strict expressions of them, come out NULL.
func (b *builder) query(s *query.Select, nullable bool) Node {
	unlocked := len(b.unlocked)
	n := b.where(b.from(s.From, false), s.Where)
	if s.Grouped {
		n = b.where(b.group(b.sets(n, s.KeySets), s), s.Having)
	}
	keySets, sets := windowSets(s)
	n, windowKeys := b.windows(b.sets(n, keySets), s)
	if !setsFollowOrder(s, sets) {
		n, sets = b.sets(n, sets), nil
	}
	for _, target := range s.Targets {
		if b.inlined[target.ID] = windowKeys[target.ID]; b.inlined[target.ID] == nil {
			b.inlined[target.ID] = b.resolve(target.Expr)
		}
	}
	if s.Distinct && s.DistinctOn == nil {
		var keys []expr.ColumnID
		n, keys = b.materialize(n, targetIDs(s.Targets))
		n = distinct(n, keys)
	}
	if n = b.lock(b.sets(b.order(n, s), sets), s, unlocked); s.Offset != nil || s.Limit != nil || b.sharesCorrelated(s) || b.renewed(s) != nil {
		n = b.limit(n, s)
	}
	var computed []expr.ColumnID
	// A volatile query runs again for each outer row that it reads, if only in a target.
	volatile := PropertiesOf(n).Volatile || slices.ContainsFunc(s.Outputs(), func(t query.Target) bool { return Volatile(b.inlined[t.ID]) })
	for _, target := range s.Outputs() {
		e := b.inlined[target.ID]
		if !inlinable(e) || nullable && !nullWith(e, outputOf(n)) || volatile && !ColumnsOf(e).Minus(outputOf(n)).Empty() {
			computed = append(computed, target.ID)
		}
	}
	n, _ = b.materialize(n, computed)
	return n
}

func (b *builder) limit(input Node, s *query.Select) Node {
	n := &Limit{Input: input, Offset: b.expr(s.Offset), Count: b.expr(s.Limit), Renews: b.renewed(s)}
	if s.Offset != nil { // As in PostgreSQL, the rows that are skipped have their effects.
		volatile, _ := partition(targetIDs(s.Outputs()), func(id expr.ColumnID) bool { return Volatile(b.inlined[id]) })
		n.Input, _ = b.materialize(input, volatile)
	}
	if s.WithTies {
		for _, key := range s.OrderBy {
			n.Ties = append(n.Ties, query.SortKey{Column: b.inlined[key.Column].(*expr.Column).ID, Order: key.Order})
		}
	}
	return n
}

// maxInlined bounds the nodes of an inlined expression. Without a bound, subqueries that each
// read a column twice would double its size at every level.
const maxInlined = 64

func inlinable(e expr.Expr) bool {
	size := 0
	return !contains(e, func(expr.Expr) bool { size++; return size > maxInlined }) && !HasSubquery(e) && !Volatile(e)
}

func targetIDs(targets []query.Target) []expr.ColumnID {
	ids := make([]expr.ColumnID, len(targets))
	for i, target := range targets {
		ids[i] = target.ID
	}
	return ids
}

func distinct(input Node, keys []expr.ColumnID) Node {
	if len(keys) == 0 {
		return &Unique{Input: input}
	}
	return &Aggregate{Input: input, Keys: withoutRepeats(keys)}
}

func withoutRepeats(ids []expr.ColumnID) []expr.ColumnID {
	var seen ColumnSet
	return slices.DeleteFunc(slices.Clone(ids), func(id expr.ColumnID) bool {
		repeated := seen.Has(id)
		seen.Add(id)
		return repeated
	})
}

func (b *builder) where(input Node, condition expr.Expr) Node {
	if condition == nil {
		return input
	}
	return b.unnest(input, Conjuncts(b.expr(condition)))
}

func (b *builder) group(input Node, s *query.Select) Node {
	n := &Aggregate{}
	keys := make([]expr.Expr, len(s.GroupBy))
	for i, key := range s.GroupBy {
		keys[i] = b.expr(key.Expr)
	}
	input, columns := b.columnsFor(input, keys)
	for i, key := range s.GroupBy {
		b.inlined[key.ID] = b.Columns.Ref(columns[i])
	}
	for _, bound := range s.Aggregates { // Direct arguments may read the keys.
		aggregate := *bound
		aggregate.Args, aggregate.Filter, aggregate.OrderBy = b.exprs(bound.Args), b.expr(bound.Filter), nil
		for _, key := range bound.OrderBy {
			aggregate.OrderBy = append(aggregate.OrderBy, query.SortExpr{Expr: b.expr(key.Expr), Order: key.Order})
		}
		// PostgreSQL sorts to find distinct values, and users of string_agg and array_agg rely on it.
		if aggregate.Distinct && aggregate.Typ.Kind == types.KindBytes {
			for i, arg := range aggregate.Args {
				aggregate.OrderBy = append(aggregate.OrderBy, query.SortExpr{Expr: arg, Order: aggregate.DistinctOrder[i]})
			}
		}
		n.Aggregates = append(n.Aggregates, &aggregate)
	}
	n.Input, n.Keys = input, withoutRepeats(columns)
	return b.groupingSets(n, s, columns)
}

// order applies ORDER BY, and DISTINCT ON, whose keys it sorts by as well.
func (b *builder) order(input Node, s *query.Select) Node {
	keys := slices.Clone(s.OrderBy)
	for _, id := range s.DistinctOn {
		if !slices.ContainsFunc(keys, func(key query.SortKey) bool { return key.Column == id }) {
			keys = append(keys, query.SortKey{Column: id, Order: b.Columns.Info[id].Order})
		}
	}
	if len(keys) == 0 {
		return input
	}
	input, columns := b.materialize(input, SortColumns(keys))
	for i := range keys {
		keys[i].Column = columns[i]
	}
	input = &Sort{Input: input, Keys: keys}
	if s.DistinctOn != nil {
		input, columns = b.materialize(input, s.DistinctOn)
		return &Unique{Input: input, Keys: columns}
	}
	return input
}

// SortColumns lists the columns of sort keys.
func SortColumns(keys []query.SortKey) []expr.ColumnID {
	columns := make([]expr.ColumnID, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}
