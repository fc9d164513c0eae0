package ddl

import (
	"cmp"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// maxIndexKeys is the most columns that an index may have.
const maxIndexKeys = 32

const hashMethod = "hash"

var hashParameters = map[string]parameter{"fillfactor": indexParameters["fillfactor"]}

func (c *command) createIndex(stmt *pg_query.IndexStmt) error {
	if err := cmp.Or(refuse(
		clause{stmt.WhereClause != nil, "a partial index"},
		clause{len(stmt.IndexIncludingParams) > 0 && stmt.AccessMethod != hashMethod, "INCLUDE"},
		clause{stmt.NullsNotDistinct, "NULLS NOT DISTINCT"},
	), checkTablespace(stmt.TableSpace), c.checkMethod(stmt.AccessMethod, catalog.IndexMethod)); err != nil {
		return err
	}
	mode := storage.Share
	if stmt.Concurrent {
		if err := c.checkAlone("CREATE INDEX CONCURRENTLY"); err != nil {
			return err
		}
		mode = storage.ShareUpdateExclusive
	}
	table, err := c.openRelation(stmt.Relation, mode)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkNotSystem(table), c.checkOwn("create indexes on", table), c.checkNoPendingEvents("CREATE INDEX", table)); err != nil {
		return err
	}
	if table.Kind == catalog.KindComposite {
		return wrongKind(table, `cannot open relation "%s"`, table.Name)
	}
	if table.Kind != catalog.KindTable {
		return wrongKind(table, `cannot create index on relation "%s"`, table.Name)
	}
	definition := &catalog.Index{Table: table.OID, Unique: stmt.Unique, Hashed: stmt.AccessMethod == hashMethod}
	if err := refuseForHash(definition,
		clause{stmt.Unique, "unique indexes"},
		clause{len(stmt.IndexIncludingParams) > 0, "included columns"},
		clause{len(stmt.IndexParams) > 1, "multicolumn indexes"},
	); err != nil {
		return err
	}
	for _, node := range stmt.IndexParams {
		element := node.GetIndexElem()
		key, err := indexKey(table, element)
		if err := cmp.Or(err, refuseForHash(definition,
			clause{element.Ordering != pg_query.SortByDir_SORTBY_DEFAULT, "ASC/DESC options"},
			clause{element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT, "NULLS FIRST/LAST options"},
		)); err != nil {
			return err
		}
		definition.Keys = append(definition.Keys, key)
	}
	index, err := newIndex(table, definition, stmt.Options)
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
	if stmt.Concurrent {
		return c.buildConcurrently(index)
	}
	return c.buildIndex(table, index)
}

// refuseForHash returns an error that names the first clause that was given, if the index is a hash index.
func refuseForHash(definition *catalog.Index, clauses ...clause) error {
	for _, c := range clauses {
		if c.given && definition.Hashed {
			return pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support %s`, hashMethod, c.name)
		}
	}
	return nil
}

func storageMethod(definition *catalog.Index) storage.Method {
	if definition.Hashed {
		return storage.Hash
	}
	return storage.BTree
}

func indexKey(table *catalog.Relation, element *pg_query.IndexElem) (catalog.IndexKey, error) {
	if isSystemColumn(table, element.Name) {
		return catalog.IndexKey{}, pgerr.New(pgerr.FeatureNotSupported, "index creation on system columns is not supported")
	}
	key := catalog.IndexKey{Column: table.FindColumn(element.Name)}
	if err := refuse(
		clause{element.Expr != nil, "an index on an expression"},
		clause{len(element.Collation) > 0, "COLLATE in an index"},
		clause{len(element.Opclass) > 0, "an operator class"},
	); err != nil {
		return key, err
	}
	if key.Column < 0 {
		return key, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, element.Name)
	}
	key.Order.Descending = element.Ordering == pg_query.SortByDir_SORTBY_DESC
	key.Order.NullsFirst = element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_FIRST ||
		key.Order.Descending && element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_LAST
	return key, nil
}

// newIndex describes an index that has no name or storage yet.
func newIndex(table *catalog.Relation, definition *catalog.Index, parameters []*pg_query.Node) (*catalog.Relation, error) {
	if len(definition.Keys) > maxIndexKeys {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexKeys)
	}
	method, known := "btree", indexParameters
	if definition.Hashed {
		method, known = hashMethod, hashParameters
	}
	options, err := setParameters(nil, parameters, known)
	if err != nil {
		return nil, err
	}
	index := &catalog.Relation{Schema: table.Schema, Kind: catalog.KindIndex, Owner: table.Owner, Index: definition, Options: options}
	for _, key := range definition.Keys {
		source := table.Columns[key.Column]
		if !source.Type.Ordered() || !definition.Hashed && source.Type == types.Xid {
			return nil, pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, source.Type, method).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
		}
		name := source.Name
		for n := 1; index.FindColumn(name) >= 0; n++ {
			suffix := strconv.Itoa(n)
			name = catalog.ClipName(source.Name, catalog.MaxNameLength-len(suffix)) + suffix
		}
		stored := expr.Typed{Typ: source.Type, Mod: source.Typmod}
		if definition.Hashed {
			stored = expr.Of(types.Int4)
		}
		index.Columns = append(index.Columns, newColumn(name, stored))
	}
	return index, nil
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
	if err := access.BuildIndex(c.access(), table, index); err != nil {
		return err
	}
	return c.editor.Put(index)
}
