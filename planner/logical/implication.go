package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Prover decides whether conditions imply another, as far as their structure and their constants show.
type Prover struct {
	Env *expr.Env
	// Custom lets the values of Env's parameters count. ReadParams then says that one was looked at.
	Custom, ReadParams bool

	steps int
}

const (
	maxProofSteps = 10_000
	maxProofList  = 100 // elements of an IN
)

// Implies reports whether goal is certain to be true where all the facts are.
func (p *Prover) Implies(facts []expr.Expr, goal expr.Expr) bool {
	p.steps = 0
	return p.implies(&expr.And{Args: facts}, goal)
}

func (p *Prover) implies(fact, goal expr.Expr) bool {
	if p.steps++; p.steps > maxProofSteps {
		return false
	}
	if isBool(goal, true) || expr.Equal(fact, goal) {
		return true
	}
	fact, goal = p.spelledOut(fact, goal), p.spelledOut(goal, fact)
	proves := func(fact expr.Expr) bool { return p.implies(fact, goal) }
	follows := func(goal expr.Expr) bool { return p.implies(fact, goal) }
	if and, ok := goal.(*expr.And); ok {
		return every(and.Args, follows)
	}
	if or, ok := fact.(*expr.Or); ok {
		return every(or.Args, proves)
	}
	if and, ok := fact.(*expr.And); ok && slices.ContainsFunc(and.Args, proves) {
		return true
	}
	switch goal := goal.(type) {
	case *expr.Or:
		return slices.ContainsFunc(goal.Args, follows)
	case *expr.IsNull:
		return goal.Not && rejectsNull(fact, expr.Unwidened(goal.Arg))
	case *expr.Compare:
		known, ok := fact.(*expr.Compare)
		return ok && p.comparisonImplies(known, goal)
	case *expr.IsBool: // IS NOT TRUE follows from IS FALSE, and from IS NULL.
		return goal.Not && (follows(isEqualTo(goal.Arg, !goal.Value)) || follows(&expr.IsNull{Arg: goal.Arg}))
	}
	return false
}

func every(list []expr.Expr, holds func(expr.Expr) bool) bool {
	return !slices.ContainsFunc(list, func(e expr.Expr) bool { return !holds(e) })
}

func isEqualTo(e expr.Expr, b bool) expr.Expr {
	return &expr.Compare{Op: expr.Eq, Left: e, Right: expr.NewBool(b)}
}

// spelledOut writes a condition with comparisons, if it can and that may bear on the other.
func (p *Prover) spelledOut(e, other expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Column:
		return isEqualTo(e, true)
	case *expr.Not:
		return isEqualTo(e.Arg, false)
	case *expr.IsBool:
		if !e.Not {
			return isEqualTo(e.Arg, e.Value)
		}
	case *expr.Quantified:
		if e.Func != nil || !ColumnsOf(e.Left).Intersects(ColumnsOf(other)) {
			break
		}
		array, ok := p.Value(e.Array)
		if !ok {
			break
		}
		t := e.Array.Type().Underlying().Elem
		elements := types.DecodeArray(t, array.Str).Elements
		if len(elements) > maxProofList {
			break
		}
		tests := make([]expr.Expr, len(elements))
		for i, element := range elements {
			tests[i] = &expr.Compare{Op: e.Op, Left: e.Left, Right: expr.NewConst(t, element)}
		}
		if e.All {
			return &expr.And{Args: tests}
		}
		return &expr.Or{Args: tests}
	}
	return e
}

// Value returns what an expression always is, unless that is NULL or unknown.
func (p *Prover) Value(e expr.Expr) (types.Value, bool) {
	hasParam := false
	varies := contains(e, func(e expr.Expr) bool {
		switch e.(type) {
		case *expr.Column, *expr.Subquery:
			return true
		case *expr.Param:
			hasParam = true
		}
		return expr.NeedsLeader(e)
	})
	if varies || hasParam && !p.Custom || expr.VolatilityOf(e) != expr.Immutable || expr.CallsRoutine(e) {
		return types.Value{}, false
	}
	p.ReadParams = p.ReadParams || hasParam
	value, err := expr.Evaluate(p.Env, e) // An error is raised if execution meets it.
	return value, err == nil && !value.Null
}

// rejectsNull reports whether a condition cannot be true where operand is NULL.
func rejectsNull(condition, operand expr.Expr) bool {
	switch e := condition.(type) {
	case *expr.IsNull:
		return e.Not && nullAlong(e.Arg, operand)
	case *expr.Quantified:
		return !e.All && e.Func == nil && nullAlong(e.Left, operand)
	}
	return nullAlong(condition, operand)
}

func nullAlong(e, operand expr.Expr) bool {
	return expr.Equal(e, operand) || strict(e) &&
		slices.ContainsFunc(slices.Collect(expr.Children(e)), func(child expr.Expr) bool { return nullAlong(child, operand) })
}

func (p *Prover) comparisonImplies(fact, goal *expr.Compare) bool {
	for _, f := range [...]expr.Compare{*fact, {Op: fact.Op.Commuted(), Left: fact.Right, Right: fact.Left}} {
		for _, g := range [...]expr.Compare{*goal, {Op: goal.Op.Commuted(), Left: goal.Right, Right: goal.Left}} {
			if !ColumnsOf(f.Left).Empty() && expr.Equal(expr.Unwidened(f.Left), expr.Unwidened(g.Left)) && p.boundImplies(&f, &g) {
				return true
			}
		}
	}
	return false
}

// boundImplies is for comparisons with the same left side.
func (p *Prover) boundImplies(fact, goal *expr.Compare) bool {
	order := 0
	if !expr.Equal(fact.Right, goal.Right) {
		wanted, ok := p.Value(goal.Right)
		if !ok {
			return false
		}
		known, ok := p.Value(fact.Right)
		if !ok {
			return false
		}
		order = types.CompareValues(fact.Right.Type(), known, wanted)
	}
	switch fact.Op {
	case expr.Distinct, expr.NotDistinct: // which may hold of NULL
		return fact.Op == goal.Op && order == 0
	}
	// Each place that the fact allows beside its constant must be one that the goal allows beside its own.
	for place := -1; place <= 1; place++ {
		switch {
		case !fact.Op.Holds(place):
		case place*order < 0: // It reaches past the goal's constant.
			return false
		case !goal.Op.Holds(place + order):
			return false
		}
	}
	return true
}
