package query

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Window is an item of the WINDOW clause, or what follows OVER.
type Window struct {
	Name string
	// Base, unless nil, is the window that this one refines. Its keys are repeated here.
	Base        *Window
	PartitionBy []expr.Expr
	OrderBy     []SortExpr
	Frame       Frame
}

// Frame says which rows of its partition a row's functions see.
type Frame struct {
	Written, Between bool // the clause, and its keyword BETWEEN
	Unit             FrameUnit
	Start, End       FrameBound
	Exclude          Exclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

func (u FrameUnit) String() string { return [...]string{"RANGE", "ROWS", "GROUPS"}[u] }

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind    BoundKind
	Offset  expr.Expr  // of Preceding and Following; it reads no column of the query
	InRange *expr.Func // for an offset of RANGE
}

// BoundKind is where a bound lies.
type BoundKind uint8

// The kinds of bound.
const (
	CurrentRow BoundKind = iota
	UnboundedPreceding
	Preceding
	Following
	UnboundedFollowing
)

// Exclusion is what EXCLUDE takes out of a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// WindowCall is a call of a window function, or of an aggregate with OVER.
type WindowCall struct {
	expr.Typed
	ID     expr.ColumnID
	Func   *expr.Func
	Args   []expr.Expr
	Filter expr.Expr
	Window *Window
}

// Inputs lists what the call computes for each row: its arguments and filter.
func (c *WindowCall) Inputs() []expr.Expr {
	if c.Filter == nil {
		return c.Args
	}
	return append(slices.Clip(c.Args), c.Filter)
}

// Text writes the call as far as OVER.
func (c *WindowCall) Text(style *types.Style, print func(expr.Expr) string) string {
	args := joinEach(c.Args, ", ", print)
	if len(c.Args) == 0 && c.Func.Aggregate != nil {
		args = "*"
	}
	sql := expr.FuncName(style, c.Func) + "(" + args + ")"
	if c.Filter != nil {
		sql += " FILTER (WHERE " + print(c.Filter) + ")"
	}
	return sql + " OVER "
}

func (v Visitor) windows(s *Select) {
	for _, call := range s.WindowCalls {
		v.Exprs(call.Inputs()...)
	}
	for _, window := range s.Windows {
		v.Exprs(window.PartitionBy...)
		for _, key := range window.OrderBy {
			v.Exprs(key.Expr)
		}
		v.Exprs(window.Frame.Start.Offset, window.Frame.End.Offset)
	}
}

func (w *writer) windowCall(c *WindowCall) string {
	if c.Window.Name != "" {
		return c.Text(w.Style, w.expr) + types.QuoteIdentifier(c.Window.Name)
	}
	return c.Text(w.Style, w.expr) + w.window(c.Window)
}

func (w *writer) windowClause(s *Select) string {
	named := slices.DeleteFunc(slices.Clone(s.Windows), func(window *Window) bool { return window.Name == "" })
	if len(named) == 0 {
		return ""
	}
	return w.line(2) + "WINDOW " + joinEach(named, ", ", func(window *Window) string {
		return types.QuoteIdentifier(window.Name) + " AS " + w.window(window)
	})
}

func (w *writer) window(window *Window) string {
	var parts []string
	if window.Base != nil {
		parts = append(parts, types.QuoteIdentifier(window.Base.Name))
	} else if len(window.PartitionBy) > 0 {
		parts = append(parts, "PARTITION BY "+joinEach(window.PartitionBy, ", ", w.windowKey))
	}
	if len(window.OrderBy) > 0 && (window.Base == nil || len(window.Base.OrderBy) == 0) {
		parts = append(parts, "ORDER BY "+joinEach(window.OrderBy, ", ", func(key SortExpr) string {
			return w.windowKey(key.Expr) + key.Order.Clause()
		}))
	}
	if window.Frame.Written {
		parts = append(parts, w.frame(window.Frame))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// windowKey encloses a call in parentheses, as PostgreSQL does.
func (w *writer) windowKey(e expr.Expr) string {
	if call, ok := e.(*expr.Call); ok && call.Syntax == expr.FunctionSyntax {
		return "(" + w.expr(e) + ")"
	}
	return w.key(e)
}

func (w *writer) frame(f Frame) string {
	bounds := w.frameBound(f.Start)
	if f.Between {
		bounds = "BETWEEN " + bounds + " AND " + w.frameBound(f.End)
	}
	return f.Unit.String() + " " + bounds + [...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[f.Exclude]
}

func (w *writer) frameBound(b FrameBound) string {
	words := [...]string{"CURRENT ROW", "UNBOUNDED PRECEDING", " PRECEDING", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
	if b.Offset == nil {
		return words
	}
	return w.expr(asWritten(b.Offset)) + words
}
