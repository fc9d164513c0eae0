package logical

import "github.com/pgcalf/pgcalf/planner/query"

// write builds a data-modifying CTE, before anything that reads it.
func (b *builder) write(bound *query.CTE) {
	b.command(bound.Write)
	cte := &CTE{Name: bound.Name, Body: b.Body, Modify: b.Modify}
	b.ctes[bound], b.Writes = cte, append(b.Writes, cte)
	b.Body, b.Modify = Body{}, nil
}
