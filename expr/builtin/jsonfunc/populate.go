package jsonfunc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

// populator turns JSON into values of any type. Its recursion follows the type, not the JSON.
type populator[D document[D]] struct {
	env    *expr.Env
	shapes map[*types.Type]*types.RecordShape
	arena  types.Arena
}

// value converts d, which may be missing, for a field. A record takes from base the fields that d lacks.
func (p *populator[D]) value(field types.Field, d D, base types.Value) (v types.Value, err error) {
	t, typmod := field.Type.UnderlyingWith(field.Typmod)
	switch kind := kindOrNull(d); {
	case kind == json.Null:
		v = types.Null()
	case t == jsonb && isBinary[D]():
		v = types.StringValue(string(d))
	case kind == json.String && (t == types.JSON || t == jsonb):
		v, err = t.IO.Parse(p.env.Style, borrow(json.AppendQuoted(nil, d.Str())), typmod)
	case kind == json.String || !isStructured(t):
		v, err = t.IO.Parse(p.env.Style, asText(&p.arena, d).Str, typmod)
	case t.Elem != nil:
		v, err = p.array(types.Field{Name: field.Name, Type: t.Elem, Typmod: typmod}, d)
	default:
		var shape *types.RecordShape
		if shape, err = p.shapeOf(t, base); err == nil {
			v, err = p.record(shape, d, base)
		}
	}
	if err != nil {
		return v, err
	}
	return v, p.checkDomain(field.Type, v)
}

func kindOrNull[D document[D]](d D) json.Kind {
	if d == "" {
		return json.Null
	}
	return d.Kind()
}

func (p *populator[D]) checkDomain(t *types.Type, v types.Value) error {
	if t.Form != types.Domain {
		return nil
	}
	return p.env.Style.Names.CheckDomain(t, v)
}

// shapeOf returns the shape of a composite type or, for record, that of a value.
func (p *populator[D]) shapeOf(t *types.Type, v types.Value) (*types.RecordShape, error) {
	switch {
	case t == types.Record && v.Null:
		return nil, pgerr.New(pgerr.WrongObjectType, "record type has not been registered")
	case t == types.Record:
		return new(types.ShapeCache).Of(p.env.Style.Names, v.Str)
	case p.shapes == nil:
		p.shapes = map[*types.Type]*types.RecordShape{}
	}
	if p.shapes[t] == nil {
		p.shapes[t] = types.CompositeShape(t)
	}
	return p.shapes[t], nil
}

func (p *populator[D]) record(shape *types.RecordShape, d D, base types.Value) (_ types.Value, err error) {
	if d.Kind() != json.Object {
		return types.Value{}, errCalledOn("populate_composite", d.Kind())
	}
	values := make([]types.Value, 0, len(shape.Fields))
	if base.Null {
		for range shape.Fields {
			values = append(values, base)
		}
	} else {
		values = shape.Decode(values, base.Str)
	}
	for i, member := range membersFor(shape.Fields, d) {
		if field := shape.Fields[i]; !field.Dropped && (member != "" || base.Null) {
			if values[i], err = p.value(field, member, values[i]); err != nil {
				return types.Value{}, err
			}
		}
	}
	encoded, err := shape.Encode(&p.arena, values)
	return types.StringValue(encoded), err
}

// membersFor returns an object's value, or "", for each field.
func membersFor[D document[D]](fields []types.Field, object D) []D {
	members := make([]D, len(fields))
	if isBinary[D]() {
		for i := range fields {
			members[i] = object.Field(fields[i].Name)
		}
		return members
	}
	reader := object.Read() // Text has to be scanned, so do that once.
	for key, value := reader.Next(); value != ""; key, value = reader.Next() {
		for i := range fields {
			if fields[i].Name == key {
				members[i] = value
			}
		}
	}
	return members
}

// array makes an array with as many dimensions as d has brackets before its first element.
func (p *populator[D]) array(element types.Field, d D) (types.Value, error) {
	b := arrayFiller[D]{populator: p, element: element}
	for first := d; kindOrNull(first) == json.Array; _, first = first.Read().Next() {
		if b.Dims = append(b.Dims, -1); len(b.Dims) > types.MaxArrayDims {
			return types.Value{}, types.TooManyDimensions(len(b.Dims))
		}
	}
	if err := b.fill(d, nil); err != nil {
		return types.Value{}, err
	}
	b.Lower = slices.Repeat([]int32{1}, len(b.Dims))
	return b.Value(element.Type)
}

type arrayFiller[D document[D]] struct {
	*populator[D]
	types.Array             // a dimension is -1 until its first array has been read
	element     types.Field // with the name of the array's field
	size        int         // roughly, in bytes
}

// fill adds the elements of the array that indexes lead to.
func (b *arrayFiller[D]) fill(d D, indexes []int32) (err error) {
	if d.Kind() != json.Array {
		return b.errNotArray(indexes)
	}
	dim, reader, length := len(indexes), d.Read(), int32(0)
	for _, item := reader.Next(); item != ""; _, item = reader.Next() {
		if dim+1 < len(b.Dims) {
			err = b.fill(item, append(indexes, length))
		} else {
			err = b.add(item)
		}
		if length++; err != nil {
			return err
		}
	}
	if b.Dims[dim] >= 0 && b.Dims[dim] != length {
		return pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").
			WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	b.Dims[dim] = length
	return nil
}

func (b *arrayFiller[D]) add(item D) error {
	const elementOverhead = 32
	v, err := b.value(types.Field{Type: b.element.Type, Typmod: b.element.Typmod}, item, types.Null())
	if err != nil {
		return err
	}
	if b.size += elementOverhead + len(v.Str); b.size > types.MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", types.MaxValueSize)
	}
	if b.Elements = append(b.Elements, v); len(b.Elements)%types.BatchSize == 0 {
		return b.env.Interrupted()
	}
	return nil
}

func (b *arrayFiller[D]) errNotArray(indexes []int32) error {
	err := pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")
	place := strings.ReplaceAll(fmt.Sprint(indexes), " ", "][")
	switch key := b.element.Name; {
	case len(indexes) > 0 && key != "":
		return err.WithHint(`See the array element %s of key "%s".`, place, key)
	case len(indexes) > 0:
		return err.WithHint("See the array element %s.", place)
	case key != "":
		return err.WithHint(`See the value of key "%s".`, key)
	}
	return err
}
