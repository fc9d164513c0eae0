package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// aboutExtension runs CREATE or ALTER EXTENSION. It returns no tag and no error for another statement.
func (c *command) aboutExtension(stmt *pg_query.Node) (tag string, err error) {
	switch move := stmt.GetAlterObjectSchemaStmt(); {
	case stmt.GetCreateExtensionStmt() != nil:
		return write(c, "CREATE EXTENSION", c.createExtension, stmt.GetCreateExtensionStmt())
	case stmt.GetAlterExtensionStmt() != nil:
		return write(c, "ALTER EXTENSION", c.updateExtension, stmt.GetAlterExtensionStmt())
	case stmt.GetAlterExtensionContentsStmt() != nil:
		return "", pgerr.Unsupported("ALTER EXTENSION ... ADD or DROP")
	case move.GetObjectType() == pg_query.ObjectType_OBJECT_EXTENSION:
		return write(c, "ALTER EXTENSION", c.moveExtension, move)
	}
	return "", nil
}

// extensionOptions returns the text of each option by its name.
func extensionOptions(nodes []*pg_query.Node) (map[string]string, error) {
	options := map[string]string{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if _, given := options[option.Defname]; given {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		options[option.Defname] = option.Arg.GetString_().GetSval()
	}
	return options, nil
}

func (c *command) createExtension(stmt *pg_query.CreateExtensionStmt) error {
	extension := &catalog.Extension{Name: stmt.Extname, Owner: c.user()}
	if existing, err := c.editor.LockName(extension); err != nil {
		return err
	} else if existing != nil {
		return c.skip(stmt.IfNotExists, pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, stmt.Extname))
	}
	options, err := extensionOptions(stmt.Options) // CASCADE has nothing to do: none requires another.
	if err != nil {
		return err
	}
	p := c.snapshot().Package(stmt.Extname)
	if p == nil {
		var names []string
		for _, available := range c.snapshot().Packages() {
			names = append(names, available.Name)
		}
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" is not available`, stmt.Extname).
			WithDetail("The extensions of pgcalf are %s.", strings.Join(names, ", "))
	}
	if version, given := options["new_version"]; given && version != p.Version {
		return pgerr.New(pgerr.InvalidParameterValue, `extension "%s" has no installation script nor update path for version "%s"`, p.Name, version)
	}
	if p.Untrusted && !c.authority().Superuser() {
		return denied(`create extension "%s"`, p.Name).WithHint("Must be superuser to create this extension.")
	}
	if c.checkDatabaseCreate(c.user()) != nil {
		return denied(`create extension "%s"`, p.Name).WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	extension.OID = p.OID
	if err := c.placeExtension(extension, options["schema"]); err != nil {
		return err
	}
	return c.putExtension(extension)
}

// placeExtension gives an extension a schema, which it locks. The name "" means the current one.
func (c *command) placeExtension(extension *catalog.Extension, name string) error {
	schema, err := catalog.LockFound(c.editor, storage.AccessShare, func(s *catalog.Snapshot) *catalog.Schema {
		if name != "" {
			return s.SchemaByName(name)
		}
		return s.CurrentSchema(c.Settings.SearchPath)
	})
	switch {
	case err != nil:
		return err
	case schema == nil && name != "":
		return undefinedSchema(name)
	case schema == nil:
		return pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in")
	case strings.HasPrefix(schema.Name, catalog.TemporaryAlias):
		return pgerr.Unsupported("an extension in a temporary schema")
	}
	if extension.Schema = schema.OID; catalog.Pinned(schema.OID) { // Every role searches it first.
		return c.checkSchemaCreate(c.user(), schema)
	}
	return nil
}

// putExtension stores an extension, if its schema has room for the names of its members.
func (c *command) putExtension(extension *catalog.Extension) error {
	for _, t := range extension.Types() {
		if _, err := c.editor.LockName(&catalog.Type{Schema: extension.Schema, Name: t.Name}); err != nil {
			return err
		}
		if c.snapshot().TypeByName(extension.Schema, t.Name) != nil {
			return duplicateType(t.Name)
		}
	}
	for _, member := range c.snapshot().Members(extension) {
		existing, err := c.editor.LockName(member)
		if err != nil {
			return err
		}
		switch existing := existing.(type) {
		case *catalog.Function:
			return duplicateFunction(existing)
		case *catalog.Relation:
			return duplicateRelation(existing.Name)
		}
	}
	return c.editor.Put(extension)
}

func duplicateFunction(f *catalog.Function) error {
	return pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name)
}

// lockExtension returns nil if there is no such extension and ifExists is set.
func (c *command) lockExtension(name string, ifExists bool) (catalog.Object, error) {
	extension, err := catalog.LockFound(c.owning().editor, storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Extension { return s.ExtensionByName(name) })
	if extension == nil && err == nil {
		return nil, c.skip(ifExists, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name))
	}
	return extension, err
}

// updateExtension has nothing to change: an installed extension is always of the version that is compiled in.
func (c *command) updateExtension(stmt *pg_query.AlterExtensionStmt) error {
	options, err := extensionOptions(stmt.Options)
	if err == nil {
		_, err = c.lockExtension(stmt.Extname, false)
	}
	if err != nil {
		return err
	}
	p := c.snapshot().Package(stmt.Extname)
	if p == nil {
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" is not available`, stmt.Extname)
	}
	if version, given := options["new_version"]; given && version != p.Version {
		return pgerr.New(pgerr.InvalidParameterValue, `extension "%s" has no update path from version "%s" to version "%s"`, p.Name, p.Version, version)
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `version "%s" of extension "%s" is already installed`, p.Version, p.Name))
	return nil
}

func (c *command) moveExtension(stmt *pg_query.AlterObjectSchemaStmt) error {
	locked, err := c.lockExtension(stmt.Object.GetString_().GetSval(), false)
	if err != nil {
		return err
	}
	old := locked.(*catalog.Extension)
	moved := *old
	switch err := c.placeExtension(&moved, stmt.Newschema); {
	case err != nil || moved.Schema == old.Schema:
		return err
	case catalog.Pinned(old.OID):
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" does not support SET SCHEMA`, old.Name)
	}
	if err := c.checkSchemaCreate(c.user(), c.snapshot().Schema(moved.Schema)); err != nil {
		return err
	}
	if err := c.putExtension(&moved); err != nil {
		return err
	}
	return c.reprintAfter(old)
}

// errRequired refuses to drop an object that is pinned, or a member of an extension.
func (c *command) errRequired(object catalog.Object) error {
	if extension := catalog.ExtensionOf(object); extension != 0 {
		return errMember(c.describe(object), c.snapshot().Extension(extension))
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because it is required by the database system", c.describe(object))
}

func errMember(member string, extension *catalog.Extension) error {
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because extension %s requires it", member, extension.Name).
		WithHint("You can drop extension %s instead.", extension.Name)
}

// asCause is an object's description, except that what depends on an extension itself does so for its type.
func (c *command) asCause(object catalog.Object, description string) string {
	if extension, ok := object.(*catalog.Extension); ok && len(extension.Types()) == 1 {
		return "type " + c.typeName(extension.Types()[0])
	}
	return description
}
