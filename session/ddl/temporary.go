package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The values of a name's Relpersistence.
const (
	temporaryRelation = "t"
	unloggedRelation  = "u"
)

// namesTemporarySchema reports whether an object of that name goes in the session's temporary schema,
// which may not exist yet.
func (c *command) namesTemporarySchema(name *pg_query.RangeVar) bool {
	if name.Schemaname != "" {
		return name.Schemaname == catalog.TemporaryAlias
	}
	return name.Relpersistence == temporaryRelation || c.snapshot().StartsWithTemporary(c.Settings.SearchPath)
}

// temporarySchema locks the session's temporary schema, and creates it at the first need.
func (c *command) temporarySchema() (*catalog.Schema, error) {
	if c.Env.Session.Settings().Users.Confinement == settings.Restricted {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "cannot create temporary table within security-restricted operation")
	}
	if err := c.checkTemporary(); err != nil {
		return nil, err
	}
	schema, err := catalog.LockFound(c.editor, storage.AccessShare, (*catalog.Snapshot).TemporarySchema)
	if schema != nil || err != nil {
		return schema, err
	}
	schema = &catalog.Schema{Name: catalog.TemporarySchemaName(c.Env.Session.Identity().PID), Owner: catalog.SuperuserOID}
	orphan, err := c.editor.LockName(schema)
	if orphan != nil {
		err = c.dropQuietly(orphan.ID())
	}
	if err != nil {
		return nil, err
	}
	if schema.OID, err = c.editor.NewOID(); err != nil {
		return nil, err
	}
	c.CatalogTx.OwnTemporary(schema.OID)
	return schema, c.editor.Put(schema)
}

// checkPlacement refuses a schema that does not suit the persistence that a name asks for.
func (c *command) checkPlacement(name *pg_query.RangeVar, schema *catalog.Schema) error {
	var problem string
	switch {
	case !schema.IsTemporary() && name.Relpersistence == temporaryRelation:
		problem = "cannot create temporary relation in non-temporary schema"
	case !schema.IsTemporary():
		return nil
	case name.Relpersistence == unloggedRelation:
		problem = "only temporary relations may be created in temporary schemas"
	case schema != c.snapshot().TemporarySchema():
		problem = "cannot create relations in temporary schemas of other sessions"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidTableDefinition, "%s", problem).At(name.Location)
}

// checkOwn refuses to do something to another session's temporary relation.
func (c *command) checkOwn(verb string, relation *catalog.Relation) error {
	if c.snapshot().IsOthersTemporary(relation) {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot %s temporary tables of other sessions", verb)
	}
	return nil
}

// checkNotTemporary comes before SET LOGGED or UNLOGGED.
func (c *command) checkNotTemporary(relation *catalog.Relation) error {
	if c.snapshot().IsTemporary(relation) {
		return pgerr.New(pgerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, relation.Name)
	}
	return nil
}

func (c *command) setOnCommit(table *catalog.Relation, action pg_query.OnCommitAction) error {
	switch {
	case action > pg_query.OnCommitAction_ONCOMMIT_NOOP && !c.snapshot().IsTemporary(table):
		return pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case action == pg_query.OnCommitAction_ONCOMMIT_DELETE_ROWS:
		table.OnCommit = catalog.DeleteRows
	case action == pg_query.OnCommitAction_ONCOMMIT_DROP:
		table.OnCommit = catalog.DropTable
	}
	return nil
}

// viewName returns a view's name, made temporary if any of the relations that it reads is.
func (c *command) viewName(name *pg_query.RangeVar, reads []*catalog.Relation) *pg_query.RangeVar {
	if name.Relpersistence == temporaryRelation || !slices.ContainsFunc(reads, func(r *catalog.Relation) bool { return c.snapshot().IsTemporary(r) }) {
		return name
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, name.Relname))
	return &pg_query.RangeVar{
		Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: name.Relname, Relpersistence: temporaryRelation, Location: -1,
	}
}

// checkReferable keeps a table from referring to one whose rows may go before its own, or that others change.
func (c *command) checkReferable(table, referenced *catalog.Relation) error {
	s, problem := c.snapshot(), ""
	switch from, to := s.IsTemporary(table), s.IsTemporary(referenced); {
	case from && !to:
		problem = "constraints on temporary tables may reference only temporary tables"
	case from && s.IsOthersTemporary(referenced):
		problem = "constraints on temporary tables must involve temporary tables of this session"
	case !from && to && table.Unlogged:
		problem = "constraints on unlogged tables may reference only permanent or unlogged tables"
	case !from && !table.Unlogged && (to || referenced.Unlogged):
		problem = "constraints on permanent tables may reference only permanent tables"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidTableDefinition, "%s", problem)
}

// dropQuietly drops those of the objects that are still there, and all that depends on them, without a notice.
func (c *command) dropQuietly(oids ...types.OID) error {
	quiet := *c.Context
	quiet.Notice = func(*pgerr.Error) {}
	var targets []catalog.Object
	for _, oid := range oids {
		object, err := catalog.LockFound(c.editor, storage.AccessExclusive, func(s *catalog.Snapshot) catalog.Object { return s.Object(oid) })
		if err != nil {
			return err
		}
		if object != nil {
			targets = append(targets, object)
		}
	}
	return newCommand(&quiet).dropAll(targets, pg_query.DropBehavior_DROP_CASCADE)
}

// DropSchemas drops the temporary schemas of sessions that are ending or gone.
func DropSchemas(context *Context, schemas []*catalog.Schema) error {
	var oids []types.OID
	for _, schema := range schemas {
		oids = append(oids, schema.OID)
	}
	return newCommand(context).dropQuietly(oids...)
}

// DiscardTemporary empties the session's temporary schema.
func DiscardTemporary(context *Context) error {
	c := newCommand(context)
	var oids []types.OID
	if schema := c.snapshot().TemporarySchema(); schema != nil {
		for object := range c.snapshot().DependentObjects(schema.OID) {
			oids = append(oids, object.ID())
		}
	}
	return c.dropQuietly(oids...)
}

// ActOnCommit does to the session's temporary tables what their ON COMMIT says.
func ActOnCommit(context *Context) error {
	c := newCommand(context)
	schema := c.snapshot().TemporarySchema()
	if schema == nil {
		return nil
	}
	var dropped []types.OID
	for table := range c.snapshot().Dependents(schema.OID) {
		switch table.OnCommit {
		case catalog.DropTable:
			dropped = append(dropped, table.OID)
		case catalog.DeleteRows:
			if err := c.deleteRows(table); err != nil {
				return err
			}
		}
	}
	return c.dropQuietly(dropped...)
}

func (c *command) deleteRows(table *catalog.Relation) error {
	for _, link := range c.snapshot().ReferencesTo(table) {
		if link.From.OnCommit != catalog.DeleteRows {
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
				WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, link.From.Name, table.Name)
		}
	}
	table, err := c.lockOID(table.OID, storage.AccessExclusive)
	if table == nil || c.Database.Table(table.Storage).Blocks() == 0 {
		return err
	}
	return c.empty(table)
}
