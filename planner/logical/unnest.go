package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// unnest filters input by the conditions, turning the subqueries in them into joins where it can.
// The planner may still choose to run such a join as a loop over an index.
func (b *builder) unnest(input Node, conditions []expr.Expr) Node {
	nested, plain := partition(conditions, HasSubquery)
	input = filter(input, plain)
	var rest []expr.Expr
	for _, condition := range nested {
		if joined := semiJoin(input, condition); joined != nil {
			input = joined
			continue
		}
		input, condition = b.unnestAggregates(input, condition)
		rest = append(rest, condition)
	}
	return filter(input, rest)
}

// semiJoin returns the join that does the work of EXISTS, NOT EXISTS or ANY, or nil.
func semiJoin(input Node, condition expr.Expr) Node {
	kind := query.SemiJoin
	if not, ok := condition.(*expr.Not); ok {
		kind, condition = query.AntiJoin, not.Arg
	}
	s, ok := condition.(*expr.Subquery)
	if !ok || Volatile(s) || !ColumnsOf(s).Intersects(outputOf(input)) {
		return nil
	}
	root := s.Body.(*Body).Root
	var test []expr.Expr
	switch {
	case s.Kind == expr.ExistsSubquery:
		root = withoutRowShaping(root)
	case s.Kind == expr.AnySubquery && kind == query.SemiJoin && !slices.ContainsFunc(s.Args, HasSubquery):
		args := map[expr.ColumnID]expr.Expr{}
		for i, id := range s.Params {
			args[id] = s.Args[i]
		}
		test = Conjuncts(Substitute(s.Test, args))
	default:
		return nil
	}
	root, on, ok := pullCorrelated(root, outputOf(input))
	if !ok {
		return nil
	}
	return &Join{Kind: kind, Left: input, Right: root, On: append(on, test...)}
}

// withoutRowShaping drops the nodes on top that cannot change whether there is a row.
func withoutRowShaping(n Node) Node {
	switch n := n.(type) {
	case *Extend:
		return withoutRowShaping(n.Input)
	case *Sort:
		return withoutRowShaping(n.Input)
	case *Limit:
		if count, ok := n.Count.(*expr.Const); ok && n.Offset == nil && count.Value.Int > 0 {
			return withoutRowShaping(n.Input)
		}
	}
	return n
}

// pullCorrelated takes out of n the conditions that read the outer columns. It fails if anything
// else in n reads them.
func pullCorrelated(n Node, outer ColumnSet) (rest Node, pulled []expr.Expr, ok bool) {
	if !PropertiesOf(n).Free.Intersects(outer) {
		return n, nil, true
	}
	correlated := func(e expr.Expr) bool { return ColumnsOf(e).Intersects(outer) }
	switch n := n.(type) {
	case *Filter:
		rest, pulled, ok = pullCorrelated(n.Input, outer)
		own, kept := partition(n.Conditions, correlated)
		return filter(rest, kept), slices.Concat(pulled, own), ok
	case *Extend:
		exprs := ItemExprs(n.Items)
		rest, pulled, ok = pullCorrelated(n.Input, outer)
		return &Extend{Input: rest, Items: n.Items}, pulled, ok && !slices.ContainsFunc(exprs, correlated) && !slices.ContainsFunc(exprs, MayFail)
	case *Join:
		if n.Kind == query.FullJoin || slices.ContainsFunc(n.On, correlated) {
			break
		}
		left, fromLeft, leftOK := pullCorrelated(n.Left, outer)
		right, fromRight, rightOK := pullCorrelated(n.Right, outer)
		ok = leftOK && rightOK && (n.Kind == query.InnerJoin || len(fromRight) == 0)
		return &Join{Kind: n.Kind, Left: left, Right: right, On: n.On}, slices.Concat(fromLeft, fromRight), ok
	}
	return nil, nil, false
}

// maxGroupJoins bounds the joins that unnestAggregates adds, since conditions are pushed through each.
const maxGroupJoins = 128

// unnestAggregates replaces in e each subquery that aggregates the rows matching an outer row by a
// column of a join with all the groups.
func (b *builder) unnestAggregates(input Node, e expr.Expr) (Node, expr.Expr) {
	if !HasSubquery(e) {
		return input, e
	}
	guarded := contains(e, skipsSubquery)
	var replace func(e expr.Expr) expr.Expr
	replace = func(e expr.Expr) expr.Expr {
		if s, ok := e.(*expr.Subquery); ok && s.Kind == expr.ScalarSubquery && b.groupJoins < maxGroupJoins && !Volatile(s) && !ordered(input) {
			if joined, value := b.joinWithGroups(input, s.Body.(*Body), guarded); joined != nil {
				input, b.groupJoins = joined, b.groupJoins+1
				return value
			}
		}
		return expr.MapChildren(e, replace)
	}
	e = replace(e)
	return input, e
}

