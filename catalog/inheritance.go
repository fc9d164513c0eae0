package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// A table's heirs are the tables that name it in Inherits. They have its columns, by name and in any
// order. No table of such a hierarchy is partitioned, or a partition.

// Heirs is the direct heirs of one table, as one session sees them. Equal values have equal contents.
type Heirs struct {
	set       *tree[id, struct{}]
	temporary types.OID // the session's schema
}

// Heirs returns those of the table with an OID.
func (s *Snapshot) Heirs(parent types.OID) Heirs {
	if set, found := s.heirs.get(id(parent)); found {
		return Heirs{set, s.temporary}
	}
	return Heirs{}
}

// All lists them oldest first, with the temporary tables of other sessions.
func (h Heirs) All() (oids []types.OID) {
	if h.set == nil {
		return nil
	}
	for oid := range h.set.from(0) {
		oids = append(oids, types.OID(oid))
	}
	return oids
}

// listHeir adds a table to the heirs of its parents, or takes it out.
func (s *Snapshot) listHeir(r *Relation, present bool) {
	for _, parent := range r.Inherits {
		set := s.Heirs(parent).set
		if present {
			set = set.put(id(r.OID), struct{}{})
		} else {
			set = set.remove(id(r.OID))
		}
		if set == nil {
			s.heirs = s.heirs.remove(id(parent))
		} else {
			s.heirs = s.heirs.put(id(parent), set)
		}
		s.flagHeirs(parent)
	}
}

// flagHeirs derives HasHeirs again.
func (s *Snapshot) flagHeirs(oid types.OID) {
	e, _ := s.objects.get(id(oid))
	if table, ok := e.object.(*Relation); ok && table.HasHeirs != (s.Heirs(oid).set != nil) {
		flagged := *table
		flagged.HasHeirs, e.object = !table.HasHeirs, &flagged
		s.objects = s.objects.put(id(oid), e)
	}
}

// InHierarchy reports whether a table has heirs or is one.
func (r *Relation) InHierarchy() bool { return r.HasHeirs || len(r.Inherits) > 0 }

// Hierarchy lists a table and all whose rows count as its own, be they partitions or heirs, each once.
func (s *Snapshot) Hierarchy(root *Relation) []*Relation {
	if !root.HasHeirs {
		return s.Family(root)
	}
	members, _ := WalkHeirs(root, s.Heirs, func(oid types.OID) (*Relation, error) { return s.Relation(oid), nil })
	return members
}

// WalkHeirs lists a table and its heirs at any depth, each once, level by level. It gets each from open,
// which may wait for a lock or return nil, and passes over one that has ceased to be an heir meanwhile.
func WalkHeirs(root *Relation, heirsOf func(types.OID) Heirs, open func(types.OID) (*Relation, error)) ([]*Relation, error) {
	members, listed := []*Relation{root}, map[types.OID]bool{}
	for i := 0; i < len(members); i++ {
		for _, oid := range heirsOf(members[i].OID).All() {
			if listed[oid] {
				continue
			}
			heir, err := open(oid)
			if err != nil {
				return nil, err
			}
			if heir != nil && slices.Contains(heir.Inherits, members[i].OID) {
				members, listed[oid] = append(members, heir), true
			}
		}
	}
	return members, nil
}

// inheritsFrom reports whether a table is an heir of another, at any depth.
func (s *Snapshot) inheritsFrom(table *Relation, ancestor types.OID) bool {
	seen := map[types.OID]bool{}
	for pending := slices.Clone(table.Inherits); len(pending) > 0; pending = pending[1:] {
		oid := pending[0]
		if oid == ancestor {
			return true
		}
		if parent := s.Relation(oid); parent != nil && !seen[oid] {
			pending, seen[oid] = append(pending, parent.Inherits...), true
		}
	}
	return false
}

// A Legacy tells whether a table has a certain column or check, which its heirs must then have too.
type Legacy func(*Relation) bool

// ColumnLegacy is for the column with a name.
func ColumnLegacy(name string) Legacy {
	return func(r *Relation) bool { return r.FindColumn(name) >= 0 }
}

// CheckLegacy is for the check with a name.
func CheckLegacy(name string) Legacy {
	return func(r *Relation) bool {
		return r.FindConstraint(func(k Constraint) bool { return k.Name == name && k.Heritable() }) != nil
	}
}

// Heritable reports whether a table's heirs have the constraint too.
func (k Constraint) Heritable() bool { return k.Kind == Check && !k.NoInherit }

// Donors lists the parents that give a table a legacy. Their number is attinhcount, or coninhcount.
func (s *Snapshot) Donors(table *Relation, gives Legacy) (donors []types.OID) {
	for _, oid := range table.Inherits {
		if parent := s.Relation(oid); parent != nil && gives(parent) {
			donors = append(donors, oid)
		}
	}
	return donors
}
