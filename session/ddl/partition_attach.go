package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// changeMembership is ATTACH PARTITION and DETACH PARTITION, which stand alone in their statement.
func (c *command) changeMembership(parent *catalog.Relation, action *pg_query.AlterTableCmd) error {
	written, attaches := action.Def.GetPartitionCmd(), action.Subtype == pg_query.AlterTableType_AT_AttachPartition
	switch {
	case parent.Kind != catalog.KindTable && (parent.Kind != catalog.KindIndex || !attaches || !c.snapshot().IsPartitioned(parent)):
		return wrongKind(parent, `ALTER action %s cannot be performed on relation "%s"`, actionWords(action), parent.Name)
	case parent.Index != nil && written.Bound != nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not a partitioned table`, parent.Name)
	case parent.Index != nil:
		return c.attachIndex(parent, written.Name)
	case parent.Partitioning == nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, `table "%s" is not partitioned`, parent.Name)
	case attaches:
		return c.attach(parent, written)
	}
	return c.detach(parent, written, action.Subtype == pg_query.AlterTableType_AT_DetachPartitionFinalize)
}

func (c *command) attach(parent *catalog.Relation, written *pg_query.PartitionCmd) error {
	if _, err := c.lockDefault(parent); err != nil {
		return err
	}
	table, err := c.owning().openRelation(written.Name, storage.AccessExclusive)
	switch {
	case err != nil:
		return err
	case table.Kind != catalog.KindTable:
		return wrongKind(table, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`, table.Name)
	case table.Partition != nil:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is already a partition`, table.Name)
	case table.OfType != 0:
		return pgerr.New(pgerr.WrongObjectType, "cannot attach a typed table as partition")
	case len(table.Inherits) > 0:
		return pgerr.New(pgerr.WrongObjectType, "cannot attach inheritance child as partition")
	case table.HasHeirs:
		return pgerr.New(pgerr.WrongObjectType, "cannot attach inheritance parent as partition")
	case c.snapshot().Within(parent, table.OID):
		return errCircular(parent, table)
	}
	if err := cmp.Or(checkNotSystem(table), c.checkSamePersistence("attach", parent, table), c.checkNoPendingEvents("ALTER TABLE", table)); err != nil {
		return err
	}
	for _, column := range liveColumns(table) {
		if parent.FindColumn(column.Name) < 0 {
			return pgerr.New(pgerr.DatatypeMismatch, `table "%s" contains column "%s" not found in parent "%s"`, table.Name, column.Name, parent.Name).
				WithDetail("The new partition may contain only the columns present in parent.")
		}
	}
	bound, err := c.readBound(parent, table.Name, written.Bound)
	if err = cmp.Or(err, checkHasColumns(parent, table), checkHasChecks(parent, table)); err != nil {
		return err
	}
	return c.join(parent, table, bound)
}

func checkHasColumns(parent, table *catalog.Relation) error {
	for _, want := range liveColumns(parent) {
		i := table.FindColumn(want.Name)
		if i < 0 {
			return pgerr.New(pgerr.DatatypeMismatch, `child table is missing column "%s"`, want.Name)
		}
		have := table.Columns[i]
		if err := checkSameType(table, have, want); err != nil {
			return err
		}
		if want.NotNull && !have.NotNull {
			return pgerr.New(pgerr.DatatypeMismatch, `column "%s" in child table must be marked NOT NULL`, want.Name)
		}
		if err := checkSameGeneration(have, want); err != nil {
			return err
		}
	}
	return nil
}

func checkSameType(child *catalog.Relation, have, want catalog.Column) error {
	switch {
	case have.Type.OID != want.Type.OID || have.Typmod != want.Typmod:
		return pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different type for column "%s"`, child.Name, want.Name)
	case have.EffectiveCollation().OID != want.EffectiveCollation().OID:
		return pgerr.New(pgerr.CollationMismatch, `child table "%s" has different collation for column "%s"`, child.Name, want.Name)
	}
	return nil
}

