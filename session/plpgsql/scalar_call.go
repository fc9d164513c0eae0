package plpgsql

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// A kernelCall runs a function's kernel on one row.
type kernelCall struct {
	site   *expr.Call
	kernel expr.Kernel
	kinds  []types.Kind
	values []types.Value // that are in args
	args   []*types.Vector
	out    types.Vector
}

func newKernelCall(site *expr.Call) *kernelCall {
	c := &kernelCall{site: site, kernel: expr.KernelOf(site), values: make([]types.Value, len(site.Args)), args: types.NewVectors(len(site.Args))}
	for _, arg := range site.Args {
		c.kinds = append(c.kinds, arg.Type().Kind)
	}
	return c
}

func (c *kernelCall) setArg(i int, v types.Value) {
	if arg := c.args[i]; arg.Len() == 0 || v != c.values[i] {
		arg.Reset(c.kinds[i], 0)
		arg.AppendValue(v)
		arg.Const, c.values[i] = true, v
	}
}

func (c *kernelCall) run(a *activation) (types.Value, error) {
	if c.site.Func.Strict && slices.ContainsFunc(c.values, func(v types.Value) bool { return v.Null }) {
		return types.Null(), nil
	}
	c.out.Reset(c.site.Typ.Kind, 1)
	if err := c.kernel(a.env, c.args, types.All(1), &c.out); err != nil {
		return types.Value{}, err
	}
	if c.out.Kind == types.KindScaled && !c.out.IsNull(0) {
		return a.scaled(types.Values[int64](&c.out)[0], c.out.Scale), nil
	}
	return c.out.Get(0), nil
}

func (p *program) call(a *activation, e *expr.Call) node {
	args := p.compileAll(a, e.Args)
	// Bodies that call others could multiply without end, and nothing here can be cancelled.
	if r := e.Func.Routine; r != nil && r.Inline != nil && binder.NeedsNoPlan(r.Inline) && !expr.CallsRoutine(r.Inline) {
		return inlined(r, args)
	}
	c := newKernelCall(e)
	general := func(a *activation) (types.Value, error) {
		for i, arg := range args {
			v, err := arg(a)
			if err != nil {
				return v, err
			}
			c.setArg(i, v)
		}
		return c.run(a)
	}
	f := e.Func
	switch variable := slices.ContainsFunc(e.Args, func(arg expr.Expr) bool { _, ok := arg.(*expr.Const); return !ok }); {
	case f.Routine != nil:
	case !variable && f.Volatility == expr.Immutable:
		return p.folded(a, general)
	case widens(e):
		return args[0]
	case len(args) == 1 && f.Name == e.Typ.Name && e.Typ == types.Numeric && (f.Args[0] == types.Int4 || f.Args[0] == types.Int2):
		return integerToNumeric(args[0])
	case len(args) == 2 && f.Args[0] == e.Typ && f.Args[1] == e.Typ && len(f.Operator) == 1:
		if fast := arithmetic(c, p.operand(e.Args[0], args[0]), p.operand(e.Args[1], args[1])); fast != nil {
			return fast
		}
	case len(args) > 0:
		return p.extent(e, general)
	}
	return general
}

// folded computes a constant once. PostgreSQL does that as it plans, so its errors name the expression.
func (p *program) folded(a *activation, compute node) node {
	if v, err := compute(a); err == nil {
		return constant(v)
	} else if p.sql == nil || !p.sql.Expression {
		return compute
	}
	return func(a *activation) (types.Value, error) {
		v, err := compute(a)
		return v, inSQL(err, p.sql)
	}
}

// inlined evaluates the expression that a SQL function is.
func inlined(r *expr.Routine, args []node) node {
	body := newProgram(r.Inline, nil, nil)
	body.arguments = make([]types.Value, len(args))
	return func(a *activation) (_ types.Value, err error) {
		null := false
		for i, arg := range args {
			if body.arguments[i], err = arg(a); err != nil {
				return types.Value{}, err
			}
			null = null || body.arguments[i].Null
		}
		if null && r.Strict {
			return types.Null(), nil
		}
		return body.evaluate(a)
	}
}

func isInteger(t *types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }
