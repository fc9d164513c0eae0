package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/foreignkey"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/storage"
)

func (c *command) detach(parent *catalog.Relation, written *pg_query.PartitionCmd, finalize bool) error {
	mode := storage.AccessExclusive
	if written.Concurrent {
		if err := c.checkAlone("ALTER TABLE ... DETACH CONCURRENTLY"); err != nil {
			return err
		}
		if c.snapshot().Partitions(parent.OID).Default().OID != 0 {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot detach partitions concurrently when a default partition exists")
		}
	}
	if written.Concurrent || finalize {
		mode = storage.ShareUpdateExclusive
	}
	table, err := c.openRelation(written.Name, mode)
	switch {
	case err != nil:
		return err
	case table.Partition == nil || table.Partition.Parent != parent.OID:
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, table.Name, parent.Name)
	case finalize && !table.Partition.Detaching:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot complete detaching partition "%s"`, table.Name).
			WithDetail("There's no pending concurrent detach.")
	case written.Concurrent:
		return c.detachConcurrently(parent, table)
	case finalize:
		return c.finishDetaching(parent, table)
	case table.Partition.Detaching:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot detach partition "%s"`, table.Name).
			WithDetail("The partition is being detached concurrently or has an unfinished detach.").WithHint(finalizeHint)
	}
	return c.leave(parent, table)
}

const finalizeHint = "Use ALTER TABLE ... DETACH PARTITION ... FINALIZE to complete the pending detach operation."

// detachConcurrently hides a partition from new statements in one transaction, and removes it in another.
func (c *command) detachConcurrently(parent, table *catalog.Relation) error {
	for _, sibling := range c.snapshot().Children(parent) {
		if sibling.Partition.Detaching {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `partition "%s" already pending detach in partitioned table "%s.%s"`,
				sibling.Name, c.snapshot().Schema(parent.Schema).Name, parent.Name).WithHint(finalizeHint)
		}
	}
	if err := c.checkUnreferenced(parent, table, storage.ShareUpdateExclusive); err != nil {
		return err
	}
	if err := c.lockReferenced(table); err != nil {
		return err
	}
	table = table.Clone()
	table.Partition = new(*table.Partition)
	table.Partition.Detaching = true
	if err := c.editor.Put(table); err != nil {
		return err
	}
	if err := c.Commit(); err != nil {
		return err
	}
	return c.finishDetaching(parent, table)
}

// finishDetaching waits out the statements that may still know the partition. It leaves it a check
// that says what its bounds did.
func (c *command) finishDetaching(parent, table *catalog.Relation) error {
	if err := c.Tx.WaitForLockers(c.Env.Context, catalog.RelationLock(parent.OID), storage.AccessExclusive); err != nil {
		return err
	}
	parent, err := c.lockOID(parent.OID, storage.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	now, err := c.lockOID(table.OID, storage.AccessExclusive)
	switch {
	case err != nil:
		return err
	case parent == nil || now == nil || now.Partition == nil || !now.Partition.Detaching:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `partition "%s" was removed concurrently`, table.Name)
	}
	if err := c.keepBounds(now.Clone()); err != nil {
		return err
	}
	return c.leave(parent, c.snapshot().Relation(now.OID))
}

func (c *command) keepBounds(table *catalog.Relation) error {
	for member := range c.snapshot().Lineage(table) {
		if member.Partition != nil && member.Partition.Modulus > 0 { // Such a check would name the parent.
			return nil
		}
	}
	sql, err := partition.Constraint(c.Binder, c.snapshot(), table)
	if err != nil || sql == "" {
		return err
	}
	condition, err := parser.ParseExpr(sql)
	if err == nil {
		err = c.addCheck(table, &pg_query.Constraint{RawExpr: condition})
	}
	if err != nil {
		return err
	}
	if others, added := table.Constraints[:len(table.Constraints)-1], table.Constraints[len(table.Constraints)-1]; slices.ContainsFunc(others,
		func(k catalog.Constraint) bool { return k.Check == added.Check }) {
		return nil
	}
	family, err := c.lockFamily(table, storage.AccessExclusive)
	if err = cmp.Or(err, c.putTable(table)); err != nil {
		return err
	}
	return c.inheritBelow(family)
}

// leave makes a locked partition a table of its own, with the indexes and constraints that it had of its parent.
func (c *command) leave(parent, table *catalog.Relation) error {
	if _, err := c.lockDefault(parent); err != nil {
		return err
	}
	if err := cmp.Or(c.checkNoPendingEvents("ALTER TABLE", table), c.checkUnreferenced(parent, table, storage.AccessExclusive), c.lockReferenced(table)); err != nil {
		return err
	}
	if err := c.disinheritTriggers(table.OID); err != nil {
		return err
	}
	for _, oid := range table.Indexes {
		if index := c.snapshot().Relation(oid); index.Index.Parent != 0 {
			if err := c.setParentIndex(index, 0); err != nil {
				return err
			}
		}
	}
	table = c.snapshot().Relation(table.OID).Clone()
	for i := range table.Constraints {
		table.Constraints[i].Parent = 0
	}
	table.Partition = nil
	return c.putTable(table)
}

// lockReferenced keeps out the writers of the tables to which a partition refers. They look for its
// rows through its parent, which is about to lose them.
func (c *command) lockReferenced(table *catalog.Relation) error {
	for _, link := range table.ForeignKeys() {
		if err := c.lockFamilyOf(link.Reference.Table, storage.ShareRowExclusive); err != nil {
			return err
		}
	}
	return nil
}

// checkUnreferenced checks that no foreign key to its ancestors needs a row of a partition.
func (c *command) checkUnreferenced(parent, table *catalog.Relation, mode storage.LockMode) error {
	family, err := c.lockFamily(table, mode)
	if err != nil {
		return err
	}
	links, err := c.lockReferrers(parent)
	if err != nil {
		return err
	}
	enforcer := foreignkey.Enforcer{Session: keySession{c}}
	for _, link := range links {
		for _, member := range family {
			if key, err := enforcer.FirstReferrer(c.access(), link.OID, member); err != nil {
				return err
			} else if key != "" {
				e := pgerr.New(pgerr.ForeignKeyViolation, `removing partition "%s" violates foreign key constraint "%s"`, table.Name, link.Name).
					WithDetail(`%s is still referenced from table "%s".`, key, link.From.Name)
				e.Schema, e.Table, e.Constraint = c.snapshot().Schema(link.From.Schema).Name, link.From.Name, link.Name
				return e
			}
		}
	}
	return nil
}
