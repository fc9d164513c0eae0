package plan

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/query"
)

type scanNode interface{ scanned() *query.Table }

func (s *Scan) scanned() *query.Table { return s.Table }

// StreamedTable returns the stored table, if any, of which a plan gives rows just as it finds them.
func StreamedTable(n Node) *query.Table {
	switch n := n.(type) {
	case *Project, *Filter, *Limit:
		return StreamedTable(n.Info().Input())
	case scanNode:
		if table := n.scanned(); !table.Relation.Computed {
			return table
		}
	}
	return nil
}

// Reversible reports whether PostgreSQL can run such a plan backward, which lets a cursor scroll
// without being declared to.
func Reversible(n Node) bool {
	switch n := n.(type) {
	case *Project, *Filter, *Limit, *Append:
		return !slices.ContainsFunc(n.Info().Inputs, func(input Node) bool { return !Reversible(input) })
	case *Sets:
		return n.Alias != ""
	case *SeqScan:
		return n.Sample == nil
	case scanNode, *Values, *CTEScan, *Sort:
		return true
	}
	return false
}
