package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// restricted reports whether workers may not evaluate some of the expressions.
func (p *planner) restricted(exprs ...expr.Expr) bool {
	return p.tree.Restricted && logical.ExprsNeedLeader(exprs...)
}

// needsLeader reports whether workers may not compute some part of a subtree.
func (p *planner) needsLeader(n logical.Node) bool {
	return p.tree.Restricted && logical.NeedsLeader(n)
}

// inLeader gives the paths for a consumer that workers may not run.
func (p *planner) inLeader(ps paths) paths {
	if ps.partial != nil && !ps.wholeIsSorted {
		ps.whole = p.complete(ps, allRows)
	}
	ps.partial, ps.leadingPartial = nil, nil
	return ps
}

// toEvaluate gives the paths for a consumer that evaluates some expressions.
func (p *planner) toEvaluate(ps paths, exprs ...expr.Expr) paths {
	if p.restricted(exprs...) {
		return p.inLeader(ps)
	}
	return ps
}

// inputOf plans the input of a node.
func (p *planner) inputOf(n, input logical.Node, order []query.SortKey) paths {
	if p.needsLeader(n) {
		return p.inLeader(p.paths(input, order))
	}
	return p.paths(input, order)
}

// filteredScan is scan for conditions that may be restricted. Workers can test those that come before.
func (p *planner) filteredScan(table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	ps := p.scan(table, conditions, order)
	if ps.partial == nil || !p.restricted(conditions...) {
		return ps
	}
	ps.partial, ps.leadingPartial, conditions = nil, nil, p.inEvaluationOrder(conditions)
	if safe := slices.IndexFunc(conditions, func(e expr.Expr) bool { return p.restricted(e) }); safe > 0 {
		if first := p.scan(table, conditions[:safe], nil); first.partial != nil {
			gathered := paths{whole: p.gather(first.partial, first.rows(), nil)}
			ps.consider(p.filter(gathered, conditions[safe:]))
		}
	}
	return ps
}

// restricted reports whether workers may not run the join.
func (s *joinStep) restricted() bool {
	return s.tree.Restricted && (s.left.needsLeader || s.right.needsLeader || logical.ExprsNeedLeader(s.on...))
}

// keepInLeader gives the join sides that have no partial path.
func (s *joinStep) keepInLeader() {
	left, right := *s.left, *s.right
	left.paths, right.paths = s.inLeader(left.paths), s.inLeader(right.paths)
	s.left, s.right = &left, &right
}

// noteLeaderPlans takes in one node of an expression, whose subquery, if it is one, is finished.
func (p *planner) noteLeaderPlans(e expr.Expr) {
	s, ok := e.(*expr.Subquery)
	switch {
	case !ok || !p.tree.Restricted:
	case len(s.Args) == 0 && logical.NeedsLeader(s.Body.(*logical.Body).Root):
		p.leaderPlans = append(p.leaderPlans, s)
	default:
		p.leaderPlans = append(p.leaderPlans, p.leaderPlansOf[p.subPlan(s).Root]...)
	}
}

// setLeaderPlansAside keeps those that a query has added for whoever reads it.
func (p *planner) setLeaderPlansAside(root plan.Node, earlier int) {
	if len(p.leaderPlans) == earlier {
		return
	}
	if p.leaderPlansOf == nil {
		p.leaderPlansOf = map[plan.Node][]expr.Expr{}
	}
	for _, e := range p.leaderPlans[earlier:] {
		if !slices.Contains(p.leaderPlansOf[root], e) {
			p.leaderPlansOf[root] = append(p.leaderPlansOf[root], e)
		}
	}
	p.leaderPlans = p.leaderPlans[:earlier]
}
