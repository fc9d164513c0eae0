package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// PushDown filters n by the conditions, and moves those and n's own as near the scans as they can
// go. Conditions keep their order, the inner ones first, so that one may guard another.
func PushDown(n Node, conditions []expr.Expr) Node {
	if slices.ContainsFunc(conditions, func(e expr.Expr) bool { return isConst(e) && !isBool(e, true) }) {
		return &Values{Columns: outputOf(n).List()}
	}
	switch n := n.(type) {
	case *Filter:
		volatile, movable := partition(slices.Concat(n.Conditions, conditions), Volatile)
		return filter(PushDown(n.Input, movable), volatile)
	case *Join:
		return pushIntoJoin(simplifyOuterJoin(n, conditions), conditions)
	case *Extend:
		input, above := pushPast(n, n.Input, outputOf(n.Input), conditions)
		return filter(&Extend{Input: input, Items: n.Items}, above)
	case *Sets:
		if n.Alias != "" {
			break
		}
		input, above := pushPast(n, n.Input, outputOf(n.Input), conditions)
		return filter(&Sets{Input: input, Calls: n.Calls}, above)
	case *Aggregate:
		input, above := pushPastGroups(n, n.Input, n.Keys, conditions)
		return filter(&Aggregate{Input: input, Keys: n.Keys, Aggregates: n.Aggregates}, above)
	case *GroupingSets:
		input, above := pushPastGroups(n, n.Input, n.Common, conditions)
		return filter(&GroupingSets{Input: input, Expansion: n.Expansion, Aggregates: n.Aggregates}, above)
	case *Window: // Only whole partitions may go.
		input, above := pushPast(n, n.Input, SetOf(SortColumns(n.PartitionBy)...), conditions)
		return filter(&Window{Input: input, Windowing: n.Windowing}, above)
	case *Unique:
		input, above := pushPastGroups(n, n.Input, n.Keys, conditions)
		return filter(&Unique{Input: input, Keys: n.Keys}, above)
	case *Sort:
		input, above := pushPast(n, n.Input, outputOf(n), conditions)
		return filter(&Sort{Input: input, Keys: n.Keys}, above)
	case *Lock: // As in PostgreSQL, a row that an enclosing query rejects is not locked.
		input, above := pushPast(n, n.Input, outputOf(n), conditions)
		return filter(&Lock{Input: input, Tables: n.Tables}, above)
	case *Barrier:
		below, above := partition(conditions, Leakproof)
		return filter(&Barrier{Input: PushDown(n.Input, below)}, above)
	case *Limit:
		return filter(&Limit{Input: PushDown(n.Input, nil), Offset: n.Offset, Count: n.Count, Ties: n.Ties, Renews: n.Renews}, conditions)
	case *Append:
		below, above := partition(conditions, copyable)
		pushed := &Append{Columns: n.Columns}
		for _, arm := range n.Inputs {
			pushed.Inputs = append(pushed.Inputs, pushIntoArm(arm, n.Columns, below))
		}
		return filter(pushed, above)
	case *SetOp:
		left, right := pushIntoArm(n.Left, nil, nil), pushIntoArm(n.Right, nil, nil)
		return filter(&SetOp{Kind: n.Kind, All: n.All, Left: left, Right: right, Columns: n.Columns}, conditions)
	}
	return filter(n, conditions)
}

func copyable(e expr.Expr) bool { return !Volatile(e) && !HasSubquery(e) }

// pushPast pushes into n's input the conditions that read, of n's columns, only the allowed ones.
func pushPast(n, input Node, allowed ColumnSet, conditions []expr.Expr) (pushed Node, above []expr.Expr) {
	forbidden := outputOf(n).Minus(allowed)
	below, above := partition(conditions, func(e expr.Expr) bool { return !ColumnsOf(e).Intersects(forbidden) && !Volatile(e) })
	return PushDown(input, below), above
}

func pushPastGroups(n, input Node, keys []expr.ColumnID, conditions []expr.Expr) (pushed Node, above []expr.Expr) {
	if len(keys) == 0 { // There is a row even if the input has none.
		return PushDown(input, nil), conditions
	}
	return pushPast(n, input, SetOf(keys...), conditions)
}

func pushIntoArm(arm Body, columns []expr.ColumnID, conditions []expr.Expr) Body {
	var own []expr.Expr
	for _, condition := range conditions {
		own = append(own, renameColumns(condition, columns, arm.Output))
	}
	return Body{Root: PushDown(arm.Root, own), Output: arm.Output}
}

func renameColumns(e expr.Expr, from, to []expr.ColumnID) expr.Expr {
	if column, ok := e.(*expr.Column); ok {
		if i := slices.Index(from, column.ID); i >= 0 {
			return &expr.Column{Typed: column.Typed, ID: to[i]}
		}
	}
	return expr.MapChildren(e, func(e expr.Expr) expr.Expr { return renameColumns(e, from, to) })
}

func pushIntoJoin(j *Join, above []expr.Expr) Node {
	left, right, on := outputOf(j.Left), outputOf(j.Right), j.On
	var toLeft, toRight []expr.Expr
	switch j.Kind {
	case query.InnerJoin:
		on, above = slices.Concat(on, above), nil
		on = append(on, transferConstants(on, on)...)
		toLeft, on = splitForSide(on, left, right)
		toRight, on = splitForSide(on, right, left)
	case query.LeftJoin, query.SemiJoin, query.AntiJoin:
		toLeft, above = splitForSide(above, left, right)
		inferred, _ := splitForSide(transferConstants(on, toLeft), right, left)
		toRight, on = splitForSide(on, right, left)
		toRight = append(toRight, inferred...)
	}
	pushed := &Join{Kind: j.Kind, Left: j.Left, Right: j.Right, On: on}
	if j.Kind == query.InnerJoin || j.Kind == query.SemiJoin {
		pushed.Left = simplifyBelow(pushed.Left, on)
	}
	if j.Kind != query.FullJoin {
		pushed.Right = simplifyBelow(pushed.Right, on)
	}
	pushed.Left, pushed.Right = PushDown(pushed.Left, toLeft), PushDown(pushed.Right, toRight)
	return filter(pushed, above)
}

func simplifyBelow(n Node, conditions []expr.Expr) Node {
	if j, ok := n.(*Join); ok {
		return simplifyOuterJoin(j, conditions)
	}
	return n
}

// splitForSide takes out the conditions that need nothing from the other side of a join, and adds
// what the remaining ones imply about this side.
func splitForSide(conditions []expr.Expr, side, other ColumnSet) (own, rest []expr.Expr) {
	own, rest = partition(conditions, func(e expr.Expr) bool { return !ColumnsOf(e).Intersects(other) && !Volatile(e) })
	for _, condition := range rest {
		if len(own) > maxCompared {
			break
		}
		if implied := impliedByOr(condition, side, other); implied != nil && !listed(own, implied) {
			own = append(own, implied)
		}
	}
	return own, rest
}
