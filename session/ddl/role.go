package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// aboutRole runs a statement about roles or all that they own. The tag is "" for any other.
func (c *command) aboutRole(node *pg_query.Node) (tag string, err error) {
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateRoleStmt:
		return write(c, "CREATE ROLE", c.createRole, n.CreateRoleStmt)
	case *pg_query.Node_AlterRoleStmt:
		return write(c, "ALTER ROLE", c.alterRole, n.AlterRoleStmt)
	case *pg_query.Node_DropRoleStmt:
		return write(c, "DROP ROLE", c.dropRoles, n.DropRoleStmt)
	case *pg_query.Node_GrantRoleStmt:
		if n.GrantRoleStmt.IsGrant {
			return write(c, "GRANT ROLE", c.grantRoles, n.GrantRoleStmt)
		}
		return write(c, "REVOKE ROLE", c.grantRoles, n.GrantRoleStmt)
	case *pg_query.Node_ReassignOwnedStmt:
		return write(c, "REASSIGN OWNED", c.reassignOwned, n.ReassignOwnedStmt)
	case *pg_query.Node_DropOwnedStmt:
		return write(c, "DROP OWNED", c.dropOwned, n.DropOwnedStmt)
	}
	if rename := node.GetRenameStmt(); rename.GetRenameType() == pg_query.ObjectType_OBJECT_ROLE {
		return write(c, "ALTER ROLE", c.renameRole, rename)
	}
	return "", nil
}

// A roleFlag is an attribute that a role has or lacks.
type roleFlag struct {
	option, keyword string
	// reserved says that only those who have it may give it.
	reserved bool
	of       func(*catalog.Role) *bool
}

var roleFlags = []roleFlag{
	{"superuser", "SUPERUSER", true, func(r *catalog.Role) *bool { return &r.Superuser }},
	{"createdb", "CREATEDB", true, func(r *catalog.Role) *bool { return &r.CreateDB }},
	{"isreplication", "REPLICATION", true, func(r *catalog.Role) *bool { return &r.Replication }},
	{"bypassrls", "BYPASSRLS", true, func(r *catalog.Role) *bool { return &r.BypassRLS }},
	{"createrole", "CREATEROLE", false, func(r *catalog.Role) *bool { return &r.CreateRole }},
	{"inherit", "INHERIT", false, func(r *catalog.Role) *bool { return &r.Inherit }},
	{"canlogin", "LOGIN", false, func(r *catalog.Role) *bool { return &r.Login }},
}

// mayGive reports whether a role that may manage another may also decide this attribute of it.
func (f roleFlag) mayGive(by catalog.Authority) bool {
	return !f.reserved || by.Superuser() || *f.of(by.Attributes())
}

func readRoleOptions(list []*pg_query.Node) (namedOptions, error) {
	known := []string{"password", "sysid", "connectionlimit", "validUntil", "addroleto", "rolemembers", "adminmembers"}
	for _, flag := range roleFlags {
		known = append(known, flag.option)
	}
	options, err := readDatabaseOptions(list, known)
	if limit := options["connectionlimit"].GetArg().GetInteger().GetIval(); limit < catalog.NoConnectionLimit {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %d", limit)
	}
	return options, err
}

func (o namedOptions) list(name string) []*pg_query.Node {
	return o[name].GetArg().GetList().GetItems()
}

func (c *command) setAttributes(role *catalog.Role, o namedOptions) error {
	for _, flag := range roleFlags {
		if given := o[flag.option]; given != nil {
			*flag.of(role) = given.Arg.GetBoolean().Boolval
		}
	}
	if limit := o["connectionlimit"]; limit != nil {
		role.ConnectionLimit = limit.Arg.GetInteger().Ival
	}
	if o["validUntil"] != nil {
		until, err := types.Timestamptz.IO.Parse(c.Env.Style, o.text("validUntil", ""), -1)
		if err != nil {
			return err
		}
		role.ValidUntil = &until.Int
	}
	if password := o["password"]; password != nil {
		return c.setPassword(role, password.Arg.GetString_())
	}
	return nil
}

func denied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to "+format, args...)
}

func createsRoles(a catalog.Authority) bool { return a.Superuser() || a.Attributes().CreateRole }

func checkRoleName(name, detail string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).WithDetail("%s", detail)
	}
	return nil
}

const reservedPrefixDetail = `Role names starting with "pg_" are reserved.`

func (c *command) createRole(stmt *pg_query.CreateRoleStmt) error {
	options, err := readRoleOptions(stmt.Options)
	if err != nil {
		return err
	}
	if options["sysid"] != nil {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "SYSID can no longer be specified"))
	}
	by, editor := c.authority(), c.Databases.Edit()
	if !createsRoles(by) {
		return denied("create role").WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	for _, flag := range roleFlags {
		if options[flag.option].GetArg().GetBoolean().GetBoolval() && !flag.mayGive(by) {
			return denied("create role").WithDetail("Only roles with the %s attribute may create roles with the %[1]s attribute.", flag.keyword)
		}
	}
	if err := cmp.Or(checkRoleName(stmt.Role, reservedPrefixDetail), editor.LockRoleName(stmt.Role)); err != nil {
		return err
	}
	role := &catalog.Role{Name: stmt.Role, Inherit: true, Login: stmt.StmtType == pg_query.RoleStmtType_ROLESTMT_USER, ConnectionLimit: catalog.NoConnectionLimit}
	if err := c.setAttributes(role, options); err != nil {
		return err
	}
	if role.OID, err = editor.NewOID(); err != nil {
		return err
	}
	if err := editor.Put(role); err != nil {
		return err
	}
	return c.enrol(role, options)
}

