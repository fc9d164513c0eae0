package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// groupKeys adds to ids the keys of an expression in GROUP BY, or of a list of them in parentheses.
func (b *binder) groupKeys(sel *selection, ids []expr.ColumnID, item *pg.Node) (_ []expr.ColumnID, err error) {
	if row := item.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		for i := 0; i < len(row.Args) && err == nil; i++ {
			ids, err = b.groupKeys(sel, ids, row.Args[i])
		}
		return ids, err
	}
	key, target, err := b.groupKey(sel, item)
	if err != nil {
		return nil, err
	}
	if _, err := b.equalityKey(value{Expr: key, At: locate(item)}); err != nil {
		return nil, err
	}
	if ids = withKeys(ids, []expr.ColumnID{b.addKey(sel, key, target)}); len(sel.GroupBy) > maxTargets {
		return nil, errTooManyTargets()
	}
	return ids, nil
}

// addKey returns the key for an expression, which unless target is -1 was given as that target.
// Two equal targets are two keys if there are grouping sets, since a set may have just one of them.
func (b *binder) addKey(sel *selection, e expr.Expr, target int) expr.ColumnID {
	if target < 0 && sel.keyTargets != nil {
		target = slices.IndexFunc(sel.Targets, func(t query.Target) bool { return b.same(t.Expr, e) })
	}
	for id, other := range sel.keyTargets {
		if target >= 0 && other == target {
			return id
		}
	}
	known := b.findKey(sel.GroupBy, e)
	if known != nil && (target < 0 || sel.keyTargets == nil) {
		return known.ID
	}
	column, ok := e.(*expr.Column)
	if !ok || known != nil || !b.isLocal(b.origins[column.ID]) {
		column = b.newColumn(expr.TypeOf(e), "", "", origin{collation: b.readCollation(e)})
	}
	if sel.GroupBy = append(sel.GroupBy, query.GroupKey{ID: column.ID, Expr: e}); sel.keyTargets != nil {
		sel.keyTargets[column.ID] = target
	}
	if known != nil {
		sel.Targets[target].Expr = column
	}
	return column.ID
}

// groupKey binds an item of GROUP BY, where a name means an input column rather than a target.
// It also returns the target that the item names, or -1.
func (b *binder) groupKey(sel *selection, item *pg.Node) (_ expr.Expr, target int, err error) {
	input, err := b.findIn(b.scope, bareName(item), locate(item))
	if err != nil {
		return nil, 0, err
	}
	i := -1
	if input == nil {
		if i, err = b.namedTarget(sel, item, inGroupBy); err != nil {
			return nil, 0, err
		}
	}
	if i < 0 {
		v, err := b.exprIn(inGroupBy, item)
		if err != nil {
			return nil, 0, err
		}
		key, err := b.coerce.Known(v)
		return key, -1, err
	}
	if err := b.settleTarget(sel, i); err != nil {
		return nil, 0, err
	}
	key := sel.Targets[i].Expr
	err = b.refuseResultsIn(key)
	sets, _ := query.SplitSets(b.scope.sets, key)
	for _, set := range sets {
		err = cmp.Or(err, b.refuseResultsIn(set.Call))
	}
	return key, i, err
}

// refuseResultsIn refuses, in a key of GROUP BY, what is computed after grouping.
func (b *binder) refuseResultsIn(key expr.Expr) error {
	if column := b.findColumn(key, func(o origin) bool { return o.kind == aggregateResult && b.isLocal(o) }); column != nil {
		return errAggregateIn(inGroupBy, b.placeOf(column))
	}
	if column := b.findWindowResult(key); column != nil {
		return errWindowIn(inGroupBy, b.placeOf(column))
	}
	return nil
}

func (b *binder) findKey(keys []query.GroupKey, e expr.Expr) *query.GroupKey {
	if i := slices.IndexFunc(keys, func(key query.GroupKey) bool { return b.same(key.Expr, e) }); i >= 0 {
		return &keys[i]
	}
	return nil
}

// grouper rewrites what a query computes after grouping, so that it reads only keys and aggregates.
type grouper struct {
	*binder
	sel  *query.Select
	err  error           // the first
	read []expr.ColumnID // the results of set-returning calls that it has met
}

