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
			if known.tables == nil {
				known.events, _ = n.Events()
				known.tables = appendPartitions([]*catalog.Relation{n.Table.Relation}, w.Catalog, n, n)
			}
			if err := known.Check(w.Catalog, known.events, known.tables...); err != nil {
				return err
			}
		}
		return write()
	}
}

// appendPartitions adds those of the written table that a part of the plan reads.
func appendPartitions(tables []*catalog.Relation, s *catalog.Snapshot, writer *plan.Modify, n plan.Node) []*catalog.Relation {
	if scan, ok := n.(*plan.Append); ok && scan.Parent != nil && scan.Parent.RowID == writer.Table.RowID {
		for _, member := range s.Family(writer.Table.Relation) {
			if _, planned := scan.Places[member.OID]; planned {
				tables = append(tables, member)
			}
		}
		return tables
	}
	for _, input := range n.Info().Inputs {
		tables = appendPartitions(tables, s, writer, input)
	}
	return tables
}
