// Package planner chooses how to run a bound statement.
//
// For each logical node it keeps the cheapest of three kinds of path: one that gives all the rows,
// one that workers can share, and one in the order that the node above would like. Cost then decides
// where a Gather or a Sort goes. Once the plan is chosen, finish.go drops the columns that nothing
// reads, and keyfilter.go connects hash joins to the scans below them.
//
// Invariants:
//   - Statistics change only which plan is chosen, never its answer. So do parameter values, if the
//     plan is Generic or plan_cache_mode forces it to be.
//   - An enable_* setting that is off makes a node very costly, not impossible.
//
// This package is internal to pgcalf; its API may change.
package planner

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/estimate"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/settings"
)

// Context is what planning depends on, besides the statement.
type Context struct {
	Settings *settings.Values
	Stats    *stats.Cache
	// Env folds constants. Its Params, if not nil, guide estimates.
	Env *expr.Env
	// Usable reports whether the statement's snapshot is new enough for an index.
	Usable func(index *catalog.Relation) bool
	// Session opens partitions.
	Session partition.Session
}

type planner struct {
	Context
	*estimate.Estimator
	expansions
	tree     *logical.Tree
	result   *plan.Plan
	ctes     map[*logical.CTE]*plan.CTE
	prover   logical.Prover
	indexes  map[*query.Table][]usableIndex // of the tables whose indexes have SQL
	computed map[expr.ColumnID]expr.Expr    // see noteOrder
	// limitedBy has the first column of each order of which only the first rows are wanted.
	limitedBy logical.ColumnSet
	// rescanned is set while planning a part that runs once for each outer row.
	rescanned bool
	// recursion is the union whose recursive term is being planned. workTables has each by its Iteration.
	recursion  *plan.RecursiveUnion
	workTables map[expr.ColumnID]*plan.RecursiveUnion
	// While a query is finished, fixed has the outer columns that stay the same until it is closed,
	// and gathered counts the Gathers above.
	fixed    logical.ColumnSet
	gathered int
	// leaderPlans has the InitPlans met so far that workers may not compute, and leaderPlansOf those of each finished query.
	leaderPlans   []expr.Expr
	leaderPlansOf map[plan.Node][]expr.Expr
	rechecks      []*logical.Recheck // whose subqueries are yet to be finished
}

// Plan chooses a plan. It does not change stmt.
func Plan(stmt *query.Statement, c Context) (*plan.Plan, error) {
	custom := len(c.Env.Params) > 0 && c.Settings.PlanCacheMode != "force_generic_plan"
	tree, err := logical.Build(stmt, c.Env, custom)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Context:   c,
		Estimator: estimate.New(c.Stats, c.Env, tree.Tables),
		tree:      tree,
		prover:    logical.Prover{Env: c.Env, Custom: custom},
		result:    &plan.Plan{Statement: stmt, Columns: tree.Columns, SubPlans: map[expr.SubqueryBody]*plan.SubPlan{}},
		ctes:      map[*logical.CTE]*plan.CTE{},
	}
	body := p.whole(tree.Body, tree.Modify)
	p.result.Body, p.result.BatchesVolatile = body, tree.Modify != nil && !tree.Effects.Entangled
	p.result.CallsRoutines = tree.CallsRoutines
	p.addWrites(tree.Writes)
	p.finish(body)
	p.finishRechecks()
	p.result.Generic = !p.UsedParams() && !tree.ForTheseParams && !p.prover.ReadParams
	for _, table := range tree.Tables {
		if !table.Relation.Computed {
			p.result.Sizes = append(p.result.Sizes, plan.TableSize{Relation: table.Relation, Rows: c.Stats.Table(table.Relation).Rows})
		}
	}
	return p.result, cmp.Or(p.err, c.Env.Interrupted())
}

// body plans a query of whose rows the first few, or allRows, are wanted.
func (p *planner) body(b logical.Body, wanted float64) plan.Body {
	return plan.Body{Root: p.firstRows(logical.PushDown(b.Root, nil), nil, wanted), Result: b.Output}
}

// whole plans for all the rows of a query, and for writing them unless m is nil.
func (p *planner) whole(b logical.Body, m *logical.Modify) plan.Body {
	if m == nil {
		return p.body(b, allRows)
	}
	return p.modify(b, m)
}

func (p *planner) modify(source logical.Body, m *logical.Modify) plan.Body {
	rows := logical.PushDown(source.Root, nil)
	n := &plan.Modify{Base: above(p.firstRows(rows, nil, allRows), 0, writeCost), Modify: m, Values: source.Output}
	if m.Merging != nil {
		n.Recheck = m.Merging.Recheck(m.Table.Table)
	} else if m.Command != logical.Insert && !m.ChangesView() {
		n.Recheck = p.tree.RecheckOf(rows, m.Table.Table)
	}
	for _, item := range m.Returned() {
		n.Output = append(n.Output, item.ID)
	}
	return plan.Body{Root: n, Result: n.Output}
}

// within plans a separate query, or the inner side of a nested loop.
func (p *planner) within(rescanned bool, do func()) {
	outer := p.rescanned
	p.rescanned = rescanned
	do()
	p.rescanned = outer
}

func (p *planner) subPlan(s *expr.Subquery) *plan.SubPlan {
	if sub := p.result.SubPlans[s.Body]; sub != nil {
		return sub
	}
	body := s.Body.(*logical.Body)
	properties := logical.PropertiesOf(body.Root)
	sub := &plan.SubPlan{Correlated: !properties.Free.Empty(), Volatile: properties.Volatile}
	wanted := allRows
	if s.Kind == expr.ExistsSubquery {
		wanted = 1
	}
	p.within(sub.Correlated, func() { sub.Body = p.body(*body, wanted) })
	if s.Kind == expr.AnySubquery && !sub.Correlated {
		var rest []expr.Expr
		sub.OuterKeys, sub.InnerKeys, rest = splitKeys(logical.Conjuncts(s.Test), logical.SetOf(s.Params...), properties.Output)
		if len(rest) > 0 {
			sub.OuterKeys, sub.InnerKeys = nil, nil
		}
	}
	p.result.SubPlans[s.Body] = sub
	return sub
}
