package logical

import "github.com/pgcalf/pgcalf/planner/query"

// onConflict prepares the expressions of a clause, which may be nil.
func (b *builder) onConflict(bound *query.OnConflict) *query.OnConflict {
	if bound == nil {
		return nil
	}
	c := *bound
	c.Set, c.Where = nil, b.expr(bound.Where)
	for _, assignment := range bound.Set {
		c.Set = append(c.Set, query.Assignment{Column: assignment.Column, Value: b.expr(assignment.Value)})
	}
	if c.Updates() {
		c.Set[0].Rows = b.rowsOfSet(bound.Set)
	}
	return &c
}
