package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// authority returns what the current user may do.
func (c *command) authority() catalog.Authority { return c.Env.Session.Authority() }

// user returns the current user.
func (c *command) user() types.OID { return c.Env.Session.Settings().Users.Current }

// roleFinder returns the name that a specification stands for, and the look-up of its role. PUBLIC is not a role.
func (c *command) roleFinder(spec *pg_query.RoleSpec) (name string, find func(*catalog.Snapshot) *catalog.Role) {
	users := c.Env.Session.Settings().Users
	switch spec.Roletype {
	case pg_query.RoleSpecType_ROLESPEC_CSTRING:
		return spec.Rolename, catalog.RoleNamed(spec.Rolename)
	case pg_query.RoleSpecType_ROLESPEC_PUBLIC:
		return "public", catalog.RoleNamed("public")
	case pg_query.RoleSpecType_ROLESPEC_SESSION_USER:
		return c.authority().Shared.RoleName(users.Session), roleWithOID(users.Session)
	}
	return users.CurrentName, roleWithOID(users.Current)
}

func roleWithOID(oid types.OID) func(*catalog.Snapshot) *catalog.Role {
	return func(s *catalog.Snapshot) *catalog.Role { return s.Role(oid) }
}

// keepRole resolves a role, which then cannot be dropped until the transaction ends.
func (c *command) keepRole(spec *pg_query.RoleSpec) (*catalog.Role, error) {
	return c.lockRoleWith(c.Databases.Edit().KeepRole, spec)
}

// lockRole resolves a role whose row or members are to change.
func (c *command) lockRole(spec *pg_query.RoleSpec) (*catalog.Role, error) {
	return c.lockRoleWith(c.Databases.Edit().LockRoleRow, spec)
}

func (c *command) lockRoleWith(lock func(func(*catalog.Snapshot) *catalog.Role) (*catalog.Role, error), spec *pg_query.RoleSpec) (*catalog.Role, error) {
	name, find := c.roleFinder(spec)
	role, err := lock(find)
	if role == nil && err == nil {
		return nil, catalog.UndefinedRole(name)
	}
	return role, err
}

func roleSpec(name string) *pg_query.RoleSpec {
	return &pg_query.RoleSpec{Roletype: pg_query.RoleSpecType_ROLESPEC_CSTRING, Rolename: name}
}

func (c *command) keepRoles(specs []*pg_query.Node) (roles []*catalog.Role, err error) {
	for _, spec := range specs {
		role, err := c.keepRole(spec.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	return roles, nil
}

func (c *command) keepRoleOID(oid types.OID) error {
	role, err := c.Databases.Edit().KeepRole(roleWithOID(oid))
	if role == nil && err == nil {
		return pgerr.New(pgerr.UndefinedObject, "role %d was concurrently dropped", oid)
	}
	return err
}

// chosenOwner returns the role that a statement names to own what it creates, or given nil the current user.
func (c *command) chosenOwner(spec *pg_query.RoleSpec) (*catalog.Role, error) {
	if spec == nil {
		return c.authority().Attributes(), nil
	}
	role, err := c.keepRole(spec)
	if err != nil {
		return nil, err
	}
	return role, c.checkCanSetRole(role)
}
