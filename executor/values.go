package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

type values struct {
	*worker
	node     *plan.Values
	programs map[expr.Expr]*expr.Program // of the cells that are more than a constant or a parameter
	places   []int                       // of the output columns in a row
	done     int
	batch    types.Batch
}

func (w *worker) newValues(n *plan.Values) *values {
	return &values{
		worker: w, node: n, programs: map[expr.Expr]*expr.Program{},
		places: newPicker(n.Output, n.Columns).places, batch: types.Batch{Columns: types.NewVectors(len(n.Output))},
	}
}

func (v *values) open() error { v.done = 0; return nil }
func (v *values) close()      {}

func (v *values) next(wanted int) (*types.Batch, error) {
	rows := v.node.List[v.done:min(v.done+wanted, len(v.node.List))]
	if err := v.env.Interrupted(); len(rows) == 0 || err != nil {
		return nil, err
	}
	for i, id := range v.node.Output {
		v.batch.Columns[i].Reset(v.typeOf(id).Kind, 0)
	}
	for _, row := range rows {
		for i, place := range v.places {
			value, err := v.cell(row[place])
			if err != nil {
				return nil, err
			}
			v.batch.Columns[i].AppendValue(value)
		}
	}
	v.done, v.batch.Sel = v.done+len(rows), types.All(len(rows))
	return &v.batch, nil
}

func (v *values) cell(e expr.Expr) (types.Value, error) {
	switch e := e.(type) {
	case *expr.Const:
		return e.Value, nil
	case *expr.Param:
		return v.env.Params[e.Index], nil
	}
	if v.programs[e] == nil {
		v.programs[e] = v.compile(e, nil)
	}
	return v.scalar(v.programs[e])
}
