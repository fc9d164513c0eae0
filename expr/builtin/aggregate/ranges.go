package aggregate

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/ranges"
	"github.com/pgcalf/pgcalf/types"
)

func rangeFuncs() []*expr.Func {
	intersection := folding(intersectRanges)
	union := &expr.Aggregate{
		New: func(_ []*types.Type, result *types.Type) expr.Accumulator {
			return &rangeCollector{family: result.Ranges}
		},
		StateTypes: func(args []*types.Type) []*types.Type { return []*types.Type{args[0].Ranges.Multirange} },
		Collects:   true,
	}
	return []*expr.Func{
		declare(4450, "range_intersect_agg", intersection, types.AnyRange, types.AnyRange),
		declare(4389, "range_intersect_agg", intersection, types.AnyMultirange, types.AnyMultirange),
		declare(4301, "range_agg", union, types.AnyMultirange, types.AnyRange),
		declare(6227, "range_agg", union, types.AnyMultirange, types.AnyMultirange),
	}
}

func intersectRanges(f *fold, groups []int32, v *types.Vector, sel types.Selection) error {
	state, empty, values := types.Values[string](&f.state), f.state.Nulls, types.Values[string](v)
	site := ranges.Site{RangeFamily: f.t.Ranges}
	for _, row := range sel {
		group := groups[row]
		if empty[group] {
			state[group], empty[group] = values[row], false
			continue
		}
		shared, err := site.Intersect(state[group], values[row])
		if err != nil {
			return err
		}
		if shared.Str != state[group] {
			state[group] = strings.Clone(shared.Str)
		}
	}
	return nil
}

// rangeCollector is range_agg. It strings its arguments together, and sorts them at the end.
// Its partial result is the multirange so far.
type rangeCollector struct {
	joiner
	family *types.RangeFamily
	rows   rowFilter
}

func (c *rangeCollector) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	groups, values := explicit(groups), types.Values[string](args[0])
	for _, row := range sel {
		state := &c.groups[groups[row]]
		if len(state.text)+len(values[row]) > types.MaxValueSize {
			return errTooLarge()
		}
		state.text, state.started = append(state.text, values[row]...), true
		c.collected += len(values[row])
	}
	return nil
}

func (c *rangeCollector) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	return c.Update(env, groups, states, c.rows.notNull(states[0], sel))
}

func (c *rangeCollector) Partial(first, end int, states []*types.Vector) error {
	return c.Final(nil, first, end, states[0])
}

func (c *rangeCollector) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	var list []types.Range
	return emit(c.groups[first:end], types.KindBytes, out, func(state *joined) (types.Value, error) {
		if !state.started {
			return types.Null(), nil
		}
		list = c.family.Decode(list[:0], out.Arena.Keep(state.text))
		return c.family.Encode(&out.Arena, c.family.Normalize(list)...)
	})
}
