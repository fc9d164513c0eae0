package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// packer turns a set with several columns into one of records.
type packer struct {
	expr.RowSource
	shape   *types.RecordShape
	columns []*types.Vector
}

func (p *packer) Next(env *expr.Env, limit int, out []*types.Vector) (int, error) {
	n, err := p.RowSource.Next(env, limit, p.columns)
	if n == 0 || err != nil {
		return 0, err
	}
	out[0].Reset(types.KindBytes, n)
	return n, p.shape.EncodeRows(p.columns, types.All(n), out[0])
}
