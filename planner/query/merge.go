package query

import "github.com/pgcalf/pgcalf/expr"

// Merge is MERGE.
type Merge struct {
	With    []*CTE
	Table   *Destination
	Source  FromItem
	On      expr.Expr
	Actions []MergeAction
}

func (*Merge) command() {}

// MergeAction is a WHEN clause. With none of Insert, Set and Deletes it is DO NOTHING.
type MergeAction struct {
	Matched   bool
	Condition expr.Expr // or nil
	// Insert has a Source with no FROM, whose targets read the row of the MERGE's source.
	Insert  *Insert
	Set     []Assignment // in column order
	Deletes bool
}
