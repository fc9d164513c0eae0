package aggregate

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func countFuncs() []*expr.Func {
	how := copiesOf(counter{}, types.Int8)
	return []*expr.Func{declare(2803, "count", how, types.Int8), declare(2147, "count", how, types.Int8, types.Any)}
}

type counter struct{ counts []int64 }

func (c *counter) Resize(groups int) { c.counts = resize(c.counts, groups) }

func (c *counter) Bytes() int { return bytesOf(c.counts) }

func (c *counter) Update(_ *expr.Env, groups []int32, _ []*types.Vector, sel types.Selection) error {
	switch counts := c.counts; {
	case groups == nil:
		counts[0] += int64(len(sel))
	case types.Dense(sel):
		for _, group := range groups[:len(sel)] {
			counts[group]++
		}
	default:
		for _, row := range sel {
			counts[groups[row]]++
		}
	}
	return nil
}

func (c *counter) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	groups, partial := explicit(groups), types.Values[int64](states[0])
	for _, row := range sel {
		c.counts[groups[row]] += partial[row]
	}
	return nil
}

func (c *counter) Partial(first, end int, states []*types.Vector) error {
	return c.Final(nil, first, end, states[0])
}

func (c *counter) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	out.Reset(types.KindInt64, end-first)
	copy(types.Values[int64](out), c.counts[first:end])
	return nil
}
