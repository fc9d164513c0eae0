package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// A rule says who may run a kind of statement.
type rule uint8

const (
	// unruled is every kind that ruleOf does not name. Only superusers may try it.
	unruled rule = iota
	superusers
	// owners change what they own. Such a statement fails if it changes the catalog without having called checkOwner.
	owners
	// ownersOrSchemaOwners is owners for DROP.
	ownersOrSchemaOwners
	// anyone may try: the statement needs no privilege, or checks its own.
	anyone
)

func ruleOf(node *pg_query.Node) rule {
	switch n := node.GetNode().(type) {
	case nil, *pg_query.Node_TransactionStmt, *pg_query.Node_VariableSetStmt, *pg_query.Node_VariableShowStmt, *pg_query.Node_ExplainStmt,
		*pg_query.Node_CopyStmt, *pg_query.Node_PrepareStmt, *pg_query.Node_ExecuteStmt, *pg_query.Node_DeallocateStmt,
		*pg_query.Node_DeclareCursorStmt, *pg_query.Node_FetchStmt, *pg_query.Node_ClosePortalStmt, *pg_query.Node_ListenStmt,
		*pg_query.Node_UnlistenStmt, *pg_query.Node_NotifyStmt, *pg_query.Node_DiscardStmt, *pg_query.Node_ConstraintsSetStmt,
		*pg_query.Node_CallStmt, *pg_query.Node_DoStmt, *pg_query.Node_CheckPointStmt, *pg_query.Node_LockStmt, *pg_query.Node_TruncateStmt,
		*pg_query.Node_GrantStmt, *pg_query.Node_AlterDefaultPrivilegesStmt, *pg_query.Node_VacuumStmt, *pg_query.Node_AlterSystemStmt:
		return anyone
	case *pg_query.Node_CreateSchemaStmt, *pg_query.Node_CreateStmt, *pg_query.Node_CreateTableAsStmt, *pg_query.Node_SelectStmt,
		*pg_query.Node_ViewStmt, *pg_query.Node_CreateSeqStmt, *pg_query.Node_CreateFunctionStmt, *pg_query.Node_CreateTrigStmt,
		*pg_query.Node_CreateEnumStmt, *pg_query.Node_CompositeTypeStmt, *pg_query.Node_CreateDomainStmt, *pg_query.Node_CreateExtensionStmt,
		*pg_query.Node_CreatePublicationStmt, *pg_query.Node_CreateSubscriptionStmt, *pg_query.Node_CreatedbStmt:
		return anyone
	case *pg_query.Node_CreateRoleStmt, *pg_query.Node_AlterRoleStmt, *pg_query.Node_AlterRoleSetStmt, *pg_query.Node_DropRoleStmt,
		*pg_query.Node_GrantRoleStmt, *pg_query.Node_ReassignOwnedStmt, *pg_query.Node_DropOwnedStmt:
		return anyone
	case *pg_query.Node_DefineStmt:
		if searchKindOf(n.DefineStmt.Kind) != 0 || n.DefineStmt.Kind == pg_query.ObjectType_OBJECT_COLLATION {
			return anyone
		}
	case *pg_query.Node_AlterTableStmt, *pg_query.Node_AlterSeqStmt, *pg_query.Node_AlterFunctionStmt, *pg_query.Node_AlterEnumStmt,
		*pg_query.Node_AlterDomainStmt, *pg_query.Node_AlterCollationStmt, *pg_query.Node_AlterExtensionStmt, *pg_query.Node_AlterStatsStmt,
		*pg_query.Node_RenameStmt, *pg_query.Node_AlterObjectSchemaStmt, *pg_query.Node_AlterOwnerStmt, *pg_query.Node_CommentStmt,
		*pg_query.Node_IndexStmt, *pg_query.Node_CreateStatsStmt, *pg_query.Node_ReindexStmt, *pg_query.Node_ClusterStmt,
		*pg_query.Node_RefreshMatViewStmt, *pg_query.Node_AlterDatabaseStmt, *pg_query.Node_AlterDatabaseSetStmt,
		*pg_query.Node_AlterDatabaseRefreshCollStmt, *pg_query.Node_AlterPublicationStmt, *pg_query.Node_AlterSubscriptionStmt,
		*pg_query.Node_CreatePolicyStmt, *pg_query.Node_AlterPolicyStmt, *pg_query.Node_DropSubscriptionStmt, *pg_query.Node_DropdbStmt,
		*pg_query.Node_AlterTsconfigurationStmt, *pg_query.Node_AlterTsdictionaryStmt,
		*pg_query.Node_DropTableSpaceStmt, *pg_query.Node_AlterTableSpaceOptionsStmt, *pg_query.Node_AlterTableMoveAllStmt:
		return owners
	case *pg_query.Node_DropStmt:
		if n.DropStmt.RemoveType == pg_query.ObjectType_OBJECT_TRIGGER || n.DropStmt.RemoveType == pg_query.ObjectType_OBJECT_POLICY {
			return owners
		}
		return ownersOrSchemaOwners
	case *pg_query.Node_CreateAmStmt, *pg_query.Node_CreateTableSpaceStmt, *pg_query.Node_CreateEventTrigStmt:
		return superusers
	}
	return unruled
}

