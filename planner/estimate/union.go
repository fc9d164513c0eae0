package estimate

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Union says that a parent's rows are those of some tables, whose values are taken to be like those
// of the largest. Only the first call for a parent counts.
func (e *Estimator) Union(parent *query.Table, children []*query.Table) {
	largest, total := children[0], 0.0
	for _, child := range children {
		if total += e.Size(child).Rows; e.Size(child).Rows > e.Size(largest).Rows {
			largest = child
		}
	}
	for column, place := range catalog.ColumnMap(parent.Relation, largest.Relation) {
		if id := parent.Columns[column]; place >= 0 && e.sources[id].table == parent {
			e.sources[id] = &source{
				table: largest, column: place, siblings: total/max(1, e.Size(largest).Rows) - 1,
				divides: !parent.WithHeirs && slices.Contains(parent.Relation.Partitioning.Columns, column),
			}
		}
	}
}

// overSiblings extends a count of distinct values from a table to those that it stands for. They
// have others if the column divides the rows, or if its values seldom repeat.
func (e *Estimator) overSiblings(s *source, distinct float64) float64 {
	if s.siblings > 0 && (s.divides || distinct > e.rows(s)/10) {
		return distinct * (1 + s.siblings)
	}
	return distinct
}
