package ddl

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// reindex builds indexes anew, in storage of their own, so a rollback brings back the old.
func (c *command) reindex(stmt *pg_query.ReindexStmt) error {
	options, err := c.readReindexOptions(stmt.Params)
	if err == nil && options.concurrently {
		err = c.checkAlone("REINDEX CONCURRENTLY")
	}
	switch {
	case err != nil:
		return err
	case stmt.Relation == nil:
		return c.reindexTables(stmt, options)
	}
	indexes, err := c.lockReindexed(stmt, tableLockFor(options.concurrently))
	if err != nil {
		return err
	}
	if root := c.finder(stmt.Relation)(c.snapshot()); c.snapshot().IsPartitioned(root) {
		return c.reindexPartitions(stmt, root, options)
	}
	return c.reindexEach(stmt, indexes, options)
}

// reindexTables is REINDEX SCHEMA, DATABASE and SYSTEM, which take a transaction for each table.
// No system catalog has an index.
func (c *command) reindexTables(stmt *pg_query.ReindexStmt, options reindexOptions) error {
	scope := strings.TrimPrefix(stmt.Kind.String(), "REINDEX_OBJECT_")
	schema := c.snapshot().SchemaByName(stmt.Name)
	switch err := c.checkAlone("REINDEX " + scope); {
	case err != nil:
		return err
	case scope == "SYSTEM" && options.concurrently:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot reindex system catalogs concurrently")
	case scope == "SCHEMA" && schema == nil:
		return undefinedSchema(stmt.Name)
	case scope != "SCHEMA" && stmt.Name != "" && stmt.Name != c.Binder.Database:
		return pgerr.New(pgerr.FeatureNotSupported, "can only reindex the currently open database")
	}
	var whole catalog.Object = c.currentDatabase()
	if scope == "SCHEMA" {
		whole = schema
	}
	if err := c.checkOwner(whole); err != nil || scope == "SYSTEM" {
		return err
	}
	for listed := range catalog.All[*catalog.Relation](c.snapshot()) {
		if len(listed.Indexes) == 0 || listed.Partitioning != nil || scope == "SCHEMA" && listed.Schema != schema.OID || c.snapshot().IsOthersTemporary(listed) {
			continue
		}
		table, err := c.lockOID(listed.OID, tableLockFor(options.concurrently))
		if table != nil && err == nil {
			err = c.reindexEach(stmt, table.Indexes, options)
		}
		if err != nil {
			return err
		}
		if err := c.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) reindexEach(stmt *pg_query.ReindexStmt, indexes []types.OID, options reindexOptions) error {
	for _, oid := range indexes {
		switch index := c.snapshot().Relation(oid); {
		case index == nil: // It was dropped between two steps.
		case options.concurrently && index.Index.Excludes():
			if stmt.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_INDEX {
				return pgerr.New(pgerr.FeatureNotSupported, "concurrent index creation for exclusion constraints is not supported")
			}
			c.Warn(pgerr.New(pgerr.FeatureNotSupported, `cannot reindex exclusion constraint index "%s.%s" concurrently, skipping`, c.snapshot().Schema(index.Schema).Name, index.Name))
		case options.concurrently && !index.Index.Valid() && stmt.Kind != pg_query.ReindexObjectType_REINDEX_OBJECT_INDEX:
			c.Warn(pgerr.New(pgerr.FeatureNotSupported, `cannot reindex invalid index "%s.%s" concurrently, skipping`, c.snapshot().Schema(index.Schema).Name, index.Name))
		default:
			if err := c.reindexOne(index, options); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *command) reindexOne(index *catalog.Relation, options reindexOptions) (err error) {
	rebuilt := inState(index, catalog.IndexValid)
	if rebuilt.Tablespace = *cmp.Or(options.tablespace, &index.Tablespace); options.concurrently {
		err = c.reindexConcurrently(index.OID, rebuilt.Tablespace)
	} else {
		err = c.rebuildIndex(rebuilt)
	}
	if options.verbose && err == nil {
		c.Inform(pgerr.New(pgerr.SuccessfulCompletion, `index "%s" was reindexed`, index.Name))
	}
	return err
}

type reindexOptions struct {
	concurrently, verbose bool
	tablespace            *types.OID // nil leaves each index where it is
}

func (c *command) readReindexOptions(list []*pg_query.Node) (options reindexOptions, err error) {
	for _, node := range list {
		option := optionOf(node.GetDefElem())
		switch on, isBool := parseBool(option.Value); {
		case option.Name == "tablespace":
			options.tablespace = new(types.OID)
			*options.tablespace, err = c.admitToNamed(option.Value)
		case option.Name != "verbose" && option.Name != "concurrently":
			err = pgerr.New(pgerr.SyntaxError, `unrecognized REINDEX option "%s"`, option.Name).At(node.GetDefElem().Location)
		case !isBool:
			err = pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name)
		case option.Name == "verbose":
			options.verbose = on
		default:
			options.concurrently = on
		}
		if err != nil {
			return options, err
		}
	}
	return options, nil
}

// tableLockFor is the lock on a table whose index is rebuilt or dropped.
func tableLockFor(concurrently bool) storage.LockMode {
	if concurrently {
		return storage.ShareUpdateExclusive
	}
	return storage.AccessExclusive
}

// lockReindexed returns the indexes that a statement names, with their table locked.
func (c *command) lockReindexed(stmt *pg_query.ReindexStmt, mode storage.LockMode) ([]types.OID, error) {
	if err := c.lockTableOfIndex(stmt.Relation, mode); err != nil {
		return nil, err
	}
	relation, err := c.owning().openRelation(stmt.Relation, mode)
	oneIndex := stmt.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_INDEX
	switch {
	case err != nil:
		return nil, err
	case c.snapshot().IsOthersTemporary(relation):
		return nil, c.checkOwn("reindex", relation)
	case oneIndex && relation.Kind != catalog.KindIndex:
		return nil, notA(catalog.KindIndex, relation)
	case oneIndex:
		return []types.OID{relation.OID}, nil
	case !relation.Kind.HoldsRows():
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, relation.Name)
	case len(relation.Indexes) == 0 && relation.Partitioning == nil:
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `table "%s" has no indexes to reindex`, relation.Name))
	}
	return relation.Indexes, nil
}

// lockTableOfIndex locks the table of the index with that name, if there is one. Queries lock
// only the table.
func (c *command) lockTableOfIndex(name *pg_query.RangeVar, mode storage.LockMode) error {
	if err := c.checkOwnerOfNamed(name); err != nil {
		return err
	}
	_, err := catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) *catalog.Relation {
		if index := c.finder(name)(s); index != nil && index.Index != nil {
			return s.Relation(index.Index.Table)
		}
		return nil
	})
	return err
}
