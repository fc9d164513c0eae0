package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// formerOwners resolves the roles whose objects are to be reassigned or dropped.
func (c *command) formerOwners(specs []*pg_query.Node, verb, action string) (owners []types.OID, err error) {
	roles, err := c.keepRoles(specs)
	for _, role := range roles {
		switch {
		case !c.authority().HasPrivilegesOf(role.OID):
			return nil, denied("%s objects", verb).WithDetail(`Only roles with privileges of role "%s" may %s objects owned by it.`, role.Name, verb)
		case catalog.Pinned(role.OID):
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot %s objects owned by role %s because they are required by the database system", action, role.Name)
		}
		owners = append(owners, role.OID)
	}
	return owners, err
}

// eachOwned locks and visits what some roles own in the database, but for the parts of tables.
func (c *command) eachOwned(owners []types.OID, visit func(catalog.Object) error) error {
	owned := func(object catalog.Object) bool {
		return object != nil && !isPart(object) && slices.Contains(owners, catalog.OwnerOf(object))
	}
	for listed := range catalog.All[catalog.Object](c.snapshot()) {
		if !owned(listed) {
			continue
		}
		object, err := catalog.LockFound(c.editor, storage.AccessExclusive, func(s *catalog.Snapshot) catalog.Object { return s.Object(listed.ID()) })
		if owned(object) {
			err = visit(object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// giveStatistics gives the statistics objects of some roles to another, or given 0 drops them.
func (c *command) giveStatistics(owners []types.OID, to types.OID) error {
	owned := func(x catalog.Statistics) bool { return slices.Contains(owners, x.Owner) }
	for listed := range catalog.All[*catalog.Relation](c.snapshot()) {
		if !slices.ContainsFunc(listed.Statistics, owned) {
			continue
		}
		table, err := c.lockOID(listed.OID, storage.ShareUpdateExclusive)
		if table != nil {
			if table = table.Clone(); to == 0 {
				table.Statistics = slices.DeleteFunc(table.Statistics, owned)
			}
			for i, x := range table.Statistics {
				if owned(x) {
					table.Statistics[i].Owner = to
				}
			}
			err = c.editor.Put(table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *command) reassignOwned(stmt *pg_query.ReassignOwnedStmt) error {
	owners, err := c.formerOwners(stmt.Roles, "reassign", "reassign ownership of")
	if err != nil {
		return err
	}
	heir, err := c.keepRole(stmt.Newrole)
	if err != nil {
		return err
	}
	if !c.authority().HasPrivilegesOf(heir.OID) {
		return denied("reassign objects").WithDetail(`Only roles with privileges of role "%s" may reassign objects to it.`, heir.Name)
	}
	for listed := range catalog.All[*catalog.Database](c.authority().Shared) {
		if !slices.Contains(owners, listed.Owner) {
			continue
		}
		d, err := c.Databases.Edit().LockDatabaseRow(func(s *catalog.Snapshot) *catalog.Database { return s.Database(listed.OID) })
		if d != nil && d.Owner == listed.Owner {
			err = c.changeOwner(d, heir)
		}
		if err != nil {
			return err
		}
	}
	if err := c.reassignSubscriptions(owners, heir); err != nil {
		return err
	}
	if err := cmp.Or(c.reassignTablespaces(owners, heir), c.giveStatistics(owners, heir.OID)); err != nil {
		return err
	}
	return c.eachOwned(owners, func(object catalog.Object) error {
		switch object.(type) {
		case *catalog.Relation, *catalog.Extension:
			return c.putOwner(object, heir.OID)
		}
		return c.changeOwner(object, heir)
	})
}

// dropOwned leaves databases alone, but for the privileges on them.
func (c *command) dropOwned(stmt *pg_query.DropOwnedStmt) error {
	owners, err := c.formerOwners(stmt.Roles, "drop", "drop")
	if err != nil {
		return err
	}
	for _, role := range owners {
		for _, editor := range []catalog.Editor{c.Databases.Edit(), c.editor} {
			if err := editor.RevokeAll(c.authority(), role); err != nil {
				return err
			}
		}
	}
	if err := c.removeGrants(func(m *catalog.Membership) bool { return slices.Contains(owners, m.Grantor) }); err != nil {
		return err
	}
	if err := cmp.Or(c.giveStatistics(owners, 0), c.dropFromPolicies(owners)); err != nil {
		return err
	}
	var targets []catalog.Object
	if err := c.eachOwned(owners, func(object catalog.Object) error {
		targets = append(targets, object)
		return nil
	}); err != nil {
		return err
	}
	slices.Reverse(targets)
	return c.dropAll(targets, stmt.Behavior)
}
