package ddl

import (
	"maps"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// aboutPrivileges runs GRANT, REVOKE or ALTER DEFAULT PRIVILEGES. The tag is "" for any other statement.
func (c *command) aboutPrivileges(node *pg_query.Node) (tag string, err error) {
	switch stmt := node.GetGrantStmt(); {
	case node.GetAlterDefaultPrivilegesStmt() != nil:
		return write(c, "ALTER DEFAULT PRIVILEGES", c.alterDefaultPrivileges, node.GetAlterDefaultPrivilegesStmt())
	case stmt == nil:
		return "", nil
	case stmt.IsGrant:
		return write(c, "GRANT", c.grantOrRevoke, stmt)
	default:
		return write(c, "REVOKE", c.grantOrRevoke, stmt)
	}
}

// A granting is a GRANT or a REVOKE with its roles and privileges resolved.
type granting struct {
	*command
	stmt     *pg_query.GrantStmt
	grantees []types.OID
	// privileges are those on whole objects. With ALL there are none.
	privileges acl.Privileges
	onColumns  []*pg_query.AccessPriv
}

func (c *command) newGranting(stmt *pg_query.GrantStmt) (*granting, error) {
	g := &granting{command: c, stmt: stmt}
	for _, node := range stmt.Grantees {
		grantee := acl.Public
		if spec := node.GetRoleSpec(); spec.Roletype != pg_query.RoleSpecType_ROLESPEC_PUBLIC {
			role, err := c.keepRole(spec)
			if err != nil {
				return nil, err
			}
			grantee = role.OID
		}
		g.grantees = append(g.grantees, grantee)
	}
	allowed, noun := grantKinds[stmt.Objtype].All(), routineNoun(stmt.Objtype)
	if stmt.Objtype == pg_query.ObjectType_OBJECT_TABLE { // which may name sequences too
		allowed, noun = allowed|acl.Usage, "relation"
	}
	for _, node := range stmt.Privileges {
		written := node.GetAccessPriv()
		if written.Cols != nil && stmt.Objtype != pg_query.ObjectType_OBJECT_TABLE {
			return nil, invalidGrant("column privileges are only valid for relations")
		} else if written.Cols != nil {
			g.onColumns = append(g.onColumns, written)
			continue
		}
		privilege, err := namedPrivilege(written.PrivName, allowed, noun)
		if err != nil {
			return nil, err
		}
		g.privileges |= privilege
	}
	return g, nil
}

func invalidGrant(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidGrantOperation, format, args...)
}

func namedPrivilege(name string, allowed acl.Privileges, noun string) (acl.Privileges, error) {
	switch privilege, known := acl.Named(name); {
	case !known:
		return 0, pgerr.New(pgerr.SyntaxError, `unrecognized privilege type "%s"`, name)
	case privilege == acl.Temporary && allowed&privilege == 0:
		return 0, invalidGrant("invalid privilege type TEMP for %s", noun)
	case privilege&^allowed != 0:
		return 0, invalidGrant("invalid privilege type %s for %s", privilege, noun)
	default:
		return privilege, nil
	}
}

func (g *granting) isAll() bool { return g.stmt.Privileges == nil }

func (c *command) grantOrRevoke(stmt *pg_query.GrantStmt) error {
	if stmt.Grantor != nil {
		if grantor, err := c.keepRole(stmt.Grantor); err != nil {
			return err
		} else if grantor.OID != c.user() {
			return pgerr.New(pgerr.FeatureNotSupported, "grantor must be current user")
		}
	}
	objects, err := c.grantObjects(stmt)
	if err != nil {
		return err
	}
	g, err := c.newGranting(stmt)
	for i := 0; err == nil && i < len(objects); i++ {
		err = g.applyTo(objects[i])
	}
	return err
}

// applyTo changes the lists of one object.
func (g *granting) applyTo(of catalog.Securable) error {
	privileges, editor := g.privileges, g.editor
	switch {
	case g.isAll():
		privileges = of.Kind.All()
	case of.Kind == acl.Table && privileges&acl.Usage != 0:
		return invalidGrant("invalid privilege type USAGE for table")
	case of.Kind == acl.Sequence && privileges&^of.Kind.All() != 0:
		g.Warn(invalidGrant(`sequence "%s" only supports USAGE, SELECT, and UPDATE privileges`, of.Name))
		privileges &= of.Kind.All()
	}
	if of.Kind.Shared() {
		editor = g.Databases.Edit()
	}
	grants, err := editor.LockGrants(of.Kind, of.OID, 0)
	if err != nil {
		return err
	}
	before := editor.Snapshot().ACL(of)
	if privileges != 0 {
		if grants.List, err = g.change(grantTarget{Securable: of, list: before}, privileges, g.isAll()); err != nil {
			return err
		}
	}
	if of.Kind == acl.Table || of.Kind == acl.Sequence {
		if err := g.applyToColumns(of, grants, before, privileges); err != nil {
			return err
		}
	}
	return editor.PutGrants(grants)
}

