package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// And joins conditions, flattening nested ones.
func And(conditions []expr.Expr) expr.Expr {
	var args []expr.Expr
	for _, condition := range conditions {
		args = append(args, Conjuncts(condition)...)
	}
	switch len(args) {
	case 0:
		return expr.NewBool(true)
	case 1:
		return args[0]
	}
	return &expr.And{Args: args}
}

// Conjuncts splits a condition at AND.
func Conjuncts(condition expr.Expr) []expr.Expr {
	if and, ok := condition.(*expr.And); ok {
		return and.Args
	}
	if isBool(condition, true) {
		return nil
	}
	return []expr.Expr{condition}
}

// or joins alternatives, and moves in front what all of them require, such as a join condition.
func or(alternatives []expr.Expr) expr.Expr {
	var args []expr.Expr
	for _, alternative := range alternatives {
		if nested, ok := alternative.(*expr.Or); ok {
			args = append(args, nested.Args...)
		} else {
			args = append(args, alternative)
		}
	}
	switch len(args) {
	case 0:
		return expr.NewBool(false)
	case 1:
		return args[0]
	}
	first := Conjuncts(args[0])
	common, _ := partition(first, func(e expr.Expr) bool {
		return len(first) <= maxCompared && !MayFail(e) && !Volatile(e) &&
			!slices.ContainsFunc(args[1:], func(arg expr.Expr) bool { return !listed(Conjuncts(arg), e) })
	})
	if len(common) == 0 {
		return &expr.Or{Args: args}
	}
	for i, arg := range args {
		_, own := partition(Conjuncts(arg), func(e expr.Expr) bool { return listed(common, e) })
		if len(own) == 0 {
			return And(common)
		}
		args[i] = And(own)
	}
	return And(append(common, or(args)))
}

// maxCompared bounds the lists that optional rewrites search, which would otherwise take quadratic time.
const maxCompared = 128

func listed(list []expr.Expr, e expr.Expr) bool {
	return slices.ContainsFunc(list, func(other expr.Expr) bool { return expr.Equal(e, other) })
}

// negate moves a NOT as far down as it goes.
func negate(e expr.Expr) expr.Expr {
	each := func(args []expr.Expr) []expr.Expr {
		negated := make([]expr.Expr, len(args))
		for i, arg := range args {
			negated[i] = negate(arg)
		}
		return negated
	}
	switch e := e.(type) {
	case *expr.Const:
		if e.Value.Null {
			return e
		}
		return &expr.Const{Typed: e.Typed, Value: types.BoolValue(!e.Value.Bool())}
	case *expr.Not:
		return e.Arg
	case *expr.And:
		return or(each(e.Args))
	case *expr.Or:
		return And(each(e.Args))
	case *expr.Compare:
		return &expr.Compare{Op: e.Op.Negated(), Left: e.Left, Right: e.Right}
	case *expr.IsNull:
		return &expr.IsNull{Arg: e.Arg, Not: !e.Not}
	case *expr.IsBool:
		return &expr.IsBool{Arg: e.Arg, Value: e.Value, Not: !e.Not}
	case *expr.Quantified:
		if e.Func == nil {
			return &expr.Quantified{Op: e.Op.Negated(), All: !e.All, Left: e.Left, Array: e.Array}
		}
	}
	return &expr.Not{Arg: e}
}
