package plpgsql

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A function is a body that is compiled for some actual types.
type function struct {
	definition *catalog.Function
	call       *expr.Func // has those types
	signature  string     // for the CONTEXT of errors
	program    *syntax.Program
	body       []statement

	conflict          binder.Conflict
	printStrictParams bool

	inputs, outputs []int // slots
	found           int   // the slot of FOUND, after which come those of a trigger
	result          result

	epoch uint64 // the last in which its variables' types were all there
	idle  []*activation
}

const inlineName = "inline_code_block"

// compile parses and compiles a body. With validate, it reports all that it can without running any.
func compile(host Host, definition *catalog.Function, call *expr.Func, validate bool) (*function, error) {
	_, values := host.Refresh()
	f := &function{definition: definition, call: call, signature: inlineName, result: resultOf(call)}
	if definition.OID != 0 {
		f.signature = signatureOf(host.Env(), definition)
	}
	header, err := f.header()
	if err != nil {
		return nil, err
	}
	header.Catalog, header.Validate = typeFinder{host.Binder()}, validate
	if validate && definition.OID != 0 {
		header.Shadowed = func(problem *pgerr.Error) error {
			problem.InternalQuery, problem.InternalPosition, problem.Position = definition.Body, problem.Position, 0
			return extraCheck(host, values, settings.ShadowedVariables, problem)
		}
	}
	body, err := standardize(definition.Body, values)
	if err != nil {
		return nil, err
	}
	if f.program, err = syntax.Parse(body, header); err != nil {
		return nil, err
	}
	for _, v := range f.program.Variables {
		v.Collation = cmp.Or(v.Collation, call.Collation)
	}
	f.conflict = binder.Conflict(cmp.Or(f.program.VariableConflict, values.PLpgSQL.VariableConflict))
	f.printStrictParams = cmp.Or(f.program.PrintStrictParams, settings.FormatBool(values.PLpgSQL.PrintStrictParams)) == "on"
	f.body = f.compileList([]syntax.Stmt{f.program.Body})
	return f, nil
}

// standardize returns what a text means under standard_conforming_strings, in the form that the parser takes.
func standardize(text string, values *settings.Values) (string, error) {
	return parser.Escapes{Everywhere: !values.StandardConformingStrings}.Standardize(text, nil)
}

// extraCheck reports a problem as plpgsql.extra_errors and plpgsql.extra_warnings ask.
func extraCheck(host Host, values *settings.Values, check settings.ExtraChecks, problem *pgerr.Error) error {
	if values.PLpgSQL.ExtraErrors&check != 0 {
		return problem
	}
	if values.PLpgSQL.ExtraWarnings&check != 0 {
		host.Notice("warning", problem)
	}
	return nil
}

func signatureOf(env *expr.Env, f *catalog.Function) string {
	name := types.QuoteIdentifier(f.Name)
	if names, ok := env.Style.Names.(expr.FunctionNames); ok {
		if spelled, found := names.FunctionName(f.OID); found {
			name = spelled
		}
	}
	return name + "(" + binder.TypeList(f.InputTypes(), ",") + ")"
}

// header lays out the variables that a call starts with.
func (f *function) header() (*syntax.Header, error) {
	d, outputs := f.definition, len(f.definition.Outputs())
	h := &syntax.Header{Name: d.Name, ReturnsSet: d.ReturnsSet, ReturnsVoid: d.Result.Type == types.Void, HasOutputs: outputs > 0, Procedure: d.Procedure}
	for slot, p := range d.Params {
		t := p.Type.Type
		switch {
		case p.IsInput() && t != types.Record:
			t = f.call.Args[len(f.inputs)]
		case p.IsInput() || !isPolymorphic(t):
		case outputs == 1 && !d.Procedure:
			t = f.call.Result
		default:
			t = f.call.Columns[len(f.outputs)].Type
		}
		if p.IsInput() {
			f.inputs = append(f.inputs, slot)
		}
		if p.IsOutput() {
			f.outputs = append(f.outputs, slot)
		}
		h.Params = append(h.Params, &syntax.Variable{Name: p.Name, Type: expr.Of(t)})
	}
	if isPolymorphic(d.Result.Type) && outputs == 0 {
		h.Specials = append(h.Specials, &syntax.Variable{Name: "$0", Type: expr.Of(f.call.Result)})
	}
	f.found = len(h.Params) + len(h.Specials)
	h.Specials = append(h.Specials, &syntax.Variable{Name: "found", Type: expr.Of(types.Bool)})
	if d.Result.Type != types.Trigger {
		return h, nil
	}
	if len(d.Params) > 0 {
		return nil, pgerr.New(pgerr.InvalidFunctionDefinition, "trigger functions cannot have declared arguments").
			WithHint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead.")
	}
	h.Specials = append(h.Specials, triggerVariables()...)
	return h, nil
}

