package ranges

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func setOperations() []*expr.Func {
	one, many := types.AnyRange, types.AnyMultirange
	return []*expr.Func{
		declare(3867, "range_union", contiguous(union, "union"), one, one, one).AsOperator("+"),
		declare(3868, "range_intersect", intersect, one, one, one).AsOperator("*"),
		declare(3869, "range_minus", contiguous(minus, "difference"), one, one, one).AsOperator("-"),
		declare(4270, "multirange_union", union, many, many, many).AsOperator("+"),
		declare(4272, "multirange_intersect", intersect, many, many, many).AsOperator("*"),
		declare(4271, "multirange_minus", minus, many, many, many).AsOperator("-"),
		declare(4401, "range_intersect_agg_transfn", intersect, one, one, one),
		declare(4388, "multirange_intersect_agg_transfn", intersect, many, many, many),
		declare(4057, "range_merge", merge, one, one, one),
		declare(4228, "range_merge", merge, one, many),
	}
}

// contiguous refuses a result that is not one range.
func contiguous(f function, noun string) function {
	return func(s *Site, args []types.Value) (types.Value, error) {
		v, err := f(s, args)
		if err == nil && len(s.result) > 1 {
			err = pgerr.New(pgerr.DataException, "result of range %s would not be contiguous", noun)
		}
		return v, err
	}
}

func (s *Site) members(args []types.Value) []types.Range {
	list := s.result[:0]
	for _, arg := range args {
		list = s.Decode(list, arg.Str)
	}
	return list
}

func union(s *Site, args []types.Value) (types.Value, error) {
	return s.encode(s.Normalize(s.members(args)))
}

func merge(s *Site, args []types.Value) (types.Value, error) {
	list := s.members(args)
	if len(list) > 1 {
		list = append(list[:0], s.Hull(list[0], list[len(list)-1]))
	}
	return s.encode(list)
}

func intersect(s *Site, args []types.Value) (types.Value, error) {
	return s.Intersect(args[0].Str, args[1].Str)
}

// Intersect returns what two encoded ranges or multiranges share.
func (s *Site) Intersect(left, right string) (types.Value, error) {
	list := s.result[:0]
	for a, b := s.decode(left, right); len(a) > 0 && len(b) > 0; {
		shared := a[0]
		if !s.Ordered(b[0].Lower, shared.Lower) {
			shared.Lower = b[0].Lower
		}
		if s.Ordered(shared.Upper, b[0].Upper) {
			a = a[1:]
		} else {
			shared.Upper, b = b[0].Upper, b[1:]
		}
		if s.Ordered(shared.Lower, shared.Upper) {
			list = append(list, shared)
		}
	}
	return s.encode(list)
}

func minus(s *Site, args []types.Value) (types.Value, error) {
	list := s.result[:0]
	a, holes := s.decode(args[0].Str, args[1].Str)
next:
	for _, r := range a {
		for holes = s.skipBefore(holes, r); len(holes) > 0 && !before(s, r, holes[0]); holes = holes[1:] {
			if !s.Ordered(holes[0].Lower, r.Lower) {
				list = append(list, types.Range{Lower: r.Lower, Upper: holes[0].Lower.Opposite()})
			}
			if s.Ordered(r.Upper, holes[0].Upper) {
				continue next
			}
			r.Lower = holes[0].Upper.Opposite()
		}
		list = append(list, r)
	}
	return s.encode(list)
}
