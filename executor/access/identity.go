package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// IdentityCheck refuses to update or delete rows that a publication could not tell its subscribers
// of. It remembers what it has allowed.
type IdentityCheck struct {
	in      *catalog.Snapshot
	allowed catalog.TriggerEvent
}

// Check is for some commands on some tables, which must be the same each time.
func (k *IdentityCheck) Check(s *catalog.Snapshot, events catalog.TriggerEvent, tables ...*catalog.Relation) error {
	if !s.HasPublications() {
		return nil
	}
	return k.check(s, events, tables)
}

func (k *IdentityCheck) check(s *catalog.Snapshot, events catalog.TriggerEvent, tables []*catalog.Relation) error {
	if k.in != s {
		k.in, k.allowed = s, 0
	}
	for _, event := range []catalog.TriggerEvent{catalog.OnUpdate, catalog.OnDelete} {
		if events&event&^k.allowed == 0 {
			continue
		}
		for _, table := range tables {
			if err := checkIdentity(s, table, event); err != nil {
				return err
			}
		}
		k.allowed |= event
	}
	return nil
}

func checkIdentity(s *catalog.Snapshot, table *catalog.Relation, event catalog.TriggerEvent) error {
	publishings := slices.DeleteFunc(s.Publishings(table), func(p catalog.Publishing) bool { return p.Publish&event == 0 })
	if len(publishings) == 0 || table.Partitioning != nil {
		return nil
	}
	verb, plural, doing := "update", "updates", "updating"
	if event == catalog.OnDelete {
		verb, plural, doing = "delete from", "deletes", "deleting from"
	}
	key, full, fault := s.IdentityColumns(table), table.ReplicaIdentity == catalog.ReplicaFull, ""
	for _, p := range publishings {
		switch l := s.Listing(p.OID, p.As.OID); {
		case l == nil:
		case !full && !covers(key, catalog.MapColumns(p.As, table, l.FilterColumns)):
			fault = "Column used in the publication WHERE expression is not part of the replica identity."
		case fault == "" && l.Columns != nil && (full || !covers(catalog.MapColumns(p.As, table, l.Columns), key)):
			fault = "Column list used by the publication does not cover the replica identity."
		}
	}
	switch {
	case fault != "":
		return pgerr.New(pgerr.InvalidColumnReference, `cannot %s table "%s"`, verb, table.Name).WithDetail("%s", fault)
	case key == nil && !full:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot %s table "%s" because it does not have a replica identity and publishes %s`, verb, table.Name, plural).
			WithHint("To enable %s the table, set REPLICA IDENTITY using ALTER TABLE.", doing)
	}
	return nil
}

func covers(columns, needed []int) bool {
	return !slices.ContainsFunc(needed, func(column int) bool { return !slices.Contains(columns, column) })
}

// CheckIdentity is for a statement that fails whether or not it finds rows. Update and Delete check too.
func (w *Writer) CheckIdentity(c *Context, events catalog.TriggerEvent) error {
	return w.identity.Check(c.Catalog, events, w.dest.Relation)
}

// deletionEvent is the command for which rows are being deleted.
func (w *Writer) deletionEvent() catalog.TriggerEvent {
	if w.departsFrom != nil {
		return catalog.OnUpdate
	}
	return catalog.OnDelete
}
