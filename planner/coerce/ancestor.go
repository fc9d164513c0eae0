package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// toAncestor casts the row of a table to the type of one that it descends from. No SQL can name it.
var toAncestor = &expr.Func{
	Name: "to_ancestor", Args: []*types.Type{types.Record}, Result: types.Record, Strict: true, NewKernel: pickFields,
}

// pickFields makes a record of the fields, with the same names, of another.
func pickFields(site *expr.Call) expr.Kernel {
	source, shape := site.Args[0].Type().Underlying().Fields, types.CompositeShape(site.Typ)
	places := make([]int, len(shape.Fields))
	for i, field := range shape.Fields {
		places[i] = slices.IndexFunc(source, func(f types.Field) bool { return f.Name == field.Name && !f.Dropped && !field.Dropped })
	}
	values := make([]types.Value, len(places))
	return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		for i, place := range places {
			if values[i] = types.Null(); place >= 0 {
				values[i] = types.RecordField(args[0].Str, place)
			}
		}
		return shape.Value(values...)
	})
}
