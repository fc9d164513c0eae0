package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// dropRoles removes the memberships of all the roles first, since one may have granted another's.
func (c *command) dropRoles(stmt *pg_query.DropRoleStmt) error {
	if !createsRoles(c.authority()) {
		return denied("drop role").WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	var dropped []*catalog.Role
	for _, node := range stmt.Roles {
		role, err := c.lockDroppedRole(node.GetRoleSpec(), stmt.MissingOk)
		if role != nil && err == nil && !slices.Contains(dropped, role) {
			dropped = append(dropped, role)
			err = c.removeGrants(func(m *catalog.Membership) bool { return m.Role == role.OID || m.Member == role.OID })
		}
		if err != nil {
			return err
		}
	}
	for _, role := range dropped {
		switch uses, err := c.usesOf(role.OID); {
		case err != nil:
			return err
		case len(uses) > 0:
			return pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
				WithDetail("%s", strings.Join(uses, "\n"))
		}
		if err := c.Databases.Edit().Remove(role); err != nil {
			return err
		}
	}
	return nil
}

// lockDroppedRole returns nil if IF EXISTS finds none.
func (c *command) lockDroppedRole(spec *pg_query.RoleSpec, ifExists bool) (*catalog.Role, error) {
	if spec.Roletype != pg_query.RoleSpecType_ROLESPEC_CSTRING {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
	}
	role, err := c.Databases.Edit().LockRoleToDrop(catalog.RoleNamed(spec.Rolename), c.checkDroppable)
	if role == nil && err == nil {
		return nil, c.skip(ifExists, catalog.UndefinedRole(spec.Rolename))
	}
	return role, err
}

func (c *command) checkDroppable(role *catalog.Role) error {
	switch users := c.Env.Session.Settings().Users; role.OID {
	case users.Current, users.Chosen:
		return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
	case users.Session:
		return pgerr.New(pgerr.ObjectInUse, "session user cannot be dropped")
	}
	if err := c.checkManages("drop", role); err != nil || !catalog.Pinned(role.OID) {
		return err
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
}

// usesOf describes what a role owns or has been granted, and of other databases only how much.
func (c *command) usesOf(role types.OID) (lines []string, err error) {
	editor := c.Databases.Edit()
	shared := editor.Snapshot()
	uses := slices.Concat(c.usesIn(shared, role), c.usesIn(c.snapshot(), role))
	for _, describe := range uses[:min(len(uses), maxReported)] {
		lines = append(lines, describe())
	}
	if rest := len(uses) - len(lines); rest > 0 {
		lines = append(lines, "and "+counted(rest, "other object"))
	}
	for listed := range catalog.All[*catalog.Database](shared) {
		d, err := editor.LockEntrance(storage.AccessShare, func(s *catalog.Snapshot) *catalog.Database { return s.Database(listed.OID) })
		if err != nil {
			return nil, err
		}
		if d == nil || c.isCurrent(d) || d.Storage == catalog.NoStorage {
			continue
		}
		objects, err := c.Databases.Objects(d)
		if err != nil {
			return nil, err
		}
		if n := len(c.usesIn(objects, role)); n > 0 {
			lines = append(lines, counted(n, "object")+" in database "+d.Name)
		}
	}
	return lines, nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// usesIn returns a describer of each use of a role, which works only for the current database's and the shared ones.
func (c *command) usesIn(s *catalog.Snapshot, role types.OID) (uses []func() string) {
	for object := range catalog.All[catalog.Object](s) {
		if ownedApart(object) && catalog.OwnerOf(object) == role {
			uses = append(uses, func() string { return "owner of " + c.describe(object) })
		}
		switch o := object.(type) {
		case *catalog.Relation:
			for _, p := range oldestFirst(o) {
				if slices.Contains(p.Roles, role) {
					uses = append(uses, func() string { return "target of " + c.describePolicy(o, &p) })
				}
			}
			for _, x := range o.Statistics {
				if x.Owner == role && s.Schema(x.Schema) != nil {
					uses = append(uses, func() string { return "owner of statistics object " + x.Name })
				}
			}
		case *catalog.Membership:
			if o.Grantor == role {
				uses = append(uses, func() string {
					return "privileges for membership of role " + s.RoleName(o.Member) + " in role " + s.RoleName(o.Role)
				})
			}
		}
	}
	for _, g := range s.GrantsNaming(role) {
		if g.Creator != 0 || catalog.OwnerOf(s.Object(g.Holder)) != role {
			uses = append(uses, func() string { return c.describeGrants(s, g, role) })
		}
	}
	return uses
}

// ownedApart is false for an index, whose owner is always its table's.
func ownedApart(object catalog.Object) bool {
	relation, ok := object.(*catalog.Relation)
	return !ok || relation.Index == nil
}

var kindNouns = map[acl.Kind]string{
	acl.Table: "table", acl.Sequence: "sequence", acl.Function: "function", acl.Language: "language", acl.Schema: "schema", acl.Type: "type", acl.Tablespace: "tablespace",
}

func (c *command) describeGrants(s *catalog.Snapshot, g *catalog.Grants, role types.OID) string {
	holder := s.Object(g.Holder)
	switch {
	case g.Creator == 0 && holder == nil:
		return fmt.Sprintf("privileges for %s %d", kindNouns[g.Kind], g.Holder)
	case g.Creator == 0:
		return "privileges for " + c.describe(holder)
	}
	relationship, kind := "privileges for", kindNouns[g.Kind]
	if g.Creator == role {
		relationship = "owner of"
	}
	if g.Kind == acl.Table {
		kind = "relation"
	}
	text := fmt.Sprintf("%s default privileges on new %ss belonging to role %s", relationship, kind, c.authority().Shared.RoleName(g.Creator))
	if holder != nil {
		text += " in " + c.describe(holder)
	}
	return text
}
