package aggregate

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// intervalSum is the sum or the average of intervals. Its partial result is the sum and the count.
type intervalSum struct {
	totals []intervalTotal
	mean   bool
}

type intervalTotal struct {
	sum   datetime.Interval
	count int64
}

func (s *intervalSum) Resize(groups int) { s.totals = resize(s.totals, groups) }

func (s *intervalSum) Bytes() int { return bytesOf(s.totals) }

func (s *intervalSum) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	return s.add(explicit(groups), types.Values[string](args[0]), nil, sel)
}

func (s *intervalSum) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	return s.add(explicit(groups), types.Values[string](states[0]), types.Values[int64](states[1]), sel)
}

// add counts each row once if counts is nil.
func (s *intervalSum) add(groups []int32, intervals []string, counts []int64, sel types.Selection) (err error) {
	for _, row := range sel {
		total := &s.totals[groups[row]]
		if total.sum, err = total.sum.Add(datetime.DecodeInterval(intervals[row])); err != nil {
			return err
		}
		if counts == nil {
			total.count++
		} else {
			total.count += counts[row]
		}
	}
	return nil
}

func encodeInterval(arena *types.Arena, v datetime.Interval) string {
	return arena.Keep(v.Encode(arena.Buffer(datetime.IntervalSize)))
}

func (s *intervalSum) Partial(first, end int, states []*types.Vector) error {
	emitField(s.totals[first:end], types.KindBytes, states[0], func(t *intervalTotal) string { return encodeInterval(&states[0].Arena, t.sum) })
	emitField(s.totals[first:end], types.KindInt64, states[1], func(t *intervalTotal) int64 { return t.count })
	return nil
}

func (s *intervalSum) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(s.totals[first:end], types.KindBytes, out, func(t *intervalTotal) (_ types.Value, err error) {
		if t.count == 0 {
			return types.Null(), nil
		}
		result := t.sum
		if s.mean {
			result, err = result.Div(float64(t.count))
		}
		return types.StringValue(encodeInterval(&out.Arena, result)), err
	})
}
