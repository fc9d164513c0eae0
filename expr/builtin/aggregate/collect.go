package aggregate

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func collectFuncs() []*expr.Func {
	arrays := &expr.Aggregate{
		New: func(_ []*types.Type, result *types.Type) expr.Accumulator { return &arrayCollector{result: result} },
		StateTypes: func(args []*types.Type) []*types.Type {
			if args[0].Elem != nil {
				return args
			}
			return []*types.Type{args[0].Array}
		},
		Collects: true,
	}
	stacks := *arrays
	stacks.New = func(_ []*types.Type, result *types.Type) expr.Accumulator {
		return &arrayCollector{result: result, ofArrays: true}
	}
	join := copiesOf(joiner{}, types.Bytea, types.Bytea)
	join.Collects = true
	funcs := []*expr.Func{
		declare(2335, "array_agg", arrays, types.AnyArray, types.AnyNonArray),
		declare(4053, "array_agg", &stacks, types.AnyArray, types.AnyArray),
		declare(3538, "string_agg", join, types.Text, types.Text, types.Text),
		declare(3545, "string_agg", join, types.Bytea, types.Bytea, types.Bytea),
	}
	for _, f := range funcs {
		f.Strict = false
	}
	return funcs
}

func errTooLarge() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").
		WithDetail("An aggregate cannot collect more than %d bytes.", types.MaxValueSize)
}

// joiner is string_agg. Its partial result has the form of its arguments: the text so far, and
// the delimiter that came with the first value, which is needed if other text precedes it.
type joiner struct {
	groups     []joined
	collected  int // bytes
	delimiters types.Arena
}

type joined struct {
	text      []byte
	delimiter string
	started   bool
}

func (j *joiner) Resize(groups int) {
	if j.groups = resize(j.groups, groups); groups == 0 {
		j.collected = 0
	}
}

func (j *joiner) Bytes() int { return bytesOf(j.groups) + j.collected }

func (j *joiner) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	groups, values := explicit(groups), types.Values[string](args[0])
	for _, row := range sel {
		if args[0].IsNull(row) {
			continue
		}
		state, delimiter := &j.groups[groups[row]], args[1].Get(row).Str
		if j.collected += len(delimiter) + len(values[row]); !state.started {
			state.started, state.delimiter, delimiter = true, j.delimiters.Clone(delimiter), ""
		}
		if len(state.text)+len(delimiter)+len(values[row]) > types.MaxValueSize {
			return errTooLarge()
		}
		state.text = append(append(state.text, delimiter...), values[row]...)
	}
	return nil
}

func (j *joiner) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	return j.Update(env, groups, states, sel)
}

func (j *joiner) Partial(first, end int, states []*types.Vector) error {
	emitField(j.groups[first:end], types.KindBytes, states[1], func(state *joined) string { return state.delimiter })
	return j.Final(nil, first, end, states[0])
}

func (j *joiner) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(j.groups[first:end], types.KindBytes, out, func(state *joined) (types.Value, error) {
		return types.Value{Str: out.Arena.Keep(state.text), Null: !state.started}, nil // text is only ever appended to
	})
}

// arrayCollector is array_agg. Its partial result is the array so far.
type arrayCollector struct {
	result    *types.Type
	ofArrays  bool
	groups    []collection
	collected int // bytes
	strings   types.Arena
}

type collection struct {
	types.Array     // without dimensions while it is a plain list
	size        int // roughly, in bytes
}

func (c *collection) add(elements ...types.Value) error {
	const elementOverhead = 8
	for _, element := range elements {
		c.size += elementOverhead + len(element.Str)
	}
	if c.size > types.MaxValueSize {
		return errTooLarge()
	}
	c.Elements = append(c.Elements, elements...)
	return nil
}

// extend adds an array along the first dimension.
func (c *collection) extend(a types.Array) error {
	switch {
	case c.Dims == nil:
		c.Dims, c.Lower = a.Dims, a.Lower
	case slices.Equal(c.Dims[1:], a.Dims[1:]) && slices.Equal(c.Lower, a.Lower):
		c.Dims[0] += a.Dims[0]
	default:
		return pgerr.New(pgerr.ArrayElementError, "cannot accumulate arrays of different dimensionality")
	}
	return c.add(a.Elements...)
}

func (c *collection) stack(elem *types.Type, v types.Value) error {
	if v.Null {
		return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	}
	a := types.DecodeArray(elem, v.Str)
	if len(a.Dims) == 0 && c.Dims == nil {
		return pgerr.New(pgerr.ArrayElementError, "cannot accumulate empty arrays")
	}
	a.Dims, a.Lower = slices.Insert(a.Dims, 0, 1), slices.Insert(a.Lower, 0, 1)
	return c.extend(a)
}

func (c *arrayCollector) Resize(groups int) {
	if c.groups = resize(c.groups, groups); groups == 0 {
		c.collected = 0
	}
}

func (c *arrayCollector) Bytes() int { return bytesOf(c.groups) + c.collected }

// adopt copies and counts a group's elements from first on.
func (c *arrayCollector) adopt(state *collection, first int) {
	added := state.Elements[first:]
	c.collected += bytesOf(added)
	for i, element := range added {
		if element.Str != "" {
			added[i].Str, c.collected = c.strings.Clone(element.Str), c.collected+len(element.Str)
		}
	}
}

func (c *arrayCollector) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) (err error) {
	groups = explicit(groups)
	for _, row := range sel {
		state := &c.groups[groups[row]]
		first := len(state.Elements)
		if c.ofArrays {
			err = state.stack(c.result.Elem, args[0].Get(row))
		} else {
			err = state.add(args[0].Get(row))
		}
		if err != nil {
			return err
		}
		c.adopt(state, first)
	}
	return nil
}

func (c *arrayCollector) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) (err error) {
	groups = explicit(groups)
	for _, row := range sel {
		if states[0].IsNull(row) {
			continue
		}
		state, a := &c.groups[groups[row]], types.DecodeArray(c.result.Elem, states[0].Get(row).Str)
		if c.ofArrays {
			err = state.extend(a)
		} else {
			err = state.add(a.Elements...)
		}
		if err != nil {
			return err
		}
		c.adopt(state, len(state.Elements)-len(a.Elements))
	}
	return nil
}

func (c *arrayCollector) Partial(first, end int, states []*types.Vector) error {
	return c.Final(nil, first, end, states[0])
}

func (c *arrayCollector) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(c.groups[first:end], types.KindBytes, out, func(state *collection) (types.Value, error) {
		switch {
		case len(state.Elements) == 0:
			return types.Null(), nil
		case c.ofArrays:
			return state.Value(c.result.Elem)
		}
		return types.NewArray(state.Elements...).Value(c.result.Elem)
	})
}
