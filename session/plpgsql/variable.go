package plpgsql

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A variable is a value with its type.
type variable struct {
	value types.Value // out of date if dirty, except that it always tells NULL
	expr.Typed
	name string
	// A row with anyShape takes the shape of each value that it is given.
	isRow, anyShape bool

	// parts has the fields of a row, or the elements of an array of one dimension, if expanded is set.
	parts           []types.Value
	lower           int32 // the subscript of the first element
	expanded, dirty bool

	shape  *types.RecordShape // of a row; nil in a record that has not been assigned
	shapes types.ShapeCache
}

// maxIdleParts bounds the memory that a variable keeps between calls.
const maxIdleParts = 2048

func (v *variable) declare(declared *syntax.Variable) {
	v.name = declared.Name
	if v.setType(declared.Type); declared.Shape != nil {
		v.shape, v.anyShape = declared.Shape, false
	}
	v.reset()
}

func (v *variable) setType(t expr.Typed) {
	if v.Typed == t {
		return
	}
	v.Typed, v.isRow, v.shape = t, t.Typ != nil && t.Typ.IsRecord(), nil
	if v.anyShape = t.Typ == types.Record; v.isRow && !v.anyShape {
		v.shape = types.CompositeShape(t.Typ)
	}
}

// reset makes the variable NULL.
func (v *variable) reset() {
	v.value, v.expanded, v.dirty = types.Null(), false, false
	if v.anyShape {
		v.shape = nil
	}
	if cap(v.parts) > maxIdleParts {
		v.parts = nil
	} else if len(v.parts) > 0 {
		clear(v.parts)
		v.parts = v.parts[:0]
	}
}

// set stores a value of the variable's own type.
func (v *variable) set(env *expr.Env, value types.Value) (err error) {
	v.value, v.expanded, v.dirty = value, false, false
	if v.anyShape {
		if v.shape = nil; !value.Null {
			v.shape, err = v.shapes.Of(env.Style.Names, value.Str)
		}
	}
	return err
}

// setRow stores a value for each field of a shape, which must be the variable's unless that is a record.
func (v *variable) setRow(shape *types.RecordShape, fields []types.Value) {
	v.value, v.shape, v.parts, v.expanded, v.dirty = types.Value{}, shape, append(v.parts[:0], fields...), true, true
}

// whole returns the value, encoded.
func (v *variable) whole(arena *types.Arena) (_ types.Value, err error) {
	if !v.dirty {
		return v.value, nil
	}
	if v.isRow {
		v.value.Str, err = v.shape.Encode(arena, v.parts)
	} else {
		array := types.Array{Dims: []int32{int32(len(v.parts))}, Lower: []int32{v.lower}, Elements: v.parts}
		v.value.Str, err = array.Encode(v.Typ.Elem)
	}
	v.dirty = err != nil
	return v.value, err
}

// fields returns the fields of a row that has a shape. Those of NULL are NULL.
func (v *variable) fields() []types.Value {
	switch {
	case v.expanded:
	case v.value.Null:
		v.parts = appendNulls(v.parts[:0], len(v.shape.Fields))
	default:
		v.parts = v.shape.Decode(v.parts[:0], v.value.Str)
	}
	v.expanded = true
	return v.parts
}

func appendNulls(values []types.Value, n int) []types.Value {
	for range n {
		values = append(values, types.Null())
	}
	return values
}

// findField returns the place of a field in the variable's shape.
func (v *variable) findField(name string) (int, error) {
	if v.shape == nil {
		return 0, v.errUnassigned()
	}
	i := slices.IndexFunc(v.shape.Fields, func(f types.Field) bool { return f.Name == name && !f.Dropped })
	if i < 0 {
		return 0, pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, v.name, name)
	}
	return i, nil
}

func (v *variable) errUnassigned() error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, v.name).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

// actualType is the type of the value: for a record, the composite type that it holds, if it holds one.
func (v *variable) actualType() expr.Typed {
	if v.Typ == types.Record && v.shape != nil {
		return expr.Of(v.shape.Type)
	}
	return v.Typed
}

func typeOfField(f types.Field) expr.Typed { return expr.Typed{Typ: f.Type, Mod: f.Typmod} }

// retype follows changes to the variable's type. A field whose type is now another becomes NULL.
func (v *variable) retype(snapshot *catalog.Snapshot) {
	v.shapes = types.ShapeCache{}
	if v.Typ == nil {
		return
	}
	v.Typ = newest(snapshot, v.Typ)
	if v.shape == nil || newest(snapshot, v.shape.Type) == v.shape.Type {
		return
	}
	old, fields := v.shape.Fields, v.fields()
	v.shape = types.CompositeShape(newest(snapshot, v.shape.Type))
	fields = appendNulls(fields, len(v.shape.Fields)-len(fields))[:len(v.shape.Fields)]
	for i := range min(len(old), len(fields)) {
		if now := v.shape.Fields[i]; now.Dropped || old[i].Dropped || now.Type.OID != old[i].Type.OID {
			fields[i] = types.Null()
		}
	}
	v.parts, v.dirty = fields, !v.value.Null
}

// newest returns a type as it is now, or as it was if it has been dropped.
func newest(snapshot *catalog.Snapshot, t *types.Type) *types.Type {
	if t.Definer != 0 {
		if now := snapshot.Type(t.OID); now != nil {
			return now
		}
	}
	return t
}

// A fieldFinder finds a field by its name, quickly in the shape that it saw last.
type fieldFinder struct {
	name  string
	shape *types.RecordShape
	index int
}

func (f *fieldFinder) in(v *variable) (int, error) {
	if v.shape != f.shape || f.shape == nil {
		index, err := v.findField(f.name)
		if err != nil {
			return 0, err
		}
		f.shape, f.index = v.shape, index
	}
	return f.index, nil
}
