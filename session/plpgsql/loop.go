package plpgsql

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

type loop struct {
	scope *syntax.Scope
	body  []statement
}

func (f *function) newLoop(stmt *syntax.Loop) *loop {
	return &loop{stmt.Scope, f.compileList(stmt.Body)}
}

// iterate runs the body once. Unless the loop is to go again, it also says how the loop ends.
func (l *loop) iterate(a *activation) (again bool, ended flow, err error) {
	if err := a.env.Interrupted(); err != nil {
		return false, proceeding, err
	}
	switch ended, err = a.run(l.body); {
	case err != nil || ended == returning:
		return false, ended, err
	case ended == proceeding:
		return true, proceeding, nil
	case a.leaving == l.scope:
		return ended == continuing, proceeding, nil
	}
	return false, ended, nil
}

// repeat is a loop that sets FOUND. Next assigns its variables, if it is to go on.
func (l *loop) repeat(a *activation, next func() (bool, error)) (ended flow, err error) {
	found := false
	for again := true; again; {
		if again, err = next(); again && err == nil {
			found = true
			again, ended, err = l.iterate(a)
		}
		if err != nil {
			return ended, err
		}
	}
	a.setFound(found)
	return ended, nil
}

func (f *function) whileLoop(stmt *syntax.Loop) step {
	l, condition := f.newLoop(stmt), newExpression(stmt.Condition)
	return func(a *activation) (flow, error) {
		for {
			if condition != nil {
				if holds, err := condition.isTrue(a); !holds || err != nil {
					return proceeding, err
				}
			}
			if again, ended, err := l.iterate(a); !again {
				return ended, err
			}
		}
	}
}

func (f *function) forRange(stmt *syntax.ForRange) step {
	l, bounds := f.newLoop(&stmt.Loop), newExpressions([]*syntax.SQL{stmt.From, stmt.To, stmt.By})
	return func(a *activation) (flow, error) {
		values := [3]int64{2: 1}
		for i, name := range [...]string{"lower bound", "upper bound", "BY value"} {
			if bounds[i] == nil {
				break
			}
			v, err := bounds[i].as(a, types.Int4)
			if err != nil {
				return proceeding, err
			} else if v.Null {
				return proceeding, pgerr.New(pgerr.NullValueNotAllowed, "%s of FOR loop cannot be null", name)
			}
			values[i] = v.Int
		}
		at, last, by, sign := values[0], values[1], values[2], int64(1)
		if by <= 0 {
			return proceeding, pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		} else if stmt.Reverse {
			sign = -1
		}
		counter := &a.vars[stmt.Counter.Slot].value
		return l.repeat(a, func() (bool, error) {
			counter.Int, counter.Null, at = at, false, at+sign*by
			return sign*counter.Int <= sign*last, nil
		})
	}
}

// overRows runs the body for each row. Like PostgreSQL it reads ahead, but at first only a little.
func (l *loop) overRows(a *activation, r run, t *into, ahead, laterAhead int) (flow, error) {
	defer r.Close()
	shape, first := t.expect(r), true
	return l.repeat(a, func() (bool, error) {
		row, found, err := r.next(ahead)
		if ahead = laterAhead; err == nil && (found || first) {
			err = t.assign(a, shape, row, found)
		}
		first = false
		return found, err
	})
}

func (f *function) forQuery(stmt *syntax.ForQuery) step {
	l, from, t := f.newLoop(&stmt.Loop), newSource(stmt.Query, false), newInto(stmt.Into)
	return func(a *activation) (flow, error) {
		s, vars, err := from.only(a)
		if err != nil {
			return proceeding, err
		}
		r, err := s.start(a, vars, ToLoop)
		if err != nil {
			return proceeding, err
		}
		r.sql = nil
		return l.overRows(a, r, t, 10, 50)
	}
}

func (f *function) forCursor(stmt *syntax.ForCursor) step {
	l, o, t := f.newLoop(&stmt.Loop), newOpening(stmt.Open), newInto(stmt.Into)
	return func(a *activation) (flow, error) {
		cursor := &a.vars[o.Cursor.Slot].value
		unnamed := cursor.Null
		if err := o.open(a); err != nil {
			return proceeding, err
		}
		rows, err := a.host.ReadCursor(cursor.Str)
		if err != nil {
			return proceeding, err
		}
		ended, err := l.overRows(a, run{Rows: rows, activation: a}, t, 1, 1)
		if unnamed && err == nil {
			*cursor = types.Null()
		}
		return ended, err
	}
}

func (f *function) forEach(stmt *syntax.ForEach) step {
	l, array, t := f.newLoop(&stmt.Loop), newExpression(stmt.Array), newInto(stmt.Into)
	return func(a *activation) (flow, error) {
		value, typed, err := array.evaluate(a)
		if err != nil {
			return proceeding, err
		}
		typed.Typ, typed.Mod = typed.Typ.UnderlyingWith(typed.Mod)
		if value.Null {
			return proceeding, pgerr.New(pgerr.NullValueNotAllowed, "FOREACH expression must not be null")
		} else if typed.Typ.Elem == nil {
			return proceeding, pgerr.New(pgerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", typed.Typ)
		}
		elements := types.ReadArray(typed.Typ.Elem, value.Str)
		if err := t.checkSlice(a, stmt.Slice, elements.Dims()); err != nil {
			return proceeding, err
		}
		slice := elements.Shape()
		slice.Dims, slice.Lower = slice.Dims[len(slice.Dims)-stmt.Slice:], slice.Lower[len(slice.Lower)-stmt.Slice:]
		size, _ := types.ArraySize(slice.Dims, slice.Lower) // It is part of a valid array.
		return l.repeat(a, func() (bool, error) {
			if !elements.More() {
				return false, nil
			} else if stmt.Slice == 0 {
				return true, t.assignValue(a, elements.Next(), expr.Typed{Typ: typed.Typ.Elem, Mod: typed.Mod})
			}
			for slice.Elements = slice.Elements[:0]; len(slice.Elements) < size; {
				slice.Elements = append(slice.Elements, elements.Next())
			}
			part, err := slice.Value(typed.Typ.Elem)
			if err != nil {
				return false, err
			}
			return true, t.assignValue(a, part, typed)
		})
	}
}

func (t *into) checkSlice(a *activation, slice, dims int) error {
	first := t.targets[0]
	v := &a.vars[first.Slot]
	isArray := len(t.targets) == 1 && v.Typ.Underlying().Elem != nil
	if i, err := first.field.in(v); len(t.targets) == 1 && first.field.name != "" && err == nil {
		isArray = v.shape.Fields[i].Type.Underlying().Elem != nil
	}
	switch {
	case slice > dims:
		return pgerr.New(pgerr.ArrayElementError, "slice dimension (%d) is out of the valid range 0..%d", slice, dims)
	case slice > 0 && !isArray:
		return pgerr.New(pgerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
	case slice == 0 && isArray:
		return pgerr.New(pgerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
	}
	return nil
}

// assignValue gives a value to the only target, or its fields to several.
func (t *into) assignValue(a *activation, value types.Value, typed expr.Typed) error {
	switch {
	case len(t.targets) == 1:
		return t.targets[0].assign(a, value, typed)
	case value.Null:
		for _, one := range t.targets {
			if err := one.assign(a, value, expr.Of(types.Text)); err != nil {
				return err
			}
		}
		return nil
	case !typed.Typ.IsRecord():
		return pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a row variable")
	}
	shape, err := a.value.shapes.Of(a.env.Style.Names, value.Str)
	if err != nil {
		return err
	}
	return t.assign(a, shape, shape.Decode(nil, value.Str), true)
}
