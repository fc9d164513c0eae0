package sysviews

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// rowBody computes the fields of a function that has OUT parameters.
type rowBody func(*source, []types.Value) ([]types.Value, error)

// givingRow declares a stable function with OUT parameters. For a NULL argument it gives NULL, which in FROM is still a row.
func givingRow(id oid, proname string, f rowBody, columns []expr.ResultColumn, args ...*types.Type) *expr.Func {
	newRows := func(*expr.Call) expr.RowSource { return &singleRow{body: f, columns: columns} }
	declared := expr.SetOf(id, proname, newRows, types.Record, args...).With(expr.Stable).CalledOnNull()
	declared.Columns = columns
	declared.NewKernel = func(*expr.Call) expr.Kernel {
		shape := expr.ShapeOfColumns(columns)
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			fields, err := f.call(env, args)
			if fields == nil || err != nil {
				return types.Null(), err
			}
			return shape.Value(fields...)
		})
	}
	return declared
}

// call returns nil for a NULL argument.
func (f rowBody) call(env *expr.Env, args []types.Value) ([]types.Value, error) {
	if slices.ContainsFunc(args, func(v types.Value) bool { return v.Null }) {
		return nil, nil
	}
	return f(sourceOf(env), args)
}

type singleRow struct {
	body    rowBody
	columns []expr.ResultColumn
	fields  []types.Value // nil once they have been given
}

func (r *singleRow) Start(env *expr.Env, args []types.Value) (err error) {
	if r.fields, err = r.body.call(env, args); r.fields == nil {
		r.fields = slices.Repeat([]types.Value{types.Null()}, len(r.columns))
	}
	return err
}

func (r *singleRow) Next(_ *expr.Env, _ int, out []*types.Vector) (rows int, _ error) {
	for i, field := range r.fields {
		out[i].Reset(r.columns[i].Type.Kind, 0)
		out[i].AppendValue(field)
	}
	rows, r.fields = min(len(r.fields), 1), nil
	return rows, nil
}
