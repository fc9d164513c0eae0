package stats

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Derivation is what is described: a column, or a key of an index that is computed from some.
type Derivation struct {
	Columns []int
	Type    *types.Type

	Index types.OID
	Key   int
	// Compute is nil for a column.
	Compute func(columns []*types.Vector, sel types.Selection) (*types.Vector, error)
}

func columnOf(rel *catalog.Relation, column int) *Derivation {
	return &Derivation{Columns: []int{column}, Type: rel.Columns[column].Type, Key: column}
}

// A subject names a Derivation among its table's.
type subject struct {
	index types.OID
	key   int
}

const (
	// maxComputedBlocks stands in for maxBlocks if each value must be computed.
	maxComputedBlocks = 64
	// maxExpanded is how many of a block's rows that have a packed value are computed.
	maxExpanded = 32
)

// load returns the values of a block, and the rows that have one.
func (d *Derivation) load(view *storage.View, loaded []*types.Vector) (*types.Vector, types.Selection, error) {
	for i, v := range loaded {
		view.Load(i, view.Visible, v)
	}
	if d.Compute == nil {
		return loaded[0], view.Visible, nil
	}
	var sel types.Selection
	expanded := 0
	for _, row := range view.Visible {
		packed := false
		for _, v := range loaded {
			packed = packed || v.IsPacked(row)
		}
		if packed {
			expanded++
		}
		if !packed || expanded <= maxExpanded {
			sel = append(sel, row)
		}
	}
	values, err := d.Compute(loaded, sel)
	return values, sel, err
}
