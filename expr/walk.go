package expr

import (
	"fmt"
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Children yields the direct subexpressions of e.
func Children(e Expr) iter.Seq[Expr] {
	return func(yield func(Expr) bool) {
		eachChild(e, func(child *Expr) bool { return yield(*child) })
	}
}

// eachChild visits the place of each child until visit returns false.
func eachChild(e Expr, visit func(*Expr) bool) bool {
	one := func(child *Expr) bool { return *child == nil || visit(child) }
	list := func(children []Expr) bool {
		for i := range children {
			if !one(&children[i]) {
				return false
			}
		}
		return true
	}
	switch e := e.(type) {
	case *Column, *Const, *Param, *Operand:
		return true
	case *Call:
		return list(e.Args)
	case *Compare:
		return one(&e.Left) && one(&e.Right)
	case *And:
		return list(e.Args)
	case *Or:
		return list(e.Args)
	case *Not:
		return one(&e.Arg)
	case *IsNull:
		return one(&e.Arg)
	case *IsBool:
		return one(&e.Arg)
	case *Quantified:
		return one(&e.Left) && one(&e.Array)
	case *Case:
		more := one(&e.Subject)
		for i := 0; more && i < len(e.Whens); i++ {
			more = one(&e.Whens[i].Condition) && one(&e.Whens[i].Result)
		}
		return more && one(&e.Else)
	case *Coalesce:
		return list(e.Args)
	case *NullIf:
		return one(&e.Arg) && one(&e.Equal)
	case *Extremum:
		return list(e.Args)
	case *Cast:
		return one(&e.Arg) && one(&e.Element)
	case *Array:
		return list(e.Elements)
	case *Subscript:
		return one(&e.Array) && list(e.Lower) && list(e.Upper)
	case *Row:
		return list(e.Fields)
	case *Field:
		return one(&e.Arg)
	case *FieldsNull:
		return one(&e.Arg)
	case *Assign:
		return one(&e.Container) && list(e.Lower) && list(e.Upper) && one(&e.Value)
	case *Subquery:
		return list(e.Args)
	}
	panic(unhandled(e))
}

func unhandled(e Expr) string { return fmt.Sprintf("expr: unhandled node %T", e) }

// Walk visits e and, wherever visit returns true, the children of what it visited. A nil e is skipped.
func Walk(e Expr, visit func(Expr) (descend bool)) {
	if e != nil && visit(e) {
		eachChild(e, func(child *Expr) bool {
			Walk(*child, visit)
			return true
		})
	}
}

// MapChildren returns e with f applied to each child: e itself if nothing changed.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	var buffer [4]Expr
	mapped, changed := buffer[:0], false
	eachChild(e, func(child *Expr) bool {
		replacement := f(*child)
		mapped, changed = append(mapped, replacement), changed || replacement != *child
		return true
	})
	if !changed {
		return e
	}
	e = clone(e)
	eachChild(e, func(child *Expr) bool {
		*child, mapped = mapped[0], mapped[1:]
		return true
	})
	return e
}

// clone copies a node that has children, and the lists that hold them.
func clone(e Expr) Expr {
	switch e := e.(type) {
	case *Call:
		return &Call{e.Typed, e.Func, slices.Clone(e.Args), e.Syntax}
	case *Compare:
		return new(*e)
	case *And:
		return &And{Args: slices.Clone(e.Args)}
	case *Or:
		return &Or{Args: slices.Clone(e.Args)}
	case *Not:
		return new(*e)
	case *IsNull:
		return new(*e)
	case *IsBool:
		return new(*e)
	case *Quantified:
		return new(*e)
	case *Case:
		return &Case{e.Typed, e.Subject, slices.Clone(e.Whens), e.Else}
	case *Coalesce:
		return &Coalesce{e.Typed, slices.Clone(e.Args)}
	case *NullIf:
		return new(*e)
	case *Extremum:
		return &Extremum{e.Typed, e.Greatest, slices.Clone(e.Args), e.Collator}
	case *Cast:
		return new(*e)
	case *Array:
		return &Array{e.Typed, slices.Clone(e.Elements)}
	case *Subscript:
		return &Subscript{e.Typed, e.Array, e.Slice, slices.Clone(e.Lower), slices.Clone(e.Upper)}
	case *Row:
		return &Row{e.Typed, e.Shape, slices.Clone(e.Fields), e.Whole}
	case *Field:
		return new(*e)
	case *FieldsNull:
		return new(*e)
	case *Assign:
		c := *e
		c.Lower, c.Upper = slices.Clone(e.Lower), slices.Clone(e.Upper)
		return &c
	case *Subquery:
		c := *e
		c.Args = slices.Clone(e.Args)
		return &c
	}
	panic(unhandled(e))
}

// VolatilityOf returns the volatility of the least predictable function in e. Columns and
// parameters do not count. A subquery counts as Stable: its body is not looked into.
func VolatilityOf(e Expr) Volatility {
	volatility := Immutable
	Walk(e, func(e Expr) bool {
		volatility = max(volatility, ownVolatility(e))
		return volatility != Volatile
	})
	return volatility
}

func ownVolatility(e Expr) Volatility {
	switch e := e.(type) {
	case *Call:
		if e.Func.Operator == "||" && slices.Contains(e.Func.Args, types.AnyNonArray) && // which is as stable as a cast to text
			!dependsOnStyle(e.Args[0].Type()) && !dependsOnStyle(e.Args[1].Type()) {
			return Immutable
		}
		return e.Func.Volatility
	case *Quantified:
		if e.Func != nil {
			return e.Func.Volatility
		}
	case *Cast:
		if e.Method == ViaText && (dependsOnStyle(e.Typ) || dependsOnStyle(e.Arg.Type())) {
			return Stable
		}
	case *Subquery:
		return Stable
	}
	return Immutable
}

// dependsOnStyle reports whether PostgreSQL declares the type's input and output functions stable.
func dependsOnStyle(t *types.Type) bool {
	switch t.Category {
	case types.CategoryDateTime, types.CategoryTimespan, types.CategoryArray, types.CategoryComposite, types.CategoryEnum, types.CategoryPseudo,
		types.CategoryRange:
		return true
	}
	return t == types.Regclass || t == types.Regtype || t == types.Regnamespace || t == types.Regrole || t == types.Regcollation || t == types.Regproc || t == types.Regprocedure ||
		t == types.Regoper || t == types.Regoperator || t == types.Regconfig || t == types.Regdictionary
}
