package expr

import "slices"

// Equal reports whether two expressions, either of which may be nil, have the same structure.
// How a call or a cast was written makes no difference.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	return a != nil && b != nil && TypeOf(a) == TypeOf(b) && sameNode(a, b)
}

func equalLists(a, b []Expr) bool { return slices.EqualFunc(a, b, Equal) }

func equalWhens(a, b When) bool { return Equal(a.Condition, b.Condition) && Equal(a.Result, b.Result) }

func sameNode(a, b Expr) bool {
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.ID == b.ID
	case *Const:
		b, ok := b.(*Const)
		return ok && (a.Value == b.Value || a.Value.Null && b.Value.Null)
	case *Param:
		b, ok := b.(*Param)
		return ok && a.Index == b.Index
	case *Operand:
		_, ok := b.(*Operand)
		return ok
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func.Same(b.Func) && equalLists(a.Args, b.Args)
	case *Case:
		b, ok := b.(*Case)
		return ok && Equal(a.Subject, b.Subject) && slices.EqualFunc(a.Whens, b.Whens, equalWhens) && Equal(a.Else, b.Else)
	case *Coalesce:
		b, ok := b.(*Coalesce)
		return ok && equalLists(a.Args, b.Args)
	case *NullIf:
		b, ok := b.(*NullIf)
		return ok && Equal(a.Arg, b.Arg) && Equal(a.Equal, b.Equal)
	case *Extremum:
		b, ok := b.(*Extremum)
		return ok && a.Greatest == b.Greatest && a.Collator == b.Collator && equalLists(a.Args, b.Args)
	case *Cast:
		b, ok := b.(*Cast)
		return ok && a.Method == b.Method && a.Collation == b.Collation && Equal(a.Arg, b.Arg) && Equal(a.Element, b.Element)
	case *Array:
		b, ok := b.(*Array)
		return ok && equalLists(a.Elements, b.Elements)
	case *Subscript:
		b, ok := b.(*Subscript)
		return ok && a.Slice == b.Slice && Equal(a.Array, b.Array) && equalLists(a.Lower, b.Lower) && equalLists(a.Upper, b.Upper)
	case *Row:
		b, ok := b.(*Row)
		return ok && slices.Equal(a.Shape.Fields, b.Shape.Fields) && equalLists(a.Fields, b.Fields)
	case *Field:
		b, ok := b.(*Field)
		return ok && a.Index == b.Index && Equal(a.Arg, b.Arg)
	case *Assign:
		b, ok := b.(*Assign)
		return ok && a.Field == b.Field && a.Slice == b.Slice && Equal(a.Container, b.Container) &&
			equalLists(a.Lower, b.Lower) && equalLists(a.Upper, b.Upper) && Equal(a.Value, b.Value)
	case *Subquery:
		b, ok := b.(*Subquery)
		return ok && a.Kind == b.Kind && a.Body == b.Body && equalLists(a.Args, b.Args) &&
			slices.Equal(a.Params, b.Params) && Equal(a.Test, b.Test)
	}
	return samePredicate(a, b)
}

func samePredicate(a, b Expr) bool {
	switch a := a.(type) {
	case *Compare:
		b, ok := b.(*Compare)
		return ok && a.Op == b.Op && Equal(a.Left, b.Left) && Equal(a.Right, b.Right)
	case *And:
		b, ok := b.(*And)
		return ok && equalLists(a.Args, b.Args)
	case *Or:
		b, ok := b.(*Or)
		return ok && equalLists(a.Args, b.Args)
	case *Not:
		b, ok := b.(*Not)
		return ok && Equal(a.Arg, b.Arg)
	case *IsNull:
		b, ok := b.(*IsNull)
		return ok && a.Not == b.Not && Equal(a.Arg, b.Arg)
	case *FieldsNull:
		b, ok := b.(*FieldsNull)
		return ok && a.Not == b.Not && Equal(a.Arg, b.Arg)
	case *IsBool:
		b, ok := b.(*IsBool)
		return ok && a.Value == b.Value && a.Not == b.Not && Equal(a.Arg, b.Arg)
	case *Quantified:
		b, ok := b.(*Quantified)
		return ok && a.Op == b.Op && a.Func.Same(b.Func) && a.All == b.All && Equal(a.Left, b.Left) && Equal(a.Array, b.Array)
	}
	panic(unhandled(a))
}
