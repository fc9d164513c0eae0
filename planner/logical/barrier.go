package logical

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Barrier gives the rows of a security_barrier view. Only leakproof conditions pass it on their way down.
type Barrier struct {
	cached
	Input Node
}

func (b *builder) derived(item *query.Derived, nullable bool) Node {
	n := b.query(item.Query, nullable)
	if item.View != nil && item.View.IsBarrier() {
		return &Barrier{Input: n}
	}
	return n
}

// throughViews leaves of a written table the rows that the views above it show.
func (b *builder) throughViews(n Node, filters []query.ViewFilter) Node {
	for _, view := range filters {
		if n = b.where(n, view.Where); view.Barrier {
			n = &Barrier{Input: n}
		}
	}
	return n
}

// leakproof reports whether e tells nothing of the values that it reads, by an error or an effect.
func leakproof(e expr.Expr) bool {
	return !Volatile(e) && !contains(e, func(e expr.Expr) bool { return mayLeak(e) && !ColumnsOf(e).Empty() })
}

func mayLeak(e expr.Expr) bool {
	if compare, _ := expr.AsCompare(e); compare != nil {
		return false
	}
	switch e := e.(type) {
	case *expr.Column, *expr.And, *expr.Or, *expr.Not, *expr.IsNull, *expr.Coalesce:
		return false
	case *expr.Quantified:
		return e.Func != nil
	case *expr.Cast:
		return e.Method != expr.Relabel
	case *expr.Call:
		if e.Func.Routine != nil {
			return !e.Func.Routine.Leakproof
		}
		return MayFail(e) || e.Syntax != expr.ImplicitCastSyntax
	}
	return true
}
