package sysviews

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the languages. That of PL/pgSQL differs between builds of PostgreSQL.
const cLanguage, sqlLanguage, plpgsqlLanguage = catalog.CLanguageOID, catalog.SQLLanguageOID, catalog.PLpgSQLLanguageOID

// routineFuncs describe functions.
func routineFuncs() expr.Family {
	of := func(id oid, proname string, defined routineText, builtin func(*expr.Func) string) *expr.Func {
		mayBeEmpty := strings.HasSuffix(proname, "arguments")
		return stable(id, proname, func(s *source, args []types.Value) (types.Value, error) {
			var sql string
			var err error
			if f := s.Function(oidOf(args[0])); f != nil {
				sql, err = defined(s, f)
			} else if f := funcByOID(oidOf(args[0])); f != nil && builtin != nil {
				sql = builtin(f)
			} else {
				return null()
			}
			return types.Value{Str: sql, Null: sql == "" && !mayBeEmpty}, err
		}, types.Text, types.Oid)
	}
	arguments := func(defaults bool) routineText {
		return func(s *source, f *catalog.Function) (string, error) { return s.routineArguments(f, defaults) }
	}
	visible := func(s *source, args []types.Value) (types.Value, error) {
		if f := s.Function(oidOf(args[0])); f != nil {
			return boolean(s.names().FunctionIsVisible(f))
		}
		return builtinIsVisible(funcByOID)(s, args)
	}
	return expr.Family{Funcs: []*expr.Func{
		of(2162, "pg_get_function_arguments", arguments(true), funcArguments),
		of(2232, "pg_get_function_identity_arguments", arguments(false), funcIdentityArguments),
		of(2165, "pg_get_function_result", (*source).routineResult, funcResult),
		of(6197, "pg_get_function_sqlbody", (*source).routineBody, nil),
		of(2098, "pg_get_functiondef", (*source).routineDefinition, builtinDefinition),
		stable(3808, "pg_get_function_arg_default", argumentDefault, types.Text, types.Oid, types.Int4),
		stable(2081, "pg_function_is_visible", visible, types.Bool, types.Oid),
	}}
}

type routineText func(*source, *catalog.Function) (string, error)

// FunctionIsVisible reports whether a function's bare name and input types find it.
func (n names) FunctionIsVisible(f *catalog.Function) bool {
	lookup, inputs := n.session.Catalog().FindFunctions(n.session.Settings().SearchPath, "", f.Name), f.InputTypes()
	i := slices.IndexFunc(lookup.Found, func(other *catalog.Function) bool { return slices.Equal(other.InputTypes(), inputs) })
	return i >= 0 && lookup.Found[i].OID == f.OID &&
		(i < lookup.Ahead || !slices.ContainsFunc(Registry().Funcs(f.Name), func(builtin *expr.Func) bool { return slices.Equal(builtin.Args, inputs) }))
}

// routineName is a function's name as a regproc.
func (n names) routineName(f *catalog.Function) string {
	if found, err := n.funcOID("", f.Name, f.Name); err == nil && found == f.OID {
		return types.QuoteIdentifier(f.Name)
	}
	return qualifiedRoutine(n.session.Catalog(), f)
}

func qualifiedRoutine(s *catalog.Snapshot, f *catalog.Function) string {
	return types.QuoteIdentifier(s.Schema(f.Schema).Name) + "." + types.QuoteIdentifier(f.Name)
}

// routines yields the functions made by DDL that can match the key.
func (s *source) routines() iter.Seq[*catalog.Function] {
	var found []*catalog.Function
	switch {
	case s.keyedBy("oid"):
		if f := s.Function(oidOf(s.key)); f != nil {
			found = append(found, f)
		}
	case s.keyedBy("proname"):
		for schema := range s.Schemas() {
			found = slices.AppendSeq(found, s.Overloads(schema.OID, s.key.Str))
		}
	default:
		return catalog.All[*catalog.Function](s.Snapshot)
	}
	return slices.Values(found)
}