func checkSameGeneration(have, want catalog.Column) error {
	switch {
	case want.Generated && !have.Generated:
		return pgerr.New(pgerr.DatatypeMismatch, `column "%s" in child table must be a generated column`, want.Name)
	case have.Generated && !want.Generated:
		return pgerr.New(pgerr.DatatypeMismatch, `column "%s" in child table must not be a generated column`, want.Name)
	}
	return nil
}

func checkHasChecks(parent, table *catalog.Relation) error {
	for _, want := range parent.Constraints {
		switch have := table.FindConstraint(constraintNamed(want.Name)); {
		case !want.Heritable():
		case have == nil || have.Kind != catalog.Check:
			return pgerr.New(pgerr.DatatypeMismatch, `child table is missing constraint "%s"`, want.Name)
		case have.Check != want.Check:
			return pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different definition for check constraint "%s"`, table.Name, want.Name)
		}
	}
	return nil
}

// lockDefault locks the tables under a parent's default partition, whose constraint is about to change.
func (c *command) lockDefault(parent *catalog.Relation) ([]*catalog.Relation, error) {
	table, err := c.lockOID(c.snapshot().Partitions(parent.OID).Default().OID, storage.AccessExclusive)
	if table == nil {
		return nil, err
	}
	return c.lockFamily(table, storage.AccessExclusive)
}

// lockReferrers keeps out the writers of the tables that refer to a parent whose partitions are
// about to change, and returns their foreign keys.
func (c *command) lockReferrers(parent *catalog.Relation) ([]catalog.Link, error) {
	links := c.snapshot().ReferencesInto(parent)
	for _, link := range links {
		if err := c.lockFamilyOf(link.From.OID, storage.ShareRowExclusive); err != nil {
			return nil, err
		}
	}
	return links, nil
}

// join makes a locked table, which has its parent's columns, a partition.
func (c *command) join(parent, table *catalog.Relation, bound *catalog.Partition) error {
	defaults, err := c.lockDefault(parent)
	if err != nil {
		return err
	}
	family, err := c.lockFamily(table, storage.AccessExclusive)
	if err == nil {
		_, err = c.lockReferrers(parent)
	}
	if err != nil {
		return err
	}
	table = table.Clone()
	table.Partition = bound
	if err := c.editor.Put(table); err != nil {
		return err
	}
	if err := c.alterPartition(parent, table.OID, nil); err != nil {
		return err
	}
	if err := c.checkConfined(family, `partition constraint of relation "%s" is violated by some row`); err != nil {
		return err
	}
	if err := c.checkConfined(defaults, `updated partition constraint for default partition "%s" would be violated by some row`); err != nil {
		return err
	}
	for _, oid := range parent.Indexes {
		if _, err := c.inheritIndex(parent, c.snapshot().Relation(oid), table.OID, false); err != nil {
			return err
		}
	}
	if err := c.inheritBelow(family); err != nil {
		return err
	}
	return c.inheritTriggers(parent, c.snapshot().Relation(table.OID))
}

// inheritBelow passes checks down to all but the first of a family, and then foreign keys to them all.
func (c *command) inheritBelow(family []*catalog.Relation) error {
	for _, table := range family[1:] {
		if err := c.alterPartition(c.snapshot().Parent(table), table.OID, nil); err != nil {
			return err
		}
	}
	return c.inheritForeignKeys(family)
}

func (c *command) checkConfined(family []*catalog.Relation, message string) error {
	for _, member := range family {
		table := c.snapshot().Relation(member.OID)
		if c.Database.Table(table.Storage).Blocks() == 0 {
			continue
		}
		if confined, err := access.Confined(c.access(), table); err != nil {
			return err
		} else if !confined {
			e := pgerr.New(pgerr.CheckViolation, message, table.Name)
			e.Schema, e.Table = c.snapshot().Schema(table.Schema).Name, table.Name
			return e
		}
	}
	return nil
}
