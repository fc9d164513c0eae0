package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func undefinedTrigger(table *catalog.Relation, name string) error {
	return pgerr.New(pgerr.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, table.Name)
}

func (c *command) describeTrigger(table *catalog.Relation, t *catalog.Trigger) string {
	return "trigger " + t.Name + " on " + c.describe(table)
}

func (c *command) errRequiredByTrigger(object string, table *catalog.Relation, t *catalog.Trigger) error {
	owner := c.describeTrigger(table, t)
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, owner).WithHint("You can drop %s instead.", owner)
}

// dropTrigger is DROP TRIGGER. Nothing can depend on one.
func (c *command) dropTrigger(stmt *pg_query.DropStmt) error {
	table, spelled, name, err := c.lockHolderOfDropped(stmt)
	if table == nil {
		return err
	}
	switch i := table.FindTrigger(name); {
	case i < 0 && stmt.MissingOk:
		return c.skip(true, pgerr.New(pgerr.UndefinedObject, `trigger "%s" for relation "%s" does not exist`, name, spelled))
	case i < 0:
		return undefinedTrigger(table, name)
	case table.Triggers[i].Parent != 0:
		parent, original := c.snapshot().Trigger(table.Triggers[i].Parent)
		return c.errRequiredByTrigger(c.describeTrigger(table, &table.Triggers[i]), parent, original)
	default:
		return c.removeTrigger(table, i)
	}
}

// removeTrigger drops one of a locked relation's triggers, and its copies.
func (c *command) removeTrigger(table *catalog.Relation, i int) error {
	oid := table.Triggers[i].OID
	if err := c.eachCopy(table, oid, storage.AccessExclusive, c.removeTrigger); err != nil {
		return err
	}
	table = table.Clone()
	removeTriggers(table, func(t *catalog.Trigger) bool { return t.OID == oid })
	return c.putTriggers(table)
}

// removeTriggers takes some triggers from a clone of a relation, with their constraints, and returns them.
func removeTriggers(table *catalog.Relation, goes func(*catalog.Trigger) bool) (removed []catalog.Trigger) {
	table.Triggers = slices.DeleteFunc(table.Triggers, func(t catalog.Trigger) bool {
		if !goes(&t) {
			return false
		}
		table.Constraints = slices.DeleteFunc(table.Constraints, func(k catalog.Constraint) bool { return k.OID == t.Constraint })
		removed = append(removed, t)
		return true
	})
	slices.SortFunc(removed, func(a, b catalog.Trigger) int { return cmp.Compare(a.OID, b.OID) })
	return removed
}

// removeTriggersUsing is removeParts for triggers. One goes without saying with the table of its FROM, or with its original.
func (c *command) removeTriggersUsing(table *catalog.Relation, object types.OID) (parts []string) {
	for _, t := range removeTriggers(table, func(t *catalog.Trigger) bool { return slices.Contains(t.Uses(), object) }) {
		if t.From != object && t.Parent == 0 {
			parts = append(parts, c.describeTrigger(table, &t))
		}
	}
	return parts
}

// addTriggersReading takes from a clone of a table the triggers that name a column which is being dropped.
func (d *deletion) addTriggersReading(table *catalog.Relation, column int, cause string) {
	for _, t := range slices.Backward(removeTriggers(table, func(t *catalog.Trigger) bool { return t.Reads(column) })) {
		if t.Parent == 0 {
			d.cascades = append(d.cascades, cascade{object: d.describeTrigger(table, &t), cause: cause})
		}
	}
}

// checkNoTriggerReads keeps the type of a column that a trigger names.
func (c *command) checkNoTriggerReads(table *catalog.Relation, column int) error {
	for i := range table.Triggers {
		if t := &table.Triggers[i]; t.Reads(column) {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used in a trigger definition").
				WithDetail(`%s depends on column "%s"`, c.describeTrigger(table, t), table.Columns[column].Name)
		}
	}
	return nil
}

// renameTrigger is ALTER TRIGGER ... RENAME.
func (c *command) renameTrigger(stmt *pg_query.RenameStmt) error {
	table, err := c.openAltered(stmt.Relation, storage.AccessExclusive, false)
	if err != nil {
		return err
	}
	switch i := table.FindTrigger(stmt.Subname); {
	case table.Kind != catalog.KindTable && table.Kind != catalog.KindView:
		return wrongKind(table, `relation "%s" cannot have triggers`, table.Name)
	case i < 0:
		return undefinedTrigger(table, stmt.Subname)
	case table.Triggers[i].Parent != 0:
		return pgerr.New(pgerr.FeatureNotSupported, `cannot rename trigger "%s" on table "%s"`, stmt.Subname, table.Name).
			WithHint(`Rename the trigger on the partitioned table "%s" instead.`, c.snapshot().Parent(table).Name)
	default:
		return c.setTriggerName(table, i, stmt.Newname)
	}
}