// applyToColumns changes the lists of a relation's columns. What is revoked on the whole is revoked on each.
func (g *granting) applyToColumns(of catalog.Securable, grants *catalog.Grants, ofWhole acl.List, onWhole acl.Privileges) (err error) {
	relation, wanted := g.snapshot().Relation(of.OID), map[int16]acl.Privileges{}
	for attnum := range grants.Columns {
		if !g.stmt.IsGrant && onWhole&acl.OfColumns != 0 {
			wanted[attnum] = onWhole & acl.OfColumns
		}
	}
	for _, written := range g.onColumns {
		privileges := acl.OfColumns
		if written.PrivName != "" {
			if privileges, err = namedPrivilege(written.PrivName, acl.OfColumns, "column"); err != nil {
				return err
			}
		}
		if of.Kind == acl.Sequence && privileges&^acl.Select != 0 {
			g.Warn(invalidGrant(`sequence "%s" only supports SELECT column privileges`, of.Name))
			privileges &= acl.Select
		}
		for _, name := range words(written.Cols) {
			attnum := relation.Attnum(name)
			if attnum == 0 {
				return undefinedColumn(relation, name)
			}
			wanted[attnum] |= privileges
		}
	}
	for _, attnum := range slices.Sorted(maps.Keys(wanted)) {
		target := grantTarget{Securable: of, column: relation.Attname(attnum), list: grants.Columns[attnum], ofWhole: ofWhole}
		if wanted[attnum] == 0 {
			continue
		}
		if grants.Columns[attnum], err = g.change(target, wanted[attnum], wanted[attnum] == acl.OfColumns); err != nil {
			return err
		}
	}
	return nil
}

// A grantTarget is an object or a column, with its list.
type grantTarget struct {
	catalog.Securable
	list    acl.List
	column  string
	ofWhole acl.List // of the column's relation
}

// change returns a list with as many of some privileges granted or revoked as the user may.
func (g *granting) change(target grantTarget, wanted acl.Privileges, all bool) (acl.List, error) {
	user, both := g.authority(), slices.Concat(target.ofWhole, target.list)
	grantor, grantable := user.Grantor(both, target.Owner, wanted)
	subject := `"` + target.Name + `"`
	if target.column != "" {
		subject = `column "` + target.column + `" of relation ` + subject
	}
	if grantable == 0 {
		held, options := both.Held(target.Owner, user.HasPrivilegesOf)
		switch {
		case held|options != 0 || user.Has(g.snapshot(), target.Securable, target.Kind.All()):
		case target.column != "":
			return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s", subject)
		case target.Kind == acl.Table:
			target.Noun = "table"
			fallthrough
		default:
			return nil, target.Denied()
		}
	}
	code, verb := pgerr.WarningPrivilegeNotRevoked, "could be revoked"
	if g.stmt.IsGrant {
		code, verb = pgerr.WarningPrivilegeNotGranted, "were granted"
	}
	if grantable == 0 {
		g.Warn(pgerr.New(code, "no privileges %s for %s", verb, subject))
	} else if grantable != wanted && !all {
		g.Warn(pgerr.New(code, "not all privileges %s for %s", verb, subject))
	}
	if _, err := g.Databases.Edit().KeepRole(roleWithOID(grantor)); err != nil {
		return nil, err
	}
	return g.merge(target.list, user.Rules(target.Owner), grantor, grantable)
}

// merge grants privileges to each grantee, or revokes them.
func (g *granting) merge(list acl.List, rules acl.Rules, grantor types.OID, privileges acl.Privileges) (_ acl.List, err error) {
	for _, grantee := range g.grantees {
		item, cascaded := acl.Item{Grantee: grantee, Grantor: grantor, Privileges: privileges}, false
		if g.stmt.GrantOption {
			item.Grantable = privileges
		}
		if g.stmt.IsGrant {
			if list, err = rules.Grant(list, item); err != nil {
				return nil, err
			}
			continue
		}
		item.Privileges &^= item.Grantable
		if list, cascaded = rules.Revoke(list, item); cascaded && g.stmt.Behavior != pg_query.DropBehavior_DROP_CASCADE {
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
		}
	}
	return list, nil
}
