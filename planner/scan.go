package planner

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/estimate"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/types"
)

// A tableScan is a table to be read in one way or another.
type tableScan struct {
	*planner
	table      *query.Table
	size       stats.Table
	columns    []expr.ColumnID // that the statement reads
	conditions []expr.Expr
	bounds     []plan.Bound
	rows       float64
}

func (p *planner) scan(table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	if table.ReadsPartitions() {
		return p.scanPartitions(table, conditions, order)
	}
	s := tableScan{planner: p, table: table, size: p.Size(table), conditions: p.inEvaluationOrder(conditions)}
	s.columns = slices.DeleteFunc(slices.Clone(table.Columns), func(id expr.ColumnID) bool { return !p.tree.Used.Has(id) })
	p.Derived([]expr.ColumnID{table.RowID}, s.size.Rows)
	s.rows = max(1, s.size.Rows*p.Selectivity(conditions...))
	for i, condition := range s.conditions {
		bound, ok := boundOf(condition, table, table.Columns)
		if !ok {
			bound, ok = keysetBound(condition, table)
		}
		if ok {
			bound.Value = s.guarded(bound.Value, s.conditions[:i])
			s.bounds = append(s.bounds, bound)
		}
	}
	ps := s.byRowID()
	ps.consider(paths{whole: s.sequential(0)})
	if workers := p.workersFor(float64(s.size.Bytes), p.Settings.MinParallelTableScanSize); workers > 0 {
		ps.partial = s.sequential(workers)
	}
	for _, index := range table.Indexes {
		if p.Usable(index) && index.Index.Plain() && index.Index.OtherMethod == 0 {
			ps.consider(s.through(index, order))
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
		if bound.Value != nil && !bound.Any && (isInteger(column) || s.table.Relation.Computed && bound.Op == expr.Eq) {
			n.Bounds = append(n.Bounds, bound)
		}
	}
	penalize(&n.Base, s.Settings.EnableSeqScan)
	return n
}

func isInteger(t *types.Type) bool {
	return t.Kind == types.KindInt16 || t.Kind == types.KindInt32 || t.Kind == types.KindInt64
}

// boundOf recognises a condition that an index on one of the columns could answer.
func boundOf(condition expr.Expr, table *query.Table, columns []expr.ColumnID) (plan.Bound, bool) {
	bound := func(operand expr.Expr, op expr.CompareOp, value expr.Expr, isAny bool) (plan.Bound, bool) {
		column := estimate.PlainColumn(operand)
		if column == nil || logical.Volatile(value) || logical.ColumnsOf(value).Intersects(logical.SetOf(table.AllColumns()...)) {
			return plan.Bound{}, false
		}
		place := slices.Index(columns, column.ID)
		return plan.Bound{Condition: condition, Column: place, Op: op, Value: value, Any: isAny}, place >= 0
	}
	switch c := condition.(type) {
	case *expr.Compare:
		if c.Op == expr.Ne || c.Op == expr.Distinct || c.Op == expr.NotDistinct {
			break
		}
		if b, ok := bound(c.Left, c.Op, c.Right, false); ok {
			return b, true
		}
		return bound(c.Right, c.Op.Commuted(), c.Left, false)
	case *expr.Quantified:
		if c.Op == expr.Eq && c.Func == nil && !c.All {
			return bound(c.Left, expr.Eq, c.Array, true)
		}
	case *expr.IsNull:
		if c.Not {
			return bound(c.Arg, expr.Distinct, nil, false)
		}
		return bound(c.Arg, expr.NotDistinct, nil, false)
	}
	return plan.Bound{}, false
}

// through gives the paths over an index, if it narrows or orders the rows.
func (s *tableScan) through(index *catalog.Relation, order []query.SortKey) (ps paths) {
	keys, hashed := s.matchKeys(index.Index), index.Index.Hashed
	backward, ordered := s.matchOrder(index.Index, keys, order)
	if len(keys) == 0 && (hashed || !ordered && s.Settings.EnableSeqScan) {
		return ps
	}
	n := plan.IndexScan{Scan: plan.Scan{Table: s.table}, Index: index, Keys: keys, Backward: backward, Only: s.covers(index.Index)}
	var answered []expr.Expr
	searches := 1.0
	for _, bound := range slices.Concat(keys...) {
		if answered = append(answered, bound.Condition); bound.Any {
			searches = s.ArrayLength(bound.Value)
		}
	}
	n.Filter = slices.DeleteFunc(slices.Clone(s.conditions), func(e expr.Expr) bool { return slices.Contains(answered, e) })
	for _, bound := range slices.Concat(keys...) {
		if bound.Lossy {
			n.Filter = append(n.Filter, bound.Condition)
		}
	}
	entries := max(1, s.size.Rows*s.Selectivity(answered...))
	descent := restartCost + descentCost*math.Log2(s.size.Rows+2)
	if hashed {
		n.Recheck, descent = answered, min(descent, restartCost+bucketCost)
	}
	work := (searches-1)*descent + entries*(indexEntryCost+s.fetchCost(&n, entries)+s.filterCost(n.Recheck)+s.filterCost(n.Filter))
	path := func(workers int) plan.Node {
		n := n
		n.Base = s.base(workers, descent, work)
		penalize(&n.Base, s.Settings.EnableIndexScan)
		return &n
	}
	if ps.whole = path(0); ordered {
		ps.sorted = ps.whole
	}
	const entrySize = 16
	if workers := s.workersFor(entries*entrySize, s.Settings.MinParallelIndexScanSize); workers > 0 {
		ps.partial = path(workers)
	}
	return ps
}

// matchKeys finds the bounds of the index's leading columns.
func (s *tableScan) matchKeys(index *catalog.Index) (keys [][]plan.Bound) {
	usedAny := false // A second list would multiply the searches.
	for _, key := range index.Keys {
		own := slices.DeleteFunc(slices.Clone(s.bounds), func(b plan.Bound) bool {
			return b.Column != key.Column || index.Hashed && b.Op != expr.Eq
		})
		i := slices.IndexFunc(own, fixesValue)
		if i < 0 && !usedAny {
			i = slices.IndexFunc(own, func(b plan.Bound) bool { return b.Any })
			usedAny = i >= 0
		}
		if i >= 0 {
			keys = append(keys, own[i:i+1])
			continue
		}
		if own = slices.DeleteFunc(own, func(b plan.Bound) bool { return b.Any }); len(own) > 0 {
			keys = append(keys, own)
		}
		break
	}
	return keys
}

func fixesValue(b plan.Bound) bool { return !b.Any && (b.Op == expr.Eq || b.Op == expr.NotDistinct) }

// matchOrder reports whether a scan of the index, in either direction, gives the order.
func (s *tableScan) matchOrder(index *catalog.Index, bounds [][]plan.Bound, order []query.SortKey) (backward, ok bool) {
	matches := func(backward bool) bool {
		rest := order
		for i, key := range index.Keys {
			if backward {
				key.Order = key.Order.Reversed()
			}
			fixed := i < len(bounds) && fixesValue(bounds[i][0])
			if len(rest) > 0 && rest[0].Column == s.table.Columns[key.Column] && (fixed || rest[0].Order == key.Order) {
				rest = rest[1:]
			} else if !fixed {
				break
			}
		}
		return len(rest) == 0
	}
	if len(order) == 0 || index.Hashed {
		return false, false
	}
	if matches(false) {
		return false, true
	}
	ok = matches(true)
	return ok, ok
}

// covers reports whether the index's keys hold every value that is read.
func (s *tableScan) covers(index *catalog.Index) bool {
	return s.Settings.EnableIndexOnlyScan && !index.Hashed && !slices.ContainsFunc(s.table.SystemColumns(), s.tree.Used.Has) &&
		!slices.ContainsFunc(s.columns, func(id expr.ColumnID) bool {
			return !slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool {
				return s.table.Columns[key.Column] == id && types.KeyIsLossless(s.table.Relation.Columns[key.Column].Type)
			})
		})
}

// fetchCost is the cost of getting the columns of one index entry.
func (s *tableScan) fetchCost(n *plan.IndexScan, entries float64) float64 {
	columns := float64(len(s.columns))
	if n.Only {
		return columns * nearFetchCost
	}
	scattered := min(1, float64(s.size.Bytes)/(16*cachedBytes))
	if entries > 1 && scattered > 0.1 {
		correlation := s.Correlation(s.table.Columns[n.Index.Index.Keys[0].Column])
		scattered *= max(1/entries, 1-correlation*correlation)
	}
	return (columns + 1) * (nearFetchCost + scattered*farFetchCost)
}
