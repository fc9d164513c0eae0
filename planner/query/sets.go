package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// SplitSets takes out of a query's calls those whose results the expressions read, directly or
// through the arguments of others.
func SplitSets(calls []SetCall, exprs ...expr.Expr) (read, rest []SetCall) {
	if len(calls) == 0 {
		return nil, nil
	}
	columns := map[expr.ColumnID]bool{}
	note := Visitor{VisitExpr: func(e expr.Expr) {
		if column, ok := e.(*expr.Column); ok {
			columns[column.ID] = true
		}
	}}
	note.Exprs(exprs...)
	for _, set := range slices.Backward(calls) { // A call comes after those in its arguments.
		if columns[set.Columns[0]] {
			read = append(read, set)
			note.Exprs(set.Call)
		} else {
			rest = append(rest, set)
		}
	}
	slices.Reverse(read)
	slices.Reverse(rest)
	return read, rest
}
