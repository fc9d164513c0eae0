package trigger

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
)

// RowsOnly runs a write that is no statement, as a subscription's is: only row triggers fire.
func (s *Statement) RowsOnly(relation *catalog.Relation, command catalog.TriggerEvent, updated []int, write func() error) error {
	table, t := s.table(relation.OID), grow(&s.targets)
	*t = Target{table: table, family: table.family, updated: updated, row: t.row}
	t.groups[slices.Index(commands[:], command)] = s.newGroup(table, command)
	defer func() { s.targets = s.targets[:len(s.targets)-1] }()
	return write()
}
