package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/foreignkey"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// alterLockMode is the lock that ALTER TABLE needs for its actions.
func alterLockMode(actions []*pg_query.Node) storage.LockMode {
	mode := storage.ShareUpdateExclusive
	for _, node := range actions {
		switch action := node.GetAlterTableCmd(); {
		case action.Subtype == pg_query.AlterTableType_AT_AttachPartition, action.Subtype == pg_query.AlterTableType_AT_DetachPartitionFinalize:
		case action.Def.GetPartitionCmd().GetConcurrent():
		case action.Subtype == pg_query.AlterTableType_AT_ValidateConstraint:
		case action.Subtype == pg_query.AlterTableType_AT_SetStatistics:
		case action.Subtype == pg_query.AlterTableType_AT_SetOptions, action.Subtype == pg_query.AlterTableType_AT_ResetOptions:
		case action.Subtype == pg_query.AlterTableType_AT_ClusterOn, action.Subtype == pg_query.AlterTableType_AT_DropCluster:
		case action.Subtype == pg_query.AlterTableType_AT_SetRelOptions, action.Subtype == pg_query.AlterTableType_AT_ResetRelOptions:
		case setsFiring(action), action.Subtype == pg_query.AlterTableType_AT_AddConstraint && action.Def.GetConstraint().Contype == pg_query.ConstrType_CONSTR_FOREIGN:
			mode = storage.ShareRowExclusive
		default:
			return storage.AccessExclusive
		}
	}
	return mode
}

func undefinedConstraint(table *catalog.Relation, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Name)
}

// alterConstraint is ALTER CONSTRAINT.
func (a *alteration) alterConstraint(written *pg_query.Constraint) error {
	constraint := a.table.FindConstraint(constraintNamed(written.Conname))
	switch {
	case constraint == nil:
		return undefinedConstraint(a.table, written.Conname)
	case constraint.Kind != catalog.ForeignKey:
		return pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, constraint.Name, a.table.Name)
	}
	constraint.Reference = new(*constraint.Reference)
	constraint.Reference.Deferrable, constraint.Reference.InitiallyDeferred = written.Deferrable, written.Initdeferred
	return nil
}

// markValid is VALIDATE CONSTRAINT, short of checking the rows.
func (a *alteration) markValid(name string) error {
	constraint := a.table.FindConstraint(constraintNamed(name))
	switch {
	case constraint == nil:
		return undefinedConstraint(a.table, name)
	case constraint.Index != 0 || constraint.Kind == catalog.ConstraintTrigger:
		return pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key or check constraint`, name, a.table.Name)
	case constraint.Kind == catalog.Check || !constraint.Reference.NotValid:
		return nil
	}
	constraint.Reference = new(*constraint.Reference)
	constraint.Reference.NotValid = false
	_, err := a.lockOID(constraint.Reference.Table, storage.RowShare)
	return cmp.Or(err, a.putTable(a.table))
}

// finishForeignKeys adds the new foreign keys to the stored table, and checks the rows against all
// from or to it that they are not known to meet.
func (a *alteration) finishForeignKeys() error {
	for _, k := range a.foreignKeys {
		if err := a.addForeignKey(a.table, k); err != nil {
			return err
		}
	}
	for _, name := range a.validated {
		if err := a.markValid(name); err != nil {
			return err
		}
	}
	table := a.snapshot().Relation(a.table.OID)
	incoming := slices.DeleteFunc(a.snapshot().ReferencesTo(table), func(link catalog.Link) bool { return link.From.OID == table.OID })
	for _, link := range append(table.ForeignKeys(), incoming...) {
		if err := a.review(link); err != nil {
			return err
		}
	}
	return nil
}

// review checks that a foreign key from or to the table still holds.
func (a *alteration) review(link catalog.Link) error {
	var columns []int // those of the table that it compares
	other, doubtful := link.From.OID, false
	if link.From.OID == a.table.OID {
		was := a.old.FindConstraint(func(old catalog.Constraint) bool { return old.OID == link.OID })
		columns, other, doubtful = link.Columns, link.Reference.Table, was == nil || was.Reference.NotValid
	}
	if link.Reference.Table == a.table.OID {
		columns = slices.Concat(columns, link.Reference.Columns)
	}
	if err := a.checkPersistence(link, other); err != nil {
		return err
	}
	if slices.ContainsFunc(columns, a.retyped) {
		if _, err := a.lockOID(other, storage.AccessExclusive); err != nil {
			return err
		}
		link.From, link.Constraint = a.snapshot().Constraint(link.OID)
		if err := a.checkKeyTypes(link); err != nil {
			return err
		}
		doubtful = true
	}
	if !doubtful || link.Reference.NotValid {
		return nil
	}
	if a.doubtedKeys != nil {
		*a.doubtedKeys = append(*a.doubtedKeys, link.OID)
		return nil
	}
	enforcer := foreignkey.Enforcer{Session: keySession{a.command}}
	return enforcer.Validate(a.access(), link.OID)
}

// keySession is a command as foreign keys see it.
type keySession struct{ c *command }

func (s keySession) Catalog() *catalog.Snapshot { return s.c.snapshot() }
func (s keySession) Binder() *binder.Context    { return s.c.Binder }

// checkPersistence keeps a crash from emptying a table to which one that it spares refers.
func (a *alteration) checkPersistence(link catalog.Link, other types.OID) error {
	if !a.snapshot().Relation(link.Reference.Table).Unlogged || link.From.Unlogged {
		return nil
	}
	message := `could not change table "%s" to logged because it references unlogged table "%s"`
	if a.table.Unlogged {
		message = `could not change table "%s" to unlogged because it references logged table "%s"`
	}
	err := pgerr.New(pgerr.InvalidTableDefinition, message, a.table.Name, a.snapshot().Relation(other).Name)
	err.Schema, err.Table, err.Constraint = a.snapshot().Schema(a.table.Schema).Name, a.table.Name, link.Name
	return err
}
