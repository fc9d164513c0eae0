package plpgsql

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A node computes an expression for one row. It reads variables in place.
type node func(*activation) (types.Value, error)

// A program evaluates an expression that has no subquery.
type program struct {
	expr.Typed
	source expr.Expr
	// The parameters are references, or else the arguments of an inlined function, or else the operand of a conversion.
	references []*reference
	arguments  []types.Value
	sql        *syntax.SQL
	alone      *reference // the variable, if the expression is no more than that
	// unsettling says that it may change the catalog or the settings.
	unsettling bool
	closed     bool // it calls nothing that could evaluate it again

	// Kernels keep state, so each level of a recursion needs nodes of its own.
	nodes []node
	depth int
}

func newProgram(e expr.Expr, references []*reference, sql *syntax.SQL) *program {
	p := &program{
		Typed: expr.TypeOf(e), source: e, references: references, sql: sql,
		unsettling: expr.CallsRoutine(e) || expr.VolatilityOf(e) == expr.Volatile,
	}
	p.closed = !p.unsettling
	expr.Walk(e, func(e expr.Expr) bool {
		p.closed = p.closed && !expr.NeedsLeader(e) && !e.Type().HasDomain()
		return p.closed
	})
	if param, ok := e.(*expr.Param); ok && references != nil && references[param.Index].field.name == "" {
		p.alone = references[param.Index]
	}
	return p
}

func (p *program) evaluate(a *activation) (types.Value, error) {
	if p.closed && len(p.nodes) > 0 {
		return p.nodes[0](a)
	}
	return p.evaluateNested(a)
}

func (p *program) evaluateNested(a *activation) (types.Value, error) {
	if p.depth == len(p.nodes) {
		p.nodes = append(p.nodes, p.compile(a, p.source))
	}
	p.depth++
	v, err := p.nodes[p.depth-1](a)
	if p.depth--; p.unsettling {
		a.refresh()
	}
	return v, err
}

func (p *program) compile(a *activation, e expr.Expr) node {
	switch e := e.(type) {
	case *expr.Const:
		return constant(e.Value)
	case *expr.Param:
		return p.parameter(e)
	case *expr.Call:
		return p.call(a, e)
	case *expr.Compare:
		if t := e.Left.Type(); t.Kind.Fixed() || t == types.Numeric || t == types.Text || t == types.Varchar || t == types.Name {
			return comparison(e.Op, t, p.operand(e.Left, p.compile(a, e.Left)), p.operand(e.Right, p.compile(a, e.Right)))
		}
	case *expr.And:
		return connective(p.compileAll(a, e.Args), false)
	case *expr.Or:
		return connective(p.compileAll(a, e.Args), true)
	case *expr.Not:
		return then(p.compile(a, e.Arg), func(v types.Value) types.Value { return types.Value{Int: 1 - v.Int&1, Null: v.Null} })
	case *expr.IsNull:
		if !e.Arg.Type().IsRecord() {
			return then(p.compile(a, e.Arg), func(v types.Value) types.Value { return types.BoolValue(v.Null != e.Not) })
		}
	case *expr.Cast:
		if e.Method == expr.Relabel {
			return p.compile(a, e.Arg)
		}
	case *expr.Subscript:
		if element := p.element(a, e); element != nil {
			return element
		}
	case *expr.Coalesce:
		return coalesce(p.compileAll(a, e.Args))
	case *expr.Case:
		if e.Subject == nil {
			return p.choice(a, e)
		}
	}
	return p.vectorised(e)
}

func (p *program) compileAll(a *activation, list []expr.Expr) []node {
	nodes := make([]node, len(list))
	for i, e := range list {
		nodes[i] = p.compile(a, e)
	}
	return nodes
}

func constant(v types.Value) node {
	return func(*activation) (types.Value, error) { return v, nil }
}

func (p *program) parameter(e *expr.Param) node {
	if p.arguments != nil {
		return func(*activation) (types.Value, error) { return p.arguments[e.Index], nil }
	} else if p.references == nil {
		return func(a *activation) (types.Value, error) { return a.operand, nil }
	}
	r := p.references[e.Index]
	if slot := r.slot; r.isScalar() {
		return func(a *activation) (types.Value, error) { return a.vars[slot].value, nil }
	}
	return func(a *activation) (types.Value, error) { return r.load(a.vars, &a.arena) }
}

// vectorised leaves an expression to package expr, as a batch of one row.
func (p *program) vectorised(e expr.Expr) node {
	var used []int
	var loads []node
	expr.Walk(e, func(e expr.Expr) bool {
		if param, ok := e.(*expr.Param); ok && !slices.Contains(used, param.Index) {
			used, loads = append(used, param.Index), append(loads, p.parameter(param))
		}
		return true
	})
	compiled, params := expr.Compile(e, expr.Layout{}), make([]types.Value, max(len(p.references), len(p.arguments), 1))
	return func(a *activation) (_ types.Value, err error) {
		for i, load := range loads {
			if params[used[i]], err = load(a); err != nil {
				return types.Value{}, err
			}
		}
		a.env.Params = params
		out, err := compiled.Eval(a.env, nil, types.All(1))
		if a.env.Params = nil; err != nil {
			return types.Value{}, err
		}
		return out.Get(0), nil
	}
}

func then(arg node, f func(types.Value) types.Value) node {
	return func(a *activation) (types.Value, error) {
		v, err := arg(a)
		return f(v), err
	}
}

// connective is AND, or if true is decisive OR.
func connective(args []node, decisive bool) node {
	return func(a *activation) (types.Value, error) {
		result := types.BoolValue(!decisive)
		for _, arg := range args {
			v, err := arg(a)
			if err != nil || !v.Null && v.Bool() == decisive {
				return v, err
			}
			result.Null = result.Null || v.Null
		}
		return result, nil
	}
}

func coalesce(args []node) node {
	return func(a *activation) (v types.Value, err error) {
		for _, arg := range args {
			if v, err = arg(a); err != nil || !v.Null {
				break
			}
		}
		return v, err
	}
}

func (p *program) choice(a *activation, e *expr.Case) node {
	var conditions, results []node
	for _, when := range e.Whens {
		conditions, results = append(conditions, p.compile(a, when.Condition)), append(results, p.compile(a, when.Result))
	}
	otherwise := p.compile(a, e.Else)
	return func(a *activation) (types.Value, error) {
		for i, condition := range conditions {
			if v, err := condition(a); err != nil {
				return v, err
			} else if v.Bool() {
				return results[i](a)
			}
		}
		return otherwise(a)
	}
}
