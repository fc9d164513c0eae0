package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// findColumn returns the place of a column to which something is to be done.
func (a *alteration) findColumn(name, verb string) (int, error) {
	if i := a.table.FindColumn(name); i >= 0 {
		return i, nil
	}
	return 0, cmp.Or(checkNotSystemColumn(a.table, name, verb), undefinedColumn(a.table, name))
}

func (a *alteration) alterColumn(action *pg_query.AlterTableCmd) error {
	i, err := a.findColumn(action.Name, "alter")
	if err != nil {
		return err
	}
	column := &a.table.Columns[i]
	switch action.Subtype {
	case pg_query.AlterTableType_AT_AlterColumnType:
		return a.setType(i, action.Def.GetColumnDef())
	case pg_query.AlterTableType_AT_ColumnDefault:
		return a.changeDefault(column, action.Def)
	case pg_query.AlterTableType_AT_AddIdentity:
		return a.makeIdentity(i, action.Def.GetConstraint())
	case pg_query.AlterTableType_AT_SetIdentity:
		return a.setIdentity(column, action.Def.GetList().Items)
	case pg_query.AlterTableType_AT_DropIdentity:
		return a.dropIdentity(column, action.MissingOk)
	case pg_query.AlterTableType_AT_DropExpression:
		return a.dropExpression(column, action.MissingOk)
	case pg_query.AlterTableType_AT_SetOptions:
		return a.setColumnOptions(column, action.Def.GetList().Items)
	case pg_query.AlterTableType_AT_ResetOptions:
		column.Options, err = resetParameters(column.Options, action.Def.GetList().Items)
	case pg_query.AlterTableType_AT_SetStorage:
		return setStrategy(column, action.Def.GetString_().GetSval())
	case pg_query.AlterTableType_AT_SetCompression:
		if def := action.Def.GetColumnDef(); def != nil {
			return a.setCompression(column, def.Compression, def.Fdwoptions)
		}
		return a.setCompression(column, action.Def.GetString_().GetSval(), nil)
	case pg_query.AlterTableType_AT_SetNotNull:
		column.NotNull = true
	default:
		column.NotNull, err = false, a.checkMayBeNull(i)
	}
	return err
}

func (a *alteration) appendColumn(def *pg_query.ColumnDef, ifNotExists bool) error {
	if a.table.FindColumn(def.Colname) >= 0 {
		return a.skip(ifNotExists, duplicateColumn(a.table, def.Colname))
	}
	i := len(a.table.Columns)
	if err := a.defineColumn(&a.tableDefinition, def); err != nil {
		return err
	}
	return a.fillColumn(i)
}

// fillColumn binds the default of a column that has just been added, and notes what the rows get there.
func (a *alteration) fillColumn(i int) error {
	column := &a.table.Columns[i]
	if err := checkColumn(a.table, i); err != nil {
		return err
	}
	if column.Generated {
		return a.appendGenerated(i, a.defaults[len(a.defaults)-1])
	}
	if err := a.setDefault(column, a.defaults[len(a.defaults)-1]); err != nil {
		return err
	}
	value, err := binder.ColumnDefault(a.Binder, *column)
	if a.values[i] = value; err != nil || expr.VolatilityOf(value) == expr.Volatile {
		return err
	}
	constant, err := expr.Evaluate(a.Env, value)
	a.values[i] = &expr.Const{Typed: expr.TypeOf(value), Value: constant}
	return err
}

// dropColumn leaves the column in its place, under a name that nothing finds.
func (a *alteration) dropColumn(action *pg_query.AlterTableCmd) error {
	i, err := a.findColumn(action.Name, "drop")
	if pgerr.Is(err, pgerr.UndefinedColumn) {
		return a.skip(action.MissingOk, pgerr.From(err))
	} else if err != nil {
		return err
	}
	generated, err := a.dropGeneratedFrom(i, action.Behavior)
	if err != nil {
		return err
	}
	views, err := a.viewsReading(a.table, i)
	if err != nil {
		return err
	}
	functions, err := a.functionsReading(a.table, i)
	if err != nil {
		return err
	}
	column, key := &a.table.Columns[i], a.table.PrimaryKey()
	description, keyDescription := a.describeColumn(a.table, *column), ""
	if key != nil && slices.Contains(a.snapshot().Relation(key.Index).Index.Inputs(), i) {
		keyDescription = a.describeConstraint(a.table, key)
	}
	d := a.newDeletion()
	d.cascades = generated
	if err := d.addChecksSelecting(a.table.OID, i, description); err != nil {
		return err
	}
	d.addTriggersReading(a.table, i, description)
	if err := d.addPoliciesReading(a.table.OID, i, description); err != nil {
		return err
	}
	for _, listing := range slices.Backward(a.listingsReading(a.table, i)) {
		d.addListing(listing, 0, description)
	}
	*column = catalog.Column{
		Name: fmt.Sprintf("........pg.dropped.%d........", i+1), Type: column.Type, Typmod: column.Typmod, Strategy: column.Strategy, Dropped: true,
	}
	a.table.Constraints = slices.DeleteFunc(a.table.Constraints, func(c catalog.Constraint) bool {
		return slices.Contains(c.Columns, i) || c.Index != 0 && slices.Contains(a.snapshot().Relation(c.Index).Index.Inputs(), i)
	})
	a.table.Statistics = slices.DeleteFunc(a.table.Statistics, func(x catalog.Statistics) bool { return slices.Contains(x.Columns, i) })
	dependents := slices.DeleteFunc(slices.Collect(a.snapshot().Dependents(a.table.OID)), func(r *catalog.Relation) bool {
		goes := r.Sequence != nil && r.Sequence.Column == i || r.Index != nil && r.Index.Table == a.table.OID && slices.Contains(r.Index.Inputs(), i) || slices.Contains(views, r.OID)
		return !goes
	})
	if len(dependents)+len(functions)+len(d.cascades) == 0 {
		return nil
	}
	if err := a.putTable(a.table); err != nil {
		return err
	}
	for _, f := range slices.Backward(functions) {
		if err := d.addDependent(f.OID, a.table, description); err != nil {
			return err
		}
	}
	for _, dependent := range slices.Backward(dependents) {
		d.targets[dependent.OID] = dependent.Sequence != nil
		if err := d.addDependent(dependent.OID, a.table, description); err != nil {
			return err
		}
	}
	return a.runDeletion(d, description, keyDescription, action.Behavior)
}

