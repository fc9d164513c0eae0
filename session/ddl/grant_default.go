package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) alterDefaultPrivileges(stmt *pg_query.AlterDefaultPrivilegesStmt) error {
	given := map[string][]*pg_query.Node{}
	for _, node := range stmt.Options {
		option := node.GetDefElem()
		if given[option.Defname] != nil {
			return pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		given[option.Defname] = option.Arg.GetList().GetItems()
	}
	for _, node := range stmt.Action.Privileges {
		if node.GetAccessPriv().Cols != nil {
			return invalidGrant("default privileges cannot be set for columns")
		}
	}
	g, err := c.newGranting(stmt.Action)
	if err != nil {
		return err
	}
	kind := grantKinds[stmt.Action.Objtype]
	if g.isAll() {
		g.privileges = kind.All()
	} else if g.privileges&^kind.All() != 0 {
		return invalidGrant("invalid privilege type USAGE for relation")
	}
	creators, schemas := given["roles"], []types.OID{0}
	if creators == nil {
		creators = []*pg_query.Node{{Node: &pg_query.Node_RoleSpec{RoleSpec: &pg_query.RoleSpec{Roletype: pg_query.RoleSpecType_ROLESPEC_CURRENT_USER}}}}
	}
	for i, name := range words(given["schemas"]) {
		schema, err := c.grantSchema(name)
		if err != nil {
			return err
		}
		if schemas = append(schemas[:i], schema.OID); kind == acl.Schema {
			return invalidGrant("cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
		}
	}
	for _, node := range creators {
		creator, err := c.keepRole(node.GetRoleSpec())
		if err != nil {
			return err
		}
		if !c.authority().HasPrivilegesOf(creator.OID) {
			return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to change default privileges")
		}
		for _, schema := range schemas {
			if err := g.changeDefault(kind, schema, creator.OID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *granting) changeDefault(kind acl.Kind, schema, creator types.OID) error {
	grants, err := g.editor.LockGrants(kind, schema, creator)
	if err != nil {
		return err
	}
	list := grants.List
	if list == nil {
		list = grants.Implied()
	}
	if list, err = g.merge(list, g.authority().Rules(creator), creator, g.privileges); err != nil {
		return err
	}
	grants.SetDefault(list)
	return g.editor.PutGrants(grants)
}
