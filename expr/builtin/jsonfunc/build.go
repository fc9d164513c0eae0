package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func buildFuncs() []*expr.Func {
	conversions := []*expr.Func{
		expr.PerSite(3176, "to_json", convert, types.JSON, types.AnyElement),
		expr.PerSite(3787, "to_jsonb", convert, jsonb, types.AnyElement),
		expr.PerSite(3153, "array_to_json", convert, types.JSON, types.AnyArray),
		expr.PerSite(3154, "array_to_json", convert, types.JSON, types.AnyArray, boolean),
		expr.PerSite(3155, "row_to_json", convert, types.JSON, types.Record),
		expr.PerSite(3156, "row_to_json", convert, types.JSON, types.Record, boolean),
	}
	for _, f := range conversions {
		f.Volatility = expr.Stable
	}
	return slices.Concat(conversions,
		builders(types.JSON, [...]types.OID{3198, 3199, 3200, 3201, 3202, 3203}),
		builders(jsonb, [...]types.OID{3271, 3272, 3273, 3274, 3263, 3264}))
}

func builders(t *types.Type, oids [6]types.OID) []*expr.Func {
	declare := func(oid types.OID, kind json.Kind, args ...*types.Type) *expr.Func {
		f := expr.PerSite(oid, t.Name+"_build_"+kind.String(), assembling(kind, listArguments), t, args...).CalledOnNull().With(expr.Stable)
		if len(args) > 0 {
			f.VariadicOr(assembling(kind, listElements)).OverArray.Strict = true
		}
		return f
	}
	return []*expr.Func{
		declare(oids[0], json.Array, types.Any),
		declare(oids[1], json.Array),
		declare(oids[2], json.Object, types.Any),
		declare(oids[3], json.Object),
		expr.PerSite(oids[4], t.Name+"_object", assembling(json.Object, listPairs), t, texts),
		expr.PerSite(oids[5], t.Name+"_object", assembling(json.Object, listKeysAndValues), t, texts, texts),
	}
}

// convert is to_json and its like. A second argument asks for line feeds.
func convert(site *expr.Call) expr.Kernel {
	t := site.Args[0].Type()
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		e, result := newEncoder(env), types.Values[string](out)
		for _, row := range sel {
			v := args[0].GetIn(&out.Arena, row)
			dst := out.Arena.Buffer(usualSize + 2*len(v.Str))
			if len(args) > 1 && args[1].Get(row).Bool() {
				dst, err = e.appendText(dst, t, v, onLines)
			} else {
				dst, err = e.appendAs(dst, site.Typ, t, v)
			}
			if err == nil {
				err = checkAfter(env, len(dst))
			}
			if err != nil {
				return err
			}
			result[row] = out.Arena.Keep(dst)
		}
		return nil
	}
}

// A listing gathers the items of one result from the arguments of a call.
type listing struct {
	site    *expr.Call
	kind    json.Kind
	encoder *encoder
	items   itemList
	count   int
}

// add takes the next of the values, or of the alternating keys and values.
func (l *listing) add(t *types.Type, v types.Value) (err error) {
	switch l.count++; {
	case l.kind == json.Array || l.count%2 == 0:
		l.items, err = l.items.addValue(l.encoder, l.site.Typ, t, v)
	case !v.Null:
		l.items, err = l.items.addKey(l.encoder, t, v)
	case l.site.Func.Name == "jsonb_build_object":
		err = errInvalid("argument %d: key must not be null", l.count)
	default:
		err = errNullKey()
	}
	return err
}

func errNullKey() error {
	return pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")
}

func assembling(kind json.Kind, list func(*listing, []types.Value) error) func(*expr.Call) expr.Kernel {
	return func(site *expr.Call) expr.Kernel {
		a := assembler{result: site.Typ, kind: kind}
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
			l, values := listing{site: site, kind: kind, encoder: newEncoder(env)}, make([]types.Value, len(args))
			for _, row := range sel {
				for i, arg := range args {
					values[i] = arg.GetIn(&out.Arena, row)
				}
				l.items, l.count = l.items[:0], 0
				if err := list(&l, values); err != nil {
					return err
				}
				if err := checkAfter(env, len(l.items)); err != nil {
					return err
				}
				if types.Values[string](out)[row], err = a.assemble(&out.Arena, l.items); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

func (l *listing) checkPaired(count int) error {
	if l.kind == json.Object && count%2 != 0 {
		return errInvalid("argument list must have even number of elements").
			WithHint("The arguments of %s() must consist of alternating keys and values.", l.site.Func.Name)
	}
	return nil
}

func listArguments(l *listing, args []types.Value) error {
	err := l.checkPaired(len(args))
	for i := 0; err == nil && i < len(args); i++ {
		err = l.add(l.site.Args[i].Type(), args[i])
	}
	return err
}

func listElements(l *listing, args []types.Value) error {
	elem := l.site.Args[0].Type().Underlying().Elem
	reader := types.ReadArray(elem, args[0].Str)
	err := l.checkPaired(reader.Len())
	for err == nil && reader.More() {
		err = l.add(elem, reader.Next())
	}
	return err
}

func listPairs(l *listing, args []types.Value) error {
	switch shape := new(types.ReadArray(text, args[0].Str)).Shape(); {
	case len(shape.Dims) > 2:
		return errSubscripts()
	case len(shape.Dims) == 2 && shape.Dims[1] != 2:
		return pgerr.New(pgerr.ArrayElementError, "array must have two columns")
	case len(shape.Dims) == 1 && shape.Dims[0]%2 != 0:
		return pgerr.New(pgerr.ArrayElementError, "array must have even number of elements")
	}
	return listElements(l, args)
}

func listKeysAndValues(l *listing, args []types.Value) (err error) {
	keys, values := types.ReadArray(text, args[0].Str), types.ReadArray(text, args[1].Str)
	switch {
	case keys.Dims() > 1 || keys.Dims() != values.Dims():
		return errSubscripts()
	case keys.Len() != values.Len():
		return pgerr.New(pgerr.ArrayElementError, "mismatched array dimensions")
	}
	for err == nil && keys.More() {
		if err = l.add(text, keys.Next()); err == nil {
			err = l.add(text, values.Next())
		}
	}
	return err
}
