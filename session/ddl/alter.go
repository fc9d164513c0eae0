package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
)

// alteration is an ALTER TABLE being run. Its actions change the definition, and finish then deals
// with the rows once for all of them.
type alteration struct {
	*command
	tableDefinition
	old *catalog.Relation
	// values has, for each column that is added or given a type, what an existing row gets there.
	values    map[int]expr.Expr
	validated []string       // the constraints of VALIDATE CONSTRAINT
	later     []func() error // the actions that may need an index or a constraint which the statement adds
	moved     bool           // by SET TABLESPACE
}

func (c *command) alterTable(stmt *pg_query.AlterTableStmt) error {
	kind, built := relationKinds[stmt.Objtype]
	if stmt.Objtype == pg_query.ObjectType_OBJECT_TYPE {
		kind = catalog.KindComposite
	} else if !built {
		return pgerr.Unsupported("ALTER %s", objectWords(stmt.Objtype))
	}
	if err := c.lockTableOfIndex(stmt.Relation, alterLockMode(stmt.Cmds)); err != nil {
		return err
	}
	table, err := c.openAltered(stmt.Relation, alterLockMode(stmt.Cmds), stmt.MissingOk)
	switch {
	case table == nil:
		return err
	case kind != catalog.KindTable && kind != table.Kind:
		return notA(kind, table)
	case kind != catalog.KindComposite && table.Kind == catalog.KindComposite:
		return errIsComposite(table)
	}
	actions := make([]*pg_query.AlterTableCmd, len(stmt.Cmds))
	for i, node := range stmt.Cmds {
		actions[i] = node.GetAlterTableCmd()
	}
	if err := checkSuitTypedTable(table, actions); err != nil {
		return err
	}
	if err := c.setFirings(table, actions, !stmt.Relation.Inh); err != nil {
		return err
	}
	if table, actions = c.snapshot().Relation(table.OID), slices.DeleteFunc(slices.DeleteFunc(actions, setsFiring), changesOwner); len(actions) > 0 {
		slices.SortStableFunc(actions, func(x, y *pg_query.AlterTableCmd) int { return cmp.Compare(passOf(x), passOf(y)) })
		if err := c.alterFamily(table, actions, !stmt.Relation.Inh && stmt.Objtype == pg_query.ObjectType_OBJECT_TABLE, alterLockMode(stmt.Cmds)); err != nil {
			return err
		}
	}
	return c.changeRelationOwner(table.OID, stmt.Cmds)
}

// alter applies actions, which are in order, to a locked relation.
func (c *command) alter(table *catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	if table.Kind == catalog.KindComposite {
		return c.alterComposite(table, actions)
	}
	if table.Kind != catalog.KindTable {
		return c.alterOther(table, actions)
	}
	if err := c.checkNoPendingEvents("ALTER TABLE", table); err != nil {
		return err
	}
	a := &alteration{command: c, tableDefinition: tableDefinition{table: table.Clone()}, old: table, values: map[int]expr.Expr{}}
	for _, action := range actions {
		if err := a.apply(action); err != nil {
			return err
		}
	}
	if err := a.finish(); err != nil {
		return err
	}
	return a.reshapeRowType()
}

// openAltered finds and locks the relation of an ALTER, which the current user must own. It returns nil if IF EXISTS finds none.
func (c *command) openAltered(name *pg_query.RangeVar, mode storage.LockMode, ifExists bool) (*catalog.Relation, error) {
	switch relation, err := c.owning().lockRelation(name, mode); {
	case err != nil:
		return nil, err
	case relation == nil && ifExists:
		return nil, c.skip(true, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name.Relname))
	case relation == nil:
		return nil, c.undefinedRelation(name, "relation", written(name))
	case catalog.Pinned(relation.OID):
		return nil, checkNotSystem(relation)
	case c.snapshot().IsOthersTemporary(relation):
		return nil, c.checkOwn("alter", relation)
	default:
		return relation, nil
	}
}

