package jsonfunc

import (
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func aggregateFuncs() []*expr.Func {
	return slices.Concat(
		aggregates(types.JSON, [...]types.OID{3175, 6276, 3197, 6280, 6281, 6282}),
		aggregates(jsonb, [...]types.OID{3267, 6284, 3270, 6288, 6289, 6290}),
	)
}

func aggregates(t *types.Type, oids [6]types.OID) (funcs []*expr.Func) {
	for i, variant := range []struct {
		name string
		collectorOptions
	}{
		{"_agg", collectorOptions{kind: json.Array}},
		{"_agg_strict", collectorOptions{kind: json.Array, strict: true}},
		{"_object_agg", collectorOptions{kind: json.Object}},
		{"_object_agg_strict", collectorOptions{kind: json.Object, strict: true}},
		{"_object_agg_unique", collectorOptions{kind: json.Object, unique: true}},
		{"_object_agg_unique_strict", collectorOptions{kind: json.Object, strict: true, unique: true}},
	} {
		f := &expr.Func{OID: oids[i], Name: t.Name + variant.name, Result: t, Args: []*types.Type{types.AnyElement}, Volatility: expr.Stable}
		if variant.kind == json.Object {
			f.Args = []*types.Type{types.Any, types.Any}
		}
		f.Aggregate = &expr.Aggregate{
			New: func(args []*types.Type, _ *types.Type) expr.Accumulator {
				return &collector{collectorOptions: variant.collectorOptions, args: args, result: t}
			},
			StateTypes: func([]*types.Type) []*types.Type { return []*types.Type{types.Bytea} },
			Collects:   true,
		}
		funcs = append(funcs, f)
	}
	return funcs
}

type collectorOptions struct {
	kind   json.Kind
	strict bool // NULL values are left out
	unique bool // a repeated key is an error
}

// collector is every JSON aggregate. Its partial result is a group's itemList, or NULL before its first row.
type collector struct {
	collectorOptions
	args      []*types.Type
	result    *types.Type
	groups    []itemList
	collected int // bytes
}

func (c *collector) Resize(groups int) {
	if groups == 0 {
		c.groups, c.collected = nil, 0
	}
	kept := min(groups, len(c.groups))
	c.groups = append(c.groups[:kept], make([]itemList, groups-kept)...)
}

func (c *collector) Bytes() int { return len(c.groups)*int(unsafe.Sizeof(itemList{})) + c.collected }

// extend appends to the list of each selected row's group.
func (c *collector) extend(groups []int32, sel types.Selection, add func(list itemList, row int32) (itemList, error)) error {
	for _, row := range sel {
		list := &c.groups[0]
		if groups != nil {
			list = &c.groups[groups[row]]
		}
		extended, err := add(*list, row)
		if err != nil {
			return err
		}
		c.collected, *list = c.collected+cap(extended)-cap(*list), extended
	}
	return nil
}

func (c *collector) Update(env *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	e, last := newEncoder(env), len(args)-1
	return c.extend(groups, sel, func(list itemList, row int32) (_ itemList, err error) {
		switch {
		case c.kind == json.Array:
		case !args[0].IsNull(row):
			list, err = list.addKey(e, c.args[0], args[0].Get(row))
		case c.result == jsonb:
			err = errInvalid("field name must not be null")
		default:
			err = errNullKey()
		}
		if err != nil {
			return nil, err
		}
		if c.strict && args[last].IsNull(row) {
			return list.add(""), nil
		}
		return list.addValue(e, c.result, c.args[last], args[last].Get(row))
	})
}

func (c *collector) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	return c.extend(groups, sel, func(list itemList, row int32) (itemList, error) {
		more := states[0].Get(row).Str
		if err := checkTextSize(len(list) + len(more)); err != nil {
			return nil, err
		}
		return append(list, more...), nil
	})
}

func (c *collector) Partial(first, end int, states []*types.Vector) error {
	states[0].Reset(types.KindBytes, end-first)
	for i, list := range c.groups[first:end] {
		states[0].Set(int32(i), types.Value{Str: borrow(list), Null: len(list) == 0}) // a list is only ever appended to
	}
	return nil
}

func (c *collector) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	a := assembler{result: c.result, kind: c.kind, onLines: c.kind == json.Array && isStructured(c.args[0])}
	if c.kind == json.Object {
		a.padding = " "
	}
	out.Reset(types.KindBytes, end-first)
	for i, list := range c.groups[first:end] {
		if len(list) == 0 {
			out.SetNull(int32(i))
			continue
		}
		if err := c.checkKeys(list); err != nil {
			return err
		}
		assembled, err := a.assemble(&out.Arena, list)
		if err == nil && c.strict && c.kind == json.Object && c.result == jsonb {
			assembled, err = withoutNullMembers(&out.Arena, &a.builder, json.Binary(assembled))
		}
		if err != nil {
			return err
		}
		types.Values[string](out)[i] = assembled
	}
	return nil
}

// withoutNullMembers is for the strict aggregates of jsonb objects, which leave out JSON's null too.
func withoutNullMembers(arena *types.Arena, b *json.Builder, object json.Binary) (string, error) {
	defer b.Reset()
	if err := filter(b, object, func(_ int, _ string, value json.Binary) bool { return value != json.NullValue }); err != nil {
		return "", err
	}
	return finish(arena, b)
}

func (c *collector) checkKeys(list itemList) error {
	if !c.unique {
		return nil
	}
	seen := map[string]bool{}
	for key := range list.all(json.Object) {
		switch {
		case !seen[key]:
			seen[key] = true
		case c.result == jsonb:
			return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
		default:
			return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value: %s", json.AppendQuoted(nil, key))
		}
	}
	return nil
}
