// Package ranges declares the functions of ranges and multiranges, but for their B-tree operators, hashes and aggregates.
//
// Invariant: a range is held as a multirange of at most one member (see types.RangeFamily), so each
// operation is written once, over normal lists, and takes time linear in their lengths.
//
// This package is internal to pgcalf; its API may change.
package ranges

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Family returns the built-ins of this package.
func Family() expr.Family {
	family := constructors()
	family.Funcs = slices.Concat(family.Funcs, accessors(), predicates(), setOperations())
	return family
}

// Site is the memory that the operations at one call site reuse.
type Site struct {
	*types.RangeFamily
	left, right, result []types.Range
	arena               types.Arena
}

func (s *Site) decode(a, b string) (left, right []types.Range) {
	s.left, s.right = s.Decode(s.left[:0], a), s.Decode(s.right[:0], b)
	return s.left, s.right
}

func (s *Site) encode(list []types.Range) (types.Value, error) {
	s.result = list
	return s.Encode(&s.arena, list...)
}

type function func(s *Site, args []types.Value) (types.Value, error)

// declare makes a function that takes or gives a range or a multirange.
func declare(oid types.OID, name string, f function, result *types.Type, args ...*types.Type) *expr.Func {
	return expr.PerSite(oid, name, func(call *expr.Call) expr.Kernel {
		s := &Site{RangeFamily: call.Typ.Ranges}
		for _, arg := range call.Args {
			if family := arg.Type().Underlying().Ranges; family != nil {
				s.RangeFamily = family
			}
		}
		return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) { return f(s, args) })
	}, result, args...)
}

// extent is the range from the start of a list, which is not empty, to its end.
func extent(list []types.Range) types.Range {
	return types.Range{Lower: list[0].Lower, Upper: list[len(list)-1].Upper}
}

func accessors() (funcs []*expr.Func) {
	no := types.BoolValue(false)
	for i, a := range []struct {
		name    string
		result  *types.Type
		ifEmpty types.Value
		get     func(types.Range) types.Value
	}{
		{"lower", types.AnyElement, types.Null(), func(r types.Range) types.Value { return r.Lower.Value }},
		{"upper", types.AnyElement, types.Null(), func(r types.Range) types.Value { return r.Upper.Value }},
		{"isempty", types.Bool, types.BoolValue(true), func(types.Range) types.Value { return no }},
		{"lower_inc", types.Bool, no, func(r types.Range) types.Value { return types.BoolValue(r.Lower.Inclusive) }},
		{"upper_inc", types.Bool, no, func(r types.Range) types.Value { return types.BoolValue(r.Upper.Inclusive) }},
		{"lower_inf", types.Bool, no, func(r types.Range) types.Value { return types.BoolValue(r.Lower.Null) }},
		{"upper_inf", types.Bool, no, func(r types.Range) types.Value { return types.BoolValue(r.Upper.Null) }},
	} {
		f := func(s *Site, args []types.Value) (types.Value, error) {
			if list, _ := s.decode(args[0].Str, ""); len(list) > 0 {
				return a.get(extent(list)), nil
			}
			return a.ifEmpty, nil
		}
		funcs = append(funcs, declare(3848+types.OID(i), a.name, f, a.result, types.AnyRange),
			declare(4235+types.OID(i), a.name, f, a.result, types.AnyMultirange))
	}
	return append(funcs, expr.SetOf(1293, "unnest", unnest, types.AnyRange, types.AnyMultirange),
		declare(3837, "range_send", sender(func(s *Site) *types.Type { return s.Range }), types.Bytea, types.AnyRange).With(expr.Stable),
		declare(4234, "multirange_send", sender(func(s *Site) *types.Type { return s.Multirange }), types.Bytea, types.AnyMultirange).With(expr.Stable))
}

func sender(typeOf func(*Site) *types.Type) function {
	return func(s *Site, args []types.Value) (types.Value, error) {
		return types.StringValue(string(typeOf(s).IO.Send(nil, args[0]))), nil
	}
}

func unnest(call *expr.Call) expr.RowSource {
	s := &Site{RangeFamily: call.Typ.Ranges}
	return expr.LiftRows(call, func(_ *expr.Env, args []types.Value) (_ []types.Value, err error) {
		list, _ := s.decode(args[0].Str, "")
		members := make([]types.Value, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			members[i], err = s.Encode(&s.arena, list[i])
		}
		return members, err
	})
}
