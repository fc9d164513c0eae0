package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// mayMerge keeps merge joins out of planning where they cannot win: over all its rows a hash join is
// several times as fast, even if the inputs are in order.
func (s *joinStep) mayMerge() bool {
	return s.Settings.EnableMergeJoin && (!s.Settings.EnableHashJoin || s.hurries(s.order) || len(s.order) > 0 && !s.Settings.EnableSort)
}

// A mergeKey is the outer and the inner side of an equality, and the order in which both are read.
type mergeKey struct {
	sides [2]expr.Expr
	order types.Order
}

// mergeKeys splits the conditions. The first keys, so many as are ordered, give the order that is wanted.
func (s *joinStep) mergeKeys(outer, inner *joined) (keys []mergeKey, ordered int, rest []expr.Expr) {
	for _, condition := range s.on {
		if a, b, ok := logical.Equality(condition, outer.output, inner.output); ok && a.Type().Ordered() {
			keys = append(keys, mergeKey{sides: [2]expr.Expr{expr.Unwidened(a), expr.Unwidened(b)}})
		} else {
			rest = append(rest, condition)
		}
	}
	for _, wanted := range s.order {
		isWanted := func(e expr.Expr) bool { c, ok := e.(*expr.Column); return ok && c.ID == wanted.Column }
		i := slices.IndexFunc(keys[ordered:], func(key mergeKey) bool { return slices.ContainsFunc(key.sides[:], isWanted) })
		if i < 0 {
			break
		}
		keys[ordered], keys[ordered+i] = keys[ordered+i], keys[ordered]
		keys[ordered].order = wanted.Order
		ordered++
	}
	return keys, ordered, s.inEvaluationOrder(rest)
}

// mergeInput returns the order in which one side must be read, and its paths for that.
func (s *joinStep) mergeInput(input *joined, keys []mergeKey, side int) (order []query.SortKey, ps paths) {
	var computed []logical.Item
	for _, key := range keys {
		column, ok := key.sides[side].(*expr.Column)
		if ok {
			order = append(order, query.SortKey{Column: column.ID, Order: key.order})
			continue
		}
		id := s.tree.Columns.New(expr.TypeOf(key.sides[side]))
		order, computed = append(order, query.SortKey{Column: id, Order: key.order}), append(computed, logical.Item{ID: id, Expr: key.sides[side]})
	}
	switch {
	case commonKeys(order, s.order) == len(order) && input.sorted != nil:
		ps = input.paths
	case input.leaf != nil && isScan(input.leaf.node):
		if ps = s.planner.paths(input.leaf.node, order); input.partial == nil {
			ps.partial = nil
		}
	default:
		ps = paths{whole: input.whole, partial: input.partial, leading: input.sorted}
	}
	if computed != nil {
		ps = s.project(ps, computed)
	}
	return order, ps
}

func (s *joinStep) mergeJoin(kind plan.JoinKind, outer, inner *joined) (ps paths) {
	keys, ordered, rest := s.mergeKeys(outer, inner)
	if len(keys) == 0 || ordered == 0 && s.Settings.EnableHashJoin {
		return ps
	}
	outerOrder, outerPaths := s.mergeInput(outer, keys, 0)
	innerOrder, innerPaths := s.mergeInput(inner, keys, 1)
	var outerKeys, innerKeys []expr.Expr
	for _, key := range keys {
		outerKeys, innerKeys = append(outerKeys, key.sides[0]), append(innerKeys, key.sides[1])
	}
	perRow := sortKeyCost*float64(len(keys)) + 2*compareCost
	pairing := outer.rows * inner.rows * s.KeySelectivity(outerKeys, innerKeys) * (copyCost(inner.whole.Info().Width) + s.filterCost(rest))
	// The inner rows that have no match may all come first, as when the outer ones are a range of keys.
	skipped := 1 - min(1, s.MatchedShare(innerKeys, outerKeys, outer.rows))
	join := func(outerInput, innerInput plan.Node) plan.Node {
		in := innerInput.Info()
		reading := in.Total - in.Startup + in.Rows*(perRow+copyCost(in.Width))
		base := s.joinBase(kind, outerInput, innerInput, restartCost+in.Startup+skipped*reading, outer.rows*perRow+pairing)
		base.Total += (1 - skipped) * reading
		return &plan.MergeJoin{Base: base, Kind: kind, OuterKeys: outerOrder, InnerKeys: innerOrder, Filter: rest}
	}
	forRows := func(wanted float64) plan.Node {
		return join(s.sorted(outerPaths, outerOrder, nil, wanted), s.sorted(innerPaths, innerOrder, nil, wanted))
	}
	if ordered > 0 && !kind.KeepsUnmatchedInner() {
		if first := forRows(sortedGoal); presorted(first, s.order) == len(s.order) {
			ps.sorted = first
		} else if presorted(first, s.order) > 0 {
			ps.leading = first
		}
	}
	if s.Settings.EnableHashJoin {
		return ps
	}
	ps.whole = forRows(allRows)
	// Each participant reads the inner side, which must give them all the same rows.
	if outerPaths.partial != nil && !kind.KeepsUnmatchedInner() && inner.leaf != nil && isScan(inner.leaf.node) &&
		logical.PropertiesOf(inner.leaf.node).Repeatable() {
		innerPaths.partial = nil
		ps.partial = join(s.sortedShare(outerPaths, outerOrder, nil, allRows), s.sorted(innerPaths, innerOrder, nil, allRows))
	}
	return ps
}

// mergeJoins tries each side as the outer one.
func (s *joinStep) mergeJoins(kinds [2]plan.JoinKind) paths {
	ps := s.mergeJoin(kinds[0], s.left, s.right)
	if !kinds[0].TestsExistence() {
		ps.consider(s.mergeJoin(kinds[1], s.right, s.left))
	}
	return ps
}
