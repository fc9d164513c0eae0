package plan

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// Node is a physical operator.
type Node interface{ Info() *Base }

// Base is what all nodes have. Costs are about microseconds. Those of a partial node, and its
// rows, are for one participant.
type Base struct {
	Inputs  []Node
	Output  []expr.ColumnID // the columns of its batches
	Workers int             // planned for a partial node, and 0 for any other

	Rows           float64
	Width          int
	Startup, Total float64
}

// Info returns the node's common part.
func (b *Base) Info() *Base { return b }

// Input returns the only or the outer input.
func (b *Base) Input() Node { return b.Inputs[0] }

// Scan is what the ways to read a relation share.
type Scan struct {
	Base
	Table      *query.Table
	Filter     []expr.Expr // in the order of evaluation
	KeyFilters []KeyFilter
}

// KeyFilter lets a scan drop the rows that a hash join above it has no match for.
type KeyFilter struct {
	Number int
	Column expr.ColumnID
}

// SeqScan reads every block of a table, or the rows of a computed relation.
type SeqScan struct {
	Scan
	// Bounds repeats the filters that a block's minimum and maximum can rule out.
	Bounds []Bound
	Sample *query.Sample // or nil
}

// IndexScan reads the rows that an index finds, in its order.
type IndexScan struct {
	Scan
	Search
	// Recheck has the conditions of the bounds, if the index also finds rows that fail them.
	Recheck []expr.Expr
	Only    bool // the index has every column that is read
	// Order is as much as it gives of the order that the planner asked for.
	Order []query.SortKey
}

// TidScan reads the rows whose ctid equals the value of Bound.
type TidScan struct {
	Scan
	Bound Bound
}

// Bound compares a column with a value that is known when the scan starts.
type Bound struct {
	Condition expr.Expr // as written
	Column    int       // in the table's Columns, or -1 for a key that an index computes
	Op        expr.CompareOp
	Value     expr.Expr // nil for IS NULL (NotDistinct) and IS NOT NULL (Distinct)
	Any       bool      // Value is an array, one of whose elements must be equal
	// Collator is the order that Op means. Equality is the same under all.
	Collator collation.Collator
	// Lossy says that Condition asks for more, and must still be tested. Then, unless nil, bounds
	// another column in the rows where this one equals Value.
	Lossy bool
	Then  *Bound
}

// Values gives a list of rows.
type Values struct {
	Base
	List    [][]expr.Expr
	Columns []expr.ColumnID
}

// Sets extends each input row with the rows of calls that advance together.
type Sets struct {
	Base
	Calls      []query.SetCall
	Ordinality *expr.Column
	Alias      string // of a FROM item
}

// CTEScan reads the rows of a CTE.
type CTEScan struct {
	Base
	CTE   *CTE
	Alias string
}

// Filter keeps the rows for which every condition is true.
type Filter struct {
	Base
	Conditions []expr.Expr
}

// Project computes columns, and passes on those of its input that are in Output.
type Project struct {
	Base
	Items []logical.Item
}

// JoinKind says which rows a join gives. Left is the outer input, and Right the inner.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
	RightSemiJoin
	RightAntiJoin
)

func (k JoinKind) String() string {
	return [...]string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti"}[k]
}

// KeepsUnmatchedOuter reports whether an outer row without a match is part of the result.
func (k JoinKind) KeepsUnmatchedOuter() bool { return k == LeftJoin || k == FullJoin || k == AntiJoin }

// HashJoin looks up each outer row in its inner input, a Hash. Without keys every pair is tried,
// and EXPLAIN calls the two a Nested Loop over a Materialize.
type HashJoin struct {
	Base
	Kind      JoinKind
	OuterKeys []expr.Expr
	Filter    []expr.Expr
	// KeepsOrder says that the plan counts on the outer rows staying in order, even if the join spills.
	KeepsOrder bool
}

// Hash returns the inner input.
func (j *HashJoin) Hash() *Hash { return j.Inputs[1].(*Hash) }

