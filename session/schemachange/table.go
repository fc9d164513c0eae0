package schemachange

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/types"
)

// A version is a table as one publication has it, before the statement or after.
type version struct {
	*catalog.Relation
	in  *catalog.Snapshot
	how catalog.Publishing
	// parent is nil unless the subscriber has that too, and so passes its changes on.
	parent *catalog.Relation
}

// versionOf returns nil unless the publication sends a table under its own name.
func versionOf(s *catalog.Snapshot, p *catalog.Publication, table *catalog.Relation) *version {
	if table == nil {
		return nil
	}
	how, found := s.Publishing(p, table)
	if !found || how.As.OID != table.OID {
		return nil
	}
	v := &version{Relation: table, in: s, how: how}
	if parent := s.Parent(table); parent != nil {
		if _, found := s.Publishing(p, parent); found {
			v.parent = parent
		}
	}
	return v
}

func (v *version) name() name { return nameIn(v.in, v.Relation) }

// has reports whether the publication has some columns.
func (v *version) has(columns ...int) bool {
	l := v.how.Listing
	return l == nil || l.Columns == nil || !slices.ContainsFunc(columns, func(i int) bool { return !slices.Contains(l.Columns, i) })
}

// A tableChange prints what has become of one table, for one publication.
type tableChange struct {
	*script
	p        *catalog.Publication
	old, now *version
	print    sysviews.Definitions
}

// compareTable says nothing of a table that has only entered the publication or left it.
func (s *script) compareTable(p *catalog.Publication, old, now *catalog.Relation) {
	c := &tableChange{s, p, versionOf(s.before, p, old), versionOf(s.after, p, now), sysviews.DefinitionsIn(s.Env)}
	switch {
	case old == nil && c.now != nil:
		c.create()
		c.addParts()
	case now == nil && c.old != nil:
		for _, link := range old.ForeignKeys() {
			c.dropConstraint(link.Constraint)
		}
		s.run(p, droppingTables, Change, c.old.name(), "DROP TABLE "+c.old.name().String())
	case c.old != nil && c.now != nil:
		s.rename(p, renamingTables, "TABLE", c.old.name(), c.now.name())
		c.changeParent()
		c.dropParts()
		c.changeColumns()
		c.addParts()
	}
}

func (c *tableChange) alter(at phase, v *version, action string) {
	c.run(c.p, at, Change, v.name(), "ALTER TABLE "+v.name().String()+" "+action)
}

// create makes a plain table of one that is published through its root, since its partitions are not sent.
func (c *tableChange) create() {
	t := c.now
	sql := "CREATE TABLE " + t.name().String()
	if t.parent != nil {
		sql += " PARTITION OF " + nameIn(t.in, t.parent).String() + " " + c.printed(c.print.PartitionBound(t.Relation))
		for i, column := range t.Columns {
			if !column.Dropped {
				c.changeRules(t.parent.Columns[t.parent.FindColumn(column.Name)], i)
			}
		}
	} else {
		var columns []string
		for i, column := range t.Columns {
			if !column.Dropped {
				columns = append(columns, c.columnDefinition(i, c.defaultOf(column)))
			}
		}
		sql += " (" + strings.Join(columns, ", ") + ")"
	}
	if t.Partitioning != nil && !c.p.ViaRoot {
		sql += " PARTITION BY " + c.printed(c.print.PartitionKey(t.Relation))
	}
	c.needSchema(c.p, t.name().schema)
	c.run(c.p, makingTables, Create, t.name(), sql)
}

func (c *tableChange) changeParent() {
	switch was, is := c.old.parent, c.now.parent; {
	case was != nil && is == nil:
		c.alter(loosening, &version{Relation: was, in: c.before}, "DETACH PARTITION "+c.old.name().String())
	case was == nil && is != nil:
		c.alter(tightening, &version{Relation: is, in: c.after}, "ATTACH PARTITION "+c.now.name().String()+" "+c.printed(c.print.PartitionBound(c.now.Relation)))
	}
}

// constraint returns the one with an OID, if the version is not nil and has it.
func (v *version) constraint(oid types.OID) *catalog.Constraint {
	if v == nil {
		return nil
	}
	return v.FindConstraint(func(k catalog.Constraint) bool { return k.OID == oid })
}

// index returns the one with an OID, if it is complete and enforces no constraint.
func (v *version) index(oid types.OID) *catalog.Relation {
	if v == nil || !slices.Contains(v.Indexes, oid) {
		return nil
	}
	if index := v.in.Relation(oid); index.Index.State == catalog.IndexValid && v.KeyOf(index) == nil {
		return index
	}
	return nil
}

