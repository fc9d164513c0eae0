package expr

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// caseIndent is how far the branches of a CASE are to the right of it.
const caseIndent = 4

// NewLine starts a line at a level of indentation, and some columns more. As in PostgreSQL, deep levels count for less.
func NewLine(level, more int) string {
	const limit, divisor = 40, 4
	if level >= limit {
		level = (limit + (level-limit)/divisor) % limit
	}
	return "\n" + strings.Repeat(" ", max(level, 0)+more)
}

// TrimLines drops the spaces at the ends of lines, except within quotes.
func TrimLines(sql string) string {
	if !strings.Contains(sql, " \n") {
		return sql
	}
	trimmed := make([]byte, 0, len(sql))
	var quote byte
	for _, c := range []byte(sql) {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case c == '\n':
			for len(trimmed) > 0 && trimmed[len(trimmed)-1] == ' ' {
				trimmed = trimmed[:len(trimmed)-1]
			}
		}
		trimmed = append(trimmed, c)
	}
	return string(trimmed)
}

// keyword writes a word of CASE, on a line of its own if the printer indents.
func (w *writer) keyword(word string, before, after int) {
	if w.Indent == nil {
		w.write(choose(word == "CASE", "", " "), word)
		return
	}
	*w.Indent += before
	w.write(NewLine(*w.Indent, 0), word)
	*w.Indent += after
}

// RowComparison is how an ordering comparison of two rows was written. The binder spells it out field by field.
type RowComparison struct {
	Operator    string
	Left, Right []Expr
}

func (w *writer) rowComparison(written *RowComparison) {
	left, right := make([]Expr, len(written.Left)), make([]Expr, len(written.Left))
	for i := range left {
		operands := withoutWidening(written.Left[i], written.Right[i])
		left[i], right[i] = operands[0], operands[1]
	}
	w.list("(ROW(", left, ") "+written.Operator)
	w.list(" ROW(", right, "))")
}

func (w *writer) coalesce(e *Coalesce) {
	if w.Merged != nil {
		if name := w.Merged(e); name != "" {
			w.write(name)
			return
		}
	}
	w.list("COALESCE(", e.Args, ")")
}

// castAsWhole returns a list of varchar values as IN first made it. Reading it back has moved the cast to each element.
func castAsWhole(e Expr) Expr {
	list, ok := e.(*Array)
	if !ok || list.Typ != types.Text.Array || len(list.Elements) < 2 {
		return e
	}
	inner := &Array{Typed: Of(types.Varchar.Array)}
	for _, element := range list.Elements {
		if castArg(element) == nil || castArg(element).Type() != types.Varchar {
			return e
		}
		inner.Elements = append(inner.Elements, castArg(element))
	}
	return &Cast{Typed: list.Typed, Arg: inner}
}

// WithoutCast returns what e converts, or e if it is no cast.
func WithoutCast(e Expr) Expr {
	if arg := castArg(e); arg != nil {
		return arg
	}
	return e
}

// ValueKeyword spells CURRENT_DATE or one of its like, with any precision. It is "" for anything else.
func ValueKeyword(e Expr) string {
	call, ok := WithoutCast(e).(*Call)
	if !ok || call.Syntax != KeywordSyntax || len(call.Args) > 0 {
		return ""
	}
	keyword := strings.ToUpper(call.Func.Name)
	switch {
	case Expr(call) == e:
		return keyword
	case e.Type() == call.Typ && e.Typmod() != types.NoTypmod:
		return keyword + "(" + strconv.Itoa(int(e.Typmod())) + ")"
	}
	return ""
}
