package ddl

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// rewrite moves a table's newest rows to new storage, TOAST and indexes, which older snapshots see
// as empty. The caller holds ACCESS EXCLUSIVE. The rows are read as old describes them and written
// as table does, which is a clone of old, changed or not. See access.CopyRows for computed.
func (c *command) rewrite(old, table *catalog.Relation, computed map[int]expr.Expr) error {
	return c.rewriteInOrder(old, table, computed, nil)
}

// rewriteInOrder is rewrite with the rows in the order of an index, unless that is nil.
func (c *command) rewriteInOrder(old, table *catalog.Relation, computed map[int]expr.Expr, order *catalog.Relation) error {
	if err := c.swapStorage(table); err != nil {
		return err
	}
	if order == nil {
		if err := access.DescribeRewrite(c.access(), table); err != nil {
			return err
		}
	}
	if err := access.CopyRows(c.access(), old, table, computed, order); err != nil {
		return err
	}
	return c.rebuildIndexes(c.snapshot().Relation(table.OID).Indexes)
}

// rewriteForAll is rewriteInOrder into storage that older snapshots see too.
func (c *command) rewriteForAll(old, table, order *catalog.Relation) error {
	if err := c.swapStorage(table); err != nil {
		return err
	}
	if err := c.Database.Table(table.Storage).Backdate(func() error { return access.CopyRows(c.access(), old, table, nil, order) }); err != nil {
		return err
	}
	return c.rebuildIndexes(old.Indexes)
}

// rebuildIndexes fills indexes afresh, from their tables as the catalog has them. A unique one that is
// not valid stays so, since it may well have duplicates.
func (c *command) rebuildIndexes(indexes []types.OID) error {
	for _, oid := range indexes {
		if c.snapshot().IsPartitioned(c.snapshot().Relation(oid)) { // It has no entries, and may be invalid.
			continue
		}
		index := c.snapshot().Relation(oid)
		state := catalog.IndexValid
		if index.Index.Unique {
			state = index.Index.State
		}
		if err := c.rebuildIndex(inState(index, state)); err != nil {
			return err
		}
	}
	return nil
}

// rebuildIndex stores a clone of an index with new entries. Only if it is valid must they be unique.
func (c *command) rebuildIndex(index *catalog.Relation) error {
	if err := c.swapStorage(index); err != nil {
		return err
	}
	built := inState(index, index.Index.State)
	built.Index.Unique = built.Index.Unique && built.Index.Valid()
	return c.asIndexOwner(built, func() error { return access.BuildIndex(c.access(), c.snapshot().Relation(index.Index.Table), built) })
}

// swapStorage gives a clone of a relation new, empty storage, and stores it. The old stays readable
// until the transaction commits.
func (c *command) swapStorage(relation *catalog.Relation) error {
	old := relation.Storage
	if err := cmp.Or(c.dropStorage(relation), c.createStorage(relation)); err != nil {
		return err
	}
	if relation.Kind.HoldsRows() {
		c.Database.InheritReaders(relation.Storage, old)
	}
	return c.editor.Put(relation.Clone())
}
