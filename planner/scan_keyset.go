package planner

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// keysetBound recognises a > x OR a = x AND rest, which is what (a, b) > (x, y) is bound as. It gives
// a >= x, and then whatever bound the rest sets on the rows where a = x.
func keysetBound(condition expr.Expr, table *query.Table) (plan.Bound, bool) {
	or, ok := condition.(*expr.Or)
	if !ok || len(or.Args) != 2 || logical.HasSubquery(or) {
		return plan.Bound{}, false
	}
	tie := logical.Conjuncts(or.Args[1])
	bound, ok := boundOf(or.Args[0], table, table.Columns)
	if !ok || bound.Op != expr.Gt && bound.Op != expr.Lt || len(tie) != 2 {
		return plan.Bound{}, false
	}
	equal, ok := boundOf(tie[0], table, table.Columns)
	if !ok || equal.Op != expr.Eq || equal.Any || equal.Column != bound.Column || !expr.Equal(equal.Value, bound.Value) {
		return plan.Bound{}, false
	}
	if bound.Condition, bound.Lossy = condition, true; bound.Op == expr.Gt {
		bound.Op = expr.Ge
	} else {
		bound.Op = expr.Le
	}
	next, ok := keysetBound(tie[1], table)
	if !ok {
		next, ok = boundOf(tie[1], table, table.Columns)
	}
	if ok && next.Value != nil && next.Op != expr.Eq && !logical.MayFail(next.Value) {
		bound.Then = &next
	}
	return bound, true
}
