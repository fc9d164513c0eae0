// Package stats describes tables and their columns to the planner, and keeps those descriptions
// fresh without being asked.
//
// Invariants:
//   - Statistics are estimates: they steer plans and never decide an answer.
//   - A Column is immutable. A newer one replaces it in the Cache.
//   - A Column shares no memory with a block, and its size does not depend on that of the values.
//
// This package is internal to pgcalf; its API may change.
package stats

import "github.com/pgcalf/pgcalf/types"

// Table is the size of a table.
type Table struct {
	Rows   float64
	Blocks int
	Bytes  int64
}

// Column describes the values of a column.
type Column struct {
	NullFraction float64
	Distinct     float64 // a count, NULL excluded; at least 1
	Width        float64 // the mean size in bytes of a value, as its row holds it
	// Correlation is near 1 if rows are stored in the order of their values, and near -1 if in reverse.
	Correlation float64
	// Common lists the values that stand out, the commonest first, and Frequencies their shares of
	// all rows. If the column has few values, they are all there.
	Common      []types.Value
	Frequencies []float64
	// Sample is the histogram: at most 1,000 evenly spaced values in order, common ones included.
	// It has no NULL and no very long value, so it may be empty.
	Sample []types.Value
}
