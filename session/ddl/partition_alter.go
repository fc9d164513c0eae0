package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/foreignkey"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// ALTER TABLE changes the parent first. Its descendants then repeat the actions on columns, and are
// brought in line with whatever constraints and indexes it has come to have.

// repeated has the actions that descendants repeat.
var repeated = map[pg_query.AlterTableType]bool{
	pg_query.AlterTableType_AT_AddColumn: true, pg_query.AlterTableType_AT_DropColumn: true,
	pg_query.AlterTableType_AT_AlterColumnType: true, pg_query.AlterTableType_AT_ColumnDefault: true,
	pg_query.AlterTableType_AT_DropNotNull: true, pg_query.AlterTableType_AT_DropExpression: true,
	pg_query.AlterTableType_AT_SetStatistics: true, pg_query.AlterTableType_AT_SetStorage: true,
}

// alterFamily is alter for the relation that a statement names, which it has locked in a mode.
func (c *command) alterFamily(table *catalog.Relation, actions []*pg_query.AlterTableCmd, only bool, mode storage.LockMode) error {
	if len(actions) == 1 && actions[0].Def.GetPartitionCmd() != nil {
		return c.changeMembership(table, actions[0])
	}
	for _, action := range actions {
		if err := cmp.Or(c.checkSuitsPartition(table, action), c.checkSuitsHeir(table, action), c.checkSuitsParent(table, action, only)); err != nil {
			return err
		}
	}
	if table.Partitioning == nil {
		return c.alterWithHeirs(table, actions, only, mode)
	}
	family, err := c.lockFamily(table, mode)
	if err != nil {
		return err
	}
	for _, member := range family {
		if err := cmp.Or(c.checkOwner(member), checkSparesKey(member, actions)); err != nil {
			return err
		}
	}
	if err := c.releaseSequences(family[1:], actions); err != nil {
		return err
	}
	var doubted []types.OID
	c.doubtedKeys = &doubted
	defer func() { c.doubtedKeys = nil }()
	if err := c.alter(table, actions); err != nil {
		return err
	}
	if err := c.alterDescendants(family, actions, only); err != nil {
		return err
	}
	enforcer := foreignkey.Enforcer{Session: keySession{c}}
	for _, oid := range slices.Compact(slices.Sorted(slices.Values(doubted))) {
		if err := enforcer.Validate(c.access(), oid); err != nil {
			return err
		}
	}
	return nil
}

// releaseSequences takes from partitions the defaults of the columns that are to be dropped, which
// would otherwise keep their parent's serial columns from going.
func (c *command) releaseSequences(partitions []*catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	for _, action := range actions {
		for _, member := range partitions {
			i := member.FindColumn(action.Name)
			if action.Subtype != pg_query.AlterTableType_AT_DropColumn || i < 0 || member.Columns[i].Generated || len(member.Columns[i].DefaultUses) == 0 {
				continue
			}
			table := c.snapshot().Relation(member.OID).Clone()
			if err := cmp.Or(c.setDefault(&table.Columns[i], nil), c.putTable(table)); err != nil {
				return err
			}
		}
	}
	return nil
}

// alterDescendants is given the family as it was before the statement.
func (c *command) alterDescendants(family []*catalog.Relation, actions []*pg_query.AlterTableCmd, only bool) error {
	old, root := family[0], c.snapshot().Relation(family[0].OID)
	if err := checkHeritable(root); err != nil {
		return err
	}
	actions = slices.DeleteFunc(slices.Clone(actions), func(action *pg_query.AlterTableCmd) bool { return only || !repeated[action.Subtype] })
	for _, table := range family[1:] {
		parent := c.snapshot().Parent(table)
		if only && lacksNotNull(parent, table) {
			return errCheckForOnly().WithHint(notOnlyHint)
		}
		if err := c.alterPartition(parent, table.OID, actions); err != nil {
			return err
		}
	}
	for _, oid := range root.Indexes {
		if !slices.Contains(old.Indexes, oid) {
			if _, err := c.spreadIndex(c.snapshot().Relation(oid), only); err != nil {
				return err
			}
		}
	}
	return c.inheritForeignKeys(family[1:])
}

func lacksNotNull(parent, table *catalog.Relation) bool {
	return slices.ContainsFunc(liveColumns(parent), func(column catalog.Column) bool {
		return column.NotNull && !table.Columns[table.FindColumn(column.Name)].NotNull
	})
}

// alterPartition repeats actions on a locked partition, and gives it its parent's NOT NULLs and checks.
func (c *command) alterPartition(parent *catalog.Relation, oid types.OID, actions []*pg_query.AlterTableCmd) (err error) {
	table := c.snapshot().Relation(oid)
	if err := cmp.Or(c.Env.Interrupted(), c.checkNoPendingEvents("ALTER TABLE", table)); err != nil {
		return err
	}
	quiet := *c.Context
	quiet.Notice = func(*pgerr.Error) {} // The parent has said it.
	own := *c
	own.Context = &quiet
	a := &alteration{command: &own, tableDefinition: tableDefinition{table: table.Clone()}, old: table, values: map[int]expr.Expr{}}
	for _, action := range actions {
		if action.Subtype == pg_query.AlterTableType_AT_AddColumn {
			err = a.inheritColumn(parent.Columns[parent.FindColumn(action.Def.GetColumnDef().Colname)])
		} else {
			err = a.apply(action)
		}
		if err != nil {
			return err
		}
	}
	changed, err := a.inheritConstraints(parent)
	if err != nil || !changed && len(actions) == 0 {
		return err
	}
	if err := a.finish(); err != nil {
		return err
	}
	return a.reshapeRowType()
}

