package expr

import (
	"bytes"

	"github.com/pgcalf/pgcalf/types"
)

// repeated is a Const vector that is refilled only when its value changes or it is too short.
type repeated struct {
	value types.Value
	out   types.Vector
}

func (r *repeated) of(kind types.Kind, value types.Value, sel types.Selection) *types.Vector {
	if span := types.Span(sel); span > r.out.Len() || value != r.value {
		r.value = value
		r.out.Fill(kind, value, span)
	}
	return &r.out
}

type constant struct {
	kind  types.Kind
	value types.Value
	rows  repeated
}

func (n *constant) eval(_ *input, sel types.Selection) (*types.Vector, error) {
	return n.rows.of(n.kind, n.value, sel), nil
}

type parameter struct {
	kind  types.Kind
	index int
	rows  repeated
}

func (n *parameter) eval(in *input, sel types.Selection) (*types.Vector, error) {
	return n.rows.of(n.kind, in.env.Params[n.index], sel), nil
}

type outerColumn struct {
	kind types.Kind
	id   ColumnID
	rows repeated
}

func (n *outerColumn) eval(in *input, sel types.Selection) (*types.Vector, error) {
	return n.rows.of(n.kind, in.env.Outer[n.id], sel), nil
}

// storedColumn is an input column as it is.
type storedColumn int

func (n storedColumn) eval(in *input, _ types.Selection) (*types.Vector, error) {
	return in.cols[n], nil
}

// expandedColumn is an input column that may have packed rows.
type expandedColumn struct {
	index   int
	scratch types.Vector
}

func (n *expandedColumn) eval(in *input, sel types.Selection) (*types.Vector, error) {
	return Expand(in.env, in.cols[n.index], sel, &n.scratch)
}

// operand is a vector that an enclosing node has computed.
type operand struct{ vector *types.Vector }

func (n *operand) eval(*input, types.Selection) (*types.Vector, error) { return n.vector, nil }

// uniform computes for one row a value that is the same in all, and repeats it.
type uniform struct {
	inner node
	once  bool // the value never changes
	out   types.Vector
}

func (n *uniform) eval(in *input, sel types.Selection) (*types.Vector, error) {
	value, span := &n.out, types.Span(sel)
	if !n.once || n.out.Len() == 0 {
		var err error
		if value, err = n.inner.eval(in, types.All(1)); err != nil {
			return nil, err
		}
	}
	if span > n.out.Len() || !sameFirstRow(value, &n.out) {
		n.out.Repeat(value, 0, span)
	}
	return &n.out, nil
}

func sameFirstRow(a, b *types.Vector) bool {
	if a.Kind != b.Kind || a.Scale != b.Scale || a.IsNull(0) != b.IsNull(0) {
		return false
	}
	if width := a.Kind.Width(); a.Kind.Fixed() {
		return bytes.Equal(a.Bytes()[:width], b.Bytes()[:width])
	}
	return types.Values[string](a)[0] == types.Values[string](b)[0]
}
