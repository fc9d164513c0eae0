package catalog

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Action is pg_constraint.confdeltype: what becomes of the rows that refer to a key when it goes.
type Action byte

// The referential actions.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// Reference is the part of a constraint that only a foreign key has. Clones of a table share it.
// The constraint's Uses holds Index, through which it depends on the table and the columns too.
type Reference struct {
	Table, Index       types.OID
	Columns            []int // of Table, paired with the constraint's
	OnUpdate, OnDelete Action
	SetColumns         []int // to which ON DELETE SET NULL or SET DEFAULT is limited
	MatchFull          bool
	Deferrable         bool
	InitiallyDeferred  bool
	NotValid           bool // the rows that the table had have not been checked
}

// Link is a foreign key with the table that has it.
type Link struct {
	*Constraint
	From *Relation
}

// ForeignKeys lists the table's own foreign keys, oldest first.
func (r *Relation) ForeignKeys() (links []Link) {
	for i := range r.Constraints {
		if r.Constraints[i].Kind == ForeignKey {
			links = append(links, Link{&r.Constraints[i], r})
		}
	}
	return links
}

// ReferencesTo lists the foreign keys that refer to a table, its own too, oldest first.
func (s *Snapshot) ReferencesTo(table *Relation) (links []Link) {
	for _, index := range table.Indexes {
		for dependent := range s.Dependents(index) {
			for _, link := range dependent.ForeignKeys() {
				if link.Reference.Index == index {
					links = append(links, link)
				}
			}
		}
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Compare(a.OID, b.OID) })
	return links
}

// ConstraintsNamed lists the constraints with a name, among all the tables of a schema.
func (s *Snapshot) ConstraintsNamed(schema types.OID, text string) (found []*Constraint) {
	for n, oid := range s.names.from(name{class: constraintClass, schema: schema, text: text}) {
		if n.class != constraintClass || n.schema != schema || n.text != text {
			break
		}
		_, constraint := s.Constraint(oid)
		found = append(found, constraint)
	}
	return found
}
