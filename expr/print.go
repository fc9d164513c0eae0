package expr

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// Printer writes expressions as SQL, the way that EXPLAIN and pg_get_expr do.
type Printer struct {
	Style *types.Style
	// Column returns a column's name, quoted and qualified as needed.
	Column func(ColumnID) string
	// Subquery returns the whole of a subquery expression, in parentheses.
	Subquery func(*Subquery) string
	// Pretty leaves out the parentheses that psql's \d does.
	Pretty bool
	// Params, unless nil, names $1 and on.
	Params []string
	// Indent, unless nil, is the level of indentation, and has CASE written on several lines.
	Indent *int
	// IsComputed, unless nil, reports whether Column writes an expression rather than a name.
	IsComputed func(ColumnID) bool
	// Merged, unless nil, may return the name of a column that a COALESCE stands for.
	Merged func(*Coalesce) string
	// RowComparisons has what some conditions are to be written as.
	RowComparisons map[Expr]*RowComparison
}

// Print returns e as SQL.
func (p *Printer) Print(e Expr) string {
	w := writer{Printer: p}
	w.expr(e)
	return TrimLines(w.String())
}

// PrintItem is Print for an item of a list, in which a bare t.* would stand for all of t's columns.
func (p *Printer) PrintItem(e Expr) string { return p.AsItem(p.Print(e), e) }

// AsItem is PrintItem for an expression that has been printed.
func (p *Printer) AsItem(sql string, e Expr) string {
	w := writer{Printer: p}
	if w.write(sql); strings.HasSuffix(sql, ".*") {
		w.label(TypeOf(e))
	}
	return w.String()
}

type writer struct {
	*Printer
	strings.Builder
}

func (w *writer) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// expr writes e in a place that is already delimited.
func (w *writer) expr(e Expr) { w.enclosedIf(!w.Pretty && isOperation(e), e) }

// operand writes e as an operand of parent.
func (w *writer) operand(e, parent Expr) {
	if w.Pretty && w.RowComparisons[e] != nil {
		w.list("(", []Expr{e}, ")")
		return
	}
	if cast, ok := e.(*Cast); ok && w.Pretty && !IsCollate(e) {
		w.enclosedIf(isOperation(cast.Arg) && logicLevel(parent) == 0, e)
		return
	}
	w.enclosedIf(isOperation(e) && (!w.Pretty || !bindsTighter(e, parent)), e)
	w.keepWhole(e)
}

func (w *writer) enclosedIf(enclose bool, e Expr) {
	if written := w.RowComparisons[e]; written != nil {
		w.rowComparison(written)
		return
	}
	if enclose {
		w.write("(")
		defer w.write(")")
	}
	w.bare(e)
}

// isOperation reports whether e is written with an operator, and so may need parentheses.
func isOperation(e Expr) bool {
	switch e := e.(type) {
	case *Compare, *And, *Or, *Not, *IsNull, *FieldsNull, *IsBool, *Quantified:
		return true
	case *Call:
		return e.Syntax == OperatorSyntax
	}
	return IsCollate(e)
}

// bindsTighter reports whether PostgreSQL's pretty form has no parentheses around an operation
// inside parent. It relies only on the precedences that everyone knows.
func bindsTighter(e, parent Expr) bool {
	if level := logicLevel(parent); level > 0 {
		_, quantified := e.(*Quantified)
		own := logicLevel(e)
		return !quantified && (own == 0 || own >= level && level != notLevel)
	}
	own, outer := arithmeticLevel(e), arithmeticLevel(parent)
	return outer > 0 && (own > outer || own == outer && e == parent.(*Call).Args[0] && e != parent.(*Call).Args[1])
}

const orLevel, andLevel, notLevel = 1, 2, 3

func logicLevel(e Expr) int {
	switch e := e.(type) {
	case *Or:
		return orLevel
	case *And:
		return andLevel
	case *Not:
		return notLevel
	case *Compare:
		if e.Op == NotDistinct {
			return notLevel
		}
	}
	return 0
}

func arithmeticLevel(e Expr) int {
	if call, ok := e.(*Call); ok && call.Syntax == OperatorSyntax && len(call.Args) == 2 {
		switch call.Func.Operator {
		case "+", "-":
			return 1
		case "*", "/", "%":
			return 2
		}
	}
	return 0
}

// bare writes e without parentheses of its own.
func (w *writer) bare(e Expr) {
	if keyword := ValueKeyword(e); keyword != "" {
		w.write(keyword)
		return
	}
	switch e := e.(type) {
	case *Column:
		w.write(w.Column(e.ID))
	case *Const:
		w.constant(e, true)
	case *Param:
		if w.Params != nil {
			w.write(w.Params[e.Index])
		} else {
			w.write("$", strconv.Itoa(e.Index+1))
		}
	case *Operand:
		w.write("CASE_TEST_EXPR")
	case *Call:
		w.call(e)
	case *Case:
		w.caseOf(e)
	case *Coalesce:
		w.coalesce(e)
	case *NullIf:
		w.list("NULLIF(", []Expr{e.Arg, comparand(e.Equal)}, ")")
	case *Extremum:
		w.list(choose(e.Greatest, "GREATEST(", "LEAST("), e.Args, ")")
	case *Cast:
		if IsCollate(e) {
			w.collate(e)
		} else {
			w.cast(e.Arg, e.Typed)
		}
	case *Array:
		if w.list("ARRAY[", e.Elements, "]"); len(e.Elements) == 0 {
			w.label(e.Typed)
		}
	case *Subscript:
		w.subscript(e)
	case *Row:
		w.row(e)
	case *Field:
		w.field(e)
	case *Assign:
		w.assign(e)
	case *Subquery:
		w.write(w.Subquery(e))
	default:
		w.predicate(e)
	}
}

