// Package query holds statements after binding: still in the shape of their SQL, but with every
// name resolved and every expression typed. The binder builds them, the planner reads them, and
// the printer turns them back into SQL with one meaning.
//
// Every column of every FROM item, and every computed value that has a name here, has its own
// expr.ColumnID. A correlated reference is simply a column of an enclosing query.
//
// This package is internal to pgcalf; its API may change.
package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Statement is a bound SELECT, INSERT, UPDATE, DELETE or MERGE.
type Statement struct {
	Command Command // nil for a CALL
	Call    *Call
	Columns []ColumnInfo // by expr.ColumnID
	Params  []*types.Type
	Result  []ResultColumn // what the client gets
	Writes  []*CTE         // the data-modifying ones, in their order
	// Literals are those that the binder lifted out: the first is bound as Param 0, and so on.
	Literals []Literal
	// Transient is set if a constant was read from the clock, as 'now' is. The same text may then
	// bind differently next time.
	Transient bool
	// NamesObjects is set if a constant was read from the catalog, as 't'::regclass is. The same text
	// may then bind differently in another snapshot.
	NamesObjects bool
	// Functions are the look-ups of function names that the binding rests on.
	Functions []catalog.FunctionLookup
	// RowLock is the strongest that any of its locking clauses takes.
	RowLock RowLock
	// RowComparisons has how the conditions that compare rows by order were written.
	RowComparisons map[expr.Expr]*expr.RowComparison
	// Affected lists the tables whose rows it changes or locks.
	Affected []*catalog.Relation
	Needs    Needs
}

// Literal is a plain value that is bound as a parameter. Another literal of the same class (string,
// int4, int8 or numeric) may take its place, if Typ.IO.Parse accepts its text under Mod.
type Literal struct {
	expr.Typed
	Location int32 // the byte offset of its first token, which for a negative number is the sign
	Value    types.Value
}

// ColumnInfo describes a column, for printing.
type ColumnInfo struct {
	expr.Typed
	Name  string
	Range string      // the alias of its FROM item, or "" for a computed value
	Whole *WholeRow   // nil unless it is one
	Order types.Order // of a key of DISTINCT ON, unless ORDER BY says otherwise
}

// WholeRow is a column that stands for a record of others: those of a FROM item, such as t.*.
type WholeRow struct {
	Item FromItem // nil for a row that no FROM clause gives, such as excluded
	Row  *expr.Row
}

// ResultColumn is a field of RowDescription.
type ResultColumn struct {
	expr.Typed
	Name   string
	Table  types.OID // if it is a plain column of a relation
	Attnum int16
	// Collation is set if it is not that of the type. It may be expr.NoCollation.
	Collation types.Collation
}

// Command is *Select, *Insert, *Update, *Delete or *Merge.
type Command interface{ command() }

func (*Select) command() {}
func (*Insert) command() {}
func (*Update) command() {}
func (*Delete) command() {}

// Select is a query. Its clauses apply in the order of the fields. VALUES and set operations are
// a Select with a single FROM item of that kind, and Bare set.
type Select struct {
	With []*CTE
	From []FromItem
	Bare bool
	// Conforms marks a query that only converts the outputs of its one subquery to the types of a set operation.
	Conforms bool
	Where    expr.Expr

	// KeySets are the set-returning calls that the keys of GroupBy read.
	KeySets []SetCall
	// After grouping, only the columns of GroupBy, Groupings and Aggregates can be read.
	Grouped      bool
	GroupBy      []GroupKey
	GroupingSets *GroupingSets // or nil
	Groupings    []*Grouping
	Aggregates   []*Aggregate
	Having       expr.Expr

	Windows     []*Window // those of the WINDOW clause come first
	WindowCalls []*WindowCall

	// Sets are the set-returning calls of the select list, each after those in its arguments.
	Sets    []SetCall
	Targets []Target // the visible ones come first

	OrderBy []SortKey
	// DistinctOn lists targets. For a plain DISTINCT it is nil and Distinct is set.
	Distinct   bool
	DistinctOn []expr.ColumnID

	Locking []LockedItem

	Offset, Limit expr.Expr // int8, or nil
	WithTies      bool
}

// SubqueryBody lets a Select stand in an expression.
func (*Select) SubqueryBody() {}

// Outputs returns the visible targets.
func (s *Select) Outputs() []Target {
	for i, target := range s.Targets {
		if target.Hidden {
			return s.Targets[:i]
		}
	}
	return s.Targets
}

