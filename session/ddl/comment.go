package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// commentLock keeps out those who change or drop an object, and no reader or writer of its rows.
const commentLock = storage.ShareUpdateExclusive

// subject is what COMMENT ON names, with the locked object that it is or is part of.
type subject struct {
	catalog.Address
	holder types.OID
}

func wholeObject(class types.OID, object catalog.Object) subject {
	return partOf(object, class, object.ID())
}

func partOf(holder catalog.Object, class, oid types.OID) subject {
	found := subject{Address: catalog.Address{Class: class, Object: oid}}
	if holder != nil && !catalog.Pinned(holder.ID()) {
		found.holder = holder.ID()
	}
	return found
}

func (c *command) comment(stmt *pg_query.CommentStmt) error {
	if stmt.Objtype == pg_query.ObjectType_OBJECT_DATABASE {
		return c.commentOnDatabase(stmt.Object.GetString_().Sval, stmt.Comment)
	}
	if stmt.Objtype == pg_query.ObjectType_OBJECT_ROLE {
		return c.commentOnRole(stmt.Object.GetString_().Sval, stmt.Comment)
	}
	found, err := c.owning().lockSubject(stmt.Objtype, stmt.Object)
	if err != nil {
		return err
	}
	return c.editor.SetComment(found.holder, found.Address, stmt.Comment)
}

// commentOnDatabase only warns of a missing one, since a dump may be restored under another name.
func (c *command) commentOnDatabase(name, text string) error {
	editor := c.ownDatabases()
	d, err := editor.LockDatabaseRow(catalog.DatabaseNamed(name))
	if d == nil {
		if err == nil {
			c.Warn(catalog.UndefinedDatabase(name))
		}
		return err
	}
	return editor.SetComment(d.OID, catalog.Address{Class: catalog.DatabaseCatalog, Object: d.OID}, text)
}

func (c *command) lockSubject(kind pg_query.ObjectType, node *pg_query.Node) (subject, error) {
	name, parts := node.GetString_().GetSval(), node.GetList().GetItems()
	switch kind {
	case pg_query.ObjectType_OBJECT_COLUMN, pg_query.ObjectType_OBJECT_TABCONSTRAINT, pg_query.ObjectType_OBJECT_TRIGGER,
		pg_query.ObjectType_OBJECT_RULE, pg_query.ObjectType_OBJECT_POLICY:
		return c.lockRelationPart(kind, words(parts))
	case pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
		return c.lockTypeSubject(kind, node.GetTypeName(), "")
	case pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return c.lockTypeSubject(kind, parts[0].GetTypeName(), parts[1].GetString_().Sval)
	case pg_query.ObjectType_OBJECT_FUNCTION, pg_query.ObjectType_OBJECT_PROCEDURE, pg_query.ObjectType_OBJECT_ROUTINE:
		return c.lockFunctionSubject(kind, node.GetObjectWithArgs())
	case pg_query.ObjectType_OBJECT_STATISTIC_EXT:
		table, i, err := c.lockStatistics(parts, false)
		if err != nil {
			return subject{}, err
		}
		return partOf(table, catalog.StatisticsCatalog, table.Statistics[i].OID), nil
	case pg_query.ObjectType_OBJECT_SUBSCRIPTION:
		return c.lockSubscriptionSubject(name)
	case pg_query.ObjectType_OBJECT_TSCONFIGURATION, pg_query.ObjectType_OBJECT_TSDICTIONARY:
		return c.lockSearchSubject(searchKindOf(kind), parts)
	case pg_query.ObjectType_OBJECT_COLLATION:
		return c.lockCollationSubject(words(parts))
	case pg_query.ObjectType_OBJECT_SCHEMA:
		return lockWhole(c, catalog.NamespaceCatalog, undefinedSchema(name), func(s *catalog.Snapshot) *catalog.Schema { return s.SchemaByName(name) })
	case pg_query.ObjectType_OBJECT_EXTENSION:
		missing := pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name)
		return lockWhole(c, catalog.ExtensionCatalog, missing, func(s *catalog.Snapshot) *catalog.Extension { return s.ExtensionByName(name) })
	case pg_query.ObjectType_OBJECT_PUBLICATION:
		return lockWhole(c, catalog.PublicationCatalog, catalog.UndefinedPublication(name), publicationNamed(name))
	case pg_query.ObjectType_OBJECT_ACCESS_METHOD:
		return lockWhole(c, catalog.MethodCatalog, undefinedMethod(name), func(s *catalog.Snapshot) *catalog.AccessMethod { return s.AccessMethodByName(name) })
	}
	wanted, built := relationKinds[kind]
	if !built {
		return subject{}, pgerr.Unsupported("COMMENT ON %s", objectWords(kind))
	}
	relation, err := c.lockCommented(words(parts))
	if err != nil {
		return subject{}, err
	}
	if relation.Kind != wanted {
		return subject{}, notA(wanted, relation)
	}
	return wholeObject(catalog.ClassCatalog, relation), nil
}

func lockWhole[T interface {
	comparable
	catalog.Object
}](c *command, class types.OID, missing *pgerr.Error, find func(*catalog.Snapshot) T) (subject, error) {
	var none T
	switch object, err := catalog.LockFound(c.editor, commentLock, find); {
	case err != nil:
		return subject{}, err
	case object == none:
		return subject{}, missing
	default:
		return wholeObject(class, object), nil
	}
}

