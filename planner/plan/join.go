package plan

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// MergeJoin walks two inputs that are in the order of their keys. The inner input of a partial one
// is not partial: each participant reads all of it.
type MergeJoin struct {
	Base
	Kind JoinKind // any but right semi and right anti
	// OuterKeys and InnerKeys have the same orders, and types whose equal values have equal sort keys.
	OuterKeys, InnerKeys []query.SortKey
	Filter               []expr.Expr
}

// KeepsUnmatchedInner reports whether an inner row without a match is part of the result.
func (k JoinKind) KeepsUnmatchedInner() bool {
	return k == RightJoin || k == FullJoin || k == RightAntiJoin
}

// TestsExistence reports whether the first match settles an outer row.
func (k JoinKind) TestsExistence() bool { return k == SemiJoin || k == AntiJoin }

// Memoize is the inner input of a NestedLoop. It remembers the rows of its own input, which has no
// effects, for each value of Keys: all the outer columns that this reads.
type Memoize struct {
	Base
	Keys []expr.ColumnID
	// FirstRow says that the join only asks whether there is a row.
	FirstRow bool
}
