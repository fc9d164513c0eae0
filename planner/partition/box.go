package partition

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/types"
)

// A span is the values whose keys are from low up to, but without, high.
type span struct {
	low, high string
	// If it is a single value: that, and its type.
	typ   *types.Type
	value types.Value
}

const (
	null = catalog.NullKey
	// beyond, after a key, is above all keys that begin with that one.
	beyond = "\xff"
)

func pointSpan(t *types.Type, v types.Value, order types.Order) span {
	key := string(types.AppendValueKey(nil, t, v, order))
	return span{key, key + beyond, t, v}
}

func (s span) isPoint() bool { return s.typ != nil }

// A box has a span for each key. A list of boxes is the rows that are in any.
type box []span

// maxBoxes bounds the work of one AND. Past it, a condition is not used.
const maxBoxes = 1 << 16

// Values gives the value of an expression that reads no column of the table, if it is known.
type Values func(expr.Expr) (types.Value, bool)

// A solver turns clauses into boxes.
type solver struct {
	width  int
	values Values
}

func (s solver) everything() []box {
	b := make(box, s.width)
	for i := range b {
		b[i].high = null + beyond
	}
	return []box{b}
}

func (s solver) solve(c *clause) (boxes []box) {
	switch {
	case c == nil:
		return s.everything()
	case c.kind == allOf:
		boxes = s.solve(c.args[0])
		for _, arg := range c.args[1:] {
			boxes = intersect(boxes, s.solve(arg))
		}
		return boxes
	case c.kind == anyOf:
		for _, arg := range c.args {
			boxes = append(boxes, s.solve(arg)...)
		}
		return boxes
	}
	switch value, known := s.values(c.value); {
	case !known:
		return s.everything()
	case c.kind == comparison:
		return s.along(c.key, spansWhere(c.op, pointSpan(c.value.Type(), shifted(value, c.shift), c.order)))
	case value.Null:
		return nil
	default:
		elem := c.value.Type().Underlying().Elem
		return s.withElements(c, elem, types.DecodeArray(elem, value.Str).Elements)
	}
}

func (s solver) withElements(c *clause, t *types.Type, elements []types.Value) (boxes []box) {
	if c.kind == withAllElements {
		boxes = s.everything()
	}
	work := 0
	for _, element := range elements {
		one := s.along(c.key, spansWhere(c.op, pointSpan(t, element, c.order)))
		if c.kind == withAnyElement {
			boxes = append(boxes, one...)
		} else if work += len(boxes); work < maxBoxes {
			boxes = intersect(boxes, one)
		}
	}
	return boxes
}

// along makes boxes that bound just one key.
func (s solver) along(key int, spans []span) []box {
	boxes := make([]box, len(spans))
	for i, one := range spans {
		boxes[i] = s.everything()[0]
		boxes[i][key] = one
	}
	return boxes
}

// spansWhere lists the values for which a comparison with one is true.
func spansWhere(op expr.CompareOp, point span) []span {
	switch {
	case op == expr.NotDistinct:
		return []span{point}
	case op == expr.Distinct && point.value.Null:
		return []span{{high: null}}
	case op == expr.Distinct:
		return append(spansWhere(expr.Ne, point), pointSpan(point.typ, types.Null(), types.Order{}))
	case point.value.Null:
		return nil
	case op == expr.Eq:
		return []span{point}
	case op == expr.Ne && point.typ == types.Bool:
		return []span{pointSpan(types.Bool, types.BoolValue(!point.value.Bool()), types.Order{})}
	case op == expr.Ne:
		return []span{{high: point.low}, {low: point.high, high: null}}
	case op == expr.Lt:
		return []span{{high: point.low}}
	case op == expr.Le:
		return []span{{high: point.high}}
	case op == expr.Gt:
		return []span{{low: point.high, high: null}}
	}
	return []span{{low: point.low, high: null}}
}

func intersect(left, right []box) (boxes []box) {
	if min(len(left), len(right)) > 1 && len(left)*len(right) > maxBoxes {
		return left
	}
	for _, a := range left {
		for _, b := range right {
			if both := a.intersect(b); both != nil {
				boxes = append(boxes, both)
			}
		}
	}
	return boxes
}

// intersect returns nil if the boxes share no row.
func (a box) intersect(b box) box {
	for i := range a {
		if max(a[i].low, b[i].low) >= min(a[i].high, b[i].high) {
			return nil
		}
	}
	both := slices.Clone(a)
	for i, other := range b {
		if other.isPoint() {
			both[i] = other
		} else {
			both[i].low, both[i].high = max(both[i].low, other.low), min(both[i].high, other.high)
		}
	}
	return both
}

// KnownAtStart reports whether a value that prunes can be computed before the statement runs.
func KnownAtStart(e expr.Expr) bool { return logical.ColumnsOf(e).Empty() && !logical.HasSubquery(e) }
