// Package syntax parses PL/pgSQL into a tree whose variables are resolved to slots.
//
// It finds only where embedded SQL begins and ends: package parser parses that, at once if the body is
// being validated and otherwise at its first use. Nesting is bounded, so a tree may be walked by
// recursion. The positions of errors are in the body.
//
// This package is internal to pgcalf; its API may change.
package syntax

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Program is the body of a function or of DO.
type Program struct {
	Body      *Block
	Variables []*Variable // by slot
	// The options, as written. They are empty if the settings decide.
	VariableConflict, PrintStrictParams string
}

// Stmt is a statement.
type Stmt interface{ Where() *Place }

// Place is how the CONTEXT of an error describes a statement.
type Place struct {
	Line int
	Kind string
}

// Where returns p.
func (p *Place) Where() *Place { return p }

// Block is DECLARE, BEGIN, EXCEPTION and END.
type Block struct {
	Place
	Scope     *Scope
	Variables []*Variable
	Body      []Stmt
	Handlers  []Handler
	// SQLState and SQLErrm are set if there are handlers.
	SQLState, SQLErrm *Variable
}

// Handler is one WHEN of an EXCEPTION section.
type Handler struct {
	Codes  []pgerr.Code
	Others bool
	Body   []Stmt
}

// Target is a variable, or one field of it, that takes a value.
type Target struct {
	*Variable
	Field string
}

// Into is where a row goes: to one variable as a whole if that is Whole, or else to one target for each column.
type Into struct {
	Targets []Target
	Whole   bool
	Strict  bool
}

// Assign is an assignment.
type Assign struct {
	Place
	Target Target
	// Partial says that only a part of Target is assigned. Value then selects two columns: that part,
	// and what it is given.
	Partial bool
	Value   *SQL
}

// Branch is statements with their condition.
type Branch struct {
	Condition *SQL
	Body      []Stmt
}

// Choice is IF or CASE. The conditions of a CASE with a Subject read its value from Holder.
type Choice struct {
	Place
	Subject    *SQL
	Holder     *Variable
	Branches   []Branch
	Else       []Stmt
	Exhaustive bool // it is an error if no branch is taken
}

// Loop is LOOP, or with a Condition WHILE. It is part of the other loops too.
type Loop struct {
	Place
	Scope     *Scope
	Condition *SQL
	Body      []Stmt
}

// ForRange is FOR over integers.
type ForRange struct {
	Loop
	Counter      *Variable
	From, To, By *SQL
	Reverse      bool
}

// ForQuery is FOR over the rows of a query.
type ForQuery struct {
	Loop
	Into  *Into
	Query Query
}

// ForCursor is FOR over a bound cursor.
type ForCursor struct {
	Loop
	Into *Into
	Open *Open
}

// ForEach is FOREACH.
type ForEach struct {
	Loop
	Into  *Into
	Slice int
	Array *SQL
}

// Exit is EXIT or CONTINUE.
type Exit struct {
	Place
	Target    *Scope
	Continue  bool
	Condition *SQL
}

// Return is RETURN or RETURN NEXT.
type Return struct {
	Place
	Next  bool
	Value *SQL
}

// ReturnQuery is RETURN QUERY.
type ReturnQuery struct {
	Place
	Query Query
}

// Query is a statement, or if it is Dynamic an expression that gives the text of one.
type Query struct {
	SQL     *SQL
	Dynamic bool
	Using   []*SQL
}

// Execute is a SQL statement, PERFORM or EXECUTE.
type Execute struct {
	Place
	Query   Query
	Into    *Into
	Perform bool
}

// Call is CALL or DO, which may end the transaction.
type Call struct {
	Place
	SQL *SQL
}

// Raise is RAISE. With no Code, Format or Options, it raises the error being handled again.
type Raise struct {
	Place
	Level     string
	Code      pgerr.Code
	Condition string   // how Code was written
	Format    []string // the text around the placeholders
	Args      []*SQL
	Options   []RaiseOption
}

// RaiseOption is an item of RAISE's USING. Its name is in upper case.
type RaiseOption struct {
	Name  string
	Value *SQL
}

// Assert is ASSERT.
type Assert struct {
	Place
	Condition, Message *SQL
}

// GetDiagnostics is GET DIAGNOSTICS.
type GetDiagnostics struct {
	Place
	Stacked bool
	Items   []DiagnosticsItem
}

// DiagnosticsItem is one assignment of GET DIAGNOSTICS. Its name is in upper case.
type DiagnosticsItem struct {
	Target Target
	Name   string
}

// Cursor is what a declaration binds a cursor variable to.
type Cursor struct {
	Scroll Scroll
	Params []*Variable
	Query  *SQL
}

// Scroll is whether a cursor was said to scroll.
type Scroll uint8

// The choices of Scroll.
const (
	ScrollIfCheap Scroll = iota
	WithScroll
	NoScroll
)

// Open is OPEN. Args has a value for each parameter of a bound cursor.
type Open struct {
	Place
	Cursor *Variable
	Scroll Scroll
	Args   []*SQL
	Query  Query
}

// Fetch is FETCH, or without Into MOVE. Count, unless nil, takes the place of HowMany.
type Fetch struct {
	Place
	Cursor    *Variable
	Direction pg.FetchDirection
	HowMany   int64
	Count     *SQL
	Into      *Into
}

// Close is CLOSE.
type Close struct {
	Place
	Cursor *Variable
}

// EndTransaction is COMMIT or ROLLBACK.
type EndTransaction struct {
	Place
	Commit, Chain bool
}

// Variable is a parameter or a declared variable.
type Variable struct {
	Name string
	// Type has no Typ if the variable takes the type of each value that it is given.
	Type expr.Typed
	// Collation is what it was declared with, or else what the arguments of the call have.
	Collation types.Collation
	// Shape is the fields of a record that may have no others: the %ROWTYPE of a relation with no type.
	Shape             *types.RecordShape
	Slot, Line        int
	Constant, NotNull bool
	Default           *SQL
	Cursor            *Cursor
}
