package ddl

import (
	"cmp"
	"errors"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// This file puts relations and databases in tablespaces. Storage keeps one that is in use from being dropped.

func (c *command) findTablespace(name string) (*catalog.Tablespace, error) {
	if t := c.authority().Shared.TablespaceByName(name); t != nil {
		return t, nil
	}
	return nil, catalog.UndefinedTablespace(name)
}

// admitTo returns what a relation in a tablespace has for Tablespace, if the user may put it there.
func (c *command) admitTo(t *catalog.Tablespace) (types.OID, error) {
	if t.OID == c.currentDatabase().DefaultTablespace() {
		return 0, nil
	}
	if err := c.require(t, acl.Create); err != nil || t.OID != catalog.GlobalTablespaceOID {
		return t.OID, err
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, "only shared relations can be placed in pg_global tablespace")
}

func (c *command) admitToNamed(name string) (types.OID, error) {
	t, err := c.findTablespace(name)
	if err != nil {
		return 0, err
	}
	return c.admitTo(t)
}

// chooseTablespace gives a new relation the one that is named, or else the one that it inherits, or
// else that of the settings.
func (c *command) chooseTablespace(r *catalog.Relation, named string, inherited types.OID, partitioned bool) (err error) {
	var t *catalog.Tablespace
	switch chosen := &c.Settings.Tablespaces; {
	case named != "":
		t, err = c.findTablespace(named)
	case inherited != 0:
		t = c.authority().Shared.Tablespace(inherited)
	case c.snapshot().Schema(r.Schema).IsTemporary():
		if len(chosen.Temporary) > 0 {
			t, partitioned = c.authority().Shared.Tablespace(c.authority().TemporaryTablespace(chosen.Temporary)), false
		}
	case chosen.Default != "":
		t = c.authority().Shared.TablespaceByName(chosen.Default)
	}
	if t == nil {
		return err
	}
	if r.Tablespace, err = c.admitTo(t); err == nil && r.Tablespace == 0 && partitioned {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot specify default tablespace for partitioned relations")
	}
	return err
}

// place moves a relation's storage to its tablespace, unless it is there.
func (c *command) place(r *catalog.Relation) error {
	to := catalog.StoredTablespace(r.Tablespace)
	if r.Tablespace == 0 {
		to = c.Database.Tablespace()
	}
	err := c.Tx.Relocate(c.Env.Context, r.Storage, to)
	if err == nil && r.Toast != 0 {
		err = c.Tx.Relocate(c.Env.Context, r.Toast, to)
	}
	return explainRelocation(err)
}

func explainRelocation(err error) error {
	if errors.Is(err, storage.ErrNoTablespace) {
		return pgerr.New(pgerr.UndefinedObject, "the tablespace was concurrently dropped")
	}
	return err
}

// setTablespace moves the rows once the other actions have rewritten them, if they do.
func (a *alteration) setTablespace(name string) (err error) {
	if a.moved {
		return pgerr.New(pgerr.SyntaxError, "cannot have multiple SET TABLESPACE subcommands")
	}
	a.table.Tablespace, err = a.admitToNamed(name)
	a.moved, a.later = true, append(a.later, func() error { return a.place(a.table) })
	return err
}

// moveAll is ALTER ... ALL IN TABLESPACE.
func (c *command) moveAll(stmt *pg_query.AlterTableMoveAllStmt) error {
	roles, err := c.keepRoles(stmt.Roles)
	from, errFrom := c.findTablespace(stmt.OrigTablespacename)
	target, errTo := c.findTablespace(stmt.NewTablespacename)
	if err := cmp.Or(err, errFrom, errTo); err != nil {
		return err
	}
	if from.OID == catalog.GlobalTablespaceOID || target.OID == catalog.GlobalTablespaceOID {
		return pgerr.New(pgerr.InvalidParameterValue, "cannot move relations in to or out of pg_global tablespace")
	}
	to, err := c.admitTo(target)
	if err != nil || from.OID == target.OID {
		return err
	}
	usual, moved := c.currentDatabase().DefaultTablespace(), 0
	matches := func(r *catalog.Relation) bool {
		return r != nil && r.Kind == relationKinds[stmt.Objtype] && !r.Computed && !c.snapshot().IsTemporary(r) && cmp.Or(r.Tablespace, usual) == from.OID &&
			(len(roles) == 0 || slices.ContainsFunc(roles, func(role *catalog.Role) bool { return role.OID == r.Owner }))
	}
	for listed := range catalog.All[*catalog.Relation](c.snapshot()) {
		if !matches(listed) {
			continue
		}
		r, err := c.lockToMove(listed, stmt.Nowait)
		if err == nil && matches(r) {
			r, moved = r.Clone(), moved+1
			r.Tablespace = to
			if err = c.place(r); err == nil {
				err = c.editor.Put(r)
			}
		}
		if err != nil {
			return err
		}
	}
	if moved == 0 {
		c.Notice(pgerr.New(pgerr.NoDataFound, `no matching relations in tablespace "%s" found`, from.Name))
	}
	return nil
}

// lockToMove locks an index's table too, since queries lock only that. It returns nil if the relation is gone.
func (c *command) lockToMove(r *catalog.Relation, nowait bool) (locked *catalog.Relation, err error) {
	oids := []types.OID{r.OID}
	if r.Index != nil {
		oids = []types.OID{r.Index.Table, r.OID}
	}
	if err := c.checkOwner(r); err != nil {
		return nil, err
	}
	for _, oid := range oids {
		if nowait && !c.Tx.TryLock(catalog.RelationLock(oid), storage.AccessExclusive) {
			return nil, pgerr.New(pgerr.ObjectInUse, `aborting because lock on relation "%s.%s" is not available`, c.snapshot().Schema(r.Schema).Name, r.Name)
		}
		if locked, err = c.owning().lockOID(oid, storage.AccessExclusive); locked == nil {
			return nil, err
		}
	}
	return locked, c.checkNoPendingEvents("ALTER TABLE", locked)
}

// databaseTablespace returns the one that a statement names for a database, or else the given one.
func (c *command) databaseTablespace(options namedOptions, otherwise types.OID) (*catalog.Tablespace, error) {
	if options["tablespace"].GetArg() == nil {
		return c.authority().Shared.Tablespace(otherwise), nil
	}
	t, err := c.findTablespace(options.text("tablespace", ""))
	if err == nil {
		err = c.require(t, acl.Create)
	}
	if err == nil && t.OID == catalog.GlobalTablespaceOID {
		err = pgerr.New(pgerr.InvalidParameterValue, "pg_global cannot be used as default tablespace")
	}
	return t, err
}

// hasStrayIn reports whether a database names a tablespace other than its own for some relation.
func (c *command) hasStrayIn(d *catalog.Database, t *catalog.Tablespace) bool {
	_, has := c.Database.Engine().TablespaceUse(catalog.StoredTablespace(t.OID))[d.Storage]
	return has && d.Storage != catalog.NoStorage && t.OID != d.DefaultTablespace()
}

// relocateDatabase makes a tablespace the default of a vacated database, and moves there what was in the former.
func (c *command) relocateDatabase(d *catalog.Database, t *catalog.Tablespace) error {
	from, to := catalog.StoredTablespace(d.DefaultTablespace()), catalog.StoredTablespace(t.OID)
	if from == to {
		return nil
	}
	d.Tablespace = t.OID
	return explainRelocation(c.Tx.RelocateDatabase(c.Env.Context, d.Storage, from, to))
}

// moveDatabase is ALTER DATABASE SET TABLESPACE.
func (c *command) moveDatabase(name string, options namedOptions) error {
	editor := c.ownDatabases()
	d, err := editor.LockEntrance(catalog.ToRemove, catalog.DatabaseNamed(name))
	switch {
	case d == nil:
		return cmp.Or[error](err, catalog.UndefinedDatabase(name))
	case c.isCurrent(d):
		return pgerr.New(pgerr.ObjectInUse, "cannot change the tablespace of the currently open database")
	}
	t, err := c.databaseTablespace(options, d.DefaultTablespace())
	if err != nil || t.OID == d.DefaultTablespace() {
		return err
	}
	if err := c.vacate("database", d, false); err != nil {
		return err
	}
	if d, err = editor.LockDatabaseRow(catalog.DatabaseNamed(name)); err != nil {
		return err
	}
	if c.hasStrayIn(d, t) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `some relations of database "%s" are already in tablespace "%s"`, name, t.Name).
			WithHint("You must move them back to the database's default tablespace before using this command.")
	}
	moved := *d
	if d.Storage == catalog.NoStorage {
		if moved.Storage, err = c.Databases.CopyStorage(d, d); err != nil {
			return err
		}
	}
	if err := c.relocateDatabase(&moved, t); err != nil {
		return err
	}
	return editor.Put(&moved)
}
