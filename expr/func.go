package expr

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// Volatility is pg_proc.provolatile.
type Volatility uint8

// The volatilities, from the most to the least predictable.
const (
	Immutable Volatility = iota
	Stable
	Volatile
)

// Kernel computes a function for the selected rows, of which there is at least one. On entry out
// has the result type's kind, is Span(sel) long and, for a strict function, is NULL where an
// argument is; those rows are not in sel. A kernel that gives numerics may switch out to the scaled
// form, keeping its NULLs.
type Kernel func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error

// Func declares a built-in function once: its overload, its code and its pg_proc row.
// Exactly one of Kernel, NewKernel, Aggregate, Window, NewRows, Compare and Widened says how it runs.
type Func struct {
	OID        types.OID
	Name       string // pg_proc.proname
	Operator   string // the operator that it implements, if any
	Args       []*types.Type
	Variadic   bool // the last of Args may repeat, and is the type of one such argument
	Result     *types.Type
	Volatility Volatility
	Effect     Effect // of a volatile function
	Strict     bool
	// LeaderOnly marks a function that touches the session, so that workers may not call it.
	LeaderOnly bool
	// Parallel is the label that its author gave it, or 0: see Safety.
	Parallel catalog.ParallelSafety
	// ReadsPacked asks for column arguments as stored, with TOAST headers unexpanded.
	ReadsPacked bool
	Arguments
	Collated

	Kernel Kernel
	// NewKernel makes a kernel for one call site and goroutine: it may keep state and see the actual types.
	NewKernel func(site *Call) Kernel
	Aggregate *Aggregate
	Window    WindowFunc
	// InRange is the Kernel of an in_range function, for one row.
	InRange InRange
	// NewRows makes a set-returning function for one call site and goroutine.
	NewRows func(site *Call) RowSource
	// Columns names the result's columns, for a set-returning function that has several.
	Columns []ResultColumn
	// Expected is what a column definition list says of a result of type record. Such a call has a Func of its own.
	Expected *types.RecordShape
	// Compare marks a B-tree comparison. The binder makes it a Compare node.
	Compare CompareOp
	// Widened marks a cross-type operator. The binder casts the arguments and uses that one instead.
	Widened *Func
	// Saturating stands in for a cast that widens such an argument, and orders what is out of range instead of failing.
	Saturating *Func
	// Routine is nil for a built-in.
	Routine *Routine
	// Extension is the one that has the function as a member, or 0. Registry.Add sets it.
	Extension types.OID
}

// ResultColumn is an OUT parameter.
type ResultColumn struct {
	Name string
	Type *types.Type
}

// RowSource yields the rows of a set-returning function.
type RowSource interface {
	// Start begins a new set. A strict function is not started with a NULL.
	Start(env *Env, args []types.Value) error
	// Next resets out, one vector for each result column, to at most limit rows. It returns 0 at the end.
	Next(env *Env, limit int, out []*types.Vector) (int, error)
}

// Aggregate says how an aggregate function runs.
type Aggregate struct {
	// New makes an accumulator with no groups, given the actual argument and result types.
	New func(args []*types.Type, result *types.Type) Accumulator
	// StateTypes gives the columns of a partial result. It is nil if partial results cannot be merged.
	StateTypes func(args []*types.Type) []*types.Type
	// Collects marks an aggregate whose state grows with each row. It has StateTypes.
	Collects bool
	// Under, unless nil, returns the aggregate for values in another order.
	Under func(types.Order) *Aggregate
	// OrderedSet stands in for all of the above if the aggregate is called with WITHIN GROUP.
	OrderedSet *OrderedSet
}

// Accumulator holds one aggregate's state for many groups, numbered from 0.
//
// In Update and Merge, groups[row] is the group of each selected row; nil means that all are in
// group 0. For a strict aggregate, rows with a NULL argument are not given to Update.
type Accumulator interface {
	// Resize sets the number of groups. New ones have seen no row, and 0 forgets everything.
	Resize(groups int)
	// Bytes is about the memory that the groups hold. It takes constant time.
	Bytes() int
	Update(env *Env, groups []int32, args []*types.Vector, sel types.Selection) error
	// Merge adds partial results, as Partial gave them.
	Merge(env *Env, groups []int32, states []*types.Vector, sel types.Selection) error
	// Partial resets states to the partial results of the groups from first up to end.
	Partial(first, end int, states []*types.Vector) error
	// Final resets out to the results of the groups from first up to end.
	Final(env *Env, first, end int, out *types.Vector) error
}

// CastContext is where a cast applies without being written.
type CastContext uint8

// The contexts, each including those before it.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

// CastRule is a row of pg_cast. Func is nil if the value needs no conversion. As in PostgreSQL, a
// rule from a type to itself applies a type modifier: its Func takes the value, the modifier and
// perhaps whether the cast is explicit.
type CastRule struct {
	Source, Target *types.Type
	Context        CastContext
	Func           *Func
}

// Family is a group of built-ins that are declared together.
type Family struct {
	Funcs []*Func
	Casts []CastRule // their functions are in Funcs too
}
