// Package plan defines physical plans: what the planner chooses and the executor runs.
//
// Invariants:
//   - A finished plan is immutable, and may run any number of times at once.
//   - A partial node (Workers > 0) runs once in each participant of the Gather above it, and each
//     copy gives a share of the rows. Every other node runs on one goroutine.
//   - Nothing below a Gather is parallel restricted, and there is none in a statement that is parallel unsafe.
//   - There is no Gather in a part of the plan that is run again for each outer row.
//
// This package is internal to pgcalf; its API may change.
package plan

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
)

// Plan is a planned statement.
type Plan struct {
	Body
	Statement *query.Statement
	Columns   *logical.Columns
	SubPlans  map[expr.SubqueryBody]*SubPlan
	CTEs      []*CTE
	Writes    []*CTE // those of CTEs that must run even if nothing reads them, in their order
	// SharesCTEs says that a worker may read a CTE.
	SharesCTEs bool
	// Gathers says that it has a Gather, and CallsRoutines that it calls a function that CREATE FUNCTION made.
	Gathers, CallsRoutines bool
	// SubPlanCount is the highest Number of a SubPlan.
	SubPlanCount int
	// KeyFilters counts the filters that hash joins pass down to scans.
	KeyFilters int
	// BatchesVolatile says that volatile functions may be called for many rows at a time: the
	// statement writes all its rows anyway, and no call notices another.
	BatchesVolatile bool
	// Generic says that no estimate depended much on the parameters' values.
	Generic bool
	Sizes   []TableSize
	// Partitions must be locked, and found unchanged, before each run.
	Partitions []partition.Use
}

// Body is a node with the columns, in order, that its consumer reads.
type Body struct {
	Root   Node
	Result []expr.ColumnID
}

// SubPlan runs a subquery in an expression.
type SubPlan struct {
	Body
	Number int // from 1
	// Correlated is false if the rows are the same for the whole statement.
	Correlated bool
	Volatile   bool
	// OuterKeys and InnerKeys are the two sides of an uncorrelated ANY whose test only equates them.
	OuterKeys, InnerKeys []expr.Expr
}

// CTE is a query whose rows are computed once for each value of its Params.
type CTE struct {
	Body
	Index  int // in Plan.CTEs
	Name   string
	Params []expr.ColumnID
	Scans  int // the nodes that read it
	// LeaderOnly says that no worker reads it, whatever Plan.SharesCTEs says.
	LeaderOnly bool
}

// TableSize is the size of a table that the plan was made for.
type TableSize struct {
	Relation *catalog.Relation
	Rows     float64
}

// Stale reports whether a table has grown or shrunk enough that another plan may be better.
func (p *Plan) Stale(statistics *stats.Cache) bool {
	const factor, slack = 2, 50
	for _, size := range p.Sizes {
		if rows := statistics.Table(size.Relation).Rows; max(rows, size.Rows) > factor*min(rows, size.Rows)+slack {
			return true
		}
	}
	return false
}
