package aggregate

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/number"
	"github.com/pgcalf/pgcalf/types"
)

func foldFuncs() []*expr.Func {
	and := folding(stepwise(func(a, b bool) bool { return a && b }))
	return slices.Concat(
		bitFuncs[int16](types.Int2, 2236, 6164), bitFuncs[int32](types.Int4, 2238, 6165), bitFuncs[int64](types.Int8, 2240, 6166),
		[]*expr.Func{
			declare(2517, "bool_and", and, types.Bool, types.Bool),
			declare(2519, "every", and, types.Bool, types.Bool),
			declare(2518, "bool_or", folding(stepwise(func(a, b bool) bool { return a || b })), types.Bool, types.Bool),
			declare(6291, "any_value", folding(keepFirst), types.AnyElement, types.AnyElement),
		})
}

func bitFuncs[T integer](t *types.Type, and, xor types.OID) []*expr.Func {
	return []*expr.Func{
		declare(and, "bit_and", folding(stepwise(func(a, b T) T { return a & b })), t, t),
		declare(and+1, "bit_or", folding(stepwise(func(a, b T) T { return a | b })), t, t),
		declare(xor, "bit_xor", folding(stepwise(func(a, b T) T { return a ^ b })), t, t),
	}
}

// fold is an aggregate whose state, partial result and result are all one value of its argument's
// type, which is NULL until the group has a row.
type fold struct {
	t       *types.Type
	combine combiner
	state   types.Vector
	used    bool
	rows    rowFilter
	// The strings that were copied, replaced ones too, give the mean length of a state.
	copies, copiedBytes int
}

// combiner folds the selected rows of v into the state of their groups.
type combiner func(f *fold, groups []int32, v *types.Vector, sel types.Selection) error

func folding(combine combiner) *expr.Aggregate {
	return &expr.Aggregate{
		New: func(args []*types.Type, _ *types.Type) expr.Accumulator {
			f := &fold{t: args[0], combine: combine}
			f.Resize(0)
			return f
		},
		StateTypes: func(args []*types.Type) []*types.Type { return args },
	}
}

func (f *fold) Resize(groups int) {
	if groups == 0 {
		if f.state.Len() > 2*types.BatchSize || f.copiedBytes > 0 {
			f.state = types.Vector{}
		}
		f.state.Reset(f.t.Kind, 0)
		f.used, f.copies, f.copiedBytes = false, 0, 0
	}
	old := f.state.Len()
	f.state.Resize(groups)
	empty := f.state.NullMarks()
	for group := old; group < groups; group++ {
		empty[group] = true
	}
}

func (f *fold) Bytes() int {
	return f.state.Len() * (f.state.Kind.Width() + 1 + f.copiedBytes/max(f.copies, 1))
}

func (f *fold) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	if !f.used && args[0].Kind == types.KindScaled {
		f.state.MakeScaled(args[0].Scale)
	}
	f.used, groups = true, explicit(groups)
	err := f.combine(f, groups, args[0], sel)
	if !f.state.Kind.Fixed() && !args[0].Kind.Fixed() {
		f.copyTaken(groups, types.Values[string](args[0]), sel)
	}
	return err
}

// copyTaken copies the values that have become the state of their groups.
func (f *fold) copyTaken(groups []int32, values []string, sel types.Selection) {
	states := types.Values[string](&f.state)
	for _, row := range sel {
		if state := &states[groups[row]]; unsafe.StringData(*state) == unsafe.StringData(values[row]) && *state != "" {
			*state = strings.Clone(*state)
			f.copies, f.copiedBytes = f.copies+1, f.copiedBytes+len(*state)
		}
	}
}

func (f *fold) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	if sel = f.rows.notNull(states[0], sel); len(sel) == 0 {
		return nil
	}
	return f.Update(env, groups, states, sel)
}

func (f *fold) Partial(first, end int, states []*types.Vector) error {
	return f.Final(nil, first, end, states[0])
}

func (f *fold) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	f.rows = f.rows[:0]
	for group := first; group < end; group++ {
		f.rows = append(f.rows, int32(group))
	}
	if out.Gather(&f.state, f.rows); !slices.Contains(out.Nulls, true) {
		out.Nulls = out.Nulls[:0]
	}
	return nil
}

// stepwise makes a combiner of a function, at the cost of a call per row.
func stepwise[T types.Scalar](step func(state, value T) T) combiner {
	return func(f *fold, groups []int32, v *types.Vector, sel types.Selection) error {
		state, empty, values := types.Values[T](&f.state), f.state.Nulls, types.Values[T](v)
		for _, row := range sel {
			if group := groups[row]; empty[group] {
				state[group], empty[group] = values[row], false
			} else {
				state[group] = step(state[group], values[row])
			}
		}
		return nil
	}
}

func keepFirst(f *fold, groups []int32, v *types.Vector, sel types.Selection) error {
	for _, row := range sel {
		if f.state.Nulls[groups[row]] {
			f.state.Set(groups[row], v.Get(row))
		}
	}
	return nil
}

func sumFloats[T float32 | float64](f *fold, groups []int32, v *types.Vector, sel types.Selection) error {
	state, empty, values := types.Values[T](&f.state), f.state.Nulls, types.Values[T](v)
	for _, row := range sel {
		group, x := groups[row], values[row]
		if empty[group] {
			state[group], empty[group] = x, false
			continue
		}
		sum := state[group] + x
		if overflowed(float64(sum), float64(state[group]), float64(x)) {
			return number.FloatOverflow()
		}
		state[group] = sum
	}
	return nil
}

// overflowed reports whether a result is infinite though its operands are not.
func overflowed(result, a, b float64) bool {
	return math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
}