func (c *command) lockCommented(parts []string) (*catalog.Relation, error) {
	name, err := relationNamed(parts)
	if err != nil {
		return nil, err
	}
	return c.openRelation(name, commentLock)
}

// lockRelationPart finds what the last of the names is in the relation that the others name.
func (c *command) lockRelationPart(kind pg_query.ObjectType, names []string) (subject, error) {
	if len(names) < 2 {
		return subject{}, pgerr.New(pgerr.SyntaxError, "column name must be qualified")
	}
	name, names := names[len(names)-1], names[:len(names)-1]
	relation, err := c.owningPart().lockCommented(names)
	if err != nil {
		return subject{}, err
	}
	switch kind {
	case pg_query.ObjectType_OBJECT_COLUMN:
		return columnSubject(relation, name, strings.Join(names, "."))
	case pg_query.ObjectType_OBJECT_TABCONSTRAINT:
		if found := relation.FindConstraint(func(k catalog.Constraint) bool { return k.Name == name }); found != nil {
			return partOf(relation, catalog.ConstraintCatalog, found.OID), nil
		}
	case pg_query.ObjectType_OBJECT_TRIGGER:
		if i := relation.FindTrigger(name); i >= 0 {
			return partOf(relation, catalog.TriggerCatalog, relation.Triggers[i].OID), nil
		}
	case pg_query.ObjectType_OBJECT_POLICY:
		if i := relation.FindPolicy(name); i >= 0 {
			return partOf(relation, catalog.PolicyCatalog, relation.Policies[i].OID), nil
		}
	case pg_query.ObjectType_OBJECT_RULE:
		if name == catalog.ViewRule && relation.Query != "" {
			return wholeObject(catalog.RewriteCatalog, relation), nil
		}
		return subject{}, pgerr.New(pgerr.UndefinedObject, `rule "%s" for relation "%s" does not exist`, name, relation.Name)
	}
	return subject{}, pgerr.New(pgerr.UndefinedObject, `%s "%s" for table "%s" does not exist`, strings.ToLower(objectWords(kind)), name, relation.Name)
}

func columnSubject(relation *catalog.Relation, name, spelled string) (subject, error) {
	found := wholeObject(catalog.ClassCatalog, relation)
	found.Attnum = int16(relation.FindColumn(name) + 1)
	if system, ok := catalog.FindSystemColumn(name); ok && isSystemColumn(relation, name) {
		found.Attnum = system.Attnum
	}
	switch {
	case found.Attnum == 0:
		return subject{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, spelled)
	case relation.Kind == catalog.KindIndex || relation.Kind == catalog.KindSequence:
		return subject{}, wrongKind(relation, `cannot set comment on relation "%s"`, relation.Name)
	}
	return found, nil
}

// lockTypeSubject finds a type, or the check of a domain.
func (c *command) lockTypeSubject(kind pg_query.ObjectType, name *pg_query.TypeName, check string) (subject, error) {
	t, definer, err := c.lockType(&pg_query.TypeName{Names: name.Names, ArrayBounds: name.ArrayBounds, Location: -1}, commentLock)
	switch {
	case err != nil:
		return subject{}, err
	case t.Definer == 0 && !c.actsFor(catalog.SuperuserOID, 0):
		return subject{}, errNotOwner("type " + c.typeName(t))
	case kind != pg_query.ObjectType_OBJECT_TYPE && t.Form != types.Domain:
		return subject{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, writtenType(name))
	case kind == pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		checks := definer.(*catalog.Type).Domain.Checks
		if i := slices.IndexFunc(checks, func(k catalog.DomainCheck) bool { return k.Name == check }); i >= 0 {
			return partOf(definer, catalog.ConstraintCatalog, checks[i].OID), nil
		}
		return subject{}, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, check, c.typeName(t))
	case t.OfExtension():
		return c.lockMember(t.Definer, catalog.TypeCatalog, t.OID)
	}
	return partOf(definer, catalog.TypeCatalog, t.OID), nil
}

func (c *command) lockMember(extension, class, oid types.OID) (subject, error) {
	missing := pgerr.New(pgerr.UndefinedObject, "object %d was concurrently dropped", extension)
	found, err := lockWhole(c, class, missing, func(s *catalog.Snapshot) *catalog.Extension { return s.Extension(extension) })
	found.Object = oid
	return found, err
}

func (c *command) lockFunctionSubject(kind pg_query.ObjectType, written *pg_query.ObjectWithArgs) (subject, error) {
	switch f, err := c.lockFunction(kind, written, commentLock); {
	case pgerr.Is(err, pgerr.DependentObjectsStillExist):
		return subject{}, pgerr.Unsupported("COMMENT ON a built-in function")
	case err != nil:
		return subject{}, err
	case f.Extension != 0:
		return c.lockMember(f.Extension, catalog.ProcCatalog, f.OID)
	default:
		return wholeObject(catalog.ProcCatalog, f), nil
	}
}

func (c *command) lockCollationSubject(parts []string) (subject, error) {
	name, err := relationNamed(parts)
	switch {
	case err != nil:
		return subject{}, err
	case name.Schemaname != "" && c.snapshot().SchemaByName(name.Schemaname) == nil:
		return subject{}, undefinedSchema(name.Schemaname)
	}
	return lockWhole(c, catalog.CollationCatalog, catalog.UndefinedCollation(written(name)), func(s *catalog.Snapshot) *catalog.Collation {
		return s.FindCollation(c.Settings.SearchPath, name.Schemaname, name.Relname)
	})
}
