package plan

import "github.com/pgcalf/pgcalf/planner/logical"

// Window adds the results of the calls over one window to rows that come in its order. It keeps
// nothing from one partition for the next, so it could run on any share of whole partitions.
type Window struct {
	Base
	logical.Windowing
}

// Expand gives each row once for each grouping set.
type Expand struct {
	Base
	*logical.Expansion
}
