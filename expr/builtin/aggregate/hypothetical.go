package aggregate

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func hypotheticalFuncs() []*expr.Func {
	of := func(oid types.OID, name string, t *types.Type, counts standing, result func(before, rows int64) types.Value) *expr.Func {
		how := withinGroup(expr.OrderedSet{Hypothetical: true}, func(sorted []*types.Type, orders []types.Order) sortedReader {
			return &hypothetical{types: sorted, orders: orders, counts: counts, fromCount: result}
		})
		f := declare(oid, name, how, t, types.Any).CalledOnNull()
		f.Variadic = true
		return f
	}
	rank := func(before, _ int64) types.Value { return types.IntValue(before + 1) }
	return []*expr.Func{
		of(3986, "rank", types.Int8, rowsBefore, rank),
		of(3992, "dense_rank", types.Int8, peerGroupsBefore, rank),
		of(3988, "percent_rank", types.Float8, rowsBefore, func(before, rows int64) types.Value {
			return types.FloatValue(float64(before) / float64(max(rows, 1)))
		}),
		of(3990, "cume_dist", types.Float8, rowsNotAfter, func(before, rows int64) types.Value {
			return types.FloatValue(float64(before+1) / float64(rows+1))
		}),
	}
}

// standing is what is counted to place a row among others.
type standing uint8

const (
	rowsBefore standing = iota
	rowsNotAfter
	peerGroupsBefore
)

// hypothetical finds where the row of its direct arguments would stand in a group.
type hypothetical struct {
	types     []*types.Type
	orders    []types.Order
	counts    standing
	fromCount func(before, rows int64) types.Value

	row, peer   []types.Value // peer is the last one counted
	count, rows int64
}

func (h *hypothetical) start(direct []types.Value, rows int64) error {
	h.row, h.count, h.rows = direct, 0, rows
	return nil
}

func (h *hypothetical) read(sorted []*types.Vector, sel types.Selection, _ int64) {
	sel = sel[:countWhile(sel, func(row int32) bool {
		c := h.compare(sorted, row, h.row)
		return c < 0 || c == 0 && h.counts == rowsNotAfter
	})]
	if h.counts != peerGroupsBefore {
		h.count += int64(len(sel))
		return
	}
	isPeer := func(row int32) bool { return h.compare(sorted, row, h.peer) == 0 }
	for ; len(sel) > 0; sel = sel[leadingRun(sel, isPeer):] {
		if h.count == 0 || !isPeer(sel[0]) {
			h.count, h.peer = h.count+1, valuesOf(h.peer[:0], sorted, sel[0])
		}
	}
}

func (h *hypothetical) result() (types.Value, error) { return h.fromCount(h.count, h.rows), nil }

func (h *hypothetical) compare(sorted []*types.Vector, row int32, other []types.Value) int {
	for i, order := range h.orders {
		a, b, c := sorted[i].Get(row), other[i], 0
		switch {
		case a.Null && b.Null:
		case a.Null || b.Null:
			if c = 1; a.Null == order.NullsFirst {
				c = -1
			}
		case order.Descending:
			c = order.Compare(h.types[i], b, a)
		default:
			c = order.Compare(h.types[i], a, b)
		}
		if c != 0 {
			return c
		}
	}
	return 0
}
