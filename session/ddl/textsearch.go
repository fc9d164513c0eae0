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

// searchKindOf returns the kind of a configuration or a dictionary, and otherwise 0.
func searchKindOf(t pg_query.ObjectType) catalog.SearchKind {
	switch t {
	case pg_query.ObjectType_OBJECT_TSCONFIGURATION:
		return catalog.SearchConfiguration
	case pg_query.ObjectType_OBJECT_TSDICTIONARY:
		return catalog.SearchDictionary
	}
	return 0
}

// aboutTextSearch runs a statement that creates or changes a configuration or a dictionary. The tag is "" for any other.
func (c *command) aboutTextSearch(stmt *pg_query.Node) (tag string, err error) {
	tagOf := func(verb string, kind catalog.SearchKind) string { return verb + " " + strings.ToUpper(kind.String()) }
	if kind := searchKindOf(stmt.GetDefineStmt().GetKind()); kind != 0 {
		return write(c, tagOf("CREATE", kind), c.createSearchObject, stmt.GetDefineStmt())
	}
	if kind := searchKindOf(stmt.GetRenameStmt().GetRenameType()); kind != 0 {
		return write(c, tagOf("ALTER", kind), c.renameSearchObject, stmt.GetRenameStmt())
	}
	if kind := searchKindOf(stmt.GetAlterObjectSchemaStmt().GetObjectType()); kind != 0 {
		return write(c, tagOf("ALTER", kind), c.setSearchObjectSchema, stmt.GetAlterObjectSchemaStmt())
	}
	if alter := stmt.GetAlterTsconfigurationStmt(); alter != nil {
		return write(c, tagOf("ALTER", catalog.SearchConfiguration), c.alterMapping, alter)
	}
	if alter := stmt.GetAlterTsdictionaryStmt(); alter != nil {
		return write(c, tagOf("ALTER", catalog.SearchDictionary), c.alterDictionary, alter)
	}
	return "", nil
}

func (c *command) findSearchObject(kind catalog.SearchKind, parts []*pg_query.Node) (*catalog.SearchObject, error) {
	name, err := relationNamed(words(parts))
	switch {
	case err != nil:
		return nil, err
	case name.Schemaname != "" && c.snapshot().SchemaByName(name.Schemaname) == nil:
		return nil, undefinedSchema(name.Schemaname)
	}
	if err := cmp.Or(c.checkDatabase(name), c.snapshot().CheckQualifier(name.Schemaname)); err != nil {
		return nil, err
	}
	return c.snapshot().FindSearchObject(kind, c.Settings.SearchPath, name.Schemaname, name.Relname)
}

// lockSearchObject finds and locks one. In any mode above AccessShare it must be the current user's.
func (c *command) lockSearchObject(kind catalog.SearchKind, name []*pg_query.Node, mode storage.LockMode) (*catalog.SearchObject, error) {
	for {
		found, err := c.findSearchObject(kind, name)
		if err == nil && mode != storage.AccessShare {
			err = c.checkOwner(found)
		}
		if err == nil && found.Extension != 0 {
			_, err = c.lockMember(found.Extension, types.OID(kind), found.OID)
		}
		if err != nil || catalog.Pinned(found.OID) {
			return found, err
		}
		if err := c.editor.Lock(found, mode); err != nil || c.snapshot().SearchObject(kind, found.OID) == found {
			return found, err
		}
	}
}

// lockAlteredSearchObject returns a copy to change.
func (c *command) lockAlteredSearchObject(kind catalog.SearchKind, name []*pg_query.Node) (*catalog.SearchObject, error) {
	found, err := c.lockSearchObject(kind, name, storage.AccessExclusive)
	if err != nil {
		return nil, err
	} else if catalog.Pinned(found.OID) {
		return nil, pgerr.Unsupported("altering a predefined %s", kind).WithHint("Create one of your own, and alter that.")
	}
	return new(*found), nil
}

