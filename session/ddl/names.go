package ddl

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// words returns the identifiers of a list.
func words(nodes []*pg_query.Node) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = node.GetString_().GetSval()
	}
	return list
}

// relationNamed takes a dotted name apart.
func relationNamed(parts []string) (*pg_query.RangeVar, error) {
	if len(parts) > 3 {
		return nil, pgerr.New(pgerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return &pg_query.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: -1}, nil
}

// written is a relation's name as the statement gave it.
func written(name *pg_query.RangeVar) string {
	if name.Schemaname == "" {
		return name.Relname
	}
	return name.Schemaname + "." + name.Relname
}

func (c *command) checkDatabase(name *pg_query.RangeVar) error {
	if name.Catalogname == "" || name.Catalogname == c.Binder.Database {
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s"`, name.Catalogname, written(name)).At(name.Location)
}

func undefinedSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// undefinedRelation says that a relation, called by that noun, or else its schema, does not exist.
func (c *command) undefinedRelation(name *pg_query.RangeVar, noun, spelled string) *pgerr.Error {
	if name.Schemaname != "" && c.snapshot().SchemaByName(name.Schemaname) == nil {
		return undefinedSchema(name.Schemaname)
	}
	code := pgerr.UndefinedTable
	if noun == "index" {
		code = pgerr.UndefinedObject
	}
	return pgerr.New(code, `%s "%s" does not exist`, noun, spelled)
}

func (c *command) finder(name *pg_query.RangeVar) func(*catalog.Snapshot) *catalog.Relation {
	return func(s *catalog.Snapshot) *catalog.Relation {
		return s.FindRelation(c.Settings.SearchPath, name.Schemaname, name.Relname)
	}
}

// lockRelation finds and locks a relation. It returns nil if there is none.
func (c *command) lockRelation(name *pg_query.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	if err := cmp.Or(c.checkDatabase(name), c.snapshot().CheckQualifier(name.Schemaname)); err != nil {
		return nil, err
	}
	return catalog.LockFound(c.editor, mode, c.finder(name))
}

// lockOID is lockRelation for a relation that is known by its OID.
func (c *command) lockOID(oid types.OID, mode storage.LockMode) (*catalog.Relation, error) {
	return catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) *catalog.Relation { return s.Relation(oid) })
}

// openRelation is lockRelation for a relation that must exist.
func (c *command) openRelation(name *pg_query.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	relation, err := c.lockRelation(name, mode)
	if relation == nil && err == nil {
		return nil, c.undefinedRelation(name, "relation", written(name))
	}
	return relation, err
}

func checkNotSystem(relation *catalog.Relation) error {
	if catalog.Pinned(relation.OID) {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, relation.Name)
	}
	return nil
}

// nouns has what messages call each kind of relation.
var nouns = map[catalog.RelationKind]struct{ one, withArticle, many string }{
	catalog.KindTable:        {"table", "a table", "tables"},
	catalog.KindView:         {"view", "a view", "views"},
	catalog.KindMaterialized: {"materialized view", "a materialized view", "materialized views"},
	catalog.KindIndex:        {"index", "an index", "indexes"},
	catalog.KindSequence:     {"sequence", "a sequence", "sequences"},
	catalog.KindComposite:    {"composite type", "a composite type", "composite types"},
}

func notA(kind catalog.RelationKind, relation *catalog.Relation) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, relation.Name, nouns[kind].withArticle)
}

func wrongKind(relation *catalog.Relation, format string, args ...any) error {
	return pgerr.New(pgerr.WrongObjectType, format, args...).
		WithDetail("This operation is not supported for %s.", nouns[relation.Kind].many)
}

