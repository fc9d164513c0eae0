package sysviews

import (
	"cmp"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// definitionFuncs write objects back as SQL.
func definitionFuncs() expr.Family {
	of := func(id oid, proname string, f body, args ...*types.Type) *expr.Func {
		return stable(id, proname, f, types.Text, args...)
	}
	return expr.Family{Casts: []expr.CastRule{{Source: types.NodeTree, Target: types.Text}}, Funcs: []*expr.Func{
		of(1716, "pg_get_expr", getExpr, types.NodeTree, types.Oid),
		of(2509, "pg_get_expr", getExpr, types.NodeTree, types.Oid, types.Bool),
		of(1643, "pg_get_indexdef", ofRelation(getIndexDef), types.Oid),
		of(2507, "pg_get_indexdef", ofRelation(getIndexDef), types.Oid, types.Int4, types.Bool),
		stable(3789, "gin_clean_pending_list", cleanPendingList, types.Int8, types.Regclass).With(expr.Volatile),
		of(1387, "pg_get_constraintdef", getConstraintDef, types.Oid),
		of(2508, "pg_get_constraintdef", getConstraintDef, types.Oid, types.Bool),
		of(1641, "pg_get_viewdef", ofRelation(getViewDef), types.Oid),
		of(2506, "pg_get_viewdef", ofRelation(getViewDef), types.Oid, types.Bool),
		of(3159, "pg_get_viewdef", ofRelation(getWrappedViewDef), types.Oid, types.Int4),
		of(1640, "pg_get_viewdef", getViewDefByName, types.Text),
		of(2505, "pg_get_viewdef", getViewDefByName, types.Text, types.Bool),
		of(3537, "pg_describe_object", describeObject, types.Oid, types.Oid, types.Int4),
		of(1573, "pg_get_ruledef", ofRelation(getRuleDef), types.Oid),
		of(2504, "pg_get_ruledef", ofRelation(getRuleDef), types.Oid, types.Bool),
		of(3415, "pg_get_statisticsobjdef", ofStatistics(statisticsDefinition), types.Oid),
		of(6174, "pg_get_statisticsobjdef_columns", ofStatistics(statisticsColumns), types.Oid),
	}}
}

func binderContext(snapshot *catalog.Snapshot, style *types.Style) *binder.Context {
	return &binder.Context{Catalog: binder.Unlocked(snapshot), Registry: Registry(), Style: style}
}

func (s *source) bind(sql string) (*query.Statement, error) {
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, withoutPosition(err)
	}
	stmt, err := binder.Bind(binderContext(s.Snapshot, s.env.Style), parsed[0].Node)
	if err != nil {
		return nil, withoutPosition(err)
	}
	return stmt, nil
}

// expression prints a stored expression over a table, which may be nil, in the session's style.
func (s *source) expression(stored string, table *catalog.Relation, pretty bool) (string, error) {
	sql := "SELECT " + stored
	if table != nil {
		sql += " FROM " + relationName(s.Snapshot, table, true)
	}
	stmt, err := s.bind(sql)
	if err != nil {
		return "", err
	}
	printer := expr.Printer{Style: s.env.Style, Pretty: pretty, Indent: new(0), Column: func(id expr.ColumnID) string {
		if stmt.Columns[id].Whole != nil {
			return types.QuoteIdentifier(table.Name) + ".*"
		}
		return types.QuoteIdentifier(stmt.Columns[id].Name)
	}}
	var list []string // pg_index.indexprs has several
	for _, target := range stmt.Command.(*query.Select).Targets {
		list = append(list, printer.Print(target.Expr))
	}
	return strings.Join(list, ", "), nil
}

func getExpr(s *source, args []types.Value) (types.Value, error) {
	if isPartitionBound(args[0].Str) {
		return args[0], nil
	}
	if binder.IsPolicyCondition(args[0].Str) {
		sql, err := s.policyCondition(args[0].Str, flag(args, 2))
		return types.StringValue(sql), err
	}
	table := s.Relation(oidOf(args[1]))
	if table == nil && args[1].Int != 0 {
		return null()
	}
	sql, err := s.expression(args[0].Str, table, flag(args, 2))
	return types.StringValue(sql), err
}

func columnName(table *catalog.Relation, column int) string {
	return types.QuoteIdentifier(table.Columns[column].Name)
}

