package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/estimate"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// A joinStep is one join of two sets of relations. If one is dependent, it is the right.
type joinStep struct {
	*planner
	left, right *joined
	order       []query.SortKey // that is wanted of all the relations
	kind        query.JoinKind
	on          []expr.Expr
	after       []expr.Expr // filters the result
	pairs       float64     // that satisfy on
	unfiltered  float64     // rows, before after
	rows        float64
}

func (g *joinGraph) step(a, b *joined) *joinStep {
	if a.dependent() {
		a, b = b, a
	}
	s := &joinStep{planner: g.planner, left: a, right: b, order: g.order, on: g.between(a.set, b.set)}
	if b.dependent() && b.leaf.kind != query.InnerJoin {
		s.kind, s.on, s.after = b.leaf.kind, b.leaf.on, s.on
	} else {
		s.after, s.on = logical.SplitEffects(s.on)
	}
	s.estimate()
	return s
}

func (p *planner) fullJoin(n *logical.Join) paths {
	side := func(n logical.Node) *joined {
		ps := p.paths(n, nil)
		return &joined{paths: ps, output: logical.PropertiesOf(n).Output, rows: max(1, ps.rows()), needsLeader: p.needsLeader(n)}
	}
	s := &joinStep{planner: p, left: side(n.Left), right: side(n.Right), kind: query.FullJoin, on: n.On}
	s.estimate()
	return s.paths(s.rows)
}

func (s *joinStep) estimate() {
	left, right := s.left.rows, s.right.rows
	leftKeys, rightKeys, rest := splitKeys(s.on, s.left.output, s.right.output)
	s.pairs = left * right * s.KeySelectivity(leftKeys, rightKeys) * s.Selectivity(rest...)
	matched := min(s.pairs, left*s.MatchedShare(leftKeys, rightKeys, right))
	switch s.kind {
	case query.InnerJoin:
		s.unfiltered = s.pairs
	case query.LeftJoin:
		s.unfiltered = max(s.pairs, left)
	case query.FullJoin:
		s.unfiltered = max(s.pairs, left, right)
	case query.SemiJoin:
		s.unfiltered = matched
	case query.AntiJoin:
		s.unfiltered = max(left-matched, left/10)
	}
	const most = 1e30 // Keeps the costs of a huge cross product finite.
	s.rows = min(most, max(1, s.unfiltered*s.Selectivity(s.after...)))
}

// result describes the joined set, as yet without paths.
func (s *joinStep) result() *joined {
	return &joined{
		set: s.left.set | s.right.set, neighbors: s.left.neighbors | s.right.neighbors,
		output: s.left.output.Union(s.right.output), rows: s.rows, needsLeader: s.restricted() || s.planner.restricted(s.after...),
	}
}

// splitKeys finds the conditions that equate the two sides of a join.
func splitKeys(conditions []expr.Expr, left, right logical.ColumnSet) (leftKeys, rightKeys, rest []expr.Expr) {
	for _, condition := range conditions {
		if a, b, ok := logical.Equality(condition, left, right); ok {
			leftKeys, rightKeys = append(leftKeys, a), append(rightKeys, b)
		} else {
			rest = append(rest, condition)
		}
	}
	return leftKeys, rightKeys, rest
}

// joinKinds gives the kind of a join with its left side as the outer input, and with its right.
var joinKinds = [...][2]plan.JoinKind{
	query.InnerJoin: {plan.InnerJoin, plan.InnerJoin},
	query.LeftJoin:  {plan.LeftJoin, plan.RightJoin},
	query.FullJoin:  {plan.FullJoin, plan.FullJoin},
	query.SemiJoin:  {plan.SemiJoin, plan.RightSemiJoin},
	query.AntiJoin:  {plan.AntiJoin, plan.RightAntiJoin},
}