// describe names an object for a message, with its schema if the search path does not find it.
func (c *command) describe(object catalog.Object) string {
	switch object := object.(type) {
	case *catalog.Schema:
		return "schema " + object.Name
	case *catalog.Function:
		return "function " + c.signature(object)
	case *catalog.Extension:
		return "extension " + object.Name
	case *catalog.SearchObject:
		return c.describeSearchObject(object)
	case *catalog.Collation:
		return "collation " + c.collationName(object.OID)
	case *catalog.Publication:
		return "publication " + object.Name
	case *catalog.Listing:
		return "publication of " + c.describe(c.snapshot().Object(object.Subject)) + " in " + c.describe(c.snapshot().Object(object.Publication))
	case *catalog.Tablespace:
		return "tablespace " + object.Name
	case *catalog.Database:
		return "database " + object.Name
	case *catalog.Subscription:
		return "subscription " + object.Name
	case *catalog.AccessMethod:
		return "access method " + object.Name
	}
	relation, ok := object.(*catalog.Relation)
	if !ok || relation.Kind == catalog.KindComposite {
		return "type " + c.typeName(c.snapshot().TypeDefinedBy(object.ID()))
	}
	name := types.QuoteIdentifier(relation.Name)
	if s := c.snapshot(); !s.Visible(c.Settings.SearchPath, relation) {
		name = types.QuoteIdentifier(s.Schema(relation.Schema).Name) + "." + name
	}
	return nouns[relation.Kind].one + " " + name
}

// newRelation places a relation that is to be created, and locks its schema and its name. It also
// returns the relation that has the name already, if any.
func (c *command) newRelation(name *pg_query.RangeVar, kind catalog.RelationKind) (relation, existing *catalog.Relation, err error) {
	if err := c.checkDatabase(name); err != nil {
		return nil, nil, err
	}
	schema, err := c.creationSchema(name)
	if err == nil {
		err = c.checkPlacement(name, schema)
	}
	if err != nil {
		return nil, nil, err
	}
	relation = &catalog.Relation{Schema: schema.OID, Name: name.Relname, Kind: kind, Owner: c.user(), Unlogged: name.Relpersistence == unloggedRelation}
	if existing, err = c.lockName(relation); err == nil && existing == nil {
		err = c.checkRowTypeName(relation)
	}
	return relation, existing, err
}

func (c *command) lockName(relation *catalog.Relation) (existing *catalog.Relation, err error) {
	object, err := c.editor.LockName(relation)
	existing, _ = object.(*catalog.Relation)
	return existing, err
}

func duplicateRelation(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
}

func (c *command) creationSchema(name *pg_query.RangeVar) (*catalog.Schema, error) {
	if c.namesTemporarySchema(name) {
		return c.temporarySchema()
	}
	schema, err := catalog.LockFound(c.editor, storage.AccessShare, func(s *catalog.Snapshot) *catalog.Schema {
		if name.Schemaname != "" {
			return s.SchemaByName(name.Schemaname)
		}
		return s.CurrentSchema(c.Settings.SearchPath)
	})
	switch {
	case err != nil:
		return nil, err
	case schema == nil && name.Schemaname != "":
		return nil, undefinedSchema(name.Schemaname).At(name.Location)
	case schema == nil:
		return nil, pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in").At(name.Location)
	case c.checkSchemaCreate(c.user(), schema) != nil:
		return nil, catalog.SecurableOf(schema).Denied().At(name.Location)
	case catalog.Pinned(schema.OID):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, schema.Name, name.Relname).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	return schema, nil
}

// defaultNames yields the names that PostgreSQL tries for an index or a constraint:
// table_columns_label, then table_columns_label1 and so on, with the longer of the first two parts
// cut until the name fits.
func defaultNames(table string, columns []string, label string) iter.Seq[string] {
	return func(yield func(string) bool) {
		middle := strings.Join(columns, "_")
		for suffix, n := label, 1; yield(fitName(table, middle, suffix)); n++ {
			suffix = label + strconv.Itoa(n)
		}
	}
}

func fitName(first, second, label string) string {
	room := catalog.MaxNameLength - len(label) - 1
	if second != "" {
		room--
	}
	keepSecond := min(len(second), max(room/2, room-len(first)))
	name := catalog.ClipName(first, room-keepSecond)
	if second != "" {
		name += "_" + catalog.ClipName(second, keepSecond)
	}
	return name + "_" + label
}
