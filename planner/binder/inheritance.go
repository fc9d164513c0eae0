package binder

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// BindChecks binds a table's checks over columns of their own, for a caller that writes nothing.
func BindChecks(c *Context, rel *catalog.Relation) (*query.Destination, error) {
	dest, _, err := newBinder(c).destination(withoutIndexes(rel), rel.Name)
	return dest, err
}

// descends reports whether one composite type is that of an heir or a partition of the table of another.
func (b *binder) descends(source, target *types.Type) bool {
	s := b.Catalog.Snapshot()
	table := s.Relation(source.Definer)
	if table == nil || source.Definer == target.Definer || !s.Within(table, target.Definer) {
		return false
	}
	b.calls.namesObjects = true // It may cease to be.
	return true
}
