package expr

import "github.com/pgcalf/pgcalf/types"

// OrderedSet describes an aggregate that is called with WITHIN GROUP. Its Func's arguments are the
// direct ones, which have one value in each group, and then those that are sorted.
type OrderedSet struct {
	// Direct is the number of direct arguments, unless the aggregate is hypothetical.
	Direct int
	// Hypothetical marks an aggregate that has a direct argument for each sorted one, of the same type.
	Hypothetical bool
	// New makes an accumulator with no groups, given the type and the order of each sorted argument.
	New func(sorted []*types.Type, orders []types.Order, result *types.Type) SortedAccumulator
}

// SortedAccumulator meets each row twice, so that it need keep none. Survey comes first, for all
// the rows. Update then gets only their sorted arguments, by group and in order.
type SortedAccumulator interface {
	Accumulator
	Survey(groups []int32, direct []*types.Vector, sel types.Selection)
}
