package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// truncate swaps in empty storage.
func (c *command) truncate(stmt *pg_query.TruncateStmt) error {
	var tables []*catalog.Relation
	listed := map[types.OID]bool{}
	for _, node := range stmt.Relations {
		table, err := c.openPermitted(node.GetRangeVar(), storage.AccessExclusive, acl.Truncate)
		if err != nil {
			return err
		}
		if table.Kind != catalog.KindTable {
			return notA(catalog.KindTable, table)
		}
		if err := cmp.Or(checkNotSystem(table), c.checkOwn("truncate", table)); err != nil {
			return err
		}
		if table.Partitioning != nil && !node.GetRangeVar().Inh {
			return pgerr.New(pgerr.WrongObjectType, "cannot truncate only a partitioned table").
				WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
		}
		family := []*catalog.Relation{table}
		if node.GetRangeVar().Inh {
			if family, err = c.lockHierarchy(table, storage.AccessExclusive); err != nil {
				return err
			}
		}
		for _, member := range family {
			if !listed[member.OID] && !c.snapshot().IsOthersTemporary(member) {
				tables, listed[member.OID] = append(tables, member), true
			}
		}
	}
	tables, err := c.withReferencing(tables, stmt.Behavior)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := c.checkNoPendingEvents("TRUNCATE", table); err != nil {
			return err
		}
	}
	defer c.Triggers.Clear()
	if err := c.Triggers.FireTruncate(catalog.Before, tables); err != nil {
		return err
	}
	for _, table := range tables {
		if err := c.empty(table); err != nil {
			return err
		}
		if !stmt.RestartSeqs {
			continue
		}
		if err := c.eachOwnedSequence(table, c.rewindSequence); err != nil {
			return err
		}
	}
	if err := access.LogTruncation(c.access(), tables, stmt.Behavior == pg_query.DropBehavior_DROP_CASCADE, stmt.RestartSeqs); err != nil {
		return err
	}
	return c.Triggers.FireTruncate(catalog.After, tables)
}

// empty gives a locked table and its indexes new storage.
func (c *command) empty(table *catalog.Relation) error {
	if err := c.Tx.Overwrite(table.Storage); err != nil {
		return err
	}
	c.Activity.Truncated(table.OID)
	for _, oid := range append([]types.OID{table.OID}, table.Indexes...) {
		if err := c.swapStorage(c.snapshot().Relation(oid).Clone()); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) rewindSequence(sequence *catalog.Relation) error {
	if err := c.checkOwner(sequence); err != nil {
		return err
	}
	return c.restartSequence(sequence, storage.SequenceState{Last: sequence.Sequence.Start})
}
