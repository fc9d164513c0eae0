package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Layout describes the batches that a Program will be given.
type Layout struct {
	Columns []ColumnID
	// Subquery makes the kernel that runs a subquery. It gets the values of Args, NULLs included.
	// Compile calls it once for each subquery.
	Subquery func(*Subquery) Kernel
}

// Program evaluates one expression, for one goroutine. It allocates only while its buffers grow.
type Program struct {
	source    Expr
	compiler  compiler
	in        input
	value     node
	condition condition
}

// Compile prepares e for evaluation.
func Compile(e Expr, in Layout) *Program {
	p := &Program{source: e, compiler: compiler{layout: in}}
	if e.Type() == types.Bool {
		// Most booleans only ever filter, so the other form waits until it is asked for.
		p.compiler.layout.Columns = slices.Clone(in.Columns)
		p.condition = p.compiler.condition(e, true)
	} else {
		p.value = p.compiler.value(e)
	}
	return p
}

// Eval computes the selected rows, none of which is packed in the result. The vector may be one of
// cols, may be longer than Span(sel), and is valid until the next call.
func (p *Program) Eval(env *Env, cols []*types.Vector, sel types.Selection) (*types.Vector, error) {
	if len(sel) == 0 {
		return &types.Vector{Kind: p.source.Type().Kind}, nil
	}
	if p.value == nil {
		p.value = p.compiler.value(p.source)
	}
	p.in.env, p.in.cols = env, cols
	return p.value.eval(&p.in, sel)
}

// Filter returns the selected rows for which a boolean expression is true. The result may be sel
// itself, and is valid until the next call.
func (p *Program) Filter(env *Env, cols []*types.Vector, sel types.Selection) (types.Selection, error) {
	if len(sel) == 0 {
		return sel, nil
	}
	p.in.env, p.in.cols = env, cols
	return p.condition.filter(&p.in, sel)
}

// Evaluate computes an expression that has no input columns and no subquery.
func Evaluate(env *Env, e Expr) (types.Value, error) {
	switch e := e.(type) {
	case *Const:
		return e.Value, nil
	case *Param:
		return env.Params[e.Index], nil
	}
	v, err := new(compiler).value(e).eval(&input{env: env}, types.All(1))
	if err != nil {
		return types.Value{}, err
	}
	return v.Get(0), nil
}

// Expand returns v if none of its selected rows is packed, and otherwise scratch, holding their values.
func Expand(env *Env, v *types.Vector, sel types.Selection, scratch *types.Vector) (*types.Vector, error) {
	if len(v.Packed) == 0 || !slices.ContainsFunc(sel, v.IsPacked) {
		return v, nil
	}
	copyRows(scratch, v, sel)
	scratch.Packed = scratch.Packed[:0]
	values := types.Values[string](scratch)
	for _, row := range sel {
		if !v.Packed[row] || v.IsNull(row) {
			continue
		}
		err := env.Interrupted()
		if err == nil {
			values[row], err = env.Toast.Expand(values[row])
		}
		if err != nil {
			return nil, err
		}
	}
	return scratch, nil
}

// copyRows resets dst to the selected rows of src, each in its place.
func copyRows(dst, src *types.Vector, sel types.Selection) {
	dst.Reset(src.Kind, types.Span(sel))
	dst.Scale = src.Scale
	dst.Merge(src, sel)
}