// paths tries every method. All the steps that make one set must agree on its rows.
func (s *joinStep) paths(rows float64) (ps paths) {
	s.unfiltered = max(1, s.unfiltered*rows/s.rows)
	if s.restricted() {
		s.keepInLeader()
	}
	kinds := joinKinds[s.kind]
	if s.kind != query.FullJoin {
		ps.consider(s.nestedLoop(kinds[0], s.left.paths, s.left.output, s.right))
	}
	if s.right.leaf == nil || !s.right.leaf.lateral {
		// A recursion may have any number of iterations, so the table is made of the side that outlasts them.
		left, right := s.iterates(s.left.whole), s.iterates(s.right.whole)
		if left || !right {
			ps.consider(s.hashJoin(kinds[0], s.left, s.right))
		}
		if right || !left {
			ps.consider(s.hashJoin(kinds[1], s.right, s.left))
		}
		if s.mayMerge() {
			ps.consider(s.mergeJoins(kinds))
		}
		switch s.kind {
		case query.InnerJoin:
			ps.consider(s.nestedLoop(plan.InnerJoin, s.right.paths, s.right.output, s.left))
		case query.SemiJoin:
			ps.consider(s.fromDistinctKeys())
		}
	}
	return s.filter(ps, s.after)
}

func (s *joinStep) hashJoin(kind plan.JoinKind, outer, inner *joined) paths {
	outerKeys, innerKeys, rest := splitKeys(s.on, outer.output, inner.output)
	rest = s.inEvaluationOrder(rest)
	candidates := outer.rows * inner.rows * s.KeySelectivity(outerKeys, innerKeys)
	if len(rest) == 0 && (kind == plan.SemiJoin || kind == plan.AntiJoin) {
		candidates = min(candidates, outer.rows)
	}
	innerWidth := inner.whole.Info().Width
	perPair := hashCost + missCost(inner.rows, innerWidth) + s.filterCost(rest)
	if len(rest) > 0 {
		perPair += copyCost(s.width(logical.ColumnsOf(rest...).Intersect(outer.output.Union(inner.output)).List()))
	}
	probing := outer.rows*(hashCost*float64(len(outerKeys))+s.evalCost(outerKeys...)-fixedOperandCost*float64(len(outerKeys))) + candidates*perPair

	alone := s.hash(s.complete(inner.paths, allRows), inner.rows, innerKeys)
	ps := outer.each(func(input plan.Node) plan.Node {
		hash := alone
		if input.Info().Workers > 0 && inner.partial != nil && s.Settings.EnableParallelHash {
			hash = cheapest(allRows, alone, s.hash(inner.partial, inner.rows, innerKeys))
		}
		building := hash.Info().Total
		// A table that spills is read back at each iteration.
		if s.iterates(input) && !s.iterates(hash) && inner.rows*float64(innerWidth) < float64(s.Settings.WorkMem) {
			building /= expectedIterations
		}
		n := &plan.HashJoin{Base: s.joinBase(kind, input, hash, building, probing), Kind: kind, OuterKeys: outerKeys, Filter: rest}
		penalize(&n.Base, len(outerKeys) > 0 && s.Settings.EnableHashJoin || len(outerKeys) == 0 && s.Settings.EnableNestLoop)
		return n
	})
	if kind != plan.InnerJoin && kind != plan.SemiJoin && kind != plan.AntiJoin {
		ps.sorted, ps.leading = nil, nil // Padded and inner rows come after the others.
	}
	for _, ordered := range [...]plan.Node{ps.sorted, ps.leading} {
		if join, ok := ordered.(*plan.HashJoin); ok {
			join.KeepsOrder = true
		}
	}
	if len(outerKeys) > 0 && !s.Settings.EnableHashJoin {
		ps.consider(s.withoutKeys().hashJoin(kind, outer, inner))
	}
	return ps
}

// withoutKeys hides the equalities of a step, so that it tries every pair of rows.
func (s *joinStep) withoutKeys() *joinStep {
	hidden := *s
	hidden.on = []expr.Expr{&expr.And{Args: s.on}}
	return &hidden
}

func (s *joinStep) hash(input plan.Node, rows float64, keys []expr.Expr) plan.Node {
	width := input.Info().Width
	n := &plan.Hash{Base: blocking(input, 2*copyCost(width)+s.evalCost(keys...)), Keys: keys}
	if len(keys) > 0 {
		n.Total += rows * (hashInsertCost + missCost(rows, 0))
	}
	n.Startup = n.Total
	return n
}