// sendsConstraint reports whether the subscriber is told to add and to drop one.
func (v *version) sendsConstraint(k *catalog.Constraint) bool {
	switch {
	case k.Kind == catalog.ConstraintTrigger || k.Parent != 0 && v.parent != nil || !v.has(k.Columns...):
		return false
	case k.Index != 0:
		return v.has(v.in.Relation(k.Index).Index.Inputs()...)
	case k.Reference == nil:
		return true
	}
	// The subscriber must have every row that is referred to.
	to := versionOf(v.in, v.how.Publication, v.in.Relation(k.Reference.Table))
	return to != nil && to.has(k.Reference.Columns...) && to.how.Filter() == "" && v.how.Publish == catalog.PublishAll
}

func (v *version) sendsIndex(index *catalog.Relation) bool {
	return index != nil && (index.Index.Parent == 0 || v.parent == nil) && v.has(index.Index.Inputs()...)
}

func (c *tableChange) dropConstraint(k *catalog.Constraint) {
	at := droppingParts
	if k.Reference != nil {
		at = droppingReferences
	}
	if c.old.sendsConstraint(k) {
		c.alter(at, c.old, "DROP CONSTRAINT IF EXISTS "+quoted(k.Name))
	}
}

// dropParts drops and renames constraints and indexes.
func (c *tableChange) dropParts() {
	for i := range c.old.Constraints {
		switch was, is := &c.old.Constraints[i], c.now.constraint(c.old.Constraints[i].OID); {
		case is == nil:
			c.dropConstraint(was)
		case !c.now.sendsConstraint(is):
		case is.Name != was.Name:
			c.alter(renamingParts, c.now, "RENAME CONSTRAINT "+quoted(was.Name)+" TO "+quoted(is.Name))
		case isValid(is) && !isValid(was):
			c.alter(finishing, c.now, "VALIDATE CONSTRAINT "+quoted(is.Name))
		case is.Reference != nil && deferral(is.Reference) != deferral(was.Reference):
			c.alter(finishing, c.now, "ALTER CONSTRAINT "+quoted(is.Name)+deferral(is.Reference))
		}
	}
	for _, oid := range c.old.Indexes {
		switch was, is := c.old.index(oid), c.now.index(oid); {
		case !c.old.sendsIndex(was):
		case is == nil:
			c.run(c.p, droppingParts, Change, c.old.name(), "DROP INDEX IF EXISTS "+nameIn(c.before, was).String())
		case is.Name != was.Name:
			c.run(c.p, renamingParts, Change, c.now.name(), "ALTER INDEX IF EXISTS "+nameIn(c.before, was).String()+" RENAME TO "+quoted(is.Name))
		}
	}
}

func isValid(k *catalog.Constraint) bool {
	return !k.NotValid && (k.Reference == nil || !k.Reference.NotValid)
}

func deferral(r *catalog.Reference) string {
	switch {
	case r.InitiallyDeferred:
		return " DEFERRABLE INITIALLY DEFERRED"
	case r.Deferrable:
		return " DEFERRABLE"
	}
	return " NOT DEFERRABLE"
}

// addParts adds constraints and indexes, and sets the replica identity.
func (c *tableChange) addParts() {
	t := c.now
	for i := range t.Constraints {
		if k, at := &t.Constraints[i], addingParts; c.old.constraint(k.OID) == nil && t.sendsConstraint(k) {
			if k.Reference != nil {
				at = addingReferences
			}
			c.alter(at, t, "ADD CONSTRAINT "+quoted(k.Name)+" "+c.printed(c.print.Constraint(k)))
		}
	}
	for _, oid := range t.Indexes {
		if index := t.index(oid); c.old.index(oid) == nil && t.sendsIndex(index) {
			c.run(c.p, addingParts, Change, t.name(), c.printed(c.print.Index(index)))
		}
	}
	if identity := t.identity(); identity != c.old.identity() && identity != "" {
		c.alter(finishing, t, "REPLICA IDENTITY "+identity)
	}
}

// identity spells the replica identity, or is "" if the subscriber lacks its index.
func (v *version) identity() string {
	switch {
	case v == nil || v.ReplicaIdentity == 0 || v.ReplicaIdentity == catalog.ReplicaDefault:
		return "DEFAULT"
	case v.ReplicaIdentity == catalog.ReplicaFull:
		return "FULL"
	case v.ReplicaIdentity == catalog.ReplicaNothing:
		return "NOTHING"
	}
	if index := v.in.IdentityIndex(v.Relation); index != nil && v.has(index.Index.Inputs()...) {
		return "USING INDEX " + quoted(index.Name)
	}
	return ""
}
