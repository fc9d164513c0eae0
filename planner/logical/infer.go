package logical

import (
	"github.com/pgcalf/pgcalf/expr"
)

// transferConstants returns b = c for each a = b among the equalities and a = c among the facts,
// where c reads no column.
func transferConstants(equalities, facts []expr.Expr) (inferred []expr.Expr) {
	values := map[expr.ColumnID]expr.Expr{}
	for _, fact := range facts {
		if c, ok := fact.(*expr.Compare); ok && c.Op == expr.Eq && ColumnsOf(c.Right).Empty() && copyable(c.Right) {
			if column, ok := c.Left.(*expr.Column); ok {
				values[column.ID] = c.Right
			}
		}
	}
	for changed := len(values) > 0; changed; {
		changed = false
		for _, equality := range equalities {
			a, b, ok := ColumnEquality(equality)
			if !ok {
				continue
			}
			if values[a.ID] == nil {
				a, b = b, a
			}
			if values[a.ID] != nil && values[b.ID] == nil {
				values[b.ID], changed = values[a.ID], true
				inferred = append(inferred, &expr.Compare{Op: expr.Eq, Left: b, Right: values[a.ID]})
			}
		}
	}
	return inferred
}

// ColumnEquality splits a condition that equates two columns.
func ColumnEquality(condition expr.Expr) (a, b *expr.Column, ok bool) {
	if c, isCompare := condition.(*expr.Compare); isCompare && c.Op == expr.Eq {
		a, _ = c.Left.(*expr.Column)
		b, _ = c.Right.(*expr.Column)
	}
	return a, b, a != nil && b != nil
}

// impliedByOr returns what each arm of an OR requires of one side of a join, or nil if some arm
// requires nothing: (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) implies a.x = 1 OR a.x = 3.
func impliedByOr(condition expr.Expr, side, other ColumnSet) expr.Expr {
	disjunction, ok := condition.(*expr.Or)
	if !ok {
		return nil
	}
	var arms []expr.Expr
	for _, arm := range disjunction.Args {
		own, _ := partition(Conjuncts(arm), func(e expr.Expr) bool {
			columns := ColumnsOf(e)
			return columns.Intersects(side) && !columns.Intersects(other) && copyable(e) && !MayFail(e)
		})
		if len(own) == 0 {
			return nil
		}
		arms = append(arms, And(own))
	}
	return or(arms)
}
