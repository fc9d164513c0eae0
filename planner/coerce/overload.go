package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// candidate is an overload, with a declared type for each argument of a call.
type candidate struct {
	fn     *expr.Func
	params []*types.Type
}

// candidates lists the overloads that take n arguments.
func candidates(overloads []*expr.Func, n int) []candidate {
	list := make([]candidate, 0, len(overloads))
	for _, fn := range overloads {
		switch declared := len(fn.Args); {
		case declared == n:
			list = append(list, candidate{fn, fn.Args})
		case declared < n && fn.Variadic:
			list = append(list, candidate{fn, slices.Concat(fn.Args, slices.Repeat(fn.Args[declared-1:], n-declared))})
		}
	}
	return list
}

func exactly(overloads []*expr.Func, args ...*types.Type) (candidate, bool) {
	for _, fn := range overloads {
		if slices.Equal(fn.Args, args) {
			return candidate{fn, fn.Args}, true
		}
	}
	return candidate{}, false
}

// accepts reports whether arguments convert implicitly to a signature.
func (c *Coercer) accepts(params, args []*types.Type) bool {
	for i, param := range params {
		if (param.Category != types.CategoryPseudo || param == types.Record || param == types.Record.Array) && !c.Can(args[i], param, expr.Implicit) {
			return false
		}
	}
	_, ok := c.instantiate(params, args)
	return ok
}

// choose narrows the overloads by the steps of PostgreSQL's type resolution. It returns none if
// none fits, and several if the call is ambiguous.
func (c *Coercer) choose(overloads []*expr.Func, args []*types.Type) []candidate {
	list := slices.DeleteFunc(candidates(overloads, len(args)), func(k candidate) bool { return !c.accepts(k.params, args) })
	args = underlyingTypes(args)
	list = keepBest(list, args, func(param, arg *types.Type) bool { return param == arg })
	list = keepBest(list, args, func(param, arg *types.Type) bool {
		return param == arg || param.Preferred && param.Category == arg.Category
	})
	if len(list) <= 1 || !slices.Contains(args, types.Unknown) {
		return list
	}
	if list = guessCategories(list, args); len(list) == 1 {
		return list
	}
	return c.assumeKnownType(list, args)
}

// keepBest keeps the candidates that match at the most arguments.
func keepBest(list []candidate, args []*types.Type, matches func(param, arg *types.Type) bool) []candidate {
	best, kept := 0, list[:0]
	for _, k := range list {
		score := 0
		for i, arg := range args {
			if matches(k.params[i], arg) {
				score++
			}
		}
		if score > best {
			best, kept = score, kept[:0]
		}
		if score == best {
			kept = append(kept, k)
		}
	}
	return kept
}

// guessCategories takes each unknown argument to be a string if it may be, or else of the one
// category that all candidates want, and keeps those that take that category's best type.
func guessCategories(list []candidate, args []*types.Type) []candidate {
	kept := slices.Clone(list)
	for i, arg := range args {
		if arg != types.Unknown {
			continue
		}
		some := func(holds func(param *types.Type) bool) bool {
			return slices.ContainsFunc(list, func(k candidate) bool { return holds(k.params[i]) })
		}
		category := list[0].params[i].Category
		if some(func(t *types.Type) bool { return t.Category == types.CategoryString }) {
			category = types.CategoryString
		} else if some(func(t *types.Type) bool { return t.Category != category }) {
			return list
		}
		preferred := some(func(t *types.Type) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(k candidate) bool {
			return k.params[i].Category != category || preferred && !k.params[i].Preferred
		})
	}
	if len(kept) == 0 {
		return list
	}
	return kept
}

// assumeKnownType takes the unknown arguments to be of the type of the others, if they have just one.
func (c *Coercer) assumeKnownType(list []candidate, args []*types.Type) []candidate {
	known := slices.Compact(slices.DeleteFunc(slices.Clone(args), func(t *types.Type) bool { return t == types.Unknown }))
	if len(known) != 1 {
		return list
	}
	assumed := slices.Repeat(known, len(args))
	kept := slices.DeleteFunc(slices.Clone(list), func(k candidate) bool { return !c.accepts(k.params, assumed) })
	if len(kept) == 0 {
		return list
	}
	return kept
}
