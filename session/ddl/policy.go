package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createPolicy(stmt *pg_query.CreatePolicyStmt) (err error) {
	commands := catalog.PolicyCommands()
	p := catalog.Policy{Name: stmt.PolicyName, Restrictive: !stmt.Permissive}
	p.Command = commands[slices.IndexFunc(commands, func(command catalog.PolicyCommand) bool { return strings.EqualFold(command.String(), stmt.CmdName) })]
	if err := checkPolicyClauses(p.Command, stmt.Qual, stmt.WithCheck, "WITH CHECK cannot be applied to SELECT or DELETE"); err != nil {
		return err
	}
	if p.Roles, err = c.policyRoles(stmt.Roles); err != nil {
		return err
	}
	table, err := c.openPolicyTable(stmt.Table)
	if err != nil {
		return err
	}
	if err := c.setConditions(table, &p, stmt.Qual, stmt.WithCheck); err != nil {
		return err
	}
	if table.FindPolicy(p.Name) >= 0 {
		return duplicatePolicy(table, p.Name)
	}
	if p.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	table.Policies = append(table.Policies, p)
	return c.putPolicies(table)
}

func (c *command) alterPolicy(stmt *pg_query.AlterPolicyStmt) error {
	roles, err := c.policyRoles(stmt.Roles)
	if err != nil {
		return err
	}
	table, err := c.openPolicyTable(stmt.Table)
	if err != nil {
		return err
	}
	i := table.FindPolicy(stmt.PolicyName)
	if i < 0 {
		return undefinedPolicy(table, stmt.PolicyName)
	}
	p := &table.Policies[i]
	if roles != nil {
		p.Roles = roles
	}
	if err := cmp.Or(c.setConditions(table, p, stmt.Qual, stmt.WithCheck),
		checkPolicyClauses(p.Command, stmt.Qual, stmt.WithCheck, "only USING expression allowed for SELECT, DELETE")); err != nil {
		return err
	}
	return c.putPolicies(table)
}

func (c *command) renamePolicy(stmt *pg_query.RenameStmt) error {
	table, err := c.openPolicyTable(stmt.Relation)
	switch {
	case err != nil:
		return err
	case table.FindPolicy(stmt.Newname) >= 0:
		return duplicatePolicy(table, stmt.Newname)
	case table.FindPolicy(stmt.Subname) < 0:
		return undefinedPolicy(table, stmt.Subname)
	}
	table.Policies[table.FindPolicy(stmt.Subname)].Name = stmt.Newname
	return c.putPolicies(table)
}

// dropPolicy is DROP POLICY. Nothing can depend on one.
func (c *command) dropPolicy(stmt *pg_query.DropStmt) error {
	table, spelled, name, err := c.lockHolderOfDropped(stmt)
	switch {
	case table == nil:
		return err
	case table.FindPolicy(name) >= 0:
		return c.removePolicy(table.Policies[table.FindPolicy(name)].OID)
	case stmt.MissingOk:
		return c.skip(true, pgerr.New(pgerr.UndefinedObject, `policy "%s" for relation "%s" does not exist`, name, spelled))
	}
	return undefinedPolicy(table, name)
}

// removePolicy drops a policy of a locked table, unless it has gone.
func (c *command) removePolicy(oid types.OID) error {
	table, _ := c.snapshot().Policy(oid)
	if table == nil {
		return nil
	}
	table = table.Clone()
	table.Policies = slices.DeleteFunc(table.Policies, func(p catalog.Policy) bool { return p.OID == oid })
	return c.editor.Put(table)
}

func undefinedPolicy(table *catalog.Relation, name string) error {
	return pgerr.New(pgerr.UndefinedObject, `policy "%s" for table "%s" does not exist`, name, table.Name)
}

func duplicatePolicy(table *catalog.Relation, name string) error {
	return pgerr.New(pgerr.DuplicateObject, `policy "%s" for table "%s" already exists`, name, table.Name)
}

// checkPolicyClauses refuses a condition that a command has no use for.
func checkPolicyClauses(command catalog.PolicyCommand, using, check *pg_query.Node, needlessCheck string) error {
	switch {
	case check != nil && (command == catalog.ForSelect || command == catalog.ForDelete):
		return pgerr.New(pgerr.SyntaxError, "%s", needlessCheck)
	case using != nil && command == catalog.ForInsert:
		return pgerr.New(pgerr.SyntaxError, "only WITH CHECK expression allowed for INSERT")
	}
	return nil
}

// openPolicyTable locks a table whose policies are to change, and returns a clone of it.
func (c *command) openPolicyTable(name *pg_query.RangeVar) (*catalog.Relation, error) {
	table, err := c.openAltered(name, storage.AccessExclusive, false)
	if err != nil {
		return nil, err
	}
	if table.Kind != catalog.KindTable {
		return nil, notA(catalog.KindTable, table)
	}
	return table.Clone(), nil
}

