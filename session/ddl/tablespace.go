package ddl

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// tablespaceParameters are all hints.
func tablespaceParameters() map[string]parameter {
	cost, concurrency := fraction(0, math.MaxFloat64), integer(0, 1000)
	return map[string]parameter{"seq_page_cost": cost, "random_page_cost": cost, "effective_io_concurrency": concurrency, "maintenance_io_concurrency": concurrency}
}

// aboutTablespace runs a statement about a tablespace. The tag is "" if it is about something else.
func (c *command) aboutTablespace(node *pg_query.Node) (tag string, err error) {
	const kind = pg_query.ObjectType_OBJECT_TABLESPACE
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateTableSpaceStmt:
		return write(c, "CREATE TABLESPACE", c.createTablespace, n.CreateTableSpaceStmt)
	case *pg_query.Node_DropTableSpaceStmt:
		return write(c, "DROP TABLESPACE", c.dropTablespace, n.DropTableSpaceStmt)
	case *pg_query.Node_AlterTableSpaceOptionsStmt:
		return write(c, "ALTER TABLESPACE", c.setTablespaceOptions, n.AlterTableSpaceOptionsStmt)
	case *pg_query.Node_AlterTableMoveAllStmt:
		return write(c, "ALTER "+objectWords(n.AlterTableMoveAllStmt.Objtype), c.moveAll, n.AlterTableMoveAllStmt)
	case *pg_query.Node_RenameStmt:
		if n.RenameStmt.RenameType == kind {
			return write(c, "ALTER TABLESPACE", c.renameTablespace, n.RenameStmt)
		}
	case *pg_query.Node_CommentStmt:
		if n.CommentStmt.Objtype == kind {
			return write(c, "COMMENT", c.commentOnTablespace, n.CommentStmt)
		}
	}
	return "", nil
}

func lockTablespace(editor catalog.Editor, name string) (*catalog.Tablespace, error) {
	t, err := editor.LockTablespace(func(s *catalog.Snapshot) *catalog.Tablespace { return s.TablespaceByName(name) })
	if t == nil {
		return nil, cmp.Or[error](err, catalog.UndefinedTablespace(name))
	}
	return t, nil
}

func (c *command) lockTablespaceName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `unacceptable tablespace name "%s"`, name).WithDetail(`The prefix "pg_" is reserved for system tablespaces.`)
	}
	return c.Databases.Edit().LockTablespaceName(name)
}

func (c *command) createTablespace(stmt *pg_query.CreateTableSpaceStmt) error {
	return c.Databases.Alone("CREATE TABLESPACE", func() error {
		owner, err := c.chosenOwner(stmt.Owner)
		location := stmt.Location
		switch {
		case err != nil:
			return err
		case strings.Contains(location, "'"):
			return pgerr.New(pgerr.InvalidName, "tablespace location cannot contain single quotes")
		case filepath.IsAbs(location):
			location = filepath.Clean(location)
		case location != "" || !c.Settings.Tablespaces.AllowInPlace:
			return pgerr.New(pgerr.InvalidObjectDefinition, "tablespace location must be an absolute path")
		}
		editor, t := c.Databases.Edit(), &catalog.Tablespace{Name: stmt.Tablespacename, Owner: owner.OID}
		if err := c.lockTablespaceName(t.Name); err != nil {
			return err
		}
		if t.Options, err = setParameters(nil, stmt.Options, tablespaceParameters()); err != nil {
			return err
		}
		if t.OID, err = editor.NewOID(); err != nil {
			return err
		}
		if err := c.Tx.CreateTablespace(catalog.StoredTablespace(t.OID), location); err != nil {
			return err
		}
		return editor.Put(t)
	})
}

// dropTablespace ends with a checkpoint, after which the files can go.
func (c *command) dropTablespace(stmt *pg_query.DropTableSpaceStmt) error {
	dropped := false
	err := c.Databases.Alone("DROP TABLESPACE", func() error {
		t, err := lockTablespace(c.ownDatabases(), stmt.Tablespacename)
		switch {
		case pgerr.Is(err, pgerr.UndefinedObject):
			return c.skip(stmt.MissingOk, pgerr.From(err))
		case err != nil:
			return err
		case catalog.Pinned(t.OID):
			return catalog.SecurableOf(t).Denied()
		}
		if err := c.checkNoParentsIn(t); err != nil {
			return err
		}
		if err := c.Tx.DropTablespace(catalog.StoredTablespace(t.OID)); errors.Is(err, storage.ErrTablespaceNotEmpty) {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `tablespace "%s" is not empty`, t.Name)
		} else if err != nil {
			return err
		}
		dropped = true
		return c.Databases.Edit().Remove(t)
	})
	if err == nil && dropped {
		if err := c.Database.Engine().Checkpoint(); err != nil {
			c.Warn(pgerr.From(err))
		}
	}
	return err
}

// checkNoParentsIn names the partitioned relations of the current database that are in a tablespace.
func (c *command) checkNoParentsIn(t *catalog.Tablespace) error {
	var uses []string
	for r := range catalog.All[*catalog.Relation](c.snapshot()) {
		if r.Tablespace == t.OID && c.snapshot().IsPartitioned(r) && len(uses) < maxReported {
			uses = append(uses, "tablespace for "+c.describe(r))
		}
	}
	if len(uses) == 0 {
		return nil
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, `tablespace "%s" cannot be dropped because some objects depend on it`, t.Name).
		WithDetail("%s", strings.Join(uses, "\n"))
}

func (c *command) changeTablespace(name string, change func(*catalog.Tablespace) error) error {
	t, err := lockTablespace(c.ownDatabases(), name)
	if err != nil {
		return err
	}
	changed := *t
	if err := change(&changed); err != nil {
		return err
	}
	return c.Databases.Edit().Put(&changed)
}

func (c *command) setTablespaceOptions(stmt *pg_query.AlterTableSpaceOptionsStmt) error {
	return c.changeTablespace(stmt.Tablespacename, func(t *catalog.Tablespace) (err error) {
		if stmt.IsReset {
			t.Options, err = resetParameters(t.Options, stmt.Options)
		} else {
			t.Options, err = setParameters(t.Options, stmt.Options, tablespaceParameters())
		}
		return err
	})
}

func (c *command) renameTablespace(stmt *pg_query.RenameStmt) error {
	if t := c.authority().Shared.TablespaceByName(stmt.Subname); t != nil && !c.owns(t) {
		return catalog.SecurableOf(t).Denied()
	}
	return c.changeTablespace(stmt.Subname, func(t *catalog.Tablespace) error {
		t.Name = stmt.Newname
		return c.lockTablespaceName(t.Name)
	})
}

func (c *command) commentOnTablespace(stmt *pg_query.CommentStmt) error {
	t, err := lockTablespace(c.ownDatabases(), stmt.Object.GetString_().Sval)
	if err != nil {
		return err
	}
	found := wholeObject(catalog.TablespaceCatalog, t)
	return c.Databases.Edit().SetComment(found.holder, found.Address, stmt.Comment)
}

// reassignTablespaces is their part of REASSIGN OWNED.
func (c *command) reassignTablespaces(owners []types.OID, heir *catalog.Role) error {
	for listed := range catalog.All[*catalog.Tablespace](c.authority().Shared) {
		if !slices.Contains(owners, listed.Owner) {
			continue
		}
		t, err := c.Databases.Edit().LockTablespace(func(s *catalog.Snapshot) *catalog.Tablespace { return s.Tablespace(listed.OID) })
		if t != nil && t.Owner == listed.Owner {
			err = c.changeOwner(t, heir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