func (a *alteration) inheritColumn(source catalog.Column) (err error) {
	if a.table.FindColumn(source.Name) >= 0 {
		return nil
	}
	if source.Identity != 0 {
		return errIdentityForChildren()
	}
	var value *pg_query.Node
	if source.Default != "" {
		if value, err = parser.ParseExpr(source.Default); err != nil {
			return err
		}
	}
	a.table.Columns, a.defaults = append(a.table.Columns, inherited(source)), append(a.defaults, value)
	return a.fillColumn(len(a.table.Columns) - 1)
}

func errIdentityForChildren() error {
	return errUnlike("cannot recursively add identity column to table that has child tables")
}

// inheritConstraints brings NOT NULL and checks in line with the parent's, and drops the foreign keys that it has lost.
func (a *alteration) inheritConstraints(parent *catalog.Relation) (changed bool, err error) {
	table, before := a.table, len(a.table.Constraints)
	table.Constraints = slices.DeleteFunc(table.Constraints, func(k catalog.Constraint) bool {
		return k.Parent != 0 && (k.Kind == catalog.Check || k.Kind == catalog.ForeignKey) &&
			parent.FindConstraint(func(model catalog.Constraint) bool { return model.OID == k.Parent }) == nil
	})
	changed = len(table.Constraints) < before || lacksNotNull(parent, table)
	for _, column := range liveColumns(parent) {
		own := &table.Columns[table.FindColumn(column.Name)]
		own.NotNull = own.NotNull || column.NotNull
	}
	for _, model := range parent.Constraints {
		if model.Kind != catalog.Check {
			continue
		}
		if own := inheritedFrom(table, model); own == nil {
			changed, err = true, a.inheritCheck(parent, model)
		} else if own.NotValid && !model.NotValid {
			changed, own.NotValid = true, false
		}
		if err != nil {
			return false, err
		}
	}
	return changed, nil
}

func inheritedFrom(table *catalog.Relation, model catalog.Constraint) *catalog.Constraint {
	return table.FindConstraint(func(k catalog.Constraint) bool { return k.Parent == model.OID })
}

// inheritCheck adds a check, or takes one for it that has its name and says the same.
func (a *alteration) inheritCheck(parent *catalog.Relation, model catalog.Constraint) error {
	own := a.table.FindConstraint(constraintNamed(model.Name))
	if own == nil {
		model.Parent, model.Columns = model.OID, catalog.MapColumns(parent, a.table, model.Columns)
		return a.appendConstraint(a.table, model)
	}
	own.Parent = model.OID
	return checkStandsFor(own, model, a.table, "child table")
}

// inheritForeignKeys gives locked partitions, each listed after its parent, the foreign keys of that.
func (c *command) inheritForeignKeys(partitions []*catalog.Relation) error {
	for _, member := range partitions {
		parent := c.snapshot().Parent(c.snapshot().Relation(member.OID))
		for _, link := range parent.ForeignKeys() {
			if err := c.inheritForeignKey(link, c.snapshot().Relation(member.OID).Clone()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *command) inheritForeignKey(model catalog.Link, table *catalog.Relation) error {
	want := *model.Constraint
	want.Parent, want.Columns, want.Reference = model.OID, catalog.MapColumns(model.From, table, model.Columns), new(*model.Reference)
	want.Reference.SetColumns = catalog.MapColumns(model.From, table, model.Reference.SetColumns)
	own := inheritedFrom(table, *model.Constraint)
	if own != nil && sameReference(own.Reference, want.Reference) {
		return nil
	}
	referenced, err := c.lockOID(want.Reference.Table, storage.ShareRowExclusive)
	if err != nil {
		return err
	}
	if own = cmp.Or(own, table.FindConstraint(func(k catalog.Constraint) bool {
		return k.Kind == catalog.ForeignKey && k.Parent == 0 && slices.Equal(k.Columns, want.Columns) && sameReference(k.Reference, want.Reference)
	})); own != nil {
		own.Parent, own.Reference = want.Parent, want.Reference
		return c.putTable(table)
	}
	if hasConstraint(table, want.Name) {
		var columns []string
		for _, column := range want.Columns {
			columns = append(columns, table.Columns[column].Name)
		}
		for want.Name = range defaultNames(table.Name, columns, "fkey") {
			if !c.constraintExists(table, want.Name) {
				break
			}
		}
	}
	if _, err := c.lockFamily(referenced, storage.ShareRowExclusive); err != nil {
		return err
	}
	if err := cmp.Or(c.checkReferable(table, referenced), c.appendConstraint(table, want), c.putTable(table)); err != nil {
		return err
	}
	enforcer := foreignkey.Enforcer{Session: keySession{c}}
	return enforcer.Validate(c.access(), inheritedFrom(table, *model.Constraint).OID)
}

func sameReference(a, b *catalog.Reference) bool {
	return a.Table == b.Table && slices.Equal(a.Columns, b.Columns) && slices.Equal(a.SetColumns, b.SetColumns) &&
		a.OnUpdate == b.OnUpdate && a.OnDelete == b.OnDelete && a.MatchFull == b.MatchFull &&
		a.Deferrable == b.Deferrable && a.InitiallyDeferred == b.InitiallyDeferred && a.NotValid == b.NotValid
}
