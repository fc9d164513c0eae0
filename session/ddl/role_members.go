package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// grantOptions has those of admin, inherit and set that a statement gives.
type grantOptions map[string]bool

func readGrantOptions(list []*pg_query.Node) (grantOptions, error) {
	options := grantOptions{}
	for _, node := range list {
		option := optionOf(node.GetDefElem())
		if optionField(new(catalog.Membership), option.Name) == nil {
			return nil, pgerr.New(pgerr.SyntaxError, `unrecognized role option "%s"`, option.Name).At(node.GetDefElem().Location)
		}
		options[option.Name] = node.GetDefElem().Arg.GetBoolean().GetBoolval()
	}
	return options, nil
}

func optionField(m *catalog.Membership, name string) *bool {
	return map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set}[name]
}

func (o grantOptions) applyTo(m catalog.Membership) catalog.Membership {
	for name, on := range o {
		*optionField(&m, name) = on
	}
	return m
}

// grantRoles is GRANT or REVOKE of membership.
func (c *command) grantRoles(stmt *pg_query.GrantRoleStmt) error {
	options, err := readGrantOptions(stmt.Opt)
	if err != nil {
		return err
	}
	var grantor *catalog.Role
	if stmt.Grantor != nil {
		if grantor, err = c.keepRole(stmt.Grantor); err != nil {
			return err
		}
	}
	members, err := c.keepRoles(stmt.GranteeRoles)
	if err != nil {
		return err
	}
	for _, node := range stmt.GrantedRoles {
		written := node.GetAccessPriv()
		if written.PrivName == "" || len(written.Cols) > 0 {
			return pgerr.New(pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		role, err := c.lockRole(roleSpec(written.PrivName))
		switch {
		case err != nil:
		case stmt.IsGrant:
			if err = c.checkMayGrant("grant", role); err == nil {
				err = c.addMembers(role, members, grantor, options)
			}
		default:
			if err = c.checkMayGrant("revoke", role); err == nil {
				err = c.removeMembers(role, members, grantor, options, stmt.Behavior)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *command) checkMayGrant(verb string, role *catalog.Role) error {
	refusal := denied(`%s role "%s"`, verb, role.Name)
	switch by := c.authority(); {
	case verb == "grant" && role.OID == catalog.DatabaseOwnerOID:
		return pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot have explicit members`, role.Name)
	case role.Superuser && !by.Superuser():
		return refusal.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !by.IsAdmin(role.OID):
		return refusal.WithDetail(`Only roles with the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

// impliedGrantor returns the role as which the current user grants another when it names no grantor.
func (c *command) impliedGrantor(role *catalog.Role) (types.OID, error) {
	by := c.authority()
	if by.Superuser() {
		return catalog.SuperuserOID, nil
	}
	if admin := by.NearestAdmin(role.OID); admin != 0 {
		return admin, c.keepRoleOID(admin)
	}
	return 0, pgerr.New(pgerr.InsufficientPrivilege, "no possible grantors")
}

// addMembers grants a locked role as grantor, which may be nil.
func (c *command) addMembers(role *catalog.Role, members []*catalog.Role, grantor *catalog.Role, options grantOptions) error {
	if grantor == nil {
		implied, err := c.impliedGrantor(role)
		if err != nil {
			return err
		}
		return c.putMembers(role, members, implied, options)
	}
	switch by, refusal := c.authority(), denied(`grant privileges as role "%s"`, grantor.Name); {
	case !by.HasPrivilegesOf(grantor.OID):
		return refusal.WithDetail(`Only roles with privileges of role "%s" may grant privileges as this role.`, grantor.Name)
	case grantor.OID != catalog.SuperuserOID && by.As(grantor.OID).NearestAdmin(role.OID) != grantor.OID:
		return refusal.WithDetail(`The grantor must have the ADMIN option on role "%s".`, role.Name)
	}
	return c.putMembers(role, members, grantor.OID, options)
}

func (c *command) putMembers(role *catalog.Role, members []*catalog.Role, grantor types.OID, options grantOptions) (err error) {
	editor := c.Databases.Edit()
	for _, member := range members {
		switch {
		case member.OID == catalog.DatabaseOwnerOID:
			return pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot be a member of any role`, member.Name)
		case c.authority().As(role.OID).WasGranted(member.OID):
			return pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, role.Name, member.Name)
		case options["admin"] && grantor != catalog.SuperuserOID && !c.isAdminWithout(member, role, grantor):
			return pgerr.New(pgerr.InvalidGrantOperation, "ADMIN option cannot be granted back to your own grantor")
		}
		old := editor.Snapshot().Membership(role.OID, member.OID, grantor)
		grant := catalog.Membership{Role: role.OID, Member: member.OID, Grantor: grantor, Inherit: member.Inherit, Set: true}
		if old != nil {
			grant = *old
		} else if grant.OID, err = editor.NewOID(); err != nil {
			return err
		}
		if grant = options.applyTo(grant); old != nil && grant == *old {
			c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
				member.Name, role.Name, editor.Snapshot().RoleName(grantor)))
		} else if err := editor.Put(&grant); err != nil {
			return err
		}
	}
	return nil
}

// isAdminWithout reports whether a grantor's ADMIN option on a role does not come by way of a member.
func (c *command) isAdminWithout(member, role *catalog.Role, grantor types.OID) bool {
	others := slices.DeleteFunc(c.grantsOf(role.OID), func(m *catalog.Membership) bool { return m.Member == member.OID })
	return member.OID != catalog.SuperuserOID && admins(others)[grantor]
}

func (c *command) grantsOf(role types.OID) []*catalog.Membership {
	all := slices.Collect(catalog.All[*catalog.Membership](c.authority().Shared))
	return slices.DeleteFunc(all, func(m *catalog.Membership) bool { return m.Role != role })
}

// admins returns those whose ADMIN option some grants of one role lead back to the bootstrap superuser.
func admins(grants []*catalog.Membership) map[types.OID]bool {
	found := map[types.OID]bool{catalog.SuperuserOID: true}
	for known := 0; known < len(found); {
		known = len(found)
		for _, m := range grants {
			if m.Admin && found[m.Grantor] {
				found[m.Member] = true
			}
		}
	}
	return found
}

// removeMembers revokes a locked role, or only the options that are given.
func (c *command) removeMembers(role *catalog.Role, members []*catalog.Role, named *catalog.Role, options grantOptions, behavior pg_query.DropBehavior) (err error) {
	var grantor types.OID
	if named == nil {
		grantor, err = c.impliedGrantor(role)
	} else if grantor = named.OID; !c.authority().HasPrivilegesOf(grantor) {
		err = denied(`revoke privileges granted by role "%s"`, named.Name).
			WithDetail(`Only roles with privileges of role "%s" may revoke privileges granted by this role.`, named.Name)
	}
	if err != nil {
		return err
	}
	editor, before := c.Databases.Edit(), admins(c.grantsOf(role.OID))
	for _, member := range members {
		switch grant := editor.Snapshot().Membership(role.OID, member.OID, grantor); {
		case grant == nil:
			c.Warn(pgerr.New(pgerr.Warning, `role "%s" has not been granted membership in role "%s" by role "%s"`, member.Name, role.Name, editor.Snapshot().RoleName(grantor)))
		case len(options) > 0:
			err = editor.Put(new(options.applyTo(*grant)))
		default:
			err = editor.Remove(grant)
		}
		if err != nil {
			return err
		}
	}
	return c.revokeDependentGrants(role.OID, before, behavior)
}

// revokeDependentGrants takes back what was granted by those who have ceased to be admins of a role.
func (c *command) revokeDependentGrants(role types.OID, before map[types.OID]bool, behavior pg_query.DropBehavior) error {
	grants := c.grantsOf(role)
	now := admins(grants)
	for _, grant := range grants {
		if !before[grant.Grantor] || now[grant.Grantor] {
			continue
		}
		if behavior != pg_query.DropBehavior_DROP_CASCADE {
			return pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
		}
		if err := c.Databases.Edit().Remove(grant); err != nil {
			return err
		}
	}
	return nil
}

// removeGrants removes the memberships that match, each under the lock of its role.
func (c *command) removeGrants(match func(*catalog.Membership) bool) error {
	editor := c.Databases.Edit()
	for listed := range catalog.All[*catalog.Membership](editor.Snapshot()) {
		if !match(listed) {
			continue
		}
		if _, err := editor.LockRoleRow(roleWithOID(listed.Role)); err != nil {
			return err
		}
		if editor.Snapshot().Object(listed.OID) == nil {
			continue
		}
		if err := editor.Remove(listed); err != nil {
			return err
		}
	}
	return nil
}
