package expr

import (
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// Expr is a bound expression: every name is resolved and every cast is explicit. It is immutable.
type Expr interface {
	Type() *types.Type
	Typmod() int32
	exprNode()
}

// Typed is the type of an expression.
type Typed struct {
	Typ *types.Type
	Mod int32
}

// Of returns t without a type modifier.
func Of(t *types.Type) Typed { return Typed{t, types.NoTypmod} }

// TypeOf returns the type and modifier of e.
func TypeOf(e Expr) Typed { return Typed{e.Type(), e.Typmod()} }

// Type returns the type.
func (t Typed) Type() *types.Type { return t.Typ }

// Typmod returns the type modifier.
func (t Typed) Typmod() int32 { return t.Mod }
func (Typed) exprNode()       {}

type predicate struct{}

func (predicate) Type() *types.Type { return types.Bool }
func (predicate) Typmod() int32     { return types.NoTypmod }
func (predicate) exprNode()         {}

// ColumnID names a column or a computed value. It is unique in a statement, subqueries included.
type ColumnID int32

// Column reads a column of the input. One that the input lacks belongs to an enclosing query or
// to the outer side of a nested loop, and is read from Env.Outer.
type Column struct {
	Typed
	ID ColumnID
}

// Const is a constant.
type Const struct {
	Typed
	Value types.Value
}

// Param is Env.Params[Index]: $1 has index 0.
type Param struct {
	Typed
	Index int
}

// Syntax is how a call was written, and so how it is printed.
type Syntax uint8

// The syntaxes of a call.
const (
	FunctionSyntax Syntax = iota
	OperatorSyntax
	ExplicitCastSyntax
	ImplicitCastSyntax
	KeywordSyntax // CURRENT_DATE, EXTRACT(... FROM ...) and the like
)

// Call applies a function, an operator or a cast function. Variadic arguments are listed singly.
type Call struct {
	Typed
	Func   *Func
	Args   []Expr
	Syntax Syntax
}

// CompareOp is a comparison in a type's B-tree order.
type CompareOp uint8

// The comparisons. Only the last two treat NULL as a value.
const (
	Eq CompareOp = iota + 1
	Ne
	Lt
	Le
	Gt
	Ge
	Distinct
	NotDistinct
)

// Compare compares two values of one type.
type Compare struct {
	predicate
	Op          CompareOp
	Left, Right Expr
}

// And is true if all its arguments are. Each sees only the rows that those before left undecided.
type And struct {
	predicate
	Args []Expr
}

// Or is true if any argument is. Each sees only the rows that those before left undecided.
type Or struct {
	predicate
	Args []Expr
}

// Not negates its argument.
type Not struct {
	predicate
	Arg Expr
}

// IsNull is IS [NOT] NULL, and IS [NOT] UNKNOWN.
type IsNull struct {
	predicate
	Arg Expr
	Not bool
}

// IsBool is IS [NOT] TRUE and IS [NOT] FALSE.
type IsBool struct {
	predicate
	Arg        Expr
	Value, Not bool
}

// Quantified is Left op ANY (Array) or ALL (Array), and so also IN with a list. The operator is
// Op, and the elements then have Left's type, unless Func is set.
type Quantified struct {
	predicate
	Op          CompareOp
	Func        *Func
	All         bool
	Left, Array Expr
}

// Case is CASE. If it has a Subject, the conditions read it through Operand. Else is never nil.
type Case struct {
	Typed
	Subject Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// Operand is the subject of the innermost Case or NullIf, or the element of the innermost Cast.
type Operand struct{ Typed }

// Coalesce is the first argument that is not NULL. Later ones are not evaluated.
type Coalesce struct {
	Typed
	Args []Expr
}

// NullIf is Arg, or NULL where Equal, which reads Arg through Operand, is true.
type NullIf struct {
	Typed
	Arg, Equal Expr
}

// Extremum is GREATEST or LEAST.
type Extremum struct {
	Typed
	Greatest bool
	Args     []Expr
	Collator collation.Collator
}

// CastMethod is how a Cast converts. A cast that has a function is a Call.
type CastMethod uint8

// The cast methods.
const (
	Relabel    CastMethod = iota // the value stays as it is
	ViaText                      // the source's text form is parsed as the target type
	ByElements                   // Element converts each element of an array
)

// Cast converts Arg without a cast function.
type Cast struct {
	Typed
	Method   CastMethod
	Arg      Expr
	Element  Expr // reads the element through Operand
	Explicit bool
	// Collation, unless 0, makes it a COLLATE clause, which only the binder heeds.
	Collation types.OID
}

// Array is ARRAY[...]. Elements that are arrays themselves add a dimension.
type Array struct {
	Typed
	Elements []Expr
}

// Subscript is an element of an array, or with Slice a part of it. Array may also be jsonb, whose
// subscripts are int4 or text, or a name.
type Subscript struct {
	Typed
	Array Expr
	Slice bool
	// Upper has an int4 for each dimension, and Lower too in a slice. A bound left out is nil.
	Lower, Upper []Expr
}

// SubqueryKind is what a Subquery makes of its rows.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	AnySubquery
	AllSubquery
	ArraySubquery
)

// SubqueryBody is a query at some stage: bound, logical or planned.
type SubqueryBody interface{ SubqueryBody() }

// Subquery is a query inside an expression. Its only children are Args: Body and Test are evaluated
// by the executor, with each argument's value in the column of the same place in Params.
type Subquery struct {
	Typed
	Kind SubqueryKind
	Body SubqueryBody
	// Args starts as the left side of ANY or ALL. The planner adds the outer columns that Body reads.
	Args   []Expr
	Params []ColumnID
	// Test is the condition of ANY or ALL, over Params and Body's output columns.
	Test Expr
	// Operator is the operator of Test, as it was written.
	Operator string
}
