package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// simplifyOuterJoin drops the padding of rows that the conditions above the join would reject.
func simplifyOuterJoin(j *Join, above []expr.Expr) *Join {
	rejects := func(side Node) bool {
		return slices.ContainsFunc(above, func(e expr.Expr) bool { return rejectsNulls(e, outputOf(side)) })
	}
	switch {
	case j.Kind == query.FullJoin && rejects(j.Left):
		return simplifyOuterJoin(&Join{Kind: query.LeftJoin, Left: j.Left, Right: j.Right, On: j.On}, above)
	case j.Kind == query.FullJoin && rejects(j.Right):
		return &Join{Kind: query.LeftJoin, Left: j.Right, Right: j.Left, On: j.On}
	case j.Kind == query.LeftJoin && rejects(j.Right):
		return &Join{Kind: query.InnerJoin, Left: j.Left, Right: j.Right, On: j.On}
	}
	return j
}

// rejectsNulls reports whether a condition cannot be true when all the columns are NULL.
func rejectsNulls(condition expr.Expr, columns ColumnSet) bool {
	switch e := condition.(type) {
	case *expr.And:
		return slices.ContainsFunc(e.Args, func(arg expr.Expr) bool { return rejectsNulls(arg, columns) })
	case *expr.Or:
		return !slices.ContainsFunc(e.Args, func(arg expr.Expr) bool { return !rejectsNulls(arg, columns) })
	case *expr.IsNull:
		return e.Not && nullWith(e.Arg, columns)
	case *expr.FieldsNull:
		return e.Not && nullWith(e.Arg, columns)
	case *expr.Quantified:
		return !e.All && e.Func == nil && nullWith(e.Left, columns)
	}
	return nullWith(condition, columns)
}

// nullWith reports whether e is NULL when all the columns are.
func nullWith(e expr.Expr, columns ColumnSet) bool {
	if column, ok := e.(*expr.Column); ok {
		return columns.Has(column.ID)
	}
	if strict(e) {
		for child := range expr.Children(e) {
			if nullWith(child, columns) {
				return true
			}
		}
	}
	return false
}

// strict reports whether e is NULL when any of its children is.
func strict(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Call:
		return e.Func.Strict
	case *expr.Compare:
		return e.Op != expr.Distinct && e.Op != expr.NotDistinct
	case *expr.Cast:
		return e.Method != expr.ByElements
	case *expr.Not, *expr.Field:
		return true
	}
	return false
}
