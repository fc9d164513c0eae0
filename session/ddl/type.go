package ddl

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// aboutType runs a statement that creates or changes a type. The tag is "" for any other.
func (c *command) aboutType(node *pg_query.Node) (tag string, err error) {
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateEnumStmt:
		tag, err = write(c, "CREATE TYPE", c.createEnum, n.CreateEnumStmt)
	case *pg_query.Node_AlterEnumStmt:
		tag, err = write(c, "ALTER TYPE", c.alterEnum, n.AlterEnumStmt)
	case *pg_query.Node_CompositeTypeStmt:
		tag, err = write(c, "CREATE TYPE", c.createComposite, n.CompositeTypeStmt)
	case *pg_query.Node_CreateDomainStmt:
		tag, err = write(c, "CREATE DOMAIN", c.createDomain, n.CreateDomainStmt)
	case *pg_query.Node_AlterDomainStmt:
		tag, err = write(c, "ALTER DOMAIN", c.alterDomain, n.AlterDomainStmt)
	}
	return tag, err
}

// newType places an enum or a domain that is to be created, and locks its schema and its name.
func (c *command) newType(nodes []*pg_query.Node) (*catalog.Type, error) {
	name, err := relationNamed(words(nodes))
	if err != nil {
		return nil, err
	}
	if err := c.checkDatabase(name); err != nil {
		return nil, err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return nil, err
	}
	t := &catalog.Type{Schema: schema.OID, Name: name.Relname, Owner: c.user()}
	if err := c.claimTypeName(t); err != nil {
		return nil, err
	}
	t.OID, err = c.editor.NewOID()
	return t, err
}

// claimTypeName locks the name that a type is to have, which no other type may have.
func (c *command) claimTypeName(t *catalog.Type) error {
	if _, err := c.editor.LockName(t); err != nil {
		return err
	}
	return c.checkTypeName(t.Schema, t.Name)
}

// checkTypeName is for a name that is locked. An array type gives way.
func (c *command) checkTypeName(schema types.OID, name string) error {
	if existing := c.snapshot().TypeByName(schema, name); existing != nil && existing.Elem == nil {
		return duplicateType(name)
	}
	return nil
}

// checkRowTypeName checks that no enum or domain has the locked name that a relation is to have.
func (c *command) checkRowTypeName(relation *catalog.Relation) error {
	if relation.Kind == catalog.KindIndex {
		return nil
	}
	if existing := c.snapshot().TypeByName(relation.Schema, relation.Name); existing != nil && existing.Elem == nil && existing.Form != types.Composite {
		return duplicateType(relation.Name).
			WithHint("A relation has an associated type of the same name, so you must use a name that doesn't conflict with any existing type.")
	}
	return nil
}

func duplicateType(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name)
}

// lockType finds a type, and locks the object that defines it. That is nil for a built-in.
func (c *command) lockType(name *pg_query.TypeName, mode storage.LockMode) (*types.Type, catalog.Object, error) {
	for {
		t, err := binder.BindType(c.Binder, name)
		if err != nil || t.Typ.Definer == 0 || t.Typ.OfExtension() {
			return t.Typ, nil, err
		}
		definer, err := catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) catalog.Object { return s.Object(t.Typ.Definer) })
		if err != nil {
			return nil, nil, err
		}
		if newest := c.snapshot().Type(t.Typ.OID); definer != nil && newest.Name == t.Typ.Name && newest.Schema == t.Typ.Schema {
			return newest, definer, nil
		}
	}
}

func typeNamed(nodes []*pg_query.Node) *pg_query.TypeName {
	return &pg_query.TypeName{Names: nodes, Location: -1}
}

// lockDefinition locks an enum or a domain, and returns a clone of it.
func (c *command) lockDefinition(nodes []*pg_query.Node, form types.Form, mode storage.LockMode) (*catalog.Type, error) {
	t, definer, err := c.owning().lockType(typeNamed(nodes), mode)
	switch {
	case err != nil:
		return nil, err
	case t.Form != form:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not %s", c.typeName(t), map[types.Form]string{types.Enum: "an enum", types.Domain: "a domain"}[form])
	}
	return definer.(*catalog.Type).Clone(), nil
}

func (c *command) typeName(t *types.Type) string { return expr.TypeName(c.Env.Style.Names, expr.Of(t)) }