func (c *command) policyRoles(specs []*pg_query.Node) (roles []types.OID, err error) {
	for _, node := range specs {
		if node.GetRoleSpec().Roletype == pg_query.RoleSpecType_ROLESPEC_PUBLIC {
			if len(specs) > 1 {
				c.Warn(pgerr.New(pgerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC").WithHint("All roles are members of the PUBLIC role."))
			}
			return []types.OID{acl.Public}, nil
		}
		role, err := c.keepRole(node.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		roles = append(roles, role.OID)
	}
	return roles, nil
}

// setConditions gives a policy those that are not nil.
func (c *command) setConditions(table *catalog.Relation, p *catalog.Policy, using, check *pg_query.Node) (err error) {
	if using != nil {
		p.Using, err = binder.BindPolicyCondition(c.Binder, using, table)
	}
	if check != nil && err == nil {
		p.Check, err = binder.BindPolicyCondition(c.Binder, check, table)
	}
	if err == nil {
		p.Uses, err = binder.PolicyUses(c.Binder, p, table.OID)
	}
	return err
}

func (c *command) putPolicies(table *catalog.Relation) error {
	slices.SortFunc(table.Policies, func(a, b catalog.Policy) int { return strings.Compare(a.Name, b.Name) })
	return c.editor.Put(table)
}

func (c *command) describePolicy(table *catalog.Relation, p *catalog.Policy) string {
	return "policy " + p.Name + " on " + c.describe(table)
}

// oldestFirst lists a table's policies in the order in which PostgreSQL reports dependents.
func oldestFirst(table *catalog.Relation) []catalog.Policy {
	return slices.SortedFunc(slices.Values(table.Policies), func(a, b catalog.Policy) int { return cmp.Compare(a.OID, b.OID) })
}

// removePoliciesUsing is removeParts for policies.
func (c *command) removePoliciesUsing(table *catalog.Relation, object types.OID) (parts []string) {
	uses := func(p catalog.Policy) bool { return slices.Contains(p.Uses, object) }
	for _, p := range oldestFirst(table) {
		if uses(p) {
			parts = append(parts, c.describePolicy(table, &p))
		}
	}
	table.Policies = slices.DeleteFunc(table.Policies, uses)
	return parts
}

// policiesReading lists the policies, of any table, that name a column.
func (c *command) policiesReading(relation types.OID, column int) (found []types.OID, err error) {
	stored := c.snapshot().Relation(relation)
	if column >= len(stored.Columns) {
		return nil, nil
	}
	for _, table := range slices.AppendSeq([]*catalog.Relation{stored}, c.snapshot().Dependents(relation)) {
		for _, p := range oldestFirst(table) {
			conditions, err := binder.ExaminePolicy(c.Binder, &p)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(conditions, func(stmt *query.Statement) bool { return query.Reads(stmt, relation, column) }) {
				found = append(found, p.OID)
			}
		}
	}
	return found, nil
}

// addPoliciesReading takes in the policies that name a column which is being dropped.
func (d *deletion) addPoliciesReading(relation types.OID, column int, cause string) error {
	found, err := d.policiesReading(relation, column)
	for _, oid := range slices.Backward(found) {
		table, p := d.snapshot().Policy(oid)
		if table == nil { // It was dropped during the wait for another's table.
			continue
		}
		if _, err := d.lockOID(table.OID, storage.AccessExclusive); err != nil {
			return err
		}
		d.cascades = append(d.cascades, cascade{object: d.describePolicy(table, p), cause: cause})
		d.steps = append(d.steps, func() error { return d.removePolicy(oid) })
	}
	return err
}

// checkNoPolicyReads keeps the type of a column that a policy names.
func (c *command) checkNoPolicyReads(table *catalog.Relation, column int) error {
	found, err := c.policiesReading(table.OID, column)
	if len(found) == 0 {
		return err
	}
	return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used in a policy definition").
		WithDetail(`%s depends on column "%s"`, c.describePolicy(c.snapshot().Policy(found[0])), table.Columns[column].Name)
}

// dropFromPolicies takes some roles from the policies that name them, and drops those that are then for nobody.
func (c *command) dropFromPolicies(roles []types.OID) error {
	dropped := func(role types.OID) bool { return slices.Contains(roles, role) }
	for listed := range catalog.All[*catalog.Relation](c.snapshot()) {
		if !slices.ContainsFunc(listed.Policies, func(p catalog.Policy) bool { return slices.ContainsFunc(p.Roles, dropped) }) {
			continue
		}
		table, err := c.lockOID(listed.OID, storage.AccessExclusive)
		if table != nil {
			table = table.Clone()
			for i, p := range table.Policies {
				table.Policies[i].Roles = slices.DeleteFunc(slices.Clone(p.Roles), dropped)
			}
			table.Policies = slices.DeleteFunc(table.Policies, func(p catalog.Policy) bool { return len(p.Roles) == 0 })
			err = c.editor.Put(table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