func hasKey(index *catalog.Relation, column int) bool {
	return slices.ContainsFunc(index.Index.Keys, func(key catalog.IndexKey) bool { return key.Column == column })
}

func (a *alteration) setType(i int, def *pg_query.ColumnDef) error {
	if err := cmp.Or(a.checkRetypable(i, def.RawDefault), a.checkNoTriggerReads(a.table, i), a.checkNoPolicyReads(a.table, i), a.checkNoListingReads(a.table, i)); err != nil {
		return err
	}
	t, err := binder.BindType(a.Binder, def.TypeName)
	if err != nil {
		return err
	}
	column := &a.table.Columns[i]
	if was := a.old.Columns[i]; column.Type != was.Type || column.Typmod != was.Typmod {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, column.Name)
	}
	column.Type, column.Typmod, column.Strategy = t.Typ, t.Mod, catalog.DefaultStrategy(t.Typ)
	column.Compression, column.CompressionOptions = "", nil
	if column.Collation, err = binder.BindCollation(a.Binder, def.CollClause, t.Typ); err != nil {
		return err
	}
	if err := checkColumn(a.table, i); err != nil {
		return err
	}
	if a.values[i], err = binder.BindConversion(a.Binder, a.old, *column, def.RawDefault); err != nil {
		return err
	}
	if column.Default != "" {
		converted, err := binder.RebindDefault(a.Binder, a.table, *column)
		if err != nil {
			return err
		}
		column.Default = converted.SQL
	}
	if column.Identity != 0 {
		if err := checkIdentityType(column.Type); err != nil {
			return err
		}
		if err := a.changeIdentitySequence(column, sequenceOptions{as: column.Type}); err != nil {
			return err
		}
	}
	return a.checkUnread(i)
}

// checkUnread refuses to change the type of a column that stored queries read.
func (a *alteration) checkUnread(i int) error {
	column := &a.table.Columns[i]
	if functions, err := a.functionsReading(a.table, i); err != nil {
		return err
	} else if len(functions) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a function or procedure").
			WithDetail(`%s depends on column "%s"`, a.describe(functions[0]), column.Name)
	}
	views, err := a.viewsReading(a.table, i)
	if len(views) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
			WithDetail(`rule _RETURN on %s depends on column "%s"`, a.describe(a.snapshot().Relation(views[0])), column.Name)
	}
	return err
}

// retyped reports whether the statement sets the type of one of the table's columns.
func (a *alteration) retyped(column int) bool {
	return column < len(a.old.Columns) && a.values[column] != nil
}

// keepsValues reports whether a column's stored values are those of its new type as they stand.
func (a *alteration) keepsValues(column int) bool {
	e := a.values[column]
	for source := a.relabelled(e); source != nil; source = a.relabelled(e) {
		e = source
	}
	read, ok := e.(*expr.Column)
	return ok && int(read.ID) == column && a.old.Columns[column].Layout() == a.table.Columns[column].Layout()
}

// relabelled returns the operand of a cast that changes no value and rejects none, or else nil.
func (a *alteration) relabelled(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok && cast.Method == expr.Relabel {
		return cast.Arg
	}
	call, ok := e.(*expr.Call)
	if !ok || call.Syntax != expr.ImplicitCastSyntax && call.Syntax != expr.ExplicitCastSyntax {
		return nil
	}
	from := call.Args[0]
	if from.Type() == call.Typ && widens(call.Typ, from.Typmod(), call.Mod) ||
		isTimestamp(from.Type()) && isTimestamp(call.Typ) && from.Type() != call.Typ && a.Env.Style.Zone.String() == "UTC" {
		return from
	}
	return nil
}

func isTimestamp(t *types.Type) bool { return t == types.Timestamp || t == types.Timestamptz }

// widens reports whether one modifier of a type admits, unchanged, every value that another does.
func widens(t *types.Type, from, to int32) bool {
	const maxTimePrecision = 6
	switch t {
	case types.Varchar:
		return from != types.NoTypmod && to >= from
	case types.Time, types.Timetz, types.Timestamp, types.Timestamptz:
		return to == maxTimePrecision || from != types.NoTypmod && to >= from
	case types.Numeric:
		oldPrecision, oldScale, bounded := types.NumericTypmod(from)
		precision, scale, _ := types.NumericTypmod(to)
		return bounded && scale == oldScale && precision >= oldPrecision
	}
	return false
}

// keepsKeys reports whether index entries for unchanged values of one type are right for another.
func keepsKeys(from, to *types.Type) bool {
	isText := func(t *types.Type) bool { return t == types.Text || t == types.Varchar }
	return from == to || isText(from) && isText(to) || isTimestamp(from) && isTimestamp(to)
}
