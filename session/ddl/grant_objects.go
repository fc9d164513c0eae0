package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// grantLock keeps an object from being dropped or given away, and nobody from using it.
const grantLock = storage.AccessShare

var grantKinds = map[pg_query.ObjectType]acl.Kind{
	pg_query.ObjectType_OBJECT_TABLE: acl.Table, pg_query.ObjectType_OBJECT_SEQUENCE: acl.Sequence,
	pg_query.ObjectType_OBJECT_TABLESPACE: acl.Tablespace, pg_query.ObjectType_OBJECT_DATABASE: acl.Database, pg_query.ObjectType_OBJECT_SCHEMA: acl.Schema,
	pg_query.ObjectType_OBJECT_FUNCTION: acl.Function, pg_query.ObjectType_OBJECT_PROCEDURE: acl.Function, pg_query.ObjectType_OBJECT_ROUTINE: acl.Function,
	pg_query.ObjectType_OBJECT_TYPE: acl.Type, pg_query.ObjectType_OBJECT_DOMAIN: acl.Type, pg_query.ObjectType_OBJECT_LANGUAGE: acl.Language,
}

// grantObjects finds and locks what a GRANT or a REVOKE is on.
func (c *command) grantObjects(stmt *pg_query.GrantStmt) (objects []catalog.Securable, err error) {
	for _, node := range stmt.Objects {
		found := make([]catalog.Securable, 1)
		if stmt.Targtype == pg_query.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			found, err = c.allInSchema(stmt.Objtype, node.GetString_().GetSval())
		} else {
			found[0], err = c.grantObject(stmt.Objtype, node)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func (c *command) grantObject(kind pg_query.ObjectType, node *pg_query.Node) (none catalog.Securable, _ error) {
	switch name := node.GetString_().GetSval(); grantKinds[kind] {
	case acl.Table, acl.Sequence:
		return c.grantRelation(kind, node.GetRangeVar())
	case acl.Function:
		f, err := c.lockFunction(kind, node.GetObjectWithArgs(), grantLock)
		if f == nil { // With a built-in comes the error that it cannot be changed.
			return none, err
		}
		return catalog.SecurableOf(f), nil
	case acl.Type:
		return c.grantType(kind, typeNamed(node.GetList().GetItems()))
	case acl.Schema:
		schema, err := c.grantSchema(name)
		if err != nil {
			return none, err
		}
		return catalog.SecurableOf(schema), nil
	case acl.Database:
		database, err := c.Databases.Edit().LockDatabaseRow(catalog.DatabaseNamed(name))
		if database == nil {
			return none, cmp.Or[error](err, catalog.UndefinedDatabase(name))
		}
		return catalog.SecurableOf(database), err
	case acl.Tablespace:
		t, err := lockTablespace(c.Databases.Edit(), name)
		if err != nil {
			return none, err
		}
		return catalog.SecurableOf(t), nil
	case acl.Language:
		switch language := catalog.SecurableLanguage(name); language.OID {
		case 0:
			return none, undefinedLanguage(name)
		case catalog.CLanguageOID, catalog.InternalLanguageOID:
			return none, pgerr.New(pgerr.WrongObjectType, `language "%s" is not trusted`, name).
				WithDetail("GRANT and REVOKE are not allowed on untrusted languages, because only superusers can use untrusted languages.")
		default:
			return language, nil
		}
	}
	return none, pgerr.Unsupported("GRANT or REVOKE ON %s", cmp.Or(map[pg_query.ObjectType]string{
		pg_query.ObjectType_OBJECT_PARAMETER_ACL: "PARAMETER", pg_query.ObjectType_OBJECT_LARGEOBJECT: "LARGE OBJECT", pg_query.ObjectType_OBJECT_FDW: "FOREIGN DATA WRAPPER",
	}[kind], objectWords(kind)))
}

func (c *command) grantRelation(kind pg_query.ObjectType, name *pg_query.RangeVar) (none catalog.Securable, _ error) {
	switch relation, err := c.openRelation(name, grantLock); {
	case err != nil:
		return none, err
	case relation.Kind == catalog.KindIndex || relation.Kind == catalog.KindComposite:
		return none, pgerr.New(pgerr.WrongObjectType, `"%s" is %s`, relation.Name, nouns[relation.Kind].withArticle)
	case kind == pg_query.ObjectType_OBJECT_SEQUENCE && relation.Kind != catalog.KindSequence:
		return none, notA(catalog.KindSequence, relation)
	default:
		return catalog.SecurableOf(relation), nil
	}
}

func (c *command) grantType(kind pg_query.ObjectType, name *pg_query.TypeName) (none catalog.Securable, _ error) {
	switch t, _, err := c.lockType(name, grantLock); {
	case err != nil:
		return none, err
	case t.Elem != nil && t.Elem.Array == t:
		return none, invalidGrant("cannot set privileges of array types").WithHint("Set the privileges of the element type instead.")
	case kind == pg_query.ObjectType_OBJECT_DOMAIN && t.Form != types.Domain:
		return none, pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, t.Name)
	default:
		return c.snapshot().SecurableType(t), nil
	}
}

func (c *command) grantSchema(name string) (*catalog.Schema, error) {
	schema, err := catalog.LockFound(c.editor, grantLock, func(s *catalog.Snapshot) *catalog.Schema { return s.SchemaByName(name) })
	if schema == nil && err == nil {
		return nil, undefinedSchema(name)
	}
	return schema, err
}

// allInSchema is for ALL TABLES IN SCHEMA and its like.
func (c *command) allInSchema(kind pg_query.ObjectType, name string) (objects []catalog.Securable, err error) {
	schema, err := c.grantSchema(name)
	if err = cmp.Or(err, c.snapshot().CheckQualifier(name)); err != nil {
		return nil, err
	}
	members := slices.Collect(c.snapshot().DependentObjects(schema.OID))
	for f := range catalog.All[*catalog.Function](c.snapshot()) {
		if f.Extension != 0 && f.Schema == schema.OID {
			members = append(members, f)
		}
	}
	if schema.OID == catalog.InformationSchemaOID {
		for _, view := range c.snapshot().InformationViews() {
			members = append(members, view)
		}
	}
	for _, member := range members {
		if f, ok := member.(*catalog.Function); catalog.SecurableOf(member).Kind != grantKinds[kind] || ok && !(routineLookup{kind: kind}).accepts(f) {
			continue
		}
		locked, err := catalog.LockFound(c.editor, grantLock, func(s *catalog.Snapshot) catalog.Object { return s.Object(member.ID()) })
		if err != nil {
			return nil, err
		}
		if locked != nil {
			objects = append(objects, catalog.SecurableOf(locked))
		}
	}
	return objects, nil
}
