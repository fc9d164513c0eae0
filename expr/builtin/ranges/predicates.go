package ranges

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

type predicate func(s *Site, a, b []types.Range) bool

func predicates() []*expr.Func {
	one, many := types.AnyRange, types.AnyMultirange
	funcs := []*expr.Func{
		declare(3858, "range_contains_elem", holds(0, 1), types.Bool, one, types.AnyElement).AsOperator("@>"),
		declare(4249, "multirange_contains_elem", holds(0, 1), types.Bool, many, types.AnyElement).AsOperator("@>"),
		declare(3860, "elem_contained_by_range", holds(1, 0), types.Bool, types.AnyElement, one).AsOperator("<@"),
		declare(4252, "elem_contained_by_multirange", holds(1, 0), types.Bool, types.AnyElement, many).AsOperator("<@"),
		declare(3870, "range_cmp", compare, types.Int4, one, one),
		declare(4273, "multirange_cmp", compare, types.Int4, many, many),
	}
	operands := [...]struct {
		left, right    *types.Type
		prefix, suffix string
	}{{one, one, "range_", ""}, {one, many, "range_", "_multirange"}, {many, one, "multirange_", "_range"}, {many, many, "multirange_", "_multirange"}}
	for _, p := range []struct {
		symbol, name string
		test         predicate
		oids         [len(operands)]types.OID
	}{
		{"&&", "overlaps", overlaps, [...]types.OID{3857, 4246, 4247, 4248}},
		{"@>", "contains", contains, [...]types.OID{3859, 4541, 4250, 4251}},
		{"<@", "contained_by", func(s *Site, a, b []types.Range) bool { return contains(s, b, a) }, [...]types.OID{3861, 4253, 4542, 4254}},
		{"-|-", "adjacent", ofExtents(adjacent), [...]types.OID{3862, 4255, 4257, 4256}},
		{"<<", "before", ofExtents(before), [...]types.OID{3863, 4258, 4259, 4260}},
		{">>", "after", ofExtents(func(s *Site, a, b types.Range) bool { return before(s, b, a) }), [...]types.OID{3864, 4261, 4262, 4263}},
		{"&<", "overleft", ofExtents(func(s *Site, a, b types.Range) bool { return s.Ordered(a.Upper, b.Upper) }), [...]types.OID{3865, 4264, 4265, 4266}},
		{"&>", "overright", ofExtents(func(s *Site, a, b types.Range) bool { return s.Ordered(b.Lower, a.Lower) }), [...]types.OID{3866, 4267, 4268, 4269}},
	} {
		f := func(s *Site, args []types.Value) (types.Value, error) {
			a, b := s.decode(args[0].Str, args[1].Str)
			return types.BoolValue(p.test(s, a, b)), nil
		}
		for i, o := range operands {
			funcs = append(funcs, declare(p.oids[i], o.prefix+p.name+o.suffix, f, types.Bool, o.left, o.right).AsOperator(p.symbol))
		}
	}
	return funcs
}

func compare(s *Site, args []types.Value) (types.Value, error) {
	return types.IntValue(int64(s.Compare(args[0].Str, args[1].Str))), nil
}

// holds tests whether one argument has another as an element.
func holds(container, element int) function {
	return func(s *Site, args []types.Value) (types.Value, error) {
		list, _ := s.decode(args[container].Str, "")
		return types.BoolValue(contains(s, list, []types.Range{types.NewRange(args[element], args[element], true, true)})), nil
	}
}

// ofExtents makes a predicate that ignores gaps, and is false for what is empty.
func ofExtents(test func(s *Site, a, b types.Range) bool) predicate {
	return func(s *Site, a, b []types.Range) bool {
		return len(a) > 0 && len(b) > 0 && test(s, extent(a), extent(b))
	}
}

func before(s *Site, a, b types.Range) bool { return !s.Ordered(b.Lower, a.Upper) }

func adjacent(s *Site, a, b types.Range) bool {
	return s.Touch(a.Upper, b.Lower) || s.Touch(b.Upper, a.Lower)
}

// skipBefore drops the ranges that end before r starts.
func (s *Site) skipBefore(list []types.Range, r types.Range) []types.Range {
	for len(list) > 0 && before(s, list[0], r) {
		list = list[1:]
	}
	return list
}

func overlaps(s *Site, a, b []types.Range) bool {
	for _, r := range b {
		if a = s.skipBefore(a, r); len(a) > 0 && !before(s, r, a[0]) {
			return true
		}
	}
	return false
}

func contains(s *Site, a, b []types.Range) bool {
	for _, r := range b {
		if a = s.skipBefore(a, r); len(a) == 0 || !s.Ordered(a[0].Lower, r.Lower) || !s.Ordered(r.Upper, a[0].Upper) {
			return false
		}
	}
	return true
}
