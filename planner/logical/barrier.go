package logical

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Barrier gives the rows of a security_barrier view, or those that policies show. Only leakproof conditions pass it on their way down.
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

// secure leaves of a table the rows that meet the condition of its policies, if there is one.
func (b *builder) secure(n Node, visible expr.Expr) Node {
	if visible == nil {
		return n
	}
	return &Barrier{Input: b.where(n, visible)}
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

// Leakproof reports whether e tells nothing of the values that it reads, by an error or an effect.
func Leakproof(e expr.Expr) bool {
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
		// A cast from a numeric or a text may fail, and then shows the value.
		return MayFail(e) || e.Syntax != expr.ImplicitCastSyntax || !e.Args[0].Type().Kind.Fixed() && e.Typ != types.Text
	}
	return true
}