// passOf orders actions as PostgreSQL does, whatever order they were written in.
func passOf(action *pg_query.AlterTableCmd) int {
	const drops, retypes, additions, others, identities, identityOptions = 0, 1, 2, 3, 4, 5
	switch action.Subtype {
	case pg_query.AlterTableType_AT_DropColumn, pg_query.AlterTableType_AT_DropConstraint, pg_query.AlterTableType_AT_DropNotNull,
		pg_query.AlterTableType_AT_DropIdentity, pg_query.AlterTableType_AT_DropExpression:
		return drops
	case pg_query.AlterTableType_AT_ColumnDefault:
		if action.Def == nil {
			return drops
		}
	case pg_query.AlterTableType_AT_AlterColumnType:
		return retypes
	case pg_query.AlterTableType_AT_AddColumn:
		return additions
	case pg_query.AlterTableType_AT_AddIdentity:
		return identities
	case pg_query.AlterTableType_AT_SetIdentity:
		return identityOptions
	}
	return others
}

func actionWords(action *pg_query.AlterTableCmd) string {
	return sqlWords(strings.TrimPrefix(action.Subtype.String(), "AT_"))
}

func (a *alteration) apply(action *pg_query.AlterTableCmd) (err error) {
	switch action.Subtype {
	case pg_query.AlterTableType_AT_AddColumn:
		return a.appendColumn(action.Def.GetColumnDef(), action.MissingOk)
	case pg_query.AlterTableType_AT_DropColumn:
		return a.dropColumn(action)
	case pg_query.AlterTableType_AT_AddConstraint:
		constraint := action.Def.GetConstraint()
		return a.addConstraint(constraint, words(constraint.Keys))
	case pg_query.AlterTableType_AT_DropConstraint:
		return a.dropConstraint(action)
	case pg_query.AlterTableType_AT_AlterConstraint:
		return a.alterConstraint(action.Def.GetConstraint())
	case pg_query.AlterTableType_AT_ValidateConstraint:
		a.validated = append(a.validated, action.Name)
		return nil
	case pg_query.AlterTableType_AT_SetLogged, pg_query.AlterTableType_AT_SetUnLogged:
		if err := a.checkNotTemporary(a.table); err != nil {
			return err
		}
		if a.table.Unlogged != a.old.Unlogged {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot change persistence setting twice")
		}
		a.table.Unlogged = action.Subtype == pg_query.AlterTableType_AT_SetUnLogged
		return a.checkUnlisted(a.table)
	case pg_query.AlterTableType_AT_SetRelOptions:
		a.table.Options, err = setParameters(a.table.Options, action.Def.GetList().Items, parametersOf(a.table))
		return err
	case pg_query.AlterTableType_AT_ResetRelOptions:
		a.table.Options, err = resetParameters(a.table.Options, action.Def.GetList().Items)
		return err
	case pg_query.AlterTableType_AT_ColumnDefault, pg_query.AlterTableType_AT_SetNotNull, pg_query.AlterTableType_AT_DropNotNull,
		pg_query.AlterTableType_AT_SetStorage, pg_query.AlterTableType_AT_SetCompression, pg_query.AlterTableType_AT_AlterColumnType,
		pg_query.AlterTableType_AT_AddIdentity, pg_query.AlterTableType_AT_SetIdentity, pg_query.AlterTableType_AT_DropIdentity,
		pg_query.AlterTableType_AT_DropExpression, pg_query.AlterTableType_AT_SetOptions, pg_query.AlterTableType_AT_ResetOptions:
		return a.alterColumn(action)
	case pg_query.AlterTableType_AT_SetStatistics:
		return a.setStatistics(action)
	case pg_query.AlterTableType_AT_ClusterOn, pg_query.AlterTableType_AT_DropCluster:
		a.later = append(a.later, func() error { return a.setClusteredOn(action.Name) })
		return nil
	case pg_query.AlterTableType_AT_ReplicaIdentity:
		a.later = append(a.later, func() error { return a.setReplicaIdentity(action.Def.GetReplicaIdentityStmt()) })
		return nil
	case pg_query.AlterTableType_AT_EnableRowSecurity, pg_query.AlterTableType_AT_DisableRowSecurity:
		a.table.RowSecurity = action.Subtype == pg_query.AlterTableType_AT_EnableRowSecurity
		return nil
	case pg_query.AlterTableType_AT_ForceRowSecurity, pg_query.AlterTableType_AT_NoForceRowSecurity:
		a.table.ForceRowSecurity = action.Subtype == pg_query.AlterTableType_AT_ForceRowSecurity
		return nil
	case pg_query.AlterTableType_AT_AddInherit:
		a.later = append(a.later, func() error { return a.addParent(action.Def.GetRangeVar()) })
		return nil
	case pg_query.AlterTableType_AT_DropInherit:
		a.later = append(a.later, func() error { return a.dropParent(action.Def.GetRangeVar()) })
		return nil
	case pg_query.AlterTableType_AT_AddOf:
		return a.setOfType(action.Def.GetTypeName())
	case pg_query.AlterTableType_AT_DropOf:
		return a.dropOfType()
	case pg_query.AlterTableType_AT_SetTableSpace:
		return a.setTablespace(action.Name)
	case pg_query.AlterTableType_AT_SetAccessMethod: // There is only one.
		return a.checkMethod(action.Name, catalog.TableMethod)
	case pg_query.AlterTableType_AT_DropOids:
		return nil
	}
	return pgerr.Unsupported("ALTER TABLE %s", actionWords(action))
}