// skipsSubquery reports whether e may get its value without running a subquery among its children.
func skipsSubquery(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Case, *expr.And, *expr.Or:
		return HasSubquery(e)
	case *expr.Coalesce:
		return slices.ContainsFunc(e.Args[1:], HasSubquery)
	}
	return false
}

// ordered reports whether n's rows come in an order that a join on top would lose.
func ordered(n Node) bool {
	switch n.(type) {
	case *Sort, *Window, *Limit, *Unique, *Lock:
		return true
	case *Extend, *Filter, *Sets, *Barrier:
		inputs, _ := parts(n)
		return ordered(inputs[0])
	}
	return false
}

// joinWithGroups returns nil if the join could fail where the subquery would not. guarded says
// that some rows of input do not run the subquery.
func (b *builder) joinWithGroups(input Node, body *Body, guarded bool) (joined Node, value expr.Expr) {
	root, outer := body.Root, outputOf(input)
	value = b.Columns.Ref(body.Output[0])
	if extend, ok := root.(*Extend); ok && len(extend.Items) == 1 && extend.Items[0].ID == body.Output[0] {
		root, value = extend.Input, extend.Items[0].Expr
	}
	whole, ok := root.(*Aggregate)
	if !ok || len(whole.Keys) > 0 || HasSubquery(value) || slices.ContainsFunc(whole.Aggregates, isOrderedSet) {
		return nil, nil
	}
	// The join computes groups that nobody asks for, and must not fail on them.
	inputs := AggregateInputs(whole.Aggregates...)
	rows, on, ok := pullCorrelated(whole.Input, outer)
	if !ok || len(on) == 0 || ColumnsOf(inputs...).Intersects(outer) || slices.ContainsFunc(inputs, MayFail) || readsNarrowly(whole.Input) {
		return nil, nil
	}
	outerKeys, innerKeys := make([]expr.Expr, len(on)), make([]expr.Expr, len(on))
	for i, condition := range on {
		if outerKeys[i], innerKeys[i], ok = Equality(condition, outer, outputOf(rows)); !ok || guarded && MayFail(outerKeys[i]) {
			return nil, nil
		}
	}
	rows, keys := b.columnsFor(rows, innerKeys)
	for i, key := range keys {
		on[i] = &expr.Compare{Op: expr.Eq, Left: outerKeys[i], Right: b.Columns.Ref(key)}
	}
	for _, aggregate := range whole.Aggregates {
		b.unnested.Add(aggregate.ID)
	}
	groups := &Aggregate{Input: rows, Keys: withoutRepeats(keys), Aggregates: whole.Aggregates}
	return &Join{Kind: query.LeftJoin, Left: input, Right: groups, On: on}, Substitute(value, b.countsOrZero(whole))
}

// readsNarrowly reports whether n parses text or divides by a column. Such conditions are commonly
// valid only for the rows that the others select.
func readsNarrowly(n Node) bool {
	narrow := func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Cast:
			return e.Method == expr.ViaText && e.Typ != types.Text && !ColumnsOf(e).Empty()
		case *expr.Call:
			return (e.Func.Operator == "/" || e.Func.Operator == "%") && !ColumnsOf(e.Args[1]).Empty()
		}
		return false
	}
	if _, once := n.(*CTEScan); once {
		return false
	}
	inputs, exprs := parts(n)
	return slices.ContainsFunc(exprs, func(e expr.Expr) bool { return contains(e, narrow) }) || slices.ContainsFunc(inputs, readsNarrowly)
}

// isOrderedSet tells the aggregates that may fail on their direct arguments, or have a rank for no rows.
func isOrderedSet(a *query.Aggregate) bool { return a.WithinGroup != nil }

// countsOrZero gives the counts their value for no rows. Every other aggregate is NULL then.
func (b *builder) countsOrZero(n *Aggregate) map[expr.ColumnID]expr.Expr {
	counts := map[expr.ColumnID]expr.Expr{}
	for _, aggregate := range n.Aggregates {
		if aggregate.Func.Name == "count" || aggregate.Func.Name == "regr_count" {
			zero := &expr.Const{Typed: aggregate.Typed, Value: types.IntValue(0)}
			counts[aggregate.ID] = &expr.Coalesce{Typed: aggregate.Typed, Args: []expr.Expr{b.Columns.Ref(aggregate.ID), zero}}
		}
	}
	return counts
}
