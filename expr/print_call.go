package expr

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

func (w *writer) call(e *Call) {
	switch {
	case e.Func.Routine != nil:
		w.routineCall(e)
	case e.Syntax == OperatorSyntax && len(e.Args) == 1:
		w.write(w.operator(e.Func.Operator, e.Func.Extension), " ")
		w.operand(e.Args[0], e)
	case e.Syntax == OperatorSyntax:
		w.infix(e, w.operator(e.Func.Operator, e.Func.Extension), withoutWidening(e.Args[0], e.Args[1]))
	case e.Syntax == ExplicitCastSyntax || e.Syntax == ImplicitCastSyntax:
		w.cast(e.Args[0], e.Typed)
	case e.Syntax == KeywordSyntax && w.keywordCall(e):
	case e.Func.OID >= catalog.FirstHostOID:
		w.hostCall(e)
	case e.Func.Gathers:
		w.gatheringCall(e)
	default:
		w.list(FuncName(w.Style, e.Func)+"(", e.Args, ")")
	}
}

// castArg returns what e converts, or nil if it is not a cast.
func castArg(e Expr) Expr {
	switch e := e.(type) {
	case *Cast:
		return e.Arg
	case *Call:
		if e.Syntax == ExplicitCastSyntax || e.Syntax == ImplicitCastSyntax {
			return e.Args[0]
		}
	}
	return nil
}

func (w *writer) cast(arg Expr, target Typed) {
	// A cast to a type with a modifier takes two steps, which were written as one.
	secondStep := TypeOf(arg) == Of(target.Typ)
	if literal, ok := arg.(*Const); ok && secondStep {
		w.constant(literal, false)
		w.label(target)
		return
	}
	if first := castArg(arg); first != nil && secondStep && !IsCollate(arg) {
		arg = first
	}
	if base, ok := arg.(*Cast); ok && base.Method == Relabel && !IsCollate(base) && base.Arg.Type().Form == types.Domain && base.Typ == base.Arg.Type().Underlying() {
		arg = base.Arg // Every cast from a domain starts so.
	}
	if w.Pretty {
		w.enclosedIf(isOperation(arg), arg)
	} else {
		w.list("(", []Expr{arg}, ")")
	}
	w.label(target)
}

// withoutWidening returns an operator's operands without the cast that the binder puts in where
// PostgreSQL has an operator for the two types.
func withoutWidening(left, right Expr) []Expr {
	if narrow := widened(left, right.Type()); narrow != nil {
		return []Expr{narrow, right}
	}
	if narrow := widened(right, left.Type()); narrow != nil {
		return []Expr{left, narrow}
	}
	return []Expr{left, right}
}

// widened returns the narrower value of the same family that e implicitly casts to t, or nil.
func widened(e Expr, t *types.Type) Expr {
	call, ok := e.(*Call)
	if !ok || call.Syntax != ImplicitCastSyntax || call.Typ != t {
		return nil
	}
	switch source := call.Args[0].Type(); {
	case (source == types.Int2 || source == types.Int4) && (t == types.Int4 || t == types.Int8),
		source == types.Float4 && t == types.Float8,
		(source == types.Date || source == types.Timestamp) && t.Category == types.CategoryDateTime && t != source:
		return call.Args[0]
	}
	return nil
}

// keywordCall writes a call in the SQL standard's own syntax, if it has one.
func (w *writer) keywordCall(e *Call) bool {
	switch name, args := e.Func.Name, e.Args; name {
	case "pg_collation_for":
		w.list("COLLATION FOR (", args, ")")
	case "extract":
		field, ok := args[0].(*Const)
		if !ok {
			return false
		}
		w.list("EXTRACT("+types.QuoteIdentifier(field.Value.Str)+" FROM ", args[1:], ")")
	case "substring":
		w.phrase(args, "SUBSTRING(", choose(len(args) == 3 && args[1].Type() == types.Text, " SIMILAR ", " FROM "),
			choose(args[1].Type() == types.Text, " ESCAPE ", " FOR "))
	case "overlay":
		w.phrase(args, "OVERLAY(", " PLACING ", " FROM ", " FOR ")
	case "position":
		w.phrase([]Expr{args[1], args[0]}, "POSITION((", ") IN (")
		w.write(")")
	case "btrim", "ltrim", "rtrim":
		opening := "TRIM(" + map[string]string{"btrim": "BOTH ", "ltrim": "LEADING ", "rtrim": "TRAILING "}[name]
		if len(args) == 1 {
			w.phrase(args, opening+"FROM ")
		} else {
			w.phrase([]Expr{args[1], args[0]}, opening, " FROM ")
		}
	case "timezone":
		w.write("(")
		w.infix(e, "AT TIME ZONE", []Expr{args[1], args[0]})
		w.write(")")
	default:
		return false
	}
	return true
}

// phrase writes each argument after its words, and closes the parenthesis that the first opens.
func (w *writer) phrase(args []Expr, words ...string) {
	for i, arg := range args {
		w.write(words[i])
		w.expr(arg)
	}
	w.write(")")
}