func (w *writer) predicate(e Expr) {
	switch e := e.(type) {
	case *Compare:
		if e.Op == NotDistinct {
			w.bare(&Not{Arg: &Compare{Op: Distinct, Left: e.Left, Right: e.Right}})
		} else {
			w.infix(e, w.comparison(e.Op, e.Left), withoutWidening(e.Left, e.Right))
		}
	case *And:
		w.infix(e, "AND", e.Args)
	case *Or:
		w.infix(e, "OR", e.Args)
	case *Not:
		w.write("NOT ")
		w.operand(e.Arg, e)
	case *IsNull:
		if w.operand(e.Arg, e); e.Arg.Type().IsRecord() {
			w.write(choose(e.Not, " IS DISTINCT FROM NULL", " IS NOT DISTINCT FROM NULL"))
		} else {
			w.write(choose(e.Not, " IS NOT NULL", " IS NULL"))
		}
	case *FieldsNull:
		w.operand(e.Arg, e)
		w.write(choose(e.Not, " IS NOT NULL", " IS NULL"))
	case *IsBool:
		w.operand(e.Arg, e)
		w.write(choose(e.Not, " IS NOT ", " IS "), choose(e.Value, "TRUE", "FALSE"))
	case *Quantified:
		w.quantified(e)
	default:
		panic(unhandled(e))
	}
}

func choose(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (w *writer) list(opening string, list []Expr, closing string) {
	w.write(opening)
	for i, e := range list {
		w.write(choose(i > 0, ", ", ""))
		w.expr(e)
	}
	w.write(closing)
}

func (w *writer) infix(parent Expr, symbol string, operands []Expr) {
	for i, e := range operands {
		if i > 0 {
			w.write(" ", symbol, " ")
		}
		w.operand(e, parent)
	}
}

func (w *writer) quantified(e *Quantified) {
	symbol := w.comparison(e.Op, e.Left)
	if e.Func != nil {
		symbol = w.operator(e.Func.Operator, e.Func.Extension)
	}
	w.operand(e.Left, e)
	w.write(" ", symbol, choose(e.All, " ALL (", " ANY ("))
	// Without a cast, a subquery that gives an array would be read as one that gives elements.
	if sub, ok := e.Array.(*Subquery); ok && sub.Kind == ScalarSubquery {
		w.list("(", []Expr{sub}, ")")
		w.label(sub.Typed)
	} else {
		w.expr(castAsWhole(e.Array))
	}
	w.write(")")
}

func (w *writer) caseOf(e *Case) {
	w.keyword("CASE", 0, caseIndent)
	if e.Subject != nil {
		w.write(" ")
		w.expr(e.Subject)
	}
	for _, when := range e.Whens {
		if e.Subject != nil {
			when.Condition = comparand(when.Condition)
		}
		w.keyword("WHEN ", 0, 0)
		w.expr(when.Condition)
		w.write(" THEN ")
		w.expr(when.Result)
	}
	w.keyword("ELSE ", 0, 0)
	w.expr(e.Else)
	w.keyword("END", -caseIndent, 0)
}

// comparand returns what an equality compares Operand with.
func comparand(equal Expr) Expr {
	switch e := equal.(type) {
	case *Compare:
		return e.Right
	case *Call:
		if e.Syntax == OperatorSyntax {
			return e.Args[len(e.Args)-1]
		}
	}
	return equal
}

func (w *writer) subscript(e *Subscript) {
	named, column := e.Array.(*Column)
	column = column && (w.IsComputed == nil || !w.IsComputed(named.ID))
	_, field := e.Array.(*Field)
	w.enclosedIf(!column && !field, e.Array)
	for dim, upper := range e.Upper {
		w.write("[")
		if e.Slice {
			if lower := e.Lower[dim]; lower != nil {
				w.expr(lower)
			}
			w.write(":")
		}
		if upper != nil {
			w.expr(upper)
		}
		w.write("]")
	}
}

func (w *writer) label(t Typed) { w.write("::", TypeName(w.Style.Names, t)) }

// constant writes a literal and, if labelled, any cast that it needs to be read as its type.
func (w *writer) constant(e *Const, labelled bool) {
	text, selfEvident := "NULL", false
	if !e.Value.Null {
		style := *w.Style
		style.ExtraFloatDigits = 1 // every digit that it takes to read the same value back
		text = string(w.newest(e.Typ).IO.Format(&style, nil, e.Value))
		switch unsigned := text != "" && '0' <= text[0] && text[0] <= '9'; {
		case e.Typ == types.Bool:
			text, selfEvident = strconv.FormatBool(e.Value.Bool()), true
		case e.Typ == types.Int4 && unsigned, e.Typ == types.Numeric && unsigned && strings.Contains(text, "."):
			selfEvident = e.Mod == types.NoTypmod
		default:
			text = quoteString(text)
		}
	}
	if w.write(text); labelled && !selfEvident && e.Typ != types.Unknown {
		w.label(e.Typed)
	}
}
