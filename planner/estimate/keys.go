package estimate

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// KeySelectivity is the share of pairs of rows whose keys are all equal.
func (e *Estimator) KeySelectivity(left, right []expr.Expr) float64 {
	combinations, widest := 1.0, 1.0
	for i := range left {
		distinct := max(e.Distinct(left[i]), e.Distinct(right[i]))
		combinations, widest = combinations*distinct, max(widest, distinct)
	}
	return 1 / max(widest, min(combinations, e.compositeLimit(left), e.compositeLimit(right)))
}

// compositeLimit bounds the combinations of columns that make up one key of one table. Such columns
// are far from independent: the other side mostly has just the combinations that the table does.
func (e *Estimator) compositeLimit(keys []expr.Expr) float64 {
	limit := math.Inf(1)
	for _, key := range keys {
		s := e.sourceOf(key)
		if s == nil || s.unique() || s.table != e.sourceOf(keys[0]).table {
			return math.Inf(1)
		}
		limit = e.rows(s)
	}
	return limit
}

// MatchedShare is the share of left rows whose keys occur among so many right rows.
func (e *Estimator) MatchedShare(left, right []expr.Expr, rightRows float64) float64 {
	share := 1.0
	for i := range left {
		share = min(share, min(e.Distinct(right[i]), rightRows)/e.Distinct(left[i]))
	}
	return share
}

// Groups is the number of distinct keys among so many rows.
func (e *Estimator) Groups(keys []expr.ColumnID, rows float64) float64 {
	combinations := 1.0
	for _, id := range keys {
		combinations = min(combinations*e.columnDistinct(id), 1e30)
	}
	// The rows are taken to be drawn at random from the combinations.
	return max(1, min(rows, -combinations*math.Expm1(-rows/combinations)*1.25, combinations))
}

// Determinants splits grouping columns into those that must be compared and those that follow from
// a primary key among them.
func (e *Estimator) Determinants(columns []expr.ColumnID) (keys, dependent []expr.ColumnID) {
	for _, id := range columns {
		var primary []expr.ColumnID
		if s := e.sources[id]; s != nil {
			primary = primaryKey(s.table)
		}
		missing := func(id expr.ColumnID) bool { return !slices.Contains(columns, id) }
		if primary == nil || slices.Contains(primary, id) || slices.ContainsFunc(primary, missing) {
			keys = append(keys, id)
		} else {
			dependent = append(dependent, id)
		}
	}
	return keys, dependent
}

func primaryKey(table *query.Table) (columns []expr.ColumnID) {
	if i := slices.IndexFunc(table.Indexes, func(index *catalog.Relation) bool { return index.Index.Primary && !index.Index.Deferrable }); i >= 0 && !table.WithHeirs {
		for _, key := range table.Indexes[i].Index.Keys {
			columns = append(columns, table.Columns[key.Column])
		}
	}
	return columns
}