// Admit refuses a utility statement of a kind that is for superusers, to a role that is none.
func Admit(by catalog.Authority, node *pg_query.Node) error {
	switch rule := ruleOf(node); {
	case rule > superusers || by.Superuser():
		return nil
	case rule == unruled:
		return pgerr.Unsupported("%s by a role that is no superuser", CommandWords(node))
	}
	if create := node.GetCreateTableSpaceStmt(); create != nil {
		return denied(`create tablespace "%s"`, create.Tablespacename).WithHint("Must be superuser to create a tablespace.")
	}
	if method := node.GetCreateAmStmt(); method != nil {
		return denied(`create access method "%s"`, method.Amname).WithHint("Must be superuser to create an access method.")
	}
	return denied("execute %s command", CommandWords(node)).WithDetail("Only roles with the SUPERUSER attribute may execute this command.")
}

// scrutiny is what is kept of a statement by a role other than the bootstrap superuser.
type scrutiny struct {
	rule         rule
	ownerChecked bool
}

// scrutinize runs such a statement. Its role, which may come to own something, cannot be dropped meanwhile.
func (c *command) scrutinize(stmt parser.Statement) (tag string, err error) {
	node := stmt.Node
	if err := Admit(c.authority(), node); err != nil {
		return "", err
	}
	if err := c.keepRoleOID(c.user()); err != nil {
		return "", err
	}
	c.scrutiny = &scrutiny{rule: ruleOf(node), ownerChecked: c.authority().Superuser()}
	before := c.CatalogTx.Savepoint()
	if tag, err = c.run(stmt); err == nil && c.scrutiny.rule != anyone && !c.scrutiny.ownerChecked && c.CatalogTx.Savepoint() != before {
		return "", denied("execute %s command", tag).WithDetail("Only roles with the SUPERUSER attribute may change this object.")
	}
	return tag, err
}

// actsFor reports whether the current user may do what the owner of something in a schema may.
func (c *command) actsFor(owner, schema types.OID) bool {
	if c.scrutiny == nil {
		return true
	}
	by, in := c.authority(), c.snapshot().Schema(schema)
	allowed := by.HasPrivilegesOf(owner) || c.scrutiny.rule == ownersOrSchemaOwners && in != nil && by.Owns(in)
	c.scrutiny.ownerChecked = c.scrutiny.ownerChecked || allowed
	return allowed
}

func (c *command) owns(object catalog.Object) bool {
	if _, ok := object.(*catalog.Extension); ok { // It is not in the schema that its members are in.
		return c.actsFor(catalog.OwnerOf(object), 0)
	}
	return c.actsFor(catalog.OwnerOf(object), catalog.SchemaOf(object))
}

func errNotOwner(description string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s", description)
}

func (c *command) checkOwner(object catalog.Object) error {
	if c.owns(object) {
		return nil
	}
	switch o := object.(type) {
	case *catalog.Relation:
		if o.Kind != catalog.KindComposite {
			return errNotOwner(nouns[o.Kind].one + " " + o.Name)
		}
	case *catalog.Function:
		return errNotOwner(o.Noun() + " " + o.Name)
	case *catalog.AccessMethod:
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser")
	}
	return errNotOwner(c.describe(object))
}

// owning returns the command with an editor that locks only what the current user owns.
func (c *command) owning() *command { return c.guarded(c.checkOwner) }

// owningPart is owning for a statement about a part of a relation, whose error does not tell the relation's kind.
func (c *command) owningPart() *command {
	return c.guarded(func(relation catalog.Object) error {
		if !c.owns(relation) {
			return errNotOwner("relation " + relation.(*catalog.Relation).Name)
		}
		return nil
	})
}

// guarded returns the command with an editor that locks only what passes a check, or given nil anything.
func (c *command) guarded(check func(catalog.Object) error) *command {
	if c.scrutiny == nil {
		return c
	}
	guarded := *c
	guarded.editor = c.editor.Guarded(check)
	return &guarded
}

// checkOwnerOfNamed comes before a lock that is taken on the way to a relation, so that no stranger queues for it.
func (c *command) checkOwnerOfNamed(name *pg_query.RangeVar) error {
	if c.scrutiny == nil {
		return nil
	}
	if relation := c.finder(name)(c.snapshot()); relation != nil {
		return c.checkOwner(relation)
	}
	return nil
}

// maintains reports whether the current user may vacuum or analyze a relation, and warns if not.
func (c *command) maintains(relation *catalog.Relation, tag string) bool {
	if c.owns(relation) || c.owns(c.currentDatabase()) {
		return true
	}
	c.Warn(pgerr.New(pgerr.Warning, `permission denied to %s "%s", skipping it`, strings.ToLower(tag), relation.Name))
	return false
}

func (c *command) currentDatabase() *catalog.Database {
	by := c.authority()
	return by.Shared.Database(by.Database)
}

func (c *command) checkCanSetRole(role *catalog.Role) error {
	if !c.authority().CanSetRole(role.OID) {
		return pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name)
	}
	return nil
}

// checkCreatesDatabases is for what takes the CREATEDB attribute.
func (c *command) checkCreatesDatabases(action string) error {
	if by := c.authority(); !by.Superuser() && !by.Attributes().CreateDB {
		return denied("%s database", action)
	}
	return nil
}
