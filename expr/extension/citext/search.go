package citext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// A rewriting turns the arguments of a member into those of a built-in function. It may change them in place.
type rewriting func(args []types.Value) []types.Value

func (m *members) searches() {
	for _, name := range []string{"regexp_match", "regexp_matches", "regexp_split_to_array", "regexp_split_to_table"} {
		builtin := m.builtin(name, text, text, text)
		m.adapt(name, builtin, ignoringCase(2), citext, citext)
		m.adapt(name, builtin, ignoringCase(2), citext, citext, text)
	}
	replace := m.builtin("regexp_replace", text, text, text, text)
	m.adapt("regexp_replace", replace, ignoringCase(3), citext, citext, text)
	m.adapt("regexp_replace", replace, ignoringCase(3), citext, citext, text, text)
	m.adapt("replace", replace, func(args []types.Value) []types.Value {
		return append(args[:1], literally(args[1]), args[2], types.StringValue("gi"))
	}, citext, citext, citext)
	m.adapt("strpos", m.builtin("strpos", text, text), func(args []types.Value) []types.Value {
		args[0].Str, args[1].Str = strings.ToLower(args[0].Str), strings.ToLower(args[1].Str)
		return args
	}, citext, citext)
	m.compose("split_part", m.builtin("regexp_split_to_array", text, text, text), splitPart, text, citext, citext, types.Int4)
	m.compose("translate", m.builtin("translate", text, text, text), translate, text, citext, citext, text)
}

// ignoringCase puts i before the flags, which follow so many arguments. A c among them undoes it.
func ignoringCase(place int) rewriting {
	return func(args []types.Value) []types.Value {
		flags := "i"
		if len(args) > place {
			flags += args[place].Str
		}
		return append(args[:place], types.StringValue(flags))
	}
}

func literally(v types.Value) types.Value { return types.StringValue(regexp.QuoteMeta(v.Str)) }

// call runs a built-in function on values that are not NULL.
type call func(args ...types.Value) (types.Value, error)

// splitPart is NULL for a part that is not there, unlike the function for text.
func splitPart(split call, args []types.Value) (types.Value, error) {
	array, err := split(args[0], literally(args[1]), types.StringValue("i"))
	if err != nil {
		return array, err
	}
	if parts, n := types.DecodeArray(text, array.Str).Elements, args[2].Int; n >= 1 && n <= int64(len(parts)) {
		return parts[n-1], nil
	}
	return types.Null(), nil
}

func translate(builtin call, args []types.Value) (types.Value, error) {
	small, err := builtin(args[0], types.StringValue(strings.ToLower(args[1].Str)), args[2])
	if err != nil {
		return small, err
	}
	return builtin(small, types.StringValue(strings.ToUpper(args[1].Str)), args[2])
}

// adapt adds a function that gives what a built-in one does for other arguments.
func (m *members) adapt(name string, builtin *expr.Func, rewrite rewriting, args ...*types.Type) {
	if builtin.NewRows == nil {
		m.compose(name, builtin, func(f call, args []types.Value) (types.Value, error) { return f(rewrite(args)...) }, builtin.Result, args...)
		return
	}
	newRows := func(site *expr.Call) expr.RowSource { return rewrittenRows{builtin.NewRows(site), rewrite} }
	m.add(expr.SetOf(0, name, newRows, builtin.Result, args...).Collating(builtin.Collates))
}

type rewrittenRows struct {
	expr.RowSource
	rewrite rewriting
}

func (r rewrittenRows) Start(env *expr.Env, args []types.Value) error {
	return r.RowSource.Start(env, r.rewrite(slices.Clone(args)))
}

// compose adds a function whose body calls a built-in one.
func (m *members) compose(name string, builtin *expr.Func, body func(call, []types.Value) (types.Value, error), result *types.Type, args ...*types.Type) {
	newKernel := func(site *expr.Call) expr.Kernel {
		inner := &expr.Call{Typed: expr.Of(builtin.Result), Func: builtin.Under(site.Func.Collation)}
		for _, t := range builtin.Args {
			inner.Args = append(inner.Args, &expr.Operand{Typed: expr.Of(t)})
		}
		kernel, columns, out := expr.KernelOf(inner), types.NewVectors(len(inner.Args)), new(types.Vector)
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			return body(func(values ...types.Value) (types.Value, error) {
				for i, v := range values {
					columns[i].Fill(builtin.Args[i].Kind, v, 1)
				}
				out.Reset(builtin.Result.Kind, 1)
				err := kernel(env, columns, types.All(1), out)
				return out.Get(0), err
			}, args)
		})
	}
	m.add(expr.PerSite(0, name, newKernel, result, args...).Collating(builtin.Collates))
}
