package ddl

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// eachPartition locks and visits a table's own partitions.
func (c *command) eachPartition(table *catalog.Relation, mode storage.LockMode, visit func(*catalog.Relation) error) error {
	partitions, err := c.lockChildren(table, mode)
	for i := 0; i < len(partitions) && err == nil; i++ {
		err = visit(partitions[i])
	}
	return err
}

// eachCopy visits the copies of a trigger that a table's own partitions have, by their places among those's triggers.
func (c *command) eachCopy(table *catalog.Relation, trigger types.OID, mode storage.LockMode, visit func(partition *catalog.Relation, i int) error) error {
	return c.eachPartition(table, mode, func(partition *catalog.Relation) error {
		if i := slices.IndexFunc(partition.Triggers, func(t catalog.Trigger) bool { return t.Parent == trigger }); i >= 0 {
			return visit(partition, i)
		}
		return nil
	})
}

func (c *command) copyTrigger(parent, partition *catalog.Relation, t catalog.Trigger, replace bool) error {
	t.Parent, t.Columns, t.WhenColumns = t.OID, catalog.MapColumns(parent, partition, t.Columns), catalog.MapColumns(parent, partition, t.WhenColumns)
	return c.addTrigger(partition, t, t.Constraint != 0, replace)
}

// inheritTriggers gives a table that has just been stored as a partition the row triggers of its parent.
func (c *command) inheritTriggers(parent, partition *catalog.Relation) error {
	if i := slices.IndexFunc(partition.Triggers, func(t catalog.Trigger) bool { return t.ForEachRow && t.HasTransitions() }); i >= 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `trigger "%s" prevents table "%s" from becoming a partition`, partition.Triggers[i].Name, partition.Name).
			WithDetail("%s.", errTransitionsOnPartition().Message)
	}
	for _, t := range parent.Triggers {
		if !t.ForEachRow {
			continue
		}
		if err := c.copyTrigger(parent, partition, t, false); err != nil {
			return err
		}
	}
	return nil
}

// disinheritTriggers takes them from one that has been detached.
func (c *command) disinheritTriggers(oid types.OID) error {
	for {
		table := c.snapshot().Relation(oid)
		i := slices.IndexFunc(table.Triggers, func(t catalog.Trigger) bool { return t.Parent != 0 })
		if i < 0 {
			return nil
		}
		if err := c.removeTrigger(table, i); err != nil {
			return err
		}
	}
}
