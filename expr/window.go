package expr

import "github.com/pgcalf/pgcalf/types"

// WindowFunc says which of the window functions a Func is. The executor computes them.
type WindowFunc uint8

// The window functions. Those from FirstValue on read the frame.
const (
	RowNumber WindowFunc = iota + 1
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)

// InRange places a bound of a RANGE frame. It reports whether value is at least base plus offset, or
// with less at most that. With subtract the offset is taken away instead. No argument is NULL.
type InRange func(env *Env, value, base, offset types.Value, subtract, less bool) (bool, error)

// ReadsFrame reports whether the result of f, called with OVER, depends on the window's frame.
func (f *Func) ReadsFrame() bool { return f.Aggregate != nil || f.Window >= FirstValue }

// Rounds reports whether an aggregate with this result may give another if its rows are merged in parts.
func Rounds(result *types.Type) bool {
	return result.Kind == types.KindFloat32 || result.Kind == types.KindFloat64
}
