package executor

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// identified returns an operator's work, after a check that publications can tell of it. As in
// PostgreSQL, that covers each table that the plan may write, whether or not it finds rows there.
func identified(w *worker, n *plan.Modify, write func() error) func() error {
	if n.Command == logical.Insert && n.OnConflict == nil && n.Merging == nil {
		return write
	}
	var known struct {
		access.IdentityCheck
		events catalog.TriggerEvent
		tables []*catalog.Relation
	}
	return func() error {
		if w.Catalog.HasPublications() {
			if known.events == 0 {
				known.events, _ = n.Events()
				known.tables = n.Reached()
			}
			if err := known.Check(w.Catalog, known.events, known.tables...); err != nil {
				return err
			}
		}
		return write()
	}
}
