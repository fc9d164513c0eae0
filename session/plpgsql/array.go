package plpgsql

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// maxElements bounds the arrays that are held as their elements, which take more room that way.
const maxElements = 1 << 24

// expand holds an array as its elements, so that each takes constant time to read or write. It
// reports false unless the array has one dimension.
func (v *variable) expand() bool {
	if v.expanded || v.value.Null {
		return v.expanded
	}
	reader := types.ReadArray(v.Typ.Elem, v.value.Str)
	if reader.Dims() != 1 || reader.Len() > maxElements {
		return false
	}
	_, v.lower = reader.Dim(0)
	for v.parts = v.parts[:0]; reader.More(); {
		v.parts = append(v.parts, reader.Next())
	}
	v.expanded = true
	return true
}

// arrayVariable returns the slot of the array variable that e is, or -1.
func (p *program) arrayVariable(e expr.Expr) int {
	if param, ok := e.(*expr.Param); ok && p.references != nil && param.Typ.Elem != nil && param.Typ.Elem.Array == param.Typ {
		if r := p.references[param.Index]; r.field.name == "" {
			return r.slot
		}
	}
	return -1
}

// element compiles a subscript of an array variable. It returns nil for any other.
func (p *program) element(a *activation, e *expr.Subscript) node {
	slot := p.arrayVariable(e.Array)
	if slot < 0 || e.Array.Type() == types.Name || e.Slice || len(e.Upper) != 1 {
		return nil
	}
	index := p.compile(a, e.Upper[0])
	var general node
	return func(a *activation) (types.Value, error) {
		v := &a.vars[slot]
		if !v.expand() {
			if general == nil {
				general = p.vectorised(e)
			}
			return general(a)
		}
		i, err := index(a)
		if at := i.Int - int64(v.lower); err == nil && !i.Null && at >= 0 && at < int64(len(v.parts)) {
			return v.parts[at], nil
		}
		return types.Null(), err
	}
}

// extent spares a function of the bounds of an array variable the encoding of its elements.
func (p *program) extent(e *expr.Call, general node) node {
	slot := p.arrayVariable(e.Args[0])
	if dim, ok := e.Args[len(e.Args)-1].(*expr.Const); slot < 0 || len(e.Args) > 1 && (!ok || dim.Value != types.IntValue(1)) {
		return general
	}
	var of func(v *variable) int
	switch e.Func.Name {
	case "cardinality", "array_length":
		of = func(v *variable) int { return len(v.parts) }
	case "array_lower":
		of = func(v *variable) int { return int(v.lower) }
	case "array_upper":
		of = func(v *variable) int { return int(v.lower) + len(v.parts) - 1 }
	default:
		return general
	}
	return func(a *activation) (types.Value, error) {
		if v := &a.vars[slot]; v.expanded {
			return types.IntValue(int64(of(v))), nil
		}
		return general(a)
	}
}

// An elementWrite is an assignment to an array variable that sets one element, or appends one.
type elementWrite struct {
	slot         int
	index, value *program // index is nil if it appends
}

// elementWrite returns what assigning p's value to a variable comes to, or nil if that is anything else.
func (p *program) elementWrite(slot int) *elementWrite {
	part := func(e expr.Expr) *program { return newProgram(e, p.references, p.sql) }
	switch e := p.source.(type) {
	case *expr.Assign:
		if p.arrayVariable(e.Container) == slot && !e.Slice && !e.Nested && len(e.Upper) == 1 {
			return &elementWrite{slot, part(e.Upper[0]), part(e.Value)}
		}
	case *expr.Call:
		if e.Func.Name == "array_append" && e.Func.Routine == nil && p.arrayVariable(e.Args[0]) == slot && e.Args[0].Typmod() == types.NoTypmod {
			return &elementWrite{slot, nil, part(e.Args[1])}
		}
	}
	return nil
}

// run needs the variable to be expanded.
func (w *elementWrite) run(a *activation) (err error) {
	v := &a.vars[w.slot]
	end := int64(v.lower) + int64(len(v.parts))
	index := types.IntValue(end)
	if w.index != nil {
		if index, err = w.index.evaluate(a); err != nil {
			return err
		}
	}
	value, err := w.value.evaluate(a)
	switch at := index.Int - int64(v.lower); {
	case err != nil:
		return err
	case index.Null || at < 0 || index.Int > end || index.Int >= math.MaxInt32-1 || at == maxElements:
		return w.grow(a, v, index, value)
	case index.Int == end:
		v.parts = append(v.parts, value)
	default:
		v.parts[at] = value
	}
	v.dirty = true
	return nil
}

// grow is for a subscript that is not next to the others.
func (w *elementWrite) grow(a *activation, v *variable, index, element types.Value) error {
	array, err := v.whole(&a.arena)
	if err == nil {
		array, err = expr.Evaluate(a.env, &expr.Assign{
			Typed: v.Typed, Container: expr.NewConst(v.Typ, array),
			Upper: []expr.Expr{expr.NewConst(types.Int4, index)}, Value: expr.NewConst(v.Typ.Elem, element),
		})
	}
	if err != nil {
		return err
	}
	return v.set(a.env, array)
}