// Target is an item of a select list or of RETURNING. It always has a new ID.
type Target struct {
	ID     expr.ColumnID
	Name   string
	Expr   expr.Expr
	Hidden bool // only ORDER BY or DISTINCT ON needs it
	// Unconverted, unless nil, is Expr before a set operation gave it another type.
	Unconverted expr.Expr
}

// SortKey orders by a target.
type SortKey struct {
	Column expr.ColumnID
	Order  types.Order
}

// GroupKey is an item of GROUP BY. A plain column of this query keeps its ID; anything else gets a new one.
type GroupKey struct {
	ID   expr.ColumnID
	Expr expr.Expr
	// Implied marks a column that was not written but depends on a primary key that was.
	Implied bool
}

// Aggregate is a call of an aggregate function, listed in the query that it belongs to.
type Aggregate struct {
	expr.Typed
	ID       expr.ColumnID
	Func     *expr.Func
	Args     []expr.Expr
	Distinct bool
	OrderBy  []SortExpr
	Filter   expr.Expr
	// DistinctOrder has, with Distinct, the order of each of Args.
	DistinctOrder []types.Order
	// WithinGroup has the order of each of the last Args, for an ordered-set aggregate.
	WithinGroup []types.Order
}

// SortExpr orders an aggregate's input.
type SortExpr struct {
	Expr  expr.Expr
	Order types.Order
}

// SetCall is a call of a set-returning function, with a column for each of its result's. In FROM
// it may also be an ordinary function, which gives one row.
type SetCall struct {
	Call    *expr.Call
	Columns []expr.ColumnID
	// Packed, unless nil, says that the only column holds the several results of the call, as records of this shape.
	Packed *types.RecordShape
	// Unpacked, unless nil, says that the call gives records of this shape, whose live fields are Columns.
	Unpacked *types.RecordShape
	// Expression says that what was written only looks like a call, as COALESCE does. Call just gives its argument.
	Expression bool
}

// CTE is a query named in WITH.
type CTE struct {
	Name        string
	ColumnNames []string // as written
	Query       *Select
	Materialize Materialize
	References  int // but for its own
	// UnderRecursive says that the clause is WITH RECURSIVE. Recursion is nil unless the CTE reads itself.
	UnderRecursive bool
	Recursion      *Recursion
	// Write, unless nil, is the INSERT, UPDATE or DELETE that it runs. Query then has only the targets of RETURNING.
	Write Command
}

// Materialize is what WITH says about computing a query once.
type Materialize uint8

// The choices of AS [NOT] MATERIALIZED.
const (
	MaterializeDefault Materialize = iota
	MaterializeAlways
	MaterializeNever
)

// FromItem is a source of rows. One that reads columns of the items to its left is lateral.
type FromItem interface{ fromItem() }

func (*Table) fromItem()    {}
func (*Derived) fromItem()  {}
func (*CTERef) fromItem()   {}
func (*Function) fromItem() {}
func (*Values) fromItem()   {}
func (*SetOp) fromItem()    {}
func (*Join) fromItem()     {}

// Table reads a stored or computed relation.
type Table struct {
	Alias       string
	Schema      string // the name of Relation's
	Relation    *catalog.Relation
	Indexes     []*catalog.Relation
	Definitions IndexDefinitions
	Columns     []expr.ColumnID // one for each of Relation.Columns
	// The system columns. RowID is ctid.
	RowID, Xmin, Xmax, TableOID expr.ColumnID
	// Only leaves out the rows of its partitions or heirs.
	Only bool
	// WithHeirs says that it has heirs, and takes in their rows.
	WithHeirs bool
	// Lock is what the locking clauses of its query, and of those that have that in FROM, ask for.
	Lock   RowLock
	Sample *Sample // or nil
	// Transition is nil unless it is a transition table, whose Relation is made up.
	Transition *Transition
	Need       *Need // if a statement names it
	// Visible, unless nil, is what its policies require of a row. Only leakproof conditions may come before it.
	Visible expr.Expr
}

// ReadsPartitions reports whether its rows are those of other tables.
func (t *Table) ReadsPartitions() bool { return t.Relation.Partitioning != nil && !t.Only }

// ReadsChildren reports whether some of its rows may be those of other tables.
func (t *Table) ReadsChildren() bool { return t.WithHeirs || t.ReadsPartitions() }

