package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// expectedIterations is how often a recursive term is taken to run. Its work table is taken to have as
// many times the rows of the first term.
const expectedIterations = 10

func (p *planner) cte(n *logical.CTE) *plan.CTE {
	cte := p.ctes[n]
	if cte == nil {
		cte = &plan.CTE{Name: n.Name, Params: logical.PropertiesOf(n.Root).Free.List(), LeaderOnly: p.tree.Restricted && n.NeedsLeader()}
		p.within(len(cte.Params) > 0, func() {
			if union, ok := n.Root.(*logical.RecursiveUnion); ok {
				cte.Body = plan.Body{Root: p.recursiveUnion(union, cte), Result: n.Output}
			} else {
				cte.Body = p.whole(n.Body, n.Modify)
			}
		})
		p.ctes[n] = cte
	}
	return cte
}

func (p *planner) addWrites(writes []*logical.CTE) {
	for _, n := range writes {
		p.result.Writes = append(p.result.Writes, p.cte(n))
	}
	for _, cte := range slices.Backward(p.result.Writes) { // A CTE is listed before those that it reads.
		p.finishCTE(cte)
	}
}

func (p *planner) cteScan(n *logical.CTEScan) plan.Node {
	cte := p.cte(n.CTE)
	return &plan.CTEScan{Base: p.keptRows(n.Columns, cte.Root.Info().Rows, cte.Root.Info().Width), CTE: cte, Alias: n.Alias}
}

// keptRows describes a node that reads rows which another has computed.
func (p *planner) keptRows(columns []expr.ColumnID, rows float64, width int) plan.Base {
	p.Derived(columns, rows)
	return plan.Base{Output: columns, Rows: rows, Width: width, Total: rows * copyCost(width)}
}

func (p *planner) recursiveUnion(n *logical.RecursiveUnion, cte *plan.CTE) plan.Node {
	first := p.body(n.First, allRows).Root
	union := &plan.RecursiveUnion{All: n.All, CTE: cte, Iteration: n.Iteration}
	union.Base, union.Sources = above(first, 0, 0), [][]expr.ColumnID{n.First.Output, n.Next.Output}
	union.Output, union.Width = n.Columns, p.width(n.Columns)
	if p.workTables == nil {
		p.workTables = map[expr.ColumnID]*plan.RecursiveUnion{}
	}
	outer := p.recursion
	p.workTables[n.Iteration], p.recursion = union, union
	p.within(true, func() { union.Inputs = append(union.Inputs, p.body(n.Next, allRows).Root) })
	p.recursion = outer
	next := union.Inputs[1].Info()
	union.Rows, union.Total = union.Rows+expectedIterations*next.Rows, union.Total+expectedIterations*next.Total
	return union
}

func (p *planner) workTableScan(n *logical.WorkTableScan) plan.Node {
	union := p.workTables[n.Iteration.ID]
	rows := expectedIterations * max(1, union.Input().Info().Rows)
	return &plan.WorkTableScan{Base: p.keptRows(n.Columns, rows, union.Width), Union: union, Alias: n.Alias, Columns: n.Columns}
}

// iterates reports whether a node's rows change with each iteration of the recursive term being planned.
func (p *planner) iterates(n plan.Node) bool {
	if p.recursion == nil {
		return false
	}
	switch n := n.(type) {
	case *plan.WorkTableScan:
		return n.Union == p.recursion
	case *plan.CTEScan:
		return slices.Contains(n.CTE.Params, p.recursion.Iteration)
	}
	return slices.ContainsFunc(n.Info().Inputs, p.iterates)
}

func (p *planner) finishCTE(cte *plan.CTE) {
	if !slices.Contains(p.result.CTEs, cte) {
		cte.Index, p.result.CTEs = len(p.result.CTEs), append(p.result.CTEs, cte)
		p.within(len(cte.Params) > 0, func() { p.finish(cte.Body, cte.Params...) })
	}
}