func (a *alteration) dropConstraint(action *pg_query.AlterTableCmd) error {
	i := slices.IndexFunc(a.table.Constraints, constraintNamed(action.Name))
	if i < 0 {
		return a.skip(action.MissingOk, undefinedConstraint(a.table, action.Name))
	}
	constraint := a.table.Constraints[i]
	if t := a.table.TriggerOf(&constraint); t != nil {
		return a.errRequiredByTrigger(a.describeConstraint(a.table, &constraint), a.table, t)
	}
	a.table.Constraints = slices.Delete(a.table.Constraints, i, i+1)
	if constraint.Kind == catalog.ForeignKey {
		return a.checkNoPendingEvents("ALTER TABLE", a.snapshot().Relation(constraint.Reference.Table))
	}
	if constraint.Kind == catalog.Check {
		return nil
	}
	d, description, keyDescription := a.newDeletion(), a.describeConstraint(a.table, &constraint), ""
	if d.targets[constraint.Index] = true; constraint.Kind == catalog.PrimaryKey {
		keyDescription = description
	}
	if err := cmp.Or(a.putTable(a.table), d.addDependent(constraint.Index, a.table, description)); err != nil {
		return err
	}
	return a.runDeletion(d, description, keyDescription, action.Behavior)
}

// runDeletion drops what depended on a part that the stored table has just lost. If its primary key
// went too, key describes that.
func (a *alteration) runDeletion(d *deletion, part, key string, behavior pg_query.DropBehavior) error {
	if key != "" {
		if err := d.addViewsNeedingKey(a.table, key); err != nil {
			return err
		}
	}
	err := d.run(part, behavior)
	a.table = a.snapshot().Relation(a.table.OID).Clone()
	return err
}

// finish changes the rows, adds the new constraints, stores the table and checks the rows.
func (a *alteration) finish() error {
	if err := a.retypeChecks(); err != nil {
		return err
	}
	if err := a.changeRows(); err != nil {
		return err
	}
	for _, k := range a.keys {
		if k.Indexname != "" {
			if err := a.adoptIndex(k); err != nil {
				return err
			}
			continue
		}
		for _, name := range k.columns {
			if k.primary() && a.table.FindColumn(name) < 0 {
				return undefinedColumn(a.table, name)
			}
		}
		if err := k.checkColumns(a.table); err != nil {
			return err
		}
		if err := a.addKey(a.table, k); err != nil {
			return err
		}
	}
	for _, check := range a.checks {
		if err := a.addCheck(a.table, check); err != nil {
			return err
		}
	}
	for _, name := range a.validated {
		if constraint := a.table.FindConstraint(constraintNamed(name)); constraint != nil {
			constraint.NotValid = false
		}
	}
	if err := cmp.Or(a.runLater(), a.putTable(a.table), a.ownSerials(&a.tableDefinition)); err != nil {
		return err
	}
	if err := a.validate(); err != nil {
		return err
	}
	if err := a.finishForeignKeys(); err != nil || a.table.Unlogged == a.old.Unlogged {
		return err
	}
	return a.eachOwnedSequence(a.table, func(sequence *catalog.Relation) error { return a.setSequenceUnlogged(sequence, a.table.Unlogged) })
}

func (a *alteration) runLater() error {
	for _, action := range a.later {
		if err := action(); err != nil {
			return err
		}
	}
	return nil
}

// retypeChecks binds again the checks that read a column whose type has changed.
func (a *alteration) retypeChecks() error {
	for i, check := range a.table.Constraints {
		if check.Kind != catalog.Check || !slices.ContainsFunc(check.Columns, a.retyped) {
			continue
		}
		rebound, err := binder.RebindCheck(a.Binder, check.Check, a.table, a.table)
		if err != nil {
			return err
		}
		a.table.Constraints[i].Check = rebound.SQL
	}
	return nil
}
