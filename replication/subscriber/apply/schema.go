package apply

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// ChangesSchema reports whether a message has steps that the subscription may have asked for.
func (a *Applier) ChangesSchema(m *pgoutput.LogicalMessage) bool {
	return m.Prefix == schemachange.Prefix && a.Only == 0 && (a.Subscription.DDL || a.Subscription.Sequences)
}

// changeSchema takes the steps of a message. The publisher is not trusted: each runs with no more
// than the privileges of the subscription's owner, and only on what the subscription has.
func (a *Applier) changeSchema(m *pgoutput.LogicalMessage) error {
	steps, err := schemachange.Decode(m.Content)
	if err != nil {
		return err
	}
	return a.Replica.WithSettings(schemachange.Settings(), func() error {
		for _, step := range steps {
			if err := a.take(step); err != nil {
				e := *pgerr.From(err)
				e.Position = 0
				return e.WithContext(`replicating a change to the definition or the state of "%s.%s"`, step.Schema, step.Name)
			}
		}
		return nil
	})
}

func errBadStep() error {
	return pgerr.New(pgerr.ProtocolViolation, "the publisher sent a statement that is not replicated")
}

func (a *Applier) take(step schemachange.Step) error {
	switch {
	case step.Kind == schemachange.Advance && a.Subscription.Sequences:
		return a.SetSequence(step.Schema, step.Name, step.State, false)
	case step.Kind == schemachange.Advance || !a.Subscription.DDL:
		return errBadStep()
	case step.Kind == schemachange.NeedSchema && a.Replica.Catalog().SchemaByName(step.Schema) != nil:
		return nil
	case step.Kind == schemachange.NeedSchema:
		return a.Replica.Execute("CREATE SCHEMA "+types.QuoteIdentifier(step.Schema), nil)
	case step.Kind == schemachange.Empty || step.Kind == schemachange.Vacant || step.Kind == schemachange.Refilled:
		return a.alter(step)
	}
	parsed, err := parser.Parse(step.SQL)
	if err != nil {
		return err
	}
	if len(parsed) != 1 || !fits(a.Replica.Catalog(), step, parsed[0].Node) {
		return errBadStep()
	}
	if step.Kind == schemachange.Create {
		return a.create(step)
	}
	return a.alter(step)
}

// fits reports whether a statement is of a kind that the step may have, and about the relation that it names.
func fits(s *catalog.Snapshot, step schemachange.Step, node *pg_query.Node) bool {
	isSubject := func(name *pg_query.RangeVar) bool {
		return name != nil && name.Schemaname == step.Schema && name.Relname == step.Name
	}
	orItsIndex := func(name *pg_query.RangeVar) bool {
		if name == nil || name.Schemaname != step.Schema {
			return false
		}
		r := s.FindRelation(nil, name.Schemaname, name.Relname)
		return isSubject(name) || r == nil || r.Index != nil && s.Relation(r.Index.Table).Name == step.Name
	}
	switch step.Kind {
	case schemachange.Create:
		return isSubject(node.GetCreateStmt().GetRelation()) || isSubject(node.GetCreateSeqStmt().GetSequence())
	case schemachange.Rows:
		return isSubject(node.GetInsertStmt().GetRelation())
	case schemachange.Change:
	default:
		return false
	}
	if drop := node.GetDropStmt(); drop != nil {
		name := drop.Objects[0].GetList().GetItems()
		kinds := []pg_query.ObjectType{pg_query.ObjectType_OBJECT_TABLE, pg_query.ObjectType_OBJECT_INDEX, pg_query.ObjectType_OBJECT_SEQUENCE}
		return slices.Contains(kinds, drop.RemoveType) && drop.Behavior != pg_query.DropBehavior_DROP_CASCADE && len(drop.Objects) == 1 && len(name) == 2 &&
			orItsIndex(&pg_query.RangeVar{Schemaname: name[0].GetString_().GetSval(), Relname: name[1].GetString_().GetSval()})
	}
	return isSubject(node.GetAlterTableStmt().GetRelation()) || isSubject(node.GetIndexStmt().GetRelation()) ||
		isSubject(node.GetAlterSeqStmt().GetSequence()) || isSubject(node.GetAlterObjectSchemaStmt().GetRelation()) ||
		orItsIndex(node.GetRenameStmt().GetRelation()) || node.GetCreateSeqStmt() != nil
}

