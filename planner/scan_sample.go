package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (p *planner) sampleScan(n *logical.SampleScan) plan.Node {
	if n.Table.ReadsChildren() {
		return p.scanFamily(func(table *query.Table, _ []expr.Expr, _ []query.SortKey) paths {
			return paths{whole: p.sampleScan(&logical.SampleScan{Table: table, Sample: n.Sample})}
		}, n.Table, nil, nil).whole
	}
	s := tableScan{planner: p, table: n.Table, size: p.Size(n.Table)}
	s.columns = slices.DeleteFunc(slices.Clone(n.Table.Columns), func(id expr.ColumnID) bool { return !p.tree.Used.Has(id) })
	percent := 10.0
	if constant, ok := n.Sample.Percent.(*expr.Const); ok && !constant.Value.Null && constant.Value.Float() >= 0 {
		percent = min(100, constant.Value.Float())
	}
	s.rows = max(1, s.size.Rows*percent/100)
	work := blockCost*float64(max(1, s.size.Blocks)) + s.size.Rows*(scanRowCost+hashCost)
	return &plan.SeqScan{Scan: plan.Scan{Base: s.base(0, 0, work), Table: n.Table}, Sample: n.Sample}
}
