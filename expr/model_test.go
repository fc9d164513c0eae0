package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// model evaluates expressions one row at a time, as plainly as it can be done.
type model struct {
	env     *Env
	row     []types.Value // by ColumnID; later ids are outer columns
	operand types.Value
}

func (m model) eval(e Expr) types.Value {
	switch e := e.(type) {
	case *Const:
		return e.Value
	case *Param:
		return m.env.Params[e.Index]
	case *Operand:
		return m.operand
	case *Column:
		if int(e.ID) < len(m.row) {
			return m.row[e.ID]
		}
		return m.env.Outer[e.ID]
	case *Case:
		inner := m
		if e.Subject != nil {
			inner.operand = m.eval(e.Subject)
		}
		for _, when := range e.Whens {
			if inner.eval(when.Condition).Bool() {
				return m.eval(when.Result)
			}
		}
		return m.eval(e.Else)
	case *Coalesce:
		return append(m.notNull(e.Args), types.Null())[0]
	case *NullIf:
		if m.operand = m.eval(e.Arg); m.eval(e.Equal).Bool() {
			return types.Null()
		}
		return m.operand
	case *Extremum:
		values, compare := m.notNull(e.Args), func(a, b types.Value) int { return types.CompareValues(e.Typ, a, b) }
		if len(values) == 0 {
			return types.Null()
		} else if e.Greatest {
			return slices.MaxFunc(values, compare)
		}
		return slices.MinFunc(values, compare)
	}
	return m.predicate(e)
}

func (m model) predicate(e Expr) types.Value {
	switch e := e.(type) {
	case *Compare:
		return modelCompare(e.Left.Type(), e.Op, m.eval(e.Left), m.eval(e.Right))
	case *And:
		return modelJunction(m.all(e.Args), false)
	case *Or:
		return modelJunction(m.all(e.Args), true)
	case *Not:
		return modelCompare(types.Bool, Eq, m.eval(e.Arg), types.BoolValue(false))
	case *IsNull:
		return types.BoolValue(m.eval(e.Arg).Null != e.Not)
	case *IsBool:
		return types.BoolValue((m.eval(e.Arg) == types.BoolValue(e.Value)) != e.Not)
	case *Quantified:
		left, results := m.eval(e.Left), m.all(e.Array.(*Array).Elements)
		for i, element := range results {
			results[i] = modelCompare(e.Left.Type(), e.Op, left, element)
		}
		return modelJunction(results, !e.All)
	}
	panic(unhandled(e))
}

func (m model) all(list []Expr) (values []types.Value) {
	for _, e := range list {
		values = append(values, m.eval(e))
	}
	return values
}

func (m model) notNull(list []Expr) []types.Value {
	return slices.DeleteFunc(m.all(list), func(v types.Value) bool { return v.Null })
}

func modelCompare(t *types.Type, op CompareOp, a, b types.Value) types.Value {
	switch {
	case !a.Null && !b.Null:
		return types.BoolValue(op.Holds(types.CompareValues(t, a, b)))
	case op == Distinct || op == NotDistinct:
		return types.BoolValue((a.Null == b.Null) == (op == NotDistinct))
	}
	return types.Null()
}

func modelJunction(values []types.Value, decisive bool) types.Value {
	for _, result := range []types.Value{types.BoolValue(decisive), types.Null()} {
		if slices.Contains(values, result) {
			return result
		}
	}
	return types.BoolValue(!decisive)
}
