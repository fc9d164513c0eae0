package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// maxIndexKeys is the most columns that an index may have.
const maxIndexKeys = 32

func (c *command) createIndex(stmt *pg_query.IndexStmt) error {
	if err := c.checkMethod(stmt.AccessMethod, catalog.IndexMethod); err != nil {
		return err
	}
	mode := storage.Share
	if stmt.Concurrent {
		if err := c.checkAlone("CREATE INDEX CONCURRENTLY"); err != nil {
			return err
		}
		mode = storage.ShareUpdateExclusive
	}
	table, err := c.owning().openRelation(stmt.Relation, mode)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkNotSystem(table), c.checkSchemaCreate(c.user(), c.snapshot().Schema(table.Schema)), c.checkOwn("create indexes on", table), c.checkNoPendingEvents("CREATE INDEX", table)); err != nil {
		return err
	}
	if table.Kind == catalog.KindComposite {
		return wrongKind(table, `cannot open relation "%s"`, table.Name)
	}
	if !table.Kind.HoldsRows() {
		return wrongKind(table, `cannot create index on relation "%s"`, table.Name)
	}
	if table.Partitioning != nil && stmt.Concurrent {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot create index on partitioned table "%s" concurrently`, table.Name)
	}
	definition, err := c.defineIndex(table, stmt)
	if err != nil {
		return err
	}
	index, err := c.newIndex(table, definition, stmt.Options)
	if err == nil {
		err = c.chooseTablespace(index, stmt.TableSpace, 0, table.Partitioning != nil)
	}
	if err != nil {
		return err
	}
	taken, err := c.nameIndex(table, index, stmt.Idxname, false)
	if err != nil {
		return err
	}
	if taken {
		return c.skip(stmt.IfNotExists, duplicateRelation(index.Name))
	}
	if definition.Hollow() {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `index "%s" will not speed up queries`, index.Name).
			WithDetail(`Access method "%s" is not implemented, so only the index's definition is kept.`, stmt.AccessMethod))
	}
	if stmt.Concurrent {
		return c.buildConcurrently(index)
	}
	if err := c.buildIndex(table, index); err != nil {
		return err
	}
	_, err = c.spreadIndex(index, !stmt.Relation.Inh)
	return err
}

func storageMethod(definition *catalog.Index) storage.Method {
	if definition.Hashed {
		return storage.Hash
	}
	return storage.BTree
}

// nameIndex locks the given name, or else the first free default one, and reports whether it is taken.
func (c *command) nameIndex(table, index *catalog.Relation, given string, forKey bool) (taken bool, err error) {
	if given != "" {
		index.Name = given
		existing, err := c.lockName(index)
		return existing != nil, err
	}
	label, columns := "idx", columnNames(index)
	if index.Index.Primary {
		label, columns = "pkey", nil
	} else if index.Index.Excludes() {
		label = "excl"
	} else if forKey {
		label = "key"
	}
	for name := range defaultNames(table.Name, columns, label) {
		if c.snapshot().RelationByName(index.Schema, name) != nil || forKey && c.constraintExists(table, name) {
			continue
		}
		if taken, err = c.nameIndex(table, index, name, forKey); !taken {
			break
		}
	}
	return false, err
}

func columnNames(relation *catalog.Relation) []string {
	names := make([]string, len(relation.Columns))
	for i, column := range relation.Columns {
		names[i] = column.Name
	}
	return names
}

// buildIndex fills a named index from its table and adds it to the catalog.
func (c *command) buildIndex(table, index *catalog.Relation) (err error) {
	if index.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	if err := c.createStorage(index); err != nil {
		return err
	}
	if err := c.asIndexOwner(index, func() error { return access.BuildIndex(c.access(), table, index) }); err != nil {
		return err
	}
	return c.editor.Put(index)
}