func routineRow(f *catalog.Function) pgProc {
	row := pgProc{
		OID: f.OID, ProName: name(f.Name), ProNamespace: f.Schema, ProOwner: catalog.OwnerOf(f), ProLang: [...]oid{catalog.SQL: sqlLanguage, catalog.PLpgSQL: plpgsqlLanguage, catalog.Compiled: cLanguage}[f.Language],
		ProCost: f.Cost, ProRows: f.Rows, ProKind: 'f', ProSecDef: f.SecurityDefiner, ProLeakproof: f.Leakproof, ProIsStrict: f.Strict,
		ProRetSet: f.ReturnsSet, ProVolatile: char(f.Volatility), ProParallel: char(f.Parallel), ProRetType: f.Result.OID, ProSrc: f.Body,
	}
	if code, ok := f.Code.(*expr.Func); ok && code.Aggregate != nil {
		row.ProKind, row.ProIsStrict = 'a', false
	} else if f.Procedure {
		row.ProKind = 'p'
	}
	var defaults []string
	for _, p := range f.Params {
		row.ProAllArgTypes, row.ProArgModes = append(row.ProAllArgTypes, p.Type.OID), append(row.ProArgModes, char(p.Mode))
		if row.ProArgNames = append(row.ProArgNames, p.Name); p.IsInput() {
			row.ProArgTypes = append(row.ProArgTypes, p.Type.OID)
		}
		if p.Mode == catalog.Variadic {
			row.ProVariadic = binder.ElementOf(p.Type.Type).OID
		}
		if p.Default != "" {
			defaults = append(defaults, p.Default)
		}
	}
	row.ProNArgs, row.ProNArgDefaults = int16(len(row.ProArgTypes)), int16(len(defaults))
	row.ProArgDefaults = nonZero(nodeTree(strings.Join(defaults, ", ")))
	if !slices.ContainsFunc(f.Params, func(p catalog.Parameter) bool { return p.Mode != catalog.In }) {
		row.ProAllArgTypes, row.ProArgModes = nil, nil
	}
	if !slices.ContainsFunc(f.Params, func(p catalog.Parameter) bool { return p.Name != "" }) {
		row.ProArgNames = nil
	}
	if f.Form != catalog.StringBody {
		row.ProSrc, row.ProSQLBody = "", new(nodeTree(f.Body))
	}
	for _, setting := range f.Settings {
		row.ProConfig = append(row.ProConfig, setting.Name+"="+setting.Value)
	}
	return row
}

var modeWords = map[catalog.ParameterMode]string{catalog.Out: "OUT ", catalog.InOut: "INOUT ", catalog.Variadic: "VARIADIC "}

func (s *source) typeName(t *types.Type) string { return s.names().typeName(t) }

func (s *source) parameterText(p catalog.Parameter) string {
	if p.Name == "" {
		return modeWords[p.Mode] + s.typeName(p.Type.Type)
	}
	return modeWords[p.Mode] + types.QuoteIdentifier(p.Name) + " " + s.typeName(p.Type.Type)
}

func (s *source) routineArguments(f *catalog.Function, defaults bool) (string, error) {
	var list []string
	for _, p := range f.Params {
		written := s.parameterText(p)
		if f.Procedure && p.Mode == catalog.In {
			written = "IN " + written
		}
		if defaults && p.Default != "" {
			value, err := s.parameterDefault(p)
			if err != nil {
				return "", err
			}
			written += " DEFAULT " + value
		}
		if p.Mode != catalog.TableColumn {
			list = append(list, written)
		}
	}
	return strings.Join(list, ", "), nil
}

func (s *source) routineResult(f *catalog.Function) (string, error) {
	if f.Procedure {
		return "", nil
	}
	var columns []string
	for _, p := range f.Params {
		if p.Mode == catalog.TableColumn {
			columns = append(columns, s.parameterText(p))
		}
	}
	result := s.typeName(f.Result.Type)
	if f.RowsOf != 0 {
		result, _ = s.names().ObjectName(types.Regclass, f.RowsOf)
	}
	switch {
	case columns != nil:
		return "TABLE(" + strings.Join(columns, ", ") + ")", nil
	case f.ReturnsSet:
		return "SETOF " + result, nil
	}
	return result, nil
}