// Hash keeps the rows of its input for a HashJoin. The participants of a partial join share it:
// they all help to fill it if it is partial too, and otherwise the first one does.
type Hash struct {
	Base
	Keys []expr.Expr
	// KeyFilters has the number of the filter to publish for each key, or -1.
	KeyFilters []int
	// Reusable says that it reads no outer column, so that it outlives a restart of the join.
	Reusable bool
}

// NestedLoop runs its inner input again for each outer row, whose Params that input reads.
type NestedLoop struct {
	Base
	Kind   JoinKind // inner, left, semi or anti
	Params []expr.ColumnID
}

// AggregatePhase is an Aggregate's part in a parallel plan.
type AggregatePhase uint8

// The phases.
const (
	Simple AggregatePhase = iota
	Partial
	Finalize
)

// Aggregate groups rows. Its output is Keys, Carried, and then each aggregate's result or, in the
// Partial phase, its States.
type Aggregate struct {
	Base
	Phase  AggregatePhase
	Sorted bool // equal keys come together
	Keys   []expr.ColumnID
	// Carried are grouping columns that depend on Keys, and so need no comparing.
	Carried    []expr.ColumnID
	Aggregates []*query.Aggregate
	States     [][]expr.ColumnID
	// Sets, unless nil, are the grouping sets for which an Expand below has repeated the rows.
	Sets *logical.Expansion
}

// Sort orders rows. With a Limit above it, it keeps only as many as that can return.
type Sort struct {
	Base
	Keys  []query.SortKey
	Limit *Limit
	// Presorted is how many of the keys the input is in order by. With any, it is an Incremental Sort.
	Presorted int
}

// Unique keeps the first of each run of rows with equal keys.
type Unique struct {
	Base
	Keys []expr.ColumnID
}

// LockRows locks the rows of Recheck.Tables that each input row is made of.
type LockRows struct {
	Base
	Recheck *logical.Recheck
}

// Limit is OFFSET and LIMIT. Either may be nil.
type Limit struct {
	Base
	Offset, Count expr.Expr
	Ties          []query.SortKey // for WITH TIES
	// Renews are CTEs that each start computes again, even for the same outer values.
	Renews []*CTE
}

// Append gives the rows of one input after another.
type Append struct {
	Base
	Sources [][]expr.ColumnID // for each input, its columns in the order of Output
	// Keys, unless nil, make it a Merge Append: each input is in their order, and so is the result.
	Keys []query.SortKey

	// Parent, unless nil, is the table whose partitions the inputs read. Places finds each by its OID.
	Parent *query.Table
	Places map[types.OID]int
	// Aware makes a partial one a Parallel Append, whose participants spread over its inputs. Those need not be partial.
	Aware bool
	// Pruning, unless nil, may rule out more of them each time that it starts.
	Pruning *partition.Tree
}

// SetOp is INTERSECT or EXCEPT of two inputs.
type SetOp struct {
	Append
	Kind query.SetOpKind
	All  bool
}

// Gather runs its partial input in several goroutines. With Keys it merges their sorted rows.
type Gather struct {
	Base
	// InitPlans are the subqueries below it that workers may not compute, so the leader does first.
	InitPlans []expr.Expr
	Keys      []query.SortKey
	// Limit, unless nil, gets all its rows, so no participant need give more than that can use.
	Limit *Limit
}

// Redistribute deals the rows of its partial input out again, so that those with equal keys come to one participant.
type Redistribute struct {
	Base
	Keys []expr.Expr
}

// Modify writes the rows of its input, and gives those of RETURNING.
type Modify struct {
	Base
	*logical.Modify
	Values  []expr.ColumnID  // for each of Assigned
	Recheck *logical.Recheck // of UPDATE and DELETE
}

// Fits reports whether a key in an order can answer the bound.
func (b *Bound) Fits(order types.Order) bool {
	return b.Op < expr.Lt || b.Op > expr.Ge || b.Collator == order.Collator
}
