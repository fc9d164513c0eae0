package executor

import (
	"bytes"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A keyRange has the keys from lower up to, but without, upper. A nil upper is open.
type keyRange struct{ lower, upper []byte }

// rangeBuilder turns the bounds of an index scan into ranges of keys.
type rangeBuilder struct {
	worker    *worker
	node      *plan.Search
	values    [][]*expr.Program             // as node.Keys
	following map[*plan.Bound]*expr.Program // the values of those in Bound.Then
	// While the ranges are built, each is still the prefix that its keys share, in lower.
	ranges []keyRange
	bytes  []byte
}

func (w *worker) newRangeBuilder(n *plan.Search) rangeBuilder {
	b := rangeBuilder{worker: w, node: n}
	for _, bounds := range n.Keys {
		b.values = append(b.values, w.compileBounds(bounds))
		for _, bound := range bounds {
			for next := bound.Then; next != nil; next = next.Then {
				if b.following == nil {
					b.following = map[*plan.Bound]*expr.Program{}
				}
				b.following[next] = w.compile(next.Value, nil)
			}
		}
	}
	return b
}

// build returns the ranges, apart and in the order of the scan. They last until the next call.
func (b *rangeBuilder) build() ([]keyRange, error) {
	b.ranges, b.bytes = append(b.ranges[:0], keyRange{}), b.bytes[:0]
	fixed := 0
	for ; fixed < len(b.node.Keys); fixed++ {
		if op := b.node.Keys[fixed][0].Op; op != expr.Eq && op != expr.NotDistinct {
			break
		}
		if err := b.extend(fixed); len(b.ranges) == 0 || err != nil {
			return nil, err
		}
	}
	kept := b.ranges[:0]
	for _, r := range b.ranges {
		r.upper = b.after(r.lower)
		if fixed < len(b.node.Keys) {
			if err := b.narrow(&r, fixed); err != nil {
				return nil, err
			}
		}
		if r.upper == nil || bytes.Compare(r.lower, r.upper) < 0 {
			kept = append(kept, r)
		}
	}
	if b.node.Backward {
		slices.Reverse(kept)
	}
	return kept, nil
}

// value returns the value of a bound: NULL if it has none.
func (b *rangeBuilder) value(column, i int) (types.Value, *types.Type, error) {
	bound := b.node.Keys[column][i]
	if bound.Value == nil {
		return types.Null(), types.Unknown, nil
	}
	value, err := b.worker.scalar(b.values[column][i])
	return value, bound.Value.Type(), err
}

// extend adds to each prefix the value, or each of the values, that a column must have.
func (b *rangeBuilder) extend(column int) error {
	bound := b.node.Keys[column][0]
	value, t, err := b.value(column, 0)
	switch {
	case err != nil || value.Null && bound.Op == expr.Eq:
		b.ranges = b.ranges[:0]
	case !bound.Any:
		for i, r := range b.ranges {
			b.ranges[i].lower = b.key(r.lower, column, t, value)
		}
	default: // The planner allows one list, so there is one prefix so far.
		prefix := b.ranges[0].lower
		b.ranges = b.ranges[:0]
		for _, element := range types.DecodeArray(t.Elem, value.Str).Elements {
			if !element.Null {
				b.ranges = append(b.ranges, keyRange{lower: b.key(prefix, column, t.Elem, element)})
			}
		}
		slices.SortFunc(b.ranges, func(a, b keyRange) int { return bytes.Compare(a.lower, b.lower) })
		b.ranges = slices.CompactFunc(b.ranges, func(a, b keyRange) bool { return bytes.Equal(a.lower, b.lower) })
	}
	return err
}

// narrow applies a column's inequalities to the range of a prefix. None of them admits NULL.
func (b *rangeBuilder) narrow(r *keyRange, column int) error {
	prefix, order := r.lower, b.node.Index.Index.Keys[column].Order
	from := func(key []byte) {
		if key == nil { // Nothing comes after the key before it.
			r.upper = []byte{}
		} else if bytes.Compare(key, r.lower) > 0 {
			r.lower = key
		}
	}
	upTo := func(key []byte) {
		if key != nil && (r.upper == nil || bytes.Compare(key, r.upper) < 0) {
			r.upper = key
		}
	}
	for i, bound := range b.node.Keys[column] {
		value, t, err := b.value(column, i)
		if err != nil || value.Null && bound.Value != nil {
			r.upper = []byte{}
			return err
		}
		if null := b.key(prefix, column, t, types.Null()); order.NullsFirst {
			from(b.after(null))
		} else {
			upTo(null)
		}
		op, key := bound.Op, b.key(prefix, column, t, value)
		if order.Descending {
			op = op.Commuted()
		}
		if op, key, err = b.refine(op, key, column, bound.Then); err != nil {
			return err
		}
		switch op {
		case expr.Gt:
			from(b.after(key))
		case expr.Ge:
			from(key)
		case expr.Lt:
			upTo(key)
		case expr.Le:
			upTo(b.after(key))
		}
	}
	return nil
}

// refine lengthens the key of an inclusive limit by the bounds that follow it, for as long as they are
// on the index's next columns and point the same way. op is in the order of the keys.
func (b *rangeBuilder) refine(op expr.CompareOp, key []byte, column int, next *plan.Bound) (expr.CompareOp, []byte, error) {
	for keys := b.node.Index.Index.Keys; next != nil && column+1 < len(keys); next = next.Then {
		column++
		nextOp := next.Op
		if keys[column].Order.Descending {
			nextOp = nextOp.Commuted()
		}
		if !next.Fits(keys[column].Order) || next.Column != keys[column].Column || nextOp.Holds(1) != op.Holds(1) {
			break
		}
		value, err := b.worker.scalar(b.following[next])
		if err != nil || value.Null {
			return op, key, err
		}
		op, key = nextOp, b.key(key, column, next.Value.Type(), value)
	}
	return op, key, nil
}

func (b *rangeBuilder) key(prefix []byte, column int, t *types.Type, value types.Value) []byte {
	start := len(b.bytes)
	b.bytes = types.AppendValueKey(append(b.bytes, prefix...), t, value, b.node.Index.Index.Keys[column].Order)
	if b.node.Index.Index.Hashed {
		b.bytes = storage.HashKey(b.bytes, start)
	}
	return b.bytes[start:]
}

// after returns the least key above all that start with prefix, or nil if there is none.
func (b *rangeBuilder) after(prefix []byte) []byte {
	for len(prefix) > 0 && prefix[len(prefix)-1] == 0xFF {
		prefix = prefix[:len(prefix)-1]
	}
	if len(prefix) == 0 {
		return nil
	}
	b.bytes = append(b.bytes, prefix...)
	b.bytes[len(b.bytes)-1]++
	return b.bytes[len(b.bytes)-len(prefix):]
}