func (c *command) setTriggerName(table *catalog.Relation, i int, name string) error {
	if other := table.FindTrigger(name); other >= 0 && other != i {
		return errTriggerIs(table, name, "already exists")
	}
	table = table.Clone()
	oid := table.Triggers[i].OID
	table.Triggers[i].Name = name
	if err := c.putTriggers(table); err != nil {
		return err
	}
	return c.eachCopy(table, oid, storage.AccessExclusive, func(partition *catalog.Relation, i int) error { return c.setTriggerName(partition, i, name) })
}

// A firingAction is an action of ALTER TABLE that enables or disables triggers.
type firingAction struct {
	name   string
	firing catalog.TriggerFiring
	keys   bool // it reaches foreign keys too
}

var firingActions = map[pg_query.AlterTableType]firingAction{
	pg_query.AlterTableType_AT_EnableTrig:        {"ENABLE TRIGGER", catalog.FiresOnOrigin, false},
	pg_query.AlterTableType_AT_EnableTrigAll:     {"ENABLE TRIGGER ALL", catalog.FiresOnOrigin, true},
	pg_query.AlterTableType_AT_EnableTrigUser:    {"ENABLE TRIGGER USER", catalog.FiresOnOrigin, false},
	pg_query.AlterTableType_AT_EnableAlwaysTrig:  {"ENABLE ALWAYS TRIGGER", catalog.FiresAlways, false},
	pg_query.AlterTableType_AT_EnableReplicaTrig: {"ENABLE REPLICA TRIGGER", catalog.FiresOnReplica, false},
	pg_query.AlterTableType_AT_DisableTrig:       {"DISABLE TRIGGER", catalog.FiresNever, false},
	pg_query.AlterTableType_AT_DisableTrigAll:    {"DISABLE TRIGGER ALL", catalog.FiresNever, true},
	pg_query.AlterTableType_AT_DisableTrigUser:   {"DISABLE TRIGGER USER", catalog.FiresNever, false},
}

func setsFiring(action *pg_query.AlterTableCmd) bool {
	return firingActions[action.Subtype].firing != 0
}

// setFirings applies those among some actions to a locked table, and unless only is set to its partitions.
func (c *command) setFirings(table *catalog.Relation, actions []*pg_query.AlterTableCmd, only bool) error {
	for _, written := range actions {
		action := firingActions[written.Subtype]
		switch {
		case !setsFiring(written):
			continue
		case table.Kind != catalog.KindTable:
			return wrongKind(table, `ALTER action %s cannot be performed on relation "%s"`, action.name, table.Name)
		case written.Name != "" && table.FindTrigger(written.Name) < 0:
			return undefinedTrigger(table, written.Name)
		}
		if err := c.setFiring(table.OID, action, only, func(t *catalog.Trigger) bool { return written.Name == "" || t.Name == written.Name }); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) setFiring(oid types.OID, action firingAction, only bool, chosen func(*catalog.Trigger) bool) error {
	table := c.snapshot().Relation(oid).Clone()
	if err := c.checkNoPendingEvents("ALTER TABLE", table); err != nil {
		return err
	}
	if action.keys && !c.authority().Superuser() && len(table.ForeignKeys())+len(c.snapshot().ReferencesInto(table)) > 0 {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: the foreign keys of "%s" are system triggers`, table.Name)
	}
	var changed []types.OID
	for i := range table.Triggers {
		if t := &table.Triggers[i]; chosen(t) {
			t.Firing, changed = action.firing, append(changed, t.OID)
		}
	}
	if action.keys {
		table.DisabledKeys = nil
	}
	if action.keys && action.firing == catalog.FiresNever {
		for _, link := range append(table.ForeignKeys(), c.snapshot().ReferencesInto(table)...) {
			table.DisabledKeys = append(table.DisabledKeys, link.OID)
		}
	}
	if err := c.putTriggers(table); err != nil || only {
		return err
	}
	return c.eachPartition(table, storage.ShareRowExclusive, func(partition *catalog.Relation) error {
		return c.setFiring(partition.OID, action, false, func(t *catalog.Trigger) bool { return slices.Contains(changed, t.Parent) })
	})
}

// lockHolderOfDropped locks the relation of the trigger or policy that a statement drops. That is nil if IF EXISTS finds none.
func (c *command) lockHolderOfDropped(stmt *pg_query.DropStmt) (table *catalog.Relation, spelled, name string, err error) {
	parts := words(stmt.Objects[0].GetList().Items)
	name, parts = parts[len(parts)-1], parts[:len(parts)-1]
	relation, err := relationNamed(parts)
	if err != nil {
		return nil, "", "", err
	}
	if table, err = c.owningPart().lockRelation(relation, storage.AccessExclusive); err != nil {
		return nil, "", "", err
	} else if table == nil {
		err = c.skip(stmt.MissingOk, c.undefinedRelation(relation, "relation", written(relation)))
	}
	return table, strings.Join(parts, "."), name, err
}
