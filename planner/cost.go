package planner

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// Costs are in microseconds on one core, for data in memory.
const (
	blockCost        = 1.0    // opening a block
	scanRowCost      = 0.0003 // passing over a row
	fixedOperandCost = 0.0004 // an operation on fixed-width values
	bytesOperandCost = 0.004  // an operation on strings
	descentCost      = 0.03   // a step of the search through an index
	bucketCost       = 0.1    // the whole search through a hash index
	indexEntryCost   = 0.006
	nearFetchCost    = 0.004 // reading a column of a row that is in the CPU's cache
	farFetchCost     = 0.03  // and of one that is not
	hashCost         = 0.0015
	hashInsertCost   = 0.008
	cacheMissCost    = 0.008
	compareCost      = 0.004 // a comparison while sorting
	sortKeyCost      = 0.012
	accumulateCost   = 0.0015
	restartCost      = 0.1   // starting an operator
	routineCost      = 0.005 // a unit of a function's COST
	writeCost        = 0.5

	disabledCost = 1e10
)

// cachedBytes is about how much data the CPU reaches without waiting for memory.
const cachedBytes = 2 << 20

// allRows, as a number of rows wanted, means however many there are.
const allRows = math.MaxFloat64

func copyCost(width int) float64 { return 0.0005 + 0.00015*float64(width) }

// missCost is the extra cost of touching a random row among many.
func missCost(rows float64, width int) float64 {
	return cacheMissCost * min(1, rows*float64(width+16)/(8*cachedBytes))
}

// above starts the Base of a node that streams the rows of its input.
func above(input plan.Node, startup, perRow float64) plan.Base {
	in := input.Info()
	return plan.Base{
		Inputs: []plan.Node{input}, Workers: in.Workers, Rows: in.Rows, Width: in.Width,
		Startup: in.Startup + startup, Total: in.Total + startup + perRow*in.Rows,
	}
}

// blocking starts the Base of a node that reads all its input before it gives a row.
func blocking(input plan.Node, perRow float64) plan.Base {
	base := above(input, restartCost, perRow)
	base.Startup = base.Total
	return base
}

func penalize(base *plan.Base, enabled bool) {
	if !enabled {
		base.Startup += disabledCost
		base.Total += disabledCost
	}
}

// costOf is the cost of a node's first rows.
func costOf(n plan.Node, wanted float64) float64 {
	b := n.Info()
	if wanted >= b.Rows {
		return b.Total
	}
	return b.Startup + (b.Total-b.Startup)*wanted/b.Rows
}

// cheapest chooses among nodes, some of which may be nil. The earlier one wins a tie.
func cheapest(wanted float64, nodes ...plan.Node) (best plan.Node) {
	for _, n := range nodes {
		if n != nil && (best == nil || costOf(n, wanted) < costOf(best, wanted)) {
			best = n
		}
	}
	return best
}

// evalCost is the cost of evaluating expressions for one row.
func (p *planner) evalCost(exprs ...expr.Expr) (cost float64) {
	for _, e := range exprs {
		expr.Walk(e, func(e expr.Expr) bool {
			switch e := e.(type) {
			case *expr.Const, *expr.Param, *expr.And, *expr.Or:
			case *expr.Subquery:
				if sub := p.subPlan(e); sub.Correlated {
					cost += restartCost + sub.Root.Info().Total
				} else if len(e.Args) > 0 {
					cost += bytesOperandCost
				}
			default:
				if e.Type().Kind == types.KindBytes {
					cost += bytesOperandCost
				} else {
					cost += fixedOperandCost
				}
			}
			if call, ok := e.(*expr.Call); ok && call.Func.Routine != nil {
				cost += routineCost * float64(call.Func.Routine.Cost)
			}
			return true
		})
	}
	return cost
}

// width is the typical size in bytes of a row of the columns.
func (p *planner) width(columns []expr.ColumnID) (width int) {
	const typicalString = 32
	for _, id := range columns {
		switch t := p.tree.Columns.Info[id]; {
		case t.Typ.Length > 0:
			width += int(t.Typ.Length)
		case t.Typ == types.Numeric:
			width += 8
		case t.Mod > 4:
			width += min(int(t.Mod)-3, typicalString)
		default:
			width += typicalString
		}
	}
	return width
}
