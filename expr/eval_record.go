package expr

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (c *compiler) row(e *Row) node {
	args := make([]node, len(e.Fields))
	for i, field := range e.Fields {
		args[i] = c.selfContained(cmp.Or[Expr](field, NewNull(Of(types.Bool))))
	}
	kernel := func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		return e.Shape.EncodeRows(args, sel, out)
	}
	return newCall(kernel, false, e.Typ, args...)
}

// selfContained compiles a value that is to be read without its type. A stored record may still
// hold fields that only its type knows to be dropped.
func (c *compiler) selfContained(e Expr) node {
	t := e.Type().Underlying()
	if !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return f.Dropped }) {
		return c.value(e)
	}
	shape := types.CompositeShape(t)
	kernel := LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		return shape.Value(shape.Decode(nil, args[0].Str)...)
	})
	return newCall(kernel, true, t, c.value(e))
}

func (c *compiler) field(e *Field) node {
	// The binder may have only presumed the fields of a value of type record.
	wanted, presumed := e.Typ.Carrier(), e.Arg.Type() == types.Record
	kernel := func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		records := types.Values[string](args[0])
		for _, row := range sel {
			if presumed {
				if actual := types.RecordFieldCarrier(records[row], e.Index); actual != nil && wanted != nil && actual != wanted {
					return pgerr.New(pgerr.DatatypeMismatch, "attribute %d has wrong type", e.Index+1).
						WithDetail("Table has type %s, but query expects %s.", actual, e.Typ)
				}
			}
			out.Set(row, types.RecordField(records[row], e.Index))
		}
		return nil
	}
	return newCall(kernel, true, e.Typ, c.value(e.Arg))
}

func (c *compiler) fieldsNull(e *FieldsNull) node {
	kernel := func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		records, results := types.Values[string](args[0]), types.Values[bool](out)
		for _, row := range sel {
			if results[row] = !e.Not; !args[0].IsNull(row) {
				results[row] = types.EveryField(env.Style, e.Arg.Type(), records[row], !e.Not)
			}
		}
		return nil
	}
	return newCall(kernel, false, types.Bool, c.value(e.Arg))
}

// assignment evaluates an Assign. Its container and subscripts are computed once, and are operands
// of both the old part and the result.
type assignment struct {
	inputs   []node
	operands []operand
	old      node // nil unless the assignment is nested
	oldPart  operand
	replace  *call
}

func (c *compiler) assign(e *Assign) node {
	inputs := slices.Concat([]Expr{e.Container}, e.Upper)
	if e.Slice {
		inputs = append(inputs[:1], sliceBounds(e.Lower, e.Upper)...)
	}
	n := &assignment{inputs: c.values(inputs), operands: make([]operand, len(inputs))}
	args := make([]node, len(inputs))
	for i := range args {
		args[i] = &n.operands[i]
	}
	var read, write Kernel
	switch {
	case e.Shape != nil:
		read, write = readField(e.Field), writeField(e.Shape, e.Field)
	case e.Typ == types.JSONB:
		write = writeJSONB(len(e.Upper)) // Its parts have no fields, so this is never nested.
	default:
		read, write = subscriptKernel(e.Typ, len(e.Upper), e.Slice), writeElements(e)
	}
	var value node
	if e.Nested {
		n.old = newCall(read, true, e.Value.Type(), args...)
		c.within(&n.oldPart, func() { value = c.value(e.Value) })
	} else {
		value = c.value(e.Value)
	}
	n.replace = newCall(write, false, e.Typ, append(slices.Clip(args), value)...)
	return n
}

func (n *assignment) eval(in *input, sel types.Selection) (_ *types.Vector, err error) {
	for i, input := range n.inputs {
		if n.operands[i].vector, err = input.eval(in, sel); err != nil {
			return nil, err
		}
	}
	if n.old != nil {
		if n.oldPart.vector, err = n.old.eval(in, sel); err != nil {
			return nil, err
		}
	}
	return n.replace.eval(in, sel)
}

func readField(field int) Kernel {
	return LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		return types.RecordField(args[0].Str, field), nil
	})
}

func writeField(shape *types.RecordShape, field int) Kernel {
	var values []types.Value
	return func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		records, results := types.Values[string](args[0]), types.Values[string](out)
		for _, row := range sel {
			if values = values[:0]; !args[0].IsNull(row) {
				values = shape.Decode(values, records[row])
			}
			for len(values) < len(shape.Fields) {
				values = append(values, types.Null())
			}
			values[field] = args[1].GetIn(&out.Arena, row)
			if results[row], err = shape.Encode(&out.Arena, values); err != nil {
				return err
			}
		}
		return nil
	}
}

// writeElements returns a kernel over the array, the subscripts and the new element or slice.
func writeElements(e *Assign) Kernel {
	elem, spans := e.Typ.Elem, make([]types.ArraySpan, len(e.Upper))
	return LiftValues(func(env *Env, args []types.Value) (result types.Value, err error) {
		array, subscripts, source := args[0], args[1:len(args)-1], args[len(args)-1]
		if slices.Contains(subscripts, types.Null()) {
			return result, pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")
		}
		if array.Null {
			array = types.StringValue(types.EmptyArray)
		}
		for dim := range spans {
			if e.Slice {
				spans[dim] = types.ArraySpan{From: subscripts[2*dim].Int, To: subscripts[2*dim+1].Int, OpenFrom: e.Lower[dim] == nil, OpenTo: e.Upper[dim] == nil}
			} else {
				spans[dim] = types.ArraySpan{From: subscripts[dim].Int, To: subscripts[dim].Int}
			}
		}
		switch err = env.Interrupted(); {
		case err != nil:
		case !e.Slice:
			result.Str, err = types.SetArrayElement(elem, array.Str, spans, source)
		case source.Null:
			result = array
		default:
			result.Str, err = types.SetArraySlice(elem, array.Str, spans, source.Str)
		}
		return result, err
	})
}