// lockDroppedSearchObject returns nil if IF EXISTS finds none.
func (c *command) lockDroppedSearchObject(kind catalog.SearchKind, name []*pg_query.Node, missingOK bool) (catalog.Object, error) {
	found, err := c.lockSearchObject(kind, name, storage.AccessExclusive)
	switch {
	case pgerr.Is(err, pgerr.UndefinedObject), pgerr.Is(err, pgerr.InvalidSchemaName):
		return nil, c.skip(missingOK, pgerr.From(err))
	case err != nil:
		return nil, err
	}
	return found, nil
}

func (c *command) lockSearchSubject(kind catalog.SearchKind, name []*pg_query.Node) (subject, error) {
	found, err := c.lockSearchObject(kind, name, commentLock)
	if err != nil {
		return subject{}, err
	} else if catalog.Pinned(found.OID) {
		return subject{}, pgerr.Unsupported("COMMENT ON a predefined %s", kind)
	}
	return wholeObject(types.OID(kind), found), nil
}

func (c *command) describeSearchObject(o *catalog.SearchObject) string {
	name, _ := c.snapshot().SearchObjectName(c.Settings.SearchPath, o)
	return o.Kind.String() + " " + name
}

// nameIn returns the name that an option gives as its value.
func nameIn(option *pg_query.DefElem) []*pg_query.Node {
	if list := option.Arg.GetList(); list != nil {
		return list.Items
	} else if written := option.Arg.GetTypeName(); written != nil {
		return written.Names
	}
	return []*pg_query.Node{pg_query.MakeStrNode(optionOf(option).Value)}
}

func (c *command) createSearchObject(stmt *pg_query.DefineStmt) error {
	name, err := relationNamed(words(stmt.Defnames))
	if err != nil {
		return err
	}
	if err := c.checkDatabase(name); err != nil {
		return err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return err
	}
	made := &catalog.SearchObject{Kind: searchKindOf(stmt.Kind), Schema: schema.OID, Name: name.Relname, Owner: c.user()}
	if made.Kind == catalog.SearchDictionary {
		err = c.defineDictionary(made, stmt.Definition)
	} else {
		err = c.defineConfiguration(made, stmt.Definition)
	}
	if err != nil {
		return err
	}
	if _, err := c.editor.LockName(made); err != nil {
		return err
	}
	if c.snapshot().SearchObjectByName(made.Kind, made.Schema, made.Name) != nil {
		index := map[bool]string{true: "pg_ts_dict_dictname_index", false: "pg_ts_config_cfgname_index"}[made.Kind == catalog.SearchDictionary]
		return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index)
	}
	if made.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	return c.editor.Put(made)
}

func (c *command) renameSearchObject(stmt *pg_query.RenameStmt) error {
	o, err := c.lockAlteredSearchObject(searchKindOf(stmt.RenameType), stmt.Object.GetList().Items)
	if err != nil {
		return err
	}
	return c.moveSearchObject(o, c.snapshot().Schema(o.Schema), stmt.Newname)
}

func (c *command) setSearchObjectSchema(stmt *pg_query.AlterObjectSchemaStmt) error {
	o, err := c.lockAlteredSearchObject(searchKindOf(stmt.ObjectType), stmt.Object.GetList().Items)
	if err != nil {
		return err
	}
	if stmt.Newschema == catalog.TemporaryAlias || c.snapshot().IsTemporary(o) {
		return errMovesTemporary()
	}
	schema, err := c.lockSchema(stmt.Newschema, storage.AccessShare)
	switch {
	case err != nil || schema.OID == o.Schema:
		return err
	case schema.IsTemporary():
		return errMovesTemporary()
	}
	return c.moveSearchObject(o, schema, o.Name)
}

// moveSearchObject has nothing to print again, since stored SQL gives these objects by their OIDs.
func (c *command) moveSearchObject(old *catalog.SearchObject, schema *catalog.Schema, name string) error {
	if err := c.checkSchemaCreate(c.user(), schema); err != nil {
		return err
	}
	moved := new(*old)
	moved.Schema, moved.Name = schema.OID, name
	if _, err := c.lockNames(old, moved); err != nil {
		return err
	}
	if c.snapshot().SearchObjectByName(old.Kind, schema.OID, name) != nil {
		return pgerr.New(pgerr.DuplicateObject, `%s "%s" already exists in schema "%s"`, old.Kind, name, schema.Name)
	}
	return c.editor.Put(moved)
}