func (b *binder) applyGrouping(sel *query.Select) error {
	g := &grouper{binder: b, sel: sel}
	for i, target := range sel.Targets {
		sel.Targets[i].Expr = g.rewriteTarget(target.Expr)
	}
	for _, call := range sel.WindowCalls {
		for i, arg := range call.Args {
			call.Args[i] = g.rewrite(arg)
		}
		if call.Filter != nil {
			call.Filter = g.rewrite(call.Filter)
		}
	}
	for _, window := range sel.Windows {
		for i, key := range window.OrderBy {
			window.OrderBy[i].Expr = g.rewriteTarget(key.Expr)
		}
		for i, key := range window.PartitionBy {
			window.PartitionBy[i] = g.rewriteTarget(key)
		}
	}
	g.rewriteSets()
	if sel.Having != nil {
		sel.Having = g.rewrite(sel.Having)
	}
	g.rewriteDirectArguments()
	return g.err
}

// rewriteSets moves the set-returning calls in the keys to before the grouping. One that is also read
// outside any key runs again afterwards.
func (g *grouper) rewriteSets() {
	if g.sel.Sets == nil {
		return
	}
	var keys []expr.Expr
	for _, key := range g.sel.GroupBy {
		keys = append(keys, key.Expr)
	}
	g.sel.KeySets, _ = query.SplitSets(g.sel.Sets, keys...)
	var after []query.SetCall
	for _, set := range slices.Backward(g.sel.Sets) {
		if id := set.Columns[0]; slices.Contains(g.read, id) && !g.isKey(id) {
			set.Call = expr.MapChildren(set.Call, g.rewrite).(*expr.Call)
			after = append(after, set)
		}
	}
	slices.Reverse(after)
	g.sel.Sets = after
}

// rewriteTarget takes even a constant for the key that it equals, which some grouping sets may lack.
func (g *grouper) rewriteTarget(e expr.Expr) expr.Expr {
	if _, column := e.(*expr.Column); g.sel.GroupingSets != nil && (!column || g.findColumn(e, g.isLocal) == nil) {
		if key := g.findKey(g.sel.GroupBy, e); key != nil {
			return g.column(key.ID)
		}
	}
	return g.rewrite(e)
}

func (g *grouper) rewrite(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Const, *expr.Param:
		return e
	case *expr.Column:
		if g.origins[e.ID].kind == setResult {
			g.read = append(g.read, e.ID)
		}
		g.check(e, `column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`)
		return e
	}
	if key := g.findKey(g.sel.GroupBy, e); key != nil {
		return g.column(key.ID)
	}
	if sub, ok := e.(*expr.Subquery); ok {
		columnVisitor(func(column *expr.Column) {
			g.check(column, `subquery uses ungrouped column "%s.%s" from outer query`)
		}).Select(sub.Body.(*query.Select))
	}
	return expr.MapChildren(e, g.rewrite)
}

// check requires a column of this query to have one value in each group.
func (g *grouper) check(column *expr.Column, complaint string) {
	from := g.origins[column.ID]
	switch {
	case g.err != nil || from.kind != plainColumn || !g.isLocal(from) || g.isKey(column.ID):
	case from.table != nil && g.groupsByPrimaryKey(from.table):
		g.sel.GroupBy = append(g.sel.GroupBy, query.GroupKey{ID: column.ID, Expr: column, Implied: true})
	default:
		info := g.columns[column.ID]
		g.err = pgerr.New(pgerr.GroupingError, complaint, info.Range, info.Name).At(g.placeOf(column))
	}
}

func (g *grouper) isKey(id expr.ColumnID) bool {
	return slices.ContainsFunc(g.sel.GroupBy, func(key query.GroupKey) bool { return key.ID == id })
}

func (g *grouper) isKeyOfAll(id expr.ColumnID) bool {
	return g.isKey(id) && (g.sel.GroupingSets == nil || g.sel.GroupingSets.InAll(id))
}

func (g *grouper) groupsByPrimaryKey(table *query.Table) bool {
	return slices.ContainsFunc(table.Relation.Constraints, func(constraint catalog.Constraint) bool {
		return constraint.Kind == catalog.PrimaryKey && !g.Catalog.Snapshot().Relation(constraint.Index).Index.Deferrable &&
			!slices.ContainsFunc(constraint.Columns, func(i int) bool { return !g.isKeyOfAll(table.Columns[i]) })
	})
}
