package logical

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Node is a relational operator.
type Node interface{ cache() *cached }

// Scan reads a relation.
type Scan struct {
	cached
	Table *query.Table
}

// Values is a list of rows, perhaps none.
type Values struct {
	cached
	Rows    [][]expr.Expr
	Columns []expr.ColumnID
}

// Sets extends each row of Input with the rows of calls that advance together.
type Sets struct {
	cached
	Input      Node
	Calls      []query.SetCall
	Ordinality *expr.Column
	Alias      string // of a FROM item
}

// CTEScan reads a query that is computed once.
type CTEScan struct {
	cached
	CTE     *CTE
	Alias   string
	Columns []expr.ColumnID
}

// CTE is a query in WITH that is not inlined.
type CTE struct {
	Name string
	Body
	Modify *Modify // if it writes the rows of Body, and gives those of RETURNING
}

// Filter keeps the rows for which every condition is true.
type Filter struct {
	cached
	Input      Node
	Conditions []expr.Expr
}

// Extend adds computed columns.
type Extend struct {
	cached
	Input Node
	Items []Item
}

// Item is a computed column.
type Item struct {
	ID   expr.ColumnID
	Expr expr.Expr
}

// Join is any join but a right one. Right may read the columns of Left.
type Join struct {
	cached
	Kind        query.JoinKind
	Left, Right Node
	On          []expr.Expr
}

// Aggregate gives a row for each group, or exactly one if it has no keys.
type Aggregate struct {
	cached
	Input      Node
	Keys       []expr.ColumnID
	Aggregates []*query.Aggregate
}

// Sort orders rows.
type Sort struct {
	cached
	Input Node
	Keys  []query.SortKey
}

// Unique keeps the first of each run of rows with equal keys.
type Unique struct {
	cached
	Input Node
	Keys  []expr.ColumnID
}

// Limit is OFFSET and LIMIT. Either may be nil.
type Limit struct {
	cached
	Input         Node
	Offset, Count expr.Expr
	Ties          []query.SortKey // for WITH TIES
	// Renews are CTEs that each start computes again, even for the same outer values.
	Renews []*CTE
}

// Append is UNION ALL.
type Append struct {
	cached
	Inputs  []Body
	Columns []expr.ColumnID
}

// SetOp is INTERSECT or EXCEPT.
type SetOp struct {
	cached
	Kind        query.SetOpKind
	All         bool
	Left, Right Body
	Columns     []expr.ColumnID
}

// Body is a node with the columns, in order, that its consumer reads.
type Body struct {
	Root   Node
	Output []expr.ColumnID
	// failure is an error from folding a subquery, which counts only if the subquery is not folded away.
	failure error
}

// SubqueryBody lets a Body stand in an expression.
func (*Body) SubqueryBody() {}

// Tree is a whole statement. For DML, Body gives the rows to write.
type Tree struct {
	Body
	Modify  *Modify
	Writes  []*CTE
	Columns *Columns
	Tables  []*query.Table
	// Used holds every column that some expression or output reads.
	Used ColumnSet
	// LeaderOnly says that the statement may have no workers, and Restricted that NeedsLeader may hold for some part.
	LeaderOnly, Restricted bool
	CallsRoutines          bool
	Effects                expr.Effects
	// ForTheseParams says that the tree holds only for the parameter values that it was built with.
	ForTheseParams bool
	// unnested holds the aggregates of the subqueries that have become joins.
	unnested ColumnSet
}

// Modify says what to do with the rows of a Tree.
type Modify struct {
	Command Command
	Table   *query.Destination
	// Assigned lists the table's columns that get a value: the one at the same place in Tree.Output.
	Assigned []int
	// Returning starts with the ViewChecks of Table, whose results nobody gets.
	Returning  []Item
	OnConflict *query.OnConflict
	Merging    *Merging
	query.Verdicts
}

// Returned lists the items of RETURNING itself.
func (m *Modify) Returned() []Item { return m.Returning[len(m.Table.ViewChecks):] }

// Command is a kind of DML.
type Command uint8

// The commands.
const (
	Insert Command = iota
	Update
	Delete
	Merge
	Nothing // as an action of MERGE
)

func (c Command) String() string {
	return [...]string{"Insert", "Update", "Delete", "Merge", "Nothing"}[c]
}

// oneRow is the source of a query without FROM.
func oneRow() Node { return &Values{Rows: [][]expr.Expr{nil}} }

func filter(input Node, conditions []expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: conditions}
}