// joinBase describes a join that costs startup and then, over all participants, work.
func (s *joinStep) joinBase(kind plan.JoinKind, outer, inner plan.Node, startup, work float64) plan.Base {
	base := above(outer, startup, 0)
	base.Inputs, base.Rows = append(base.Inputs, inner), s.share(s.unfiltered, base.Workers)
	switch kind {
	case plan.SemiJoin, plan.AntiJoin:
	case plan.RightSemiJoin, plan.RightAntiJoin:
		base.Width = inner.Info().Width
	default:
		base.Width += inner.Info().Width
	}
	base.Total += (work + s.unfiltered*copyCost(base.Width)/2) / s.participants(base.Workers)
	return base
}

// A lookup is a plan for a relation that is given the outer row's side of some join conditions.
type lookup struct {
	conditions []expr.Expr
	plan       plan.Node
}

func (s *joinStep) nestedLoop(kind plan.JoinKind, outer paths, outerColumns logical.ColumnSet, inner *joined) paths {
	if inner.leaf == nil || !inner.leaf.lateral && !s.mayUseIndex(inner.leaf) {
		return paths{}
	}
	r := inner.leaf
	i := slices.IndexFunc(r.lookups, func(l lookup) bool { return slices.EqualFunc(l.conditions, s.on, expr.Equal) })
	if i < 0 {
		s.within(true, func() {
			filtered := logical.PushDown(&logical.Filter{Input: r.node, Conditions: s.on}, nil)
			i, r.lookups = len(r.lookups), append(r.lookups, lookup{s.on, s.planner.paths(filtered, nil).whole})
		})
	}
	wanted := allRows
	if kind.TestsExistence() {
		wanted = 1
	}
	params := logical.ColumnsOf(s.on...).Union(logical.PropertiesOf(r.node).Free).Intersect(outerColumns).List()
	repeatable := logical.PropertiesOf(r.node).Repeatable() && !slices.ContainsFunc(s.on, logical.Volatile)
	return outer.each(func(input plan.Node) plan.Node {
		inner, cost := r.lookups[i].plan, costOf(r.lookups[i].plan, wanted)
		if repeatable {
			inner, cost = s.memoized(inner, params, input.Info().Rows, wanted)
		}
		work := max(1, outer.rows()) * (restartCost + cost)
		n := &plan.NestedLoop{Base: s.joinBase(kind, input, inner, 0, work), Kind: kind, Params: params}
		penalize(&n.Base, s.Settings.EnableNestLoop)
		return n
	})
}

// mayUseIndex reports whether planning a relation again, for one outer row, could pay.
func (s *joinStep) mayUseIndex(r *relation) bool {
	if !logical.PropertiesOf(r.node).Repeatable() {
		return false
	}
	columns := logical.ColumnsOf(s.on...).Intersect(r.output)
	table := scannedTable(r.node)
	if table == nil { // Stopping at one level keeps planning from growing exponentially.
		return !s.rescanned && !columns.Empty()
	}
	if slices.ContainsFunc(table.Relation.Keys, func(key int) bool { return columns.Has(table.Columns[key]) }) {
		return true
	}
	return columns.Has(table.RowID) || table.ReadsChildren() && !columns.Empty() || slices.ContainsFunc(table.Indexes, func(index *catalog.Relation) bool {
		return !index.Index.Hollow() && logical.ColumnsOf(table.Definition(index).Keys...).Intersects(columns)
	})
}

// fromDistinctKeys runs a semi-join as a look-up of each distinct key of its right side.
func (s *joinStep) fromDistinctKeys() paths {
	_, rightKeys, rest := splitKeys(s.on, s.left.output, s.right.output)
	var keys logical.ColumnSet
	for _, key := range rightKeys {
		column := estimate.PlainColumn(key)
		if column == nil {
			return paths{}
		}
		keys.Add(column.ID)
	}
	if len(rest) > 0 || keys.Empty() {
		return paths{}
	}
	distinct := s.grouping(plan.Aggregate{Keys: keys.List()}, plan.Simple, s.complete(s.right.paths, allRows), s.Groups(keys.List(), s.right.rows))
	return s.nestedLoop(plan.InnerJoin, paths{whole: distinct}, keys, s.left)
}
