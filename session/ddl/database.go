package ddl

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
)

// Databases is what statements about databases need of their session.
type Databases interface {
	// Edit returns an editor of the shared catalog, in the session's transaction.
	Edit() catalog.Editor
	// Alone runs work in a transaction of its own and commits it, or refuses if it would not be alone.
	Alone(command string, work func() error) error
	// Vacate stops the background work in a database whose entrance is locked, and with terminate
	// its sessions. It returns how many other sessions are still there after a short wait.
	Vacate(ctx context.Context, d *catalog.Database, terminate bool) (sessions int, err error)
	// Objects returns the newest catalog of a database that has storage, and whose entrance is locked.
	Objects(*catalog.Database) (*catalog.Snapshot, error)
	// CopyStorage and DropStorage act on a vacated database, inside Alone.
	CopyStorage(d, template *catalog.Database) (storage.DatabaseID, error)
	DropStorage(*catalog.Database) error
	// CheckDefault checks a value that a role or a database is to give a setting.
	CheckDefault(setting *settings.Setting, value string) error
}

// aboutDatabase runs a statement about a database. The tag is "" if it is about something else.
func (c *command) aboutDatabase(node *pg_query.Node) (tag string, err error) {
	var run func() error
	alone := false
	switch n := node.Node.(type) {
	case *pg_query.Node_CreatedbStmt:
		tag, alone, run = "CREATE DATABASE", true, func() error { return c.createDatabase(n.CreatedbStmt) }
	case *pg_query.Node_DropdbStmt:
		tag, alone, run = "DROP DATABASE", true, func() error { return c.dropDatabase(n.DropdbStmt) }
	case *pg_query.Node_AlterDatabaseStmt:
		tag, run = "ALTER DATABASE", func() error { return c.alterDatabase(n.AlterDatabaseStmt) }
	case *pg_query.Node_AlterDatabaseSetStmt:
		tag, run = "ALTER DATABASE", func() error { return c.setForDatabase(n.AlterDatabaseSetStmt.Dbname, n.AlterDatabaseSetStmt.Setstmt) }
	default:
		rename := node.GetRenameStmt()
		if rename.GetRenameType() != pg_query.ObjectType_OBJECT_DATABASE {
			return "", nil
		}
		tag, run = "ALTER DATABASE", func() error { return c.renameDatabase(rename.Subname, rename.Newname) }
	}
	if err := c.checkWritable(tag); err != nil {
		return tag, err
	}
	if alone {
		return tag, c.Databases.Alone(tag, run)
	}
	return tag, run()
}

func (c *command) isCurrent(d *catalog.Database) bool {
	return d.OID == c.Env.Session.Identity().DatabaseOID
}

// vacate fails unless every other session leaves the database, which the error calls by its role.
func (c *command) vacate(role string, d *catalog.Database, terminate bool) error {
	if err := c.checkNonePrepared(role, d); err != nil {
		return err
	}
	sessions, err := c.Databases.Vacate(c.Env.Context, d, terminate)
	if err != nil || sessions == 0 {
		return cmp.Or(err, c.checkNonePrepared(role, d))
	}
	others := "is 1 other session"
	if sessions > 1 {
		others = fmt.Sprintf("are %d other sessions", sessions)
	}
	return pgerr.New(pgerr.ObjectInUse, `%s "%s" is being accessed by other users`, role, d.Name).
		WithDetail("There %s using the database.", others)
}

func (c *command) checkNonePrepared(role string, d *catalog.Database) error {
	prepared := c.Database.Engine().PreparedTransactions()
	prepared = slices.DeleteFunc(prepared, func(p *storage.Prepared) bool { return p.Database != d.Storage })
	if len(prepared) == 0 {
		return nil
	}
	count := "is 1 prepared transaction"
	if len(prepared) > 1 {
		count = fmt.Sprintf("are %d prepared transactions", len(prepared))
	}
	return pgerr.New(pgerr.ObjectInUse, `%s "%s" is being accessed by other users`, role, d.Name).
		WithDetail("There %s using the database.", count)
}

