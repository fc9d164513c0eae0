package plan

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Search is the part of an index that a scan reads.
type Search struct {
	Index *catalog.Relation
	// Keys has the bounds of the leading key columns. All but the last fix their column's value.
	Keys     [][]Bound
	Backward bool
}

// Conditions lists those of the bounds.
func (s *Search) Conditions() (conditions []expr.Expr) {
	for _, bound := range slices.Concat(s.Keys...) {
		conditions = append(conditions, bound.Condition)
	}
	return conditions
}

// BitmapHeapScan reads, in the table's order, the rows that its input marks. That is a BitmapIndexScan,
// a BitmapAnd or a BitmapOr, which give no batches and are never partial.
type BitmapHeapScan struct {
	Scan
	// Recheck has the conditions that the input stands for. They are tested on the rows of blocks
	// that are marked as a whole, and on all rows if the input is Inexact.
	Recheck []expr.Expr
	Inexact bool
}

// BitmapIndexScan marks the rows that an index finds: by Matches if it is inverted, and else by Search.
type BitmapIndexScan struct {
	Base
	Search
	Table   *query.Table
	Matches []Match
}

// Conditions lists those that the index is asked about.
func (s *BitmapIndexScan) Conditions() []expr.Expr {
	conditions := s.Search.Conditions()
	for _, match := range s.Matches {
		conditions = append(conditions, match.Condition)
	}
	return conditions
}

// Match applies an operator to a key of an inverted index, and a value that is known when the scan starts.
type Match struct {
	Condition expr.Expr // as written
	Key       int
	Indexed   expr.Expr // the key
	Operator  string
	Value     expr.Expr
}

// BitmapAnd marks the rows that all its inputs do.
type BitmapAnd struct{ Base }

// BitmapOr marks the rows that any of its inputs does.
type BitmapOr struct{ Base }
