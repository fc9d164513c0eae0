package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// checkCoversKey refuses an index under which rows that conflict could be in different partitions.
func checkCoversKey(table, index *catalog.Relation) error {
	if index.Index.Excludes() {
		return pgerr.New(pgerr.FeatureNotSupported, "exclusion constraints are not supported on partitioned tables")
	}
	if !index.Index.Unique {
		return nil
	}
	kind := "UNIQUE"
	if index.Index.Primary {
		kind = "PRIMARY KEY"
	}
	for _, key := range table.Partitioning.Keys {
		switch {
		case key.Column < 0:
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported %s constraint with partition key definition", kind).
				WithDetail("%s constraints cannot be used when partition keys include expressions.", kind)
		case !hasKey(index, key.Column):
			return pgerr.New(pgerr.FeatureNotSupported, "unique constraint on partitioned table must include all partitioning columns").
				WithDetail(`%s constraint on table "%s" lacks column "%s" which is part of the partition key.`, kind, table.Name, table.Columns[key.Column].Name)
		}
	}
	return nil
}

// spreadIndex gives the partitions of a table, if it has any, their parts of its new index. With only
// it leaves that to ATTACH PARTITION. It reports whether the index is valid.
func (c *command) spreadIndex(index *catalog.Relation, only bool) (valid bool, err error) {
	table := c.snapshot().Relation(index.Index.Table)
	if table.Partitioning == nil {
		return true, nil
	}
	if err := checkCoversKey(table, index); err != nil {
		return false, err
	}
	if valid = !only || c.snapshot().Partitions(table.OID).Empty(); !only {
		children, err := c.lockChildren(table, storage.Share)
		if err != nil {
			return false, err
		}
		for _, child := range children {
			part, err := c.inheritIndex(table, index, child.OID, true)
			if err != nil {
				return false, err
			}
			valid = valid && part
		}
	}
	if valid {
		return true, nil
	}
	return false, c.editor.Put(inState(c.snapshot().Relation(index.OID), catalog.IndexWriteOnly))
}

// inheritIndex attaches to an index one that a partition has, or else a new one, and reports whether that is valid.
func (c *command) inheritIndex(parent, model *catalog.Relation, partition types.OID, takesInvalid bool) (valid bool, err error) {
	table := c.snapshot().Relation(partition)
	if err := c.checkNoPendingEvents("CREATE INDEX", table); err != nil {
		return false, err
	}
	for _, oid := range table.Indexes {
		index := c.snapshot().Relation(oid)
		if index.Index.Parent == 0 && (takesInvalid || index.Index.Valid()) && sameIndex(parent, model, table, index) &&
			(parent.KeyOf(model) == nil || table.KeyOf(index) != nil && index.Index.Primary == model.Index.Primary) {
			return index.Index.Valid(), c.setParentIndex(index, model.OID)
		}
	}
	index, err := c.copyIndex(parent, model, table.Clone())
	if err != nil {
		return false, err
	}
	if err := c.setParentIndex(index, model.OID); err != nil {
		return false, err
	}
	return c.spreadIndex(c.snapshot().Relation(index.OID), false)
}

// sameIndex reports whether a partition's index can be its part of one of its parent's.
func sameIndex(parent, model, table, index *catalog.Relation) bool {
	want, have := model.Index.For(table.OID, func(column int) int { return catalog.MapColumn(parent, table, column) }), index.Index
	return want.Method() == have.Method() && want.Unique == have.Unique && want.NullsNotDistinct == have.NullsNotDistinct &&
		want.Predicate == have.Predicate && slices.Equal(want.Include, have.Include) &&
		slices.EqualFunc(want.Keys, have.Keys, func(a, b catalog.IndexKey) bool {
			return a.Column == b.Column && a.Expression == b.Expression && a.Class == b.Class && a.Operator == b.Operator
		}) &&
		slices.EqualFunc(model.Columns, index.Columns, func(a, b catalog.Column) bool {
			return a.EffectiveCollation().OID == b.EffectiveCollation().OID
		})
}

// setParentIndex attaches an index, with its constraint, or detaches it if parent is 0.
func (c *command) setParentIndex(index *catalog.Relation, parent types.OID) error {
	locked, err := c.lockIndexAgain(index)
	if err != nil {
		return err
	}
	index = inState(locked, locked.Index.State)
	index.Index.Parent = parent
	if err := c.editor.Put(index); err != nil || parent == 0 {
		return err
	}
	model := c.snapshot().Relation(parent)
	key := c.snapshot().Relation(model.Index.Table).KeyOf(model)
	if key == nil {
		return nil
	}
	table := c.snapshot().Relation(index.Index.Table).Clone()
	table.KeyOf(index).Parent = key.OID
	return c.putTable(table)
}