func (c *command) createDatabase(stmt *pg_query.CreatedbStmt) error {
	options, err := readDatabaseOptions(stmt.Options, createDatabaseOptions)
	if err != nil {
		return err
	}
	d, editor := catalog.NewDatabase(0, stmt.Dbname), c.Databases.Edit()
	if err := cmp.Or(options.checkCreation(), options.setAccess(d)); err != nil {
		return err
	}
	var named *pg_query.RoleSpec
	if name := options.text("owner", ""); name != "" {
		named = roleSpec(name)
	}
	owner, err := c.chosenOwner(named)
	if err := cmp.Or(c.checkCreatesDatabases("create"), err); err != nil {
		return err
	}
	d.Owner = owner.OID
	name := options.text("template", "template1")
	template, err := editor.Guarded(c.checkMayCopy).LockEntrance(catalog.ToCopy, catalog.DatabaseNamed(name))
	if err != nil {
		return err
	}
	if template == nil {
		return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, name)
	}
	if err := c.setLocale(d, template, options); err != nil {
		return err
	}
	tablespace, err := c.databaseTablespace(options, template.DefaultTablespace())
	if err != nil {
		return err
	}
	if d.Tablespace = template.Tablespace; c.hasStrayIn(template, tablespace) {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot assign new default tablespace "%s"`, tablespace.Name).
			WithDetail(`There is a conflict because database "%s" already has some tables in this tablespace.`, template.Name)
	}
	if err := editor.LockDatabaseName(d.Name); err != nil {
		return err
	}
	if err := c.vacate("source database", template, false); err != nil {
		return err
	}
	if d.OID, err = editor.NewOID(); err != nil {
		return err
	}
	if d.Storage, err = c.Databases.CopyStorage(d, template); err != nil {
		return err
	}
	if err := c.relocateDatabase(d, tablespace); err != nil {
		return err
	}
	return editor.Put(d)
}

func (c *command) checkMayCopy(object catalog.Object) error {
	if d := object.(*catalog.Database); !d.IsTemplate && !c.owns(d) {
		return denied(`copy database "%s"`, d.Name)
	}
	return nil
}

func (c *command) dropDatabase(stmt *pg_query.DropdbStmt) error {
	editor := c.ownDatabases()
	d, err := editor.LockEntrance(catalog.ToRemove, catalog.DatabaseNamed(stmt.Dbname))
	switch {
	case err != nil:
		return err
	case d == nil:
		return c.skip(stmt.MissingOk, catalog.UndefinedDatabase(stmt.Dbname))
	case d.IsTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case c.isCurrent(d):
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	if err := c.checkNoSubscriptions(d); err != nil {
		return err
	}
	if err := c.checkSlotsIdle(d); err != nil {
		return err
	}
	force := len(stmt.Options) > 0 // The grammar has no other option.
	if force {
		if err := c.checkMayTerminate(d); err != nil {
			return err
		}
	}
	if err := cmp.Or(c.vacate("database", d, force), c.checkNoSubscriptions(d)); err != nil {
		return err
	}
	if d, err = editor.LockDatabaseRow(catalog.DatabaseNamed(d.Name)); err != nil {
		return err
	}
	if err := c.dropSlotsOf(d); err != nil {
		return err
	}
	if err := c.Databases.DropStorage(d); err != nil {
		return err
	}
	return editor.Remove(d)
}

func (c *command) checkMayTerminate(d *catalog.Database) error {
	for _, p := range c.Env.Session.Backend().Processes().All() {
		if p.Database == d.OID && p.Role != 0 {
			if err := c.authority().CheckSignal(p.Role, "terminate", "process"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *command) renameDatabase(name, newName string) error {
	editor := c.ownDatabases()
	d, err := editor.LockEntrance(catalog.ToRemove, catalog.DatabaseNamed(name))
	if d == nil {
		return cmp.Or[error](err, catalog.UndefinedDatabase(name))
	}
	if err := cmp.Or(c.checkCreatesDatabases("rename"), editor.LockDatabaseName(newName)); err != nil {
		return err
	}
	if c.isCurrent(d) {
		return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
	}
	if err := c.vacate("database", d, false); err != nil {
		return err
	}
	if d, err = editor.LockDatabaseRow(catalog.DatabaseNamed(name)); err != nil {
		return err
	}
	renamed := *d
	renamed.Name = newName
	return editor.Put(&renamed)
}

func (c *command) alterDatabase(stmt *pg_query.AlterDatabaseStmt) error {
	options, err := readDatabaseOptions(stmt.Options, alterDatabaseOptions)
	if err != nil {
		return err
	}
	if option := options["tablespace"]; option != nil && len(options) > 1 {
		return pgerr.New(pgerr.FeatureNotSupported, `option "tablespace" cannot be specified with other options`).At(option.Location)
	} else if option != nil {
		return c.Databases.Alone("ALTER DATABASE SET TABLESPACE", func() error { return c.moveDatabase(stmt.Dbname, options) })
	}
	d, err := c.lockOwnDatabase(stmt.Dbname)
	if err != nil {
		return err
	}
	altered := *d
	if err := options.setAccess(&altered); err != nil {
		return err
	}
	if options["allow_connections"] != nil && !altered.AllowConnections && c.isCurrent(d) {
		return pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database")
	}
	return c.Databases.Edit().Put(&altered)
}
