package logical

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// folder evaluates the constant parts of expressions, and keeps the first error.
type folder struct {
	env        *expr.Env
	err        error
	custom     bool // the values of parameters may be folded
	readParams bool
}

// Fold evaluates the constant parts of an expression that has no subquery, up to the first that fails.
func Fold(env *expr.Env, e expr.Expr) expr.Expr { return (&folder{env: env}).fold(e) }

func (f *folder) fold(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Const, *expr.Column, *expr.Param, *expr.Operand:
		return e
	case *expr.And:
		return f.foldJunction(e.Args, false)
	case *expr.Or:
		return f.foldJunction(e.Args, true)
	case *expr.Not:
		return negate(f.fold(e.Arg))
	case *expr.Case:
		return f.foldCase(e)
	case *expr.Coalesce:
		return f.foldCoalesce(e)
	case *expr.NullIf:
		return f.foldNullIf(e)
	case *expr.Field:
		if field := f.foldField(e); field != nil {
			return field
		}
	case *expr.Cast:
		if expr.IsCollate(e) {
			return f.fold(e.Arg)
		}
	case *expr.Subquery:
		f.err = cmp.Or(f.err, e.Body.(*Body).failure)
	}
	e = expr.MapChildren(e, f.fold)
	constant := true
	for child := range expr.Children(e) {
		if isNull(child) && strict(e) {
			return expr.NewNull(expr.TypeOf(e))
		}
		constant = constant && isConst(child)
	}
	if cast, ok := e.(*expr.Cast); ok {
		constant = isConst(cast.Arg)
	}
	if constant && !HasSubquery(e) && expr.VolatilityOf(e) == expr.Immutable {
		return f.evaluate(e)
	}
	if compare, ok := e.(*expr.Compare); ok {
		return normalize(compare)
	}
	return e
}

func (f *folder) evaluate(e expr.Expr) expr.Expr {
	if f.err != nil {
		return e
	}
	value, err := expr.Evaluate(f.env, e)
	if f.err = err; err != nil {
		return e
	}
	return &expr.Const{Typed: expr.TypeOf(e), Value: value}
}

// foldJunction folds AND, which false decides, or OR, which true does. Nothing after a deciding
// constant is evaluated.
func (f *folder) foldJunction(args []expr.Expr, decisive bool) expr.Expr {
	var rest []expr.Expr
	for _, arg := range args {
		switch arg = f.decide(f.fold(arg)); {
		case isBool(arg, decisive):
			return arg
		case !isBool(arg, !decisive):
			rest = append(rest, arg)
		}
	}
	if len(rest) > 0 && !slices.ContainsFunc(rest, func(e expr.Expr) bool { return !isNull(e) }) {
		return rest[0]
	}
	if decisive {
		return or(rest)
	}
	return And(rest)
}

// decide evaluates a condition that reads only parameters, as PostgreSQL's custom plans do. Then
// $1 <> 0 guards a division by $1 wherever that is moved, and $1 IS NULL OR id = $1 can use an index.
func (f *folder) decide(condition expr.Expr) expr.Expr {
	if !f.custom || isConst(condition) {
		return condition
	}
	varies := contains(condition, func(e expr.Expr) bool {
		switch e.(type) {
		case *expr.Column, *expr.Operand, *expr.Subquery:
			return true
		}
		return false
	})
	if varies || expr.VolatilityOf(condition) != expr.Immutable {
		return condition
	}
	value, err := expr.Evaluate(f.env, condition)
	if err != nil { // It is raised if a row gets that far.
		return condition
	}
	f.readParams = true
	return &expr.Const{Typed: expr.TypeOf(condition), Value: value}
}

// foldCase leaves unevaluated the branches that constant conditions rule out.
func (f *folder) foldCase(c *expr.Case) expr.Expr {
	folded, otherwise := &expr.Case{Typed: c.Typed}, c.Else
	var subject expr.Expr
	if c.Subject != nil {
		if subject = f.fold(c.Subject); !isConst(subject) {
			folded.Subject, subject = subject, nil
		}
	}
	for _, when := range c.Whens {
		condition := f.fold(withOperand(when.Condition, subject))
		if isBool(condition, true) {
			otherwise = when.Result
			break
		}
		if !isConst(condition) {
			folded.Whens = append(folded.Whens, expr.When{Condition: condition, Result: f.fold(when.Result)})
		}
	}
	if folded.Else = f.fold(otherwise); len(folded.Whens) == 0 {
		return folded.Else
	}
	return folded
}

// withOperand puts subject, unless it is nil, in place of the Operand in a test. The operand is
// always found by following first children.
func withOperand(test, subject expr.Expr) expr.Expr {
	if subject == nil {
		return test
	}
	if _, ok := test.(*expr.Operand); ok {
		return subject
	}
	first := true
	return expr.MapChildren(test, func(child expr.Expr) expr.Expr {
		if !first {
			return child
		}
		first = false
		return withOperand(child, subject)
	})
}

func (f *folder) foldNullIf(n *expr.NullIf) expr.Expr {
	folded := &expr.NullIf{Typed: n.Typed, Arg: f.fold(n.Arg)}
	if !isConst(folded.Arg) {
		folded.Equal = f.fold(n.Equal)
		return folded
	}
	if folded.Equal = f.fold(withOperand(n.Equal, folded.Arg)); isConst(folded.Equal) {
		return f.evaluate(folded)
	}
	return folded
}

func (f *folder) foldCoalesce(c *expr.Coalesce) expr.Expr {
	var args []expr.Expr
	for _, arg := range c.Args {
		if arg = f.fold(arg); isNull(arg) {
			continue
		}
		if args = append(args, arg); isConst(arg) {
			break
		}
	}
	switch len(args) {
	case 0:
		return expr.NewNull(c.Typed)
	case 1:
		return args[0]
	}
	return &expr.Coalesce{Typed: c.Typed, Args: args}
}

const microsPerDay = 24 * 60 * 60 * 1_000_000

// normalize puts a column before a constant, and compares a date with midnight as a date, which
// scans and indexes can do directly.
func normalize(c *expr.Compare) expr.Expr {
	if _, plain := c.Right.(*expr.Column); plain && isConst(c.Left) {
		c = &expr.Compare{Op: c.Op.Commuted(), Left: c.Right, Right: c.Left}
	}
	cast, isCast := c.Left.(*expr.Call)
	bound, isBound := c.Right.(*expr.Const)
	if isCast && isBound && cast.Syntax == expr.ImplicitCastSyntax && cast.Typ == types.Timestamp &&
		cast.Args[0].Type() == types.Date && !bound.Value.Null && bound.Value.Int%microsPerDay == 0 {
		day := &expr.Const{Typed: expr.Of(types.Date), Value: types.IntValue(bound.Value.Int / microsPerDay)}
		return &expr.Compare{Op: c.Op, Left: cast.Args[0], Right: day}
	}
	return c
}

func isConst(e expr.Expr) bool {
	_, ok := e.(*expr.Const)
	return ok
}

func isNull(e expr.Expr) bool {
	c, ok := e.(*expr.Const)
	return ok && c.Value.Null
}

func isBool(e expr.Expr, b bool) bool {
	c, ok := e.(*expr.Const)
	return ok && !c.Value.Null && c.Value.Bool() == b
}