// attachIndex is ALTER INDEX ... ATTACH PARTITION.
func (c *command) attachIndex(model *catalog.Relation, name *pg_query.RangeVar) error {
	if err := c.lockTableOfIndex(name, storage.ShareUpdateExclusive); err != nil {
		return err
	}
	index, err := c.owning().openRelation(name, storage.AccessExclusive)
	switch {
	case err != nil:
		return err
	case index.Index == nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not an index`, index.Name)
	case index.Index.Parent == model.OID:
		return c.validateIndex(model)
	}
	parent, table := c.snapshot().Relation(model.Index.Table), c.snapshot().Relation(index.Index.Table)
	cannot := func(code pgerr.Code, detail string, args ...any) error {
		return pgerr.New(code, `cannot attach index "%s" as a partition of index "%s"`, index.Name, model.Name).WithDetail(detail, args...)
	}
	switch {
	case c.snapshot().AttachedIndex(table, model.OID) != nil:
		return cannot(pgerr.ObjectNotInPrerequisiteState, `Another index is already attached for partition "%s".`, table.Name)
	case index.Index.Parent != 0:
		return cannot(pgerr.ObjectNotInPrerequisiteState, `Index "%s" is already attached to another index.`, index.Name)
	case table.Partition == nil || table.Partition.Parent != parent.OID:
		return cannot(pgerr.ObjectNotInPrerequisiteState, `Index "%s" is not an index on any partition of table "%s".`, index.Name, parent.Name)
	case !sameIndex(parent, model, table, index):
		return cannot(pgerr.InvalidObjectDefinition, "The index definitions do not match.")
	case parent.KeyOf(model) != nil && table.KeyOf(index) == nil:
		return cannot(pgerr.InvalidObjectDefinition, `The index "%s" belongs to a constraint in table "%s" but no constraint exists for index "%s".`,
			model.Name, parent.Name, index.Name)
	}
	if err := c.setParentIndex(index, model.OID); err != nil {
		return err
	}
	return c.validateIndex(model)
}

// validateIndex makes a partitioned index valid if every partition has a valid part of it, and then its parent.
func (c *command) validateIndex(index *catalog.Relation) error {
	s := c.snapshot()
	parts := slices.DeleteFunc(s.Children(index), func(part *catalog.Relation) bool { return !part.Index.Valid() })
	if index.Index.Valid() || len(parts) < len(s.Partitions(index.Index.Table).All()) {
		return nil
	}
	if err := c.editor.Put(inState(index, catalog.IndexValid)); err != nil || index.Index.Parent == 0 {
		return err
	}
	_, err := c.lockOID(s.Relation(index.Index.Parent).Index.Table, storage.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	parent, err := c.lockOID(index.Index.Parent, storage.AccessExclusive)
	if parent == nil {
		return err
	}
	return c.validateIndex(parent)
}

// eachLeaf does something to each partition that holds rows of a table, or to its part of an index,
// in a transaction of its own.
func (c *command) eachLeaf(command string, root *catalog.Relation, mode storage.LockMode, do func(leaf *catalog.Relation) error) error {
	if err := c.checkAlone(command); err != nil {
		return err
	}
	for _, member := range c.snapshot().Family(root) {
		if c.snapshot().IsPartitioned(member) {
			continue
		}
		err := c.Commit()
		if member.Index != nil && err == nil {
			_, err = c.lockOID(member.Index.Table, mode)
		}
		if err != nil {
			return err
		}
		leaf, err := c.lockOID(member.OID, mode)
		if leaf != nil {
			err = do(leaf)
		}
		if err = cmp.Or(err, c.Env.Interrupted()); err != nil {
			return err
		}
	}
	return nil
}

// reindexPartitions is REINDEX of a partitioned table or index.
func (c *command) reindexPartitions(stmt *pg_query.ReindexStmt, root *catalog.Relation, options reindexOptions) error {
	command := "REINDEX TABLE"
	if root.Index != nil {
		command = "REINDEX INDEX"
	}
	return c.eachLeaf(command, root, tableLockFor(options.concurrently), func(leaf *catalog.Relation) error {
		if leaf.Index != nil {
			return c.reindexEach(stmt, []types.OID{leaf.OID}, options)
		}
		return c.reindexEach(stmt, leaf.Indexes, options)
	})
}
