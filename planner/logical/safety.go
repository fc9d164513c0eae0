package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
)

// noteSafety takes in one node of an expression that the statement evaluates.
func (b *builder) noteSafety(e expr.Expr) {
	b.Restricted = b.Restricted || expr.NeedsLeader(e)
	call, ok := e.(*expr.Call)
	if !ok {
		return
	}
	f := call.Func
	b.CallsRoutines = b.CallsRoutines || f.Routine != nil
	switch {
	case b.inserting && f.Effect == expr.Advances: // The leader draws the values, as it writes the rows.
	case b.inserting && f.Routine != nil && f.Volatility == expr.Volatile: // It may read the rows so far, or write.
		b.LeaderOnly = true
	case f.Safety() == catalog.ParallelUnsafe:
		b.LeaderOnly = true
	}
}

// NeedsLeader reports whether workers may not compute some part of a subtree.
func NeedsLeader(n Node) bool {
	p := PropertiesOf(n)
	if !p.knowsLeader {
		inputs, exprs := parts(n)
		p.needsLeader = isRestricted(n) || ExprsNeedLeader(exprs...) || slices.ContainsFunc(inputs, NeedsLeader)
		p.knowsLeader = true
	}
	return p.needsLeader
}

func isRestricted(n Node) bool {
	switch n := n.(type) {
	case *Scan:
		return n.Table.Relation.Computed
	case *SampleScan: // Each worker would draw its own.
		return n.Sample.Seed == nil || n.Table.Relation.Computed
	case *CTEScan:
		return n.CTE.NeedsLeader()
	case *RecursiveUnion, *WorkTableScan, *Lock:
		return true
	}
	return false
}

// NeedsLeader reports whether workers may not read a CTE. They share its rows, so they could not each
// have their own outer values. And they need them all at once, while a recursion may have no end.
func (c *CTE) NeedsLeader() bool { return !PropertiesOf(c.Root).Free.Empty() || NeedsLeader(c.Root) }

// ExprsNeedLeader is NeedsLeader for expressions, of which any may be nil.
func ExprsNeedLeader(exprs ...expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(e expr.Expr) bool {
		return contains(e, func(e expr.Expr) bool {
			if s, ok := e.(*expr.Subquery); ok {
				// One that has no arguments has one value, which the leader computes before workers start.
				return len(s.Args) > 0 && (ExprsNeedLeader(s.Test) || NeedsLeader(s.Body.(*Body).Root))
			}
			return expr.NeedsLeader(e)
		})
	})
}