// SpansTables reports whether it takes a tableoid to find one of its rows.
func (t *Table) SpansTables() bool { return t.WithHeirs || t.Relation.Partitioning != nil }

// SystemColumns lists the columns that are not the relation's own.
func (t *Table) SystemColumns() []expr.ColumnID {
	return []expr.ColumnID{t.RowID, t.Xmin, t.Xmax, t.TableOID}
}

// AllColumns lists Columns and the system columns.
func (t *Table) AllColumns() []expr.ColumnID { return slices.Concat(t.Columns, t.SystemColumns()) }

// Derived reads a subquery or a view. Its columns are the query's outputs.
type Derived struct {
	Alias   string
	Query   *Select
	View    *catalog.Relation
	Schema  string // the name of View's
	Need    *Need  // of View
	Lateral bool
}

// CTERef reads a CTE, through columns of its own.
type CTERef struct {
	Alias   string
	CTE     *CTE
	Columns []expr.ColumnID
	// WorkTable says that it is within the CTE, and reads the rows of its last iteration.
	WorkTable bool
}

// Function reads the results of calls, side by side.
type Function struct {
	Alias      string
	Calls      []SetCall
	Ordinality *expr.Column
	Lateral    bool // it says so, or reads an item to its left
	// Inline, unless nil, is the body of the only call, in which the Params are its arguments.
	Inline *Select
}

// Values is a VALUES list. Each cell has its column's type.
type Values struct {
	Rows    [][]expr.Expr
	Columns []expr.ColumnID
}

// SetOpKind is UNION, INTERSECT or EXCEPT.
type SetOpKind uint8

// The set operations.
const (
	Union SetOpKind = iota
	Intersect
	Except
)

func (k SetOpKind) String() string { return [...]string{"UNION", "INTERSECT", "EXCEPT"}[k] }

// SetOp combines two queries, whose outputs have the types of Columns.
type SetOp struct {
	Kind        SetOpKind
	All         bool
	Left, Right *Select
	Columns     []expr.ColumnID
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join. SQL has no syntax for the last two, which the planner makes of subqueries.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join joins two items. USING and NATURAL are spelled out in On, which is nil for a cross join.
type Join struct {
	Kind        JoinKind
	Left, Right FromItem
	On          expr.Expr
	Spelling    *JoinSpelling // nil for a plain ON or CROSS JOIN
}

// Destination is a table to be written, with the checks that its rows must pass.
type Destination struct {
	*Table
	SchemaName string
	Checks     []Check // over Table.Columns, in the order of their names
	Generated  []Generated
	// Of the views that it is written through, the lowest first: their conditions, and for their
	// check options expressions over the row as it was stored, which fail if it does not qualify.
	Filters    []ViewFilter
	ViewChecks []expr.Expr
	Verdicts
	// Rows is nil unless it is a view, which INSTEAD OF triggers write.
	Rows *Derived
}

// Generated is a generated column, which the writer computes.
type Generated struct {
	Column int
	Value  expr.Expr // over Table.Columns
	Reads  []int     // the columns that it reads
}

// Check is a bound CHECK constraint.
type Check struct {
	Name      string
	Condition expr.Expr
	NotValid  bool // an old row may fail it
}

// Insert is INSERT. In RETURNING, the table's columns are those of the new row.
type Insert struct {
	With   []*CTE
	Into   *Destination
	Source *Select
	// Row has a value for each of the table's columns, over Source's outputs, with defaults and casts.
	Row        []expr.Expr
	OnConflict *OnConflict
	Returning  []Target
	// Fills says that the table is new, as under CREATE TABLE AS, so that nothing in Source reads it.
	Fills bool
}

// Update is UPDATE. In RETURNING, the table's columns are those of the new row.
type Update struct {
	With      []*CTE
	Table     *Destination
	From      []FromItem
	Where     expr.Expr
	Set       []Assignment // in column order
	Returning []Target
}

// Assignment gives a column a value of its type.
type Assignment struct {
	Column int
	Value  expr.Expr
	// Rows, which only the first assignment of a SET has, are the subqueries that give several columns
	// their values. Each is computed once for a row, as a column that any Value may read.
	Rows []Target
}

// SharedRows returns the Rows of a SET.
func SharedRows(set []Assignment) []Target {
	if len(set) == 0 {
		return nil
	}
	return set[0].Rows
}

// Delete is DELETE.
type Delete struct {
	With      []*CTE
	Table     *Destination
	Using     []FromItem
	Where     expr.Expr
	Returning []Target
}