// lockDroppedType finds and locks what DROP TYPE or DROP DOMAIN names. It returns nil if IF EXISTS finds none.
func (c *command) lockDroppedType(name *pg_query.TypeName, stmt *pg_query.DropStmt) (catalog.Object, error) {
	t, definer, err := c.lockType(&pg_query.TypeName{Names: name.Names, ArrayBounds: name.ArrayBounds, Location: -1}, storage.AccessExclusive)
	if pgerr.Is(err, pgerr.UndefinedObject) || pgerr.Is(err, pgerr.InvalidSchemaName) {
		return nil, c.skip(stmt.MissingOk, pgerr.From(err))
	} else if err != nil {
		return nil, err
	}
	required := func(owner string) error {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because %s requires it", c.typeName(t), owner).
			WithHint("You can drop %s instead.", owner)
	}
	switch relation, isRowType := definer.(*catalog.Relation); {
	case stmt.RemoveType == pg_query.ObjectType_OBJECT_DOMAIN && t.Form != types.Domain:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, writtenType(name))
	case t.OfExtension():
		return nil, required(c.describe(c.snapshot().Object(t.Definer)))
	case definer == nil:
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", t)
	case t.Elem != nil:
		return nil, required("type " + c.typeName(t.Elem))
	case isRowType && relation.Kind != catalog.KindComposite:
		return nil, required(c.describe(relation))
	}
	return definer, nil
}

// lockAlteredType locks the type of ALTER TYPE or ALTER DOMAIN, to rename it or to move it.
func (c *command) lockAlteredType(nodes []*pg_query.Node, kind pg_query.ObjectType) (catalog.Object, error) {
	t, definer, err := c.owning().lockType(typeNamed(nodes), storage.AccessExclusive)
	switch relation, isRowType := definer.(*catalog.Relation); {
	case err != nil:
		return nil, err
	case kind == pg_query.ObjectType_OBJECT_DOMAIN && t.Form != types.Domain:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a domain", c.typeName(t))
	case definer == nil:
		return nil, pgerr.Unsupported("altering the built-in type %s", strings.Join(words(nodes), "."))
	case t.Elem != nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "cannot alter array type %s", c.typeName(t)).
			WithHint("You can alter type %s, which will alter the array type as well.", c.typeName(t.Elem))
	case isRowType && relation.Kind != catalog.KindComposite:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a table's row type", c.typeName(t)).WithHint("Use ALTER TABLE instead.")
	}
	return definer, nil
}

func (c *command) renameType(stmt *pg_query.RenameStmt) error {
	object, err := c.lockAlteredType(stmt.Object.GetList().Items, stmt.RenameType)
	if err != nil {
		return err
	}
	old, ok := object.(*catalog.Type)
	if !ok {
		return c.renameRelation(object.(*catalog.Relation), stmt.Newname)
	}
	renamed := old.Clone()
	renamed.Name = stmt.Newname
	if _, err := c.editor.LockName(old); err != nil {
		return err
	}
	if err := c.claimTypeName(renamed); err != nil {
		return err
	}
	return c.putRenamed(renamed)
}

// typeUse is a column whose values hold those of some type.
type typeUse struct {
	relation *catalog.Relation
	column   int
}

// storedUses lists the columns of tables whose values may hold those of the type that an object defines.
func (c *command) storedUses(definer types.OID) (uses []typeUse) {
	holds := func(t *types.Type) bool { return t.Definer == definer }
	seen := map[types.OID]bool{definer: true}
	for pending := []types.OID{definer}; len(pending) > 0; pending = pending[1:] {
		for dependent := range c.snapshot().DependentObjects(pending[0]) {
			t := c.snapshot().TypeDefinedBy(dependent.ID())
			if t == nil || seen[dependent.ID()] || !t.Contains(holds) {
				continue
			}
			seen[dependent.ID()], pending = true, append(pending, dependent.ID())
			relation, ok := dependent.(*catalog.Relation)
			for i := 0; ok && relation.Storage != 0 && i < len(relation.Columns); i++ {
				if column := relation.Columns[i]; !column.Dropped && column.Type.Contains(holds) {
					uses = append(uses, typeUse{relation, i})
				}
			}
		}
	}
	return uses
}

// lockStoredUses is storedUses once their tables are locked.
func (c *command) lockStoredUses(definer types.OID, mode storage.LockMode) ([]typeUse, error) {
	for locked := map[types.OID]bool{}; ; {
		uses, before := c.storedUses(definer), len(locked)
		for _, use := range uses {
			if err := cmp.Or(c.Env.Interrupted(), c.editor.Lock(use.relation, mode)); err != nil {
				return nil, err
			}
			locked[use.relation.OID] = true
		}
		if len(locked) == before {
			return uses, nil
		}
	}
}
