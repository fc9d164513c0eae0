package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

// builtinOverload is a built-in that takes a call's arguments, whatever their types.
type builtinOverload struct {
	f      *expr.Func
	places []int // of each of the call's arguments among f's
}

// matchBuiltin finds which of funcs a call means. It returns the arguments in the function's own
// order, with the defaults added and those of a VARIADIC array gathered. If none matches they stay as they are.
func (b *binder) matchBuiltin(funcs []*expr.Func, n *pg.FuncCall, name coerce.Name, args []value) (m coerce.Match, _ []value, err error) {
	if name.Arguments, err = argumentNames(n); err != nil {
		return m, args, err
	}
	if name.Arguments == nil && !n.FuncVariadic && !slices.ContainsFunc(funcs, func(f *expr.Func) bool { return f.Gathers || f.Defaults != nil }) {
		m, err = b.coerce.FunctionAmong(funcs, name, args)
		return m, args, err
	}
	var overloads []builtinOverload
	var signatures []*expr.Func
	for _, f := range funcs {
		o, signature := fitBuiltin(f, len(args), name.Arguments, n.FuncVariadic)
		if signature == nil {
			continue
		}
		// Of two that look alike, the one that gathers nothing is meant.
		if i := slices.IndexFunc(signatures, func(other *expr.Func) bool { return slices.Equal(other.Args, signature.Args) }); i < 0 {
			overloads, signatures = append(overloads, o), append(signatures, signature)
		} else if !f.Gathers {
			overloads[i], signatures[i] = o, signature
		}
	}
	if m, err = b.coerce.FunctionAmong(signatures, name, args); err != nil {
		return m, args, err
	}
	return b.arrange(overloads[slices.Index(signatures, m.Func)], m, args, n.FuncVariadic)
}

// fitBuiltin returns f's signature for a call, with a declared type for each of the call's arguments, or nil.
func fitBuiltin(f *expr.Func, count int, names []string, saysVariadic bool) (o builtinOverload, signature *expr.Func) {
	if saysVariadic && f.OverArray != nil {
		f = f.OverArray
	}
	last, spread := len(f.Args)-1, (f.Gathers || f.Variadic) && !saysVariadic
	if spread && names != nil {
		return o, nil
	}
	o, signature = builtinOverload{f: f}, &expr.Func{Result: f.Result, Columns: f.Columns}
	for place := range count {
		if names != nil && names[place] != "" {
			place = slices.Index(f.ArgNames, names[place])
		}
		var t *types.Type
		switch {
		case spread && place >= last && f.Gathers:
			place, t = last, f.Args[last].Elem
		case spread && place >= last:
			t = f.Args[last]
		case place < 0 || place > last || slices.Contains(o.places, place):
			return o, nil
		default:
			t = f.Args[place]
		}
		o.places, signature.Args = append(o.places, place), append(signature.Args, t)
	}
	for place := range len(f.Args) - len(f.Defaults) {
		if !slices.Contains(o.places, place) {
			return o, nil
		}
	}
	return o, signature
}

// arrange turns the match of an overload's signature into one of the function itself.
func (b *binder) arrange(o builtinOverload, m coerce.Match, given []value, saysVariadic bool) (coerce.Match, []value, error) {
	f, last := o.f, len(o.f.Args)-1
	switch {
	case !f.Gathers || len(given) <= last: // The array has a default.
	case !saysVariadic:
		elements, err := mapEach(given[last:], func(v value) (expr.Expr, error) { return b.coerce.To(v, expr.Of(f.Args[last].Elem), expr.Implicit) })
		if err != nil {
			return m, nil, err
		}
		given = append(given[:last], value{Expr: &expr.Array{Typed: expr.Of(f.Args[last]), Elements: elements}, At: given[last].At})
		m.Params[last] = f.Args[last]
	case f.Args[last] == types.Any && given[last].Type().Underlying().Elem == nil:
		return m, nil, pgerr.New(pgerr.DatatypeMismatch, "VARIADIC argument must be an array").At(given[last].At)
	}
	count := max(len(f.Args), len(given))
	args, params := make([]value, count), make([]*types.Type, count)
	for i, v := range given {
		args[o.places[i]], params[o.places[i]] = v, m.Params[i]
	}
	for place := range args {
		if args[place].Expr == nil {
			args[place], params[place] = value{Expr: f.Default(place), At: nowhere}, f.Args[place]
		}
	}
	m.Func, m.Params = f, params
	return m, args, nil
}
