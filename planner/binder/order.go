package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func errNoEquality(t *types.Type, at int32) error {
	return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", t).At(at)
}

// namedTarget returns the output that an item of a clause gives by name or number, or -1.
func (b *binder) namedTarget(sel *selection, item *pg.Node, c clause) (int, error) {
	outputs := sel.Outputs()
	if constant := item.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			return 0, pgerr.New(pgerr.SyntaxError, "non-integer constant in %s", c).At(constant.Location)
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > len(outputs) {
			return 0, pgerr.New(pgerr.InvalidColumnReference, "%s position %d is not in select list", c, position).At(constant.Location)
		}
		return position - 1, nil
	}
	found, name := -1, bareName(item)
	for i, output := range outputs {
		switch {
		case output.Name != name:
		case found < 0:
			found = i
		case !b.same(output.Expr, outputs[found].Expr):
			return 0, pgerr.New(pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, c, name).At(locate(item))
		}
	}
	return found, nil
}

// sortTarget returns the target that an item of ORDER BY or DISTINCT ON means, adding a hidden one if need be.
func (b *binder) sortTarget(sel *selection, item *pg.Node, c clause) (int, error) {
	i, err := b.namedTarget(sel, item, c)
	if err != nil {
		return 0, err
	}
	if i < 0 {
		v, err := b.exprIn(c, item)
		if err != nil {
			return 0, err
		}
		if i = slices.IndexFunc(sel.Targets, func(target query.Target) bool { return b.same(target.Expr, v.Expr) }); i < 0 {
			if err := b.addTarget(sel, "", v); err != nil {
				return 0, err
			}
			i = len(sel.Targets) - 1
			sel.Targets[i].Hidden = true
		}
	}
	return i, b.settleTarget(sel, i)
}

func (b *binder) orderBy(sel *selection, items []*pg.Node) error {
	for _, item := range items {
		by := item.GetSortBy()
		i, err := b.sortTarget(sel, by.Node, inOrderBy)
		if err != nil {
			return err
		}
		target := sel.Targets[i]
		order, err := b.sortOrder(by, target.Expr)
		if err != nil {
			return err
		}
		if !sortsBy(sel.OrderBy, target.ID) {
			sel.OrderBy = append(sel.OrderBy, query.SortKey{Column: target.ID, Order: order})
		}
	}
	return nil
}

func sortsBy(keys []query.SortKey, id expr.ColumnID) bool {
	return slices.ContainsFunc(keys, func(key query.SortKey) bool { return key.Column == id })
}

func (b *binder) sortOrder(by *pg.SortBy, key expr.Expr, peers ...expr.Expr) (order types.Order, err error) {
	t := key.Type()
	order.Descending = by.SortbyDir == pg.SortByDir_SORTBY_DESC
	if by.SortbyDir == pg.SortByDir_SORTBY_USING {
		op, err := b.builtinName(by.UseOp, by.Location)
		if err != nil {
			return order, err
		}
		m, err := b.coerce.Operator(op, t, t)
		if err != nil {
			return order, err
		}
		if order.Descending = m.Func.Compare == expr.Gt; !order.Descending && m.Func.Compare != expr.Lt {
			return order, pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", op.Builtin).
				WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(by.Location)
		}
	}
	if !t.Ordered() || t == types.Xid {
		return order, pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", t).
			WithHint("Use an explicit ordering operator or modify the query.").At(locate(by.Node))
	}
	order.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || order.Descending && by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
	order.Collator, err = b.keyCollator(value{Expr: key, At: locate(by.Node)}, peers...)
	return order, err
}

// distinct binds DISTINCT, whose list has one empty node, or DISTINCT ON.
func (b *binder) distinct(sel *selection, items []*pg.Node) error {
	if len(items) == 0 {
		return nil
	}
	if items[0].GetNode() != nil {
		return b.distinctOn(sel, items)
	}
	sel.Distinct = true
	for i, target := range sel.Targets {
		if target.Hidden {
			return pgerr.New(pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").At(sel.places[i])
		}
		if err := b.settleTarget(sel, i); err != nil {
			return err
		}
		if _, err := b.equalityKey(sel.target(i)); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) distinctOn(sel *selection, items []*pg.Node) error {
	var places []int32
	for _, item := range items {
		i, err := b.sortTarget(sel, item, inDistinctOn)
		if err != nil {
			return err
		}
		target := sel.Targets[i]
		if b.columns[target.ID].Order, err = b.equalityKey(value{Expr: target.Expr, At: locate(item)}); err != nil {
			return err
		}
		if !slices.Contains(sel.DistinctOn, target.ID) {
			sel.DistinctOn, places = append(sel.DistinctOn, target.ID), append(places, locate(item))
		}
	}
	// If ORDER BY has another key, all those of DISTINCT ON must come before it.
	other := slices.IndexFunc(sel.OrderBy, func(key query.SortKey) bool { return !slices.Contains(sel.DistinctOn, key.Column) })
	for i, id := range sel.DistinctOn {
		if other >= 0 && !sortsBy(sel.OrderBy[:other], id) {
			return pgerr.New(pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(places[i])
		}
	}
	return nil
}
