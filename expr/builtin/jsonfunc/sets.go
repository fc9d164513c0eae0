package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func setFuncs() []*expr.Func {
	return slices.Concat(
		setsOf[json.Text]([...]types.OID{3955, 3969, 3958, 3959, 3957}),
		setsOf[json.Binary]([...]types.OID{3219, 3465, 3208, 3932, 3931}),
	)
}

func setsOf[D document[D]](oids [5]types.OID) []*expr.Func {
	t := typeOf[D]()
	declare := func(oid types.OID, name string, kind json.Kind, value *types.Type, refuse func(string, json.Kind) error) *expr.Func {
		rows := items[D]{function: t.Name + name, kind: kind, value: value, refuse: refuse}
		f := expr.SetOf(oid, rows.function, func(*expr.Call) expr.RowSource { return new(rows) }, text, t)
		switch {
		case value == nil:
			return f
		case kind == json.Array:
			f.Result, f.Columns = value, []expr.ResultColumn{{Name: "value", Type: value}}
		default:
			f.Result, f.Columns = types.Record, []expr.ResultColumn{{Name: "key", Type: text}, {Name: "value", Type: value}}
		}
		return f.Named("from_json")
	}
	return []*expr.Func{
		declare(oids[0], "_array_elements", json.Array, t, errNoElements[D]),
		declare(oids[1], "_array_elements_text", json.Array, text, errNoElements[D]),
		declare(oids[2], "_each", json.Object, t, errNoMembers[D]),
		declare(oids[3], "_each_text", json.Object, text, errNoMembers[D]),
		declare(oids[4], "_object_keys", json.Object, nil, errCalledOn),
	}
}

func errNoElements[D document[D]](function string, kind json.Kind) error {
	switch {
	case isBinary[D]() && kind.IsScalar():
		return errInvalid("cannot extract elements from a scalar")
	case isBinary[D]():
		return errInvalid("cannot extract elements from an object")
	case kind.IsScalar():
		return errCalledOn(function, kind)
	}
	return errInvalid("cannot call %s on a non-array", function)
}

func errNoMembers[D document[D]](function string, kind json.Kind) error {
	switch {
	case isBinary[D]():
		return errInvalid("cannot call %s on a non-object", function)
	case kind.IsScalar():
		return errInvalid("cannot deconstruct a scalar")
	}
	return errInvalid("cannot deconstruct an array as an object")
}

// items gives a row for each item of a container: its key if it has one, and its value.
type items[D document[D]] struct {
	function string
	kind     json.Kind
	value    *types.Type // nil for only the keys
	refuse   func(function string, kind json.Kind) error

	reader json.Reader[D] // nil at the end
}

func (s *items[D]) Start(_ *expr.Env, args []types.Value) error {
	d := D(args[0].Str)
	if d.Kind() != s.kind {
		return s.refuse(s.function, d.Kind())
	}
	if s.reader = d.Read(); s.kind == json.Array && s.value != text {
		return nil
	}
	return checkEscapes(d)
}

func (s *items[D]) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	for _, column := range out {
		column.Reset(types.KindBytes, 0)
	}
	for last := out[len(out)-1]; n < limit && s.reader != nil; n++ {
		key, value := s.reader.Next()
		if value == "" {
			s.reader = nil
			break
		}
		if s.kind == json.Object {
			out[0].AppendValue(types.StringValue(key))
		}
		if s.value == text {
			last.AppendValue(asText(&last.Arena, value))
		} else if s.value != nil {
			last.AppendValue(types.StringValue(string(value)))
		}
	}
	return n, nil
}
