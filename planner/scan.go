package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/types"
)

// A tableScan is a table to be read in one way or another.
type tableScan struct {
	*planner
	table   *query.Table
	size    stats.Table
	columns []expr.ColumnID // that the statement reads
	restriction
	indexes []usableIndex
	rows    float64
}

func (p *planner) scan(table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	if table.ReadsChildren() {
		return p.scanFamily(p.scan, table, conditions, order)
	}
	if p.Settings.ConstraintExclusion == "on" && p.excludes(table, conditions) {
		return paths{whole: p.noRows(table)}
	}
	s := tableScan{planner: p, table: table, size: p.Size(table), indexes: p.indexesOf(table)}
	s.restriction = s.restrict(p.inEvaluationOrder(conditions), false)
	s.columns = slices.DeleteFunc(slices.Clone(table.Columns), func(id expr.ColumnID) bool { return !p.tree.Used.Has(id) })
	p.Derived([]expr.ColumnID{table.RowID}, s.size.Rows)
	s.rows = max(1, s.size.Rows*p.Selectivity(conditions...))
	if table.Relation.Computed {
		return paths{whole: s.ofSystemRelation()}
	}
	ps := s.byRowID()
	ps.consider(paths{whole: s.sequential(0)})
	if workers := p.workersFor(float64(s.size.Bytes), p.Settings.MinParallelTableScanSize); workers > 0 {
		ps.partial = s.sequential(workers)
	}
	searches := make([]indexSearch, 0, 4)
	for i := range s.indexes {
		// A point query has nothing to gain from a proof, which may tie the plan to its parameters.
		if s.indexes[i].predicate != nil && order == nil && !s.mayPreferBitmap(ps.whole) {
			break
		}
		if x, ok := s.search(&s.indexes[i], &s.restriction); ok {
			ps.consider(s.through(&x, order, false))
			searches = append(searches, x)
		}
	}
	if len(s.indexes) > 0 && s.mayPreferBitmap(ps.whole) {
		ps.consider(s.throughBitmap(searches))
	}
	if ps.whole.Info().Total >= disabledCost {
		for i := range searches {
			ps.consider(s.through(&searches[i], order, true))
		}
	}
	return ps
}

// guarded makes the value of a bound, which is computed before any row is tested, NULL unless the
// earlier conditions on outer values hold: they may be what keeps it from failing.
func (s *tableScan) guarded(value expr.Expr, earlier []expr.Expr) expr.Expr {
	if !logical.MayFail(value) {
		return value
	}
	own := logical.SetOf(s.table.AllColumns()...)
	guards := slices.DeleteFunc(slices.Clone(earlier), func(e expr.Expr) bool {
		return logical.ColumnsOf(e).Intersects(own) || logical.Volatile(e)
	})
	if len(guards) == 0 {
		return value
	}
	t := expr.TypeOf(value)
	return &expr.Case{Typed: t, Whens: []expr.When{{Condition: logical.And(guards), Result: value}}, Else: expr.NewNull(t)}
}

func (s *tableScan) base(workers int, startup, work float64) plan.Base {
	return plan.Base{
		Workers: workers, Rows: s.share(s.rows, workers), Width: s.width(s.columns),
		Startup: startup, Total: startup + work/s.participants(workers),
	}
}

func (s *tableScan) sequential(workers int) plan.Node {
	work := blockCost*float64(max(1, s.size.Blocks)) + s.size.Rows*(scanRowCost+s.filterCost(s.conditions))
	n := &plan.SeqScan{Scan: plan.Scan{Base: s.base(workers, 0, work), Table: s.table, Filter: s.conditions}}
	for _, bound := range s.bounds {
		column := s.table.Relation.Columns[bound.Column].Type
		if bound.Value != nil && !bound.Any && isInteger(column) {
			n.Bounds = append(n.Bounds, bound)
		}
	}
	penalize(&n.Base, s.Settings.EnableSeqScan)
	return n
}

func isInteger(t *types.Type) bool {
	return t.Kind == types.KindInt16 || t.Kind == types.KindInt32 || t.Kind == types.KindInt64
}