// routineBody writes RETURN or BEGIN ATOMIC, and nothing for a body that is a string.
func (s *source) routineBody(f *catalog.Function) (string, error) {
	if f.Form == catalog.StringBody {
		return "", nil
	}
	c := binderContext(s.Snapshot, s.env.Style)
	statements, err := parser.Parse(f.Body)
	if err == nil {
		c.Routine, err = binder.Declare(c, f)
	}
	if err != nil {
		return "", withoutPosition(err)
	}
	printer := query.Printer{Style: s.env.Style, InBody: f.Form == catalog.AtomicBody, Visible: func(r *catalog.Relation) bool { return s.Visible(s.searchPath(), r) }}
	body := "BEGIN ATOMIC\n"
	for _, statement := range statements {
		if statement.Node.GetSelectStmt() == nil {
			body += " " + statement.Text + ";\n"
			continue
		}
		bound, err := binder.Bind(c, statement.Node)
		if err != nil {
			return "", withoutPosition(err)
		}
		printer.Params = parameterNames(f, bound)
		if f.Form == catalog.ReturnBody {
			target := &bound.Command.(*query.Select).Targets[0]
			target.Name = "?column?"
			return "RETURN " + strings.TrimSuffix(strings.TrimPrefix(printer.Print(bound), " SELECT "), ` AS "?column?"`), nil
		}
		body += printer.Print(bound) + ";\n"
	}
	return body + "END", nil
}

// parameterNames returns how a statement of a body names the inputs: after the function, if it has FROM items.
func parameterNames(f *catalog.Function, bound *query.Statement) (list []string) {
	var prefix string
	query.Visitor{VisitFrom: func(query.FromItem) { prefix = types.QuoteIdentifier(f.Name) + "." }}.Select(bound.Command.(*query.Select))
	for i, p := range f.Inputs() {
		if p.Name == "" {
			list = append(list, fmt.Sprint("$", i+1))
		} else {
			list = append(list, prefix+types.QuoteIdentifier(p.Name))
		}
	}
	return list
}

func (s *source) routineDefinition(f *catalog.Function) (string, error) {
	arguments, argumentsErr := s.routineArguments(f, true)
	result, resultErr := s.routineResult(f)
	body, bodyErr := s.routineBody(f)
	if f.Form == catalog.StringBody {
		quote := "$" + f.Noun()
		for strings.Contains(f.Body, quote) {
			quote += "x"
		}
		body = "AS " + quote + "$" + f.Body + quote + "$"
	}
	if !f.Procedure {
		result = " RETURNS " + result + "\n"
	}
	return fmt.Sprintf("CREATE OR REPLACE %s %s(%s)\n%s LANGUAGE %s\n%s%s\n", strings.ToUpper(f.Noun()),
		qualifiedRoutine(s.Snapshot, f), arguments, result, f.Language, routineOptions(f), body), cmp.Or(argumentsErr, resultErr, bodyErr)
}

func builtinDefinition(f *expr.Func) string {
	return fmt.Sprintf("CREATE OR REPLACE FUNCTION pg_catalog.%s(%s)\n RETURNS %s\n LANGUAGE internal\n%sAS $function$%s$function$\n",
		types.QuoteIdentifier(f.Name), funcArguments(f), funcResult(f), routineOptions(f.Listed()), f.Name)
}

func routineOptions(f *catalog.Function) (lines string) {
	for _, option := range []struct {
		given bool
		words string
	}{
		{f.Volatility == catalog.Immutable, "IMMUTABLE"},
		{f.Volatility == catalog.Stable, "STABLE"},
		{f.Parallel == catalog.ParallelSafe, "PARALLEL SAFE"},
		{f.Parallel == catalog.ParallelRestricted, "PARALLEL RESTRICTED"},
		{f.Strict, "STRICT"},
		{f.SecurityDefiner, "SECURITY DEFINER"},
		{f.Leakproof, "LEAKPROOF"},
		{f.Cost != catalog.DefaultCost && f.Code == nil, fmt.Sprint("COST ", f.Cost)},
		{f.ReturnsSet && f.Rows != catalog.DefaultRows, fmt.Sprint("ROWS ", f.Rows)},
	} {
		if option.given {
			lines += " " + option.words
		}
	}
	if lines != "" {
		lines += "\n"
	}
	for _, setting := range f.Settings {
		values := []string{setting.Value}
		if setting.Name == "search_path" {
			values = strings.Split(setting.Value, ", ")
			for i, value := range values {
				if parts, ok := splitName(value); ok {
					values[i] = parts[0]
				}
			}
		}
		for i, value := range values {
			values[i] = expr.QuoteLiteral(value)
		}
		lines += " SET " + types.QuoteIdentifier(setting.Name) + " TO " + strings.Join(values, ", ") + "\n"
	}
	return lines
}