func isPolymorphic(t *types.Type) bool {
	return t.Category == types.CategoryPseudo && strings.HasPrefix(t.Name, "any")
}

// Check validates a function's body, as CREATE FUNCTION does. Polymorphic types count as integers.
func Check(host Host, definition *catalog.Function) error {
	sample := func(t *types.Type) *types.Type {
		switch {
		case !isPolymorphic(t):
			return t
		case binder.ElementOf(t) != nil:
			return types.Int4.Array
		case t == types.AnyRange || t == types.AnyCompatibleRange:
			return types.Int4Range
		case t == types.AnyMultirange || t == types.AnyCompatibleMultirange:
			return types.Int4Range.Ranges.Multirange
		}
		return types.Int4
	}
	call := &expr.Func{Result: sample(definition.Result.Type)}
	for _, t := range definition.InputTypes() {
		call.Args = append(call.Args, sample(t))
	}
	for _, p := range definition.Outputs() {
		call.Columns = append(call.Columns, expr.ResultColumn{Name: p.Name, Type: sample(p.Type.Type)})
	}
	_, err := compile(host, definition, call, true)
	return err
}

// serves reports whether f was compiled for a call's types.
func (f *function) serves(call *expr.Func) bool {
	if f.call == call {
		return true
	}
	had, wanted := f.call.Expected, call.Expected
	return f.call.Result == call.Result && f.call.Collation == call.Collation && slices.Equal(f.call.Args, call.Args) && slices.Equal(f.call.Columns, call.Columns) &&
		(had == wanted || had != nil && wanted != nil && slices.Equal(had.Fields, wanted.Fields))
}

// typesExist reports whether none of the variables' types has been dropped. If one has, its name may mean another.
func (f *function) typesExist(snapshot *catalog.Snapshot) bool {
	return !slices.ContainsFunc(f.program.Variables, func(v *syntax.Variable) bool {
		return v.Type.Typ != nil && v.Type.Typ.Definer != 0 && snapshot.Type(v.Type.Typ.OID) == nil
	})
}

// typeFinder is the syntax.Catalog.
type typeFinder struct{ *binder.Context }

func (c typeFinder) Type(name *pg.TypeName) (expr.Typed, error) {
	return binder.BindType(c.Context, name)
}

func (c typeFinder) Collation(t *types.Type, name []string) (types.Collation, error) {
	return binder.VariableCollation(c.Context, t, name)
}

func (c typeFinder) relation(parts []string) (*catalog.Relation, error) {
	name := &pg.RangeVar{Relname: parts[len(parts)-1], Location: -1}
	if len(parts) > 2 {
		return nil, nil
	} else if len(parts) == 2 {
		name.Schemaname = parts[0]
	}
	return c.Catalog.Relation(name, storage.AccessShare)
}

func (c typeFinder) ColumnType(relation []string, column string) (t expr.Typed, err error) {
	rel, err := c.relation(relation)
	if rel != nil && rel.FindColumn(column) >= 0 {
		found := rel.Columns[rel.FindColumn(column)]
		t = expr.Typed{Typ: found.Type, Mod: found.Typmod}
	}
	return t, err
}

func (c typeFinder) RowType(relation []string) (t expr.Typed, _ *types.RecordShape, err error) {
	rel, err := c.relation(relation)
	switch name := strings.Join(relation, "."); {
	case err != nil:
		return t, nil, err
	case rel == nil:
		return t, nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
	case rel.RowType() != nil:
		return expr.Of(rel.RowType()), nil, nil
	case rel.Computed:
		fields := make([]types.Field, len(rel.Columns))
		for i, column := range rel.Columns {
			fields[i] = types.Field{Name: column.Name, Type: column.Type, Typmod: column.Typmod}
		}
		return expr.Of(types.Record), types.AnonymousShape(fields), nil
	default:
		return t, nil, pgerr.New(pgerr.WrongObjectType, `relation "%s" does not have a composite type`, name)
	}
}