func getConstraintDef(s *source, args []types.Value) (types.Value, error) {
	switch table, constraint := s.Constraint(oidOf(args[0])); {
	case constraint == nil:
		return s.domainCheckDef(oidOf(args[0]), flag(args, 1))
	case constraint.Kind == catalog.PrimaryKey:
		return text("PRIMARY KEY " + s.keyList(s.Relation(constraint.Index).Index) + s.constraintAttributes(constraint))
	case constraint.Kind == catalog.ConstraintTrigger:
		return text(triggerConstraintDef(table.TriggerOf(constraint)))
	case constraint.Kind == catalog.ForeignKey:
		return text(s.foreignKeyDefinition(table, constraint))
	case constraint.Kind == catalog.Exclusion:
		sql, err := s.exclusionDefinition(s.Relation(constraint.Index), flag(args, 1))
		return types.StringValue(sql + s.constraintAttributes(constraint)), err
	case constraint.Kind == catalog.Unique:
		return text("UNIQUE " + s.keyList(s.Relation(constraint.Index).Index) + s.constraintAttributes(constraint))
	default:
		condition, err := s.expression(constraint.Check, table, flag(args, 1))
		return types.StringValue("CHECK (" + condition + ")" + s.constraintAttributes(constraint)), err
	}
}

// constraintAttributes spells the clauses that end the definition of a check or a key.
func (s *source) constraintAttributes(constraint *catalog.Constraint) (clauses string) {
	if index := s.Relation(constraint.Index); index != nil && index.Index.InitiallyDeferred {
		return " DEFERRABLE INITIALLY DEFERRED"
	} else if index != nil && index.Index.Deferrable {
		return " DEFERRABLE"
	}
	if constraint.NoInherit {
		clauses += " NO INHERIT"
	}
	if constraint.NotValid {
		clauses += " NOT VALID"
	}
	return clauses
}

func getViewDef(s *source, view *catalog.Relation, args []types.Value) (types.Value, error) {
	return s.viewDefinition(view, flag(args, 1))
}

func getWrappedViewDef(s *source, view *catalog.Relation, args []types.Value) (types.Value, error) {
	return s.printView(view, query.Printer{Pretty: true, WrapColumn: int(args[1].Int)})
}

func getViewDefByName(s *source, args []types.Value) (types.Value, error) {
	id, err := s.names().relationOID(args[0].Str)
	if err != nil {
		return types.Value{}, err
	}
	return ofRelation(getViewDef)(s, append([]types.Value{oidValue(id)}, args[1:]...))
}

// viewDefinition is NULL for a relation that no query defines.
func (s *source) viewDefinition(view *catalog.Relation, pretty bool) (types.Value, error) {
	return s.printView(view, query.Printer{Pretty: pretty})
}

func (s *source) printView(view *catalog.Relation, printer query.Printer) (types.Value, error) {
	if view.Query == "" {
		return null()
	}
	stmt, err := s.bind(view.Query)
	if err != nil {
		return types.Value{}, err
	}
	stmt.Command.(*query.Select).NameOutputs(view.Columns)
	printer.Style, printer.Visible = s.env.Style, func(r *catalog.Relation) bool { return s.Visible(s.searchPath(), r) }
	return text(printer.Print(stmt) + ";")
}

func funcArguments(f *expr.Func) string { return listArguments(f, true) }

func funcIdentityArguments(f *expr.Func) string { return listArguments(f, false) }

func listArguments(f *expr.Func, withDefaults bool) string {
	var list []string
	for i, t := range f.Args {
		var mode, name, fallback string
		if (f.Variadic || f.Gathers) && i == len(f.Args)-1 {
			mode, t = "VARIADIC ", cmp.Or(t.Array, t)
		}
		if f.ArgNames != nil {
			name = f.ArgNames[i] + " "
		}
		if value := f.Default(i); value != nil && withDefaults {
			fallback = " DEFAULT " + (&expr.Printer{Style: &types.Style{}}).Print(value)
		}
		list = append(list, mode+name+t.SQLName+fallback)
	}
	for _, column := range f.Columns {
		list = append(list, "OUT "+column.Name+" "+column.Type.SQLName)
	}
	return strings.Join(list, ", ")
}

func funcResult(f *expr.Func) string {
	if f.NewRows != nil {
		return "SETOF " + f.Result.SQLName
	}
	return f.Result.SQLName
}