// enrol makes the memberships of a new role, on either side.
func (c *command) enrol(role *catalog.Role, options namedOptions) error {
	for _, node := range options.list("addroleto") {
		group, err := c.lockRole(node.GetRoleSpec())
		if err == nil {
			err = c.checkMayGrant("grant", group)
		}
		if err == nil {
			err = c.addMembers(group, []*catalog.Role{role}, nil, grantOptions{})
		}
		if err != nil {
			return err
		}
	}
	if by := c.authority(); !by.Superuser() {
		// It cannot revoke the first grant, so it always manages the role.
		creator, self := []*catalog.Role{by.Attributes()}, c.Env.Session.Settings().CreateRoleSelfGrant
		err := c.putMembers(role, creator, catalog.SuperuserOID, grantOptions{"admin": true, "inherit": false, "set": false})
		if err == nil && len(self) > 0 {
			err = c.putMembers(role, creator, by.Role, grantOptions{"inherit": slices.Contains(self, "inherit"), "set": slices.Contains(self, "set")})
		}
		if err != nil {
			return err
		}
	}
	for _, clause := range []string{"rolemembers", "adminmembers"} {
		members, err := c.keepRoles(options.list(clause))
		if len(members) > 0 {
			err = c.addMembers(role, members, nil, grantOptions{"admin": clause == "adminmembers"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkManages refuses to alter, rename or drop a role unless the current user has charge of it.
func (c *command) checkManages(verb string, role *catalog.Role) error {
	switch by := c.authority(); {
	case by.Superuser():
	case role.Superuser:
		return denied("%s role", verb).WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !createsRoles(by) || !by.IsAdmin(role.OID):
		return denied("%s role", verb).WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

// checkMayAlterRole lets a role change its own settings, and those of the roles that it manages.
func (c *command) checkMayAlterRole(role *catalog.Role) error {
	if err := checkRoleName(role.Name, "Cannot alter reserved roles."); err != nil || role.OID == c.user() {
		return err
	}
	return c.checkManages("alter", role)
}

func (c *command) checkMayApply(options namedOptions, role *catalog.Role) error {
	by := c.authority()
	switch {
	case options["rolemembers"] != nil && !role.Superuser: // ALTER GROUP has no other option.
		if !by.IsAdmin(role.OID) {
			return denied("alter role").WithDetail(`Only roles with the ADMIN option on role "%s" may add or drop members.`, role.Name)
		}
		return nil
	case !role.Superuser && (len(options) == 0 || len(options) == 1 && options["password"] != nil && role.OID == by.Role):
		return nil
	}
	if err := c.checkManages("alter", role); err != nil {
		return err
	}
	for _, flag := range roleFlags {
		if options[flag.option] != nil && !flag.mayGive(by) {
			return denied("alter role").WithDetail("Only roles with the %s attribute may change the %[1]s attribute.", flag.keyword)
		}
	}
	return nil
}

func (c *command) alterRole(stmt *pg_query.AlterRoleStmt) error {
	options, err := readRoleOptions(stmt.Options)
	if err := cmp.Or(checkRoleName(stmt.Role.Rolename, "Cannot alter reserved roles."), err); err != nil {
		return err
	}
	old, err := c.lockRole(stmt.Role)
	if err != nil {
		return err
	}
	if err := c.checkMayApply(options, old); err != nil {
		return err
	}
	if options["rolemembers"] != nil {
		members, err := c.keepRoles(options.list("rolemembers"))
		switch {
		case err != nil:
			return err
		case stmt.Action > 0:
			return c.addMembers(old, members, nil, grantOptions{})
		}
		return c.removeMembers(old, members, nil, grantOptions{}, pg_query.DropBehavior_DROP_RESTRICT)
	}
	role := new(*old)
	if err := c.setAttributes(role, options); err != nil {
		return err
	}
	if role.OID == catalog.SuperuserOID && !role.Superuser {
		return pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").WithDetail("The bootstrap user must have the SUPERUSER attribute.")
	}
	return c.Databases.Edit().Put(role)
}

func (c *command) renameRole(stmt *pg_query.RenameStmt) error {
	old, err := c.lockRole(roleSpec(stmt.Subname))
	if err != nil {
		return err
	}
	switch users := c.Env.Session.Settings().Users; old.OID {
	case users.Session:
		return pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed")
	case users.Chosen:
		return pgerr.New(pgerr.FeatureNotSupported, "current user cannot be renamed")
	}
	editor := c.Databases.Edit()
	if err := cmp.Or(checkRoleName(old.Name, reservedPrefixDetail), checkRoleName(stmt.Newname, reservedPrefixDetail), editor.LockRoleName(stmt.Newname),
		c.checkManages("rename", old), refuse(clause{old.OID == catalog.SuperuserOID, "renaming the bootstrap superuser"})); err != nil {
		return err
	}
	role := new(*old)
	role.Name = stmt.Newname
	return editor.Put(role)
}

func (c *command) commentOnRole(name, text string) error {
	role, err := c.lockRole(roleSpec(name))
	if err != nil {
		return err
	}
	if c.checkManages("alter", role) != nil {
		needed := `the ADMIN option on role "` + role.Name + `"`
		if role.Superuser {
			needed = "the SUPERUSER attribute"
		} else if !createsRoles(c.authority()) {
			needed = "the CREATEROLE attribute"
		}
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied").WithDetail("The current user must have %s.", needed)
	}
	return c.Databases.Edit().SetComment(role.OID, catalog.Address{Class: catalog.RoleCatalog, Object: role.OID}, text)
}