// create adds a new table to the subscription, with nothing to copy. A partitioned one gets its changes by way of its partitions.
func (a *Applier) create(step schemachange.Step) error {
	if err := a.Replica.Execute(step.SQL, nil); err != nil {
		return err
	}
	made := a.Replica.Catalog().FindRelation(nil, step.Schema, step.Name)
	if made == nil || made.Sequence != nil || made.Partitioning != nil {
		return nil
	}
	return a.subscribe(made, catalog.Ready)
}

func (a *Applier) subscribe(table *catalog.Relation, state catalog.SyncState) error {
	own, shared := a.Replica.Editors()
	sub, err := shared.LockSubscription(storage.AccessShare, func(s *catalog.Snapshot) *catalog.Subscription { return s.Subscription(a.Subscription.OID) })
	if err == nil && sub == nil {
		err = errNotReady(`subscription "%s" has been dropped`, a.Subscription.Name)
	}
	if err != nil {
		return err
	}
	oid, err := own.NewOID()
	if err != nil {
		return err
	}
	return own.Put(&catalog.SubscribedTable{OID: oid, Subscription: sub.OID, Table: table.OID, State: state})
}

// alter passes over a relation that is not here, or that the subscription lacks.
func (a *Applier) alter(step schemachange.Step) error {
	s := a.Replica.Catalog()
	subject := s.FindRelation(nil, step.Schema, step.Name)
	if subject == nil || !a.covers(s, subject) {
		return nil
	}
	return a.AsWriterOf(subject, func() error {
		if !a.Replica.Authority().Owns(subject) { // before it takes any lock
			return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", subject.Kind, subject.Name)
		}
		switch copying, err := a.copyAgain(s.Family(subject)); {
		case err != nil:
			return err
		case step.Kind == schemachange.Vacant:
			return a.checkVacant(subject)
		case copying && step.Kind != schemachange.Change: // The copy will bring the rows.
			return nil
		case step.Kind == schemachange.Empty:
			return a.empty(subject, step.Columns)
		case step.Kind == schemachange.Refilled:
			return a.checkRefilled(subject)
		}
		return a.Replica.Execute(step.SQL, nil)
	})
}

func (a *Applier) covers(s *catalog.Snapshot, subject *catalog.Relation) bool {
	subscribed := func(r *catalog.Relation) bool { return s.SubscribedTable(a.Subscription.OID, r.OID) != nil }
	if subject.Sequence != nil {
		return true
	}
	family := s.Family(subject)
	return slices.ContainsFunc(family, subscribed) || !slices.ContainsFunc(family, func(r *catalog.Relation) bool { return r.Partitioning == nil })
}

// copyAgain starts over with those tables whose first copy is not done. Their own workers are
// elsewhere in the stream, and so would meet rows of another shape.
func (a *Applier) copyAgain(tables []*catalog.Relation) (some bool, err error) {
	own, _ := a.Replica.Editors()
	for _, table := range tables {
		unready := func() *catalog.SubscribedTable {
			if entry := a.Replica.Catalog().SubscribedTable(a.Subscription.OID, table.OID); !a.wants(entry) {
				return entry
			}
			return nil
		}
		if unready() == nil {
			continue
		}
		if err := own.Lock(table, storage.AccessExclusive); err != nil {
			return false, err
		}
		entry := unready()
		if entry == nil {
			continue
		}
		if some = true; entry.State == catalog.Copied || entry.State == catalog.Synchronized {
			if entry.HadRows {
				return false, errWouldLose(table, "Its first copy would have to be made again, and it had rows before that.")
			}
			if err := a.Replica.Execute("DELETE FROM "+ownRows(a.Replica.Catalog(), table), nil); err != nil {
				return false, err
			}
		}
		// A new entry dismisses the worker of the old one.
		if _, err := own.SetSyncState(entry, 0, 0); err != nil {
			return false, err
		}
		if err := a.subscribe(table, catalog.BeingCopied); err != nil {
			return false, err
		}
	}
	return some, nil
}

// SetSequence sets a sequence, if there is one of that name. With onlyForward it leaves one that is further already.
func (a *Applier) SetSequence(schema, name string, state storage.SequenceState, onlyForward bool) error {
	sequence := a.Replica.Catalog().FindRelation(nil, schema, name)
	if sequence == nil || sequence.Sequence == nil {
		return nil
	}
	now, err := a.Replica.Sequences().State(sequence.OID)
	behind := (now.Last < state.Last) == (sequence.Sequence.Increment > 0)
	if now.Last == state.Last {
		behind = !now.Called
	}
	if err != nil || now == state || onlyForward && !behind {
		return err
	}
	return a.AsWriterOf(sequence, func() error { return a.Replica.Sequences().Set(sequence.OID, state) })
}
