package partition

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// acrossInstants matches a comparison in which a date or timestamp key is cast to a wider type. It
// casts the value the other way, and allows a day for a zone's clock being put forward or back.
func (m *matcher) acrossInstants(key int, operand expr.Expr, op expr.CompareOp, value expr.Expr) *clause {
	instants := []*types.Type{types.Date, types.Timestamp, types.Timestamptz}
	narrow, wide := m.keys[key].Type(), operand.Type()
	cast, ok := operand.(*expr.Call)
	if i := slices.Index(instants, narrow); !ok || i < 0 || i >= slices.Index(instants, wide) ||
		cast.Syntax != expr.ImplicitCastSyntax && cast.Syntax != expr.ExplicitCastSyntax || !isKey(cast.Args[0], m.keys[key]) {
		return nil
	}
	back, err := binder.BindAssignment(m.binder, catalog.Column{Type: wide, Typmod: types.NoTypmod}, catalog.Column{Type: narrow, Typmod: types.NoTypmod})
	if err != nil {
		return nil
	}
	var slack int64
	if narrow == types.Timestamp {
		slack = datetime.MicrosPerDay
	} else if wide == types.Timestamptz {
		slack = 1
	}
	if value = logical.Substitute(back, map[expr.ColumnID]expr.Expr{0: value}); !logical.HasSubquery(value) {
		value = logical.Fold(m.env, value)
	}
	above := &clause{kind: comparison, key: key, op: expr.Ge, value: value, shift: -slack}
	below := &clause{kind: comparison, key: key, op: expr.Le, value: value, shift: slack}
	switch op {
	case expr.Gt, expr.Ge:
		return above
	case expr.Lt, expr.Le:
		return below
	case expr.Eq:
		return &clause{kind: allOf, args: []*clause{above, below}}
	}
	return nil
}

// shifted adds to an instant, short of passing an infinity.
func shifted(v types.Value, by int64) types.Value {
	if by > 0 && v.Int <= math.MaxInt64-by || by < 0 && v.Int >= math.MinInt64-by {
		v.Int += by
	}
	return v
}
