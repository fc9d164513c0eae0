package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// An overload is a function that takes a call's arguments, whatever their types.
type overload struct {
	// signature has the declared type of each argument, in the order of the call.
	signature *expr.Func
	defined   *catalog.Function   // nil for a built-in
	params    []catalog.Parameter // that take arguments: the inputs, and in a CALL the outputs too
	places    []int               // of each argument among those
	spread    bool                // the last arguments are the elements of a VARIADIC array
	ambiguous bool                // another of its schema has the same signature
}

// argument binds an argument of a call, which may have a name.
func (b *binder) argument(node *pg.Node) (value, error) {
	return b.expr(cmp.Or(node.GetNamedArgExpr().GetArg(), node))
}

// invokeRoutine binds a call of a function that CREATE FUNCTION defined. Otherwise it returns the
// overloads that are compiled in, among which the call must mean one.
func (b *binder) invokeRoutine(n *pg.FuncCall, name coerce.Name, args []value) (*expr.Call, []*expr.Func, error) {
	var err error
	if name.Arguments, err = argumentNames(n); err != nil {
		return nil, nil, err
	}
	lookup := b.findFunctions(n.Funcname)
	if len(lookup.Found) == 0 {
		return nil, b.Registry.Funcs(name.Builtin), nil
	}
	chosen, m, err := b.chooseOverload(n, name, lookup, args)
	switch {
	case pgerr.Is(err, pgerr.UndefinedFunction) || err == nil && chosen.defined == nil:
		return nil, b.Registry.Funcs(name.Builtin), nil
	case err != nil:
		return nil, nil, err
	case chosen.defined.Procedure:
		return nil, nil, coerce.WrongKind(name, args)
	}
	if s := b.ownSpelling(); s != nil {
		s.functions[n] = chosen.defined.OID
	}
	if f, compiled := chosen.defined.Code.(*expr.Func); compiled {
		return nil, []*expr.Func{f}, nil
	}
	if err := refuseAggregateSyntax(n, name); err != nil {
		return nil, nil, err
	}
	call, err := b.routineCall(chosen, m, name, args)
	return call, nil, err
}

// chooseOverload finds what a call means, among a look-up's routines and the built-ins.
func (b *binder) chooseOverload(n *pg.FuncCall, name coerce.Name, lookup catalog.FunctionLookup, args []value) (chosen overload, _ coerce.Match, _ error) {
	var builtins []*expr.Func
	if name.Arguments == nil && !n.FuncVariadic {
		builtins = b.Registry.Funcs(name.Builtin)
	}
	overloads := b.overloads(n, name, lookup, builtins)
	signatures := make([]*expr.Func, len(overloads))
	for i, o := range overloads {
		signatures[i] = o.signature
	}
	if len(lookup.Found) > 0 {
		name.Builtin = "" // So that one which pgcalf lacks is not blamed.
	}
	m, err := b.coerce.FunctionAmong(signatures, name, args)
	if err != nil {
		return chosen, m, err
	}
	if chosen = overloads[slices.Index(signatures, m.Func)]; chosen.ambiguous {
		err = coerce.AmbiguousCall(name, args)
	}
	return chosen, m, err
}

// argumentNames returns the name or "" of each argument, or nil if none has a name.
func argumentNames(n *pg.FuncCall) (names []string, err error) {
	for i, arg := range writtenArguments(n) {
		switch named := arg.GetNamedArgExpr(); {
		case named == nil && names != nil:
			return nil, pgerr.New(pgerr.SyntaxError, "positional argument cannot follow named argument").At(locate(arg))
		case named == nil:
		case slices.Contains(names, named.Name):
			return nil, pgerr.New(pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name).At(named.Location)
		default:
			names = append(append(names, make([]string, i-len(names))...), named.Name)
		}
	}
	return names, nil
}

// inStoredSQL reports whether the current node is from a text with one meaning, in which a function
// without a schema is a built-in.
func (b *binder) inStoredSQL() bool { return b.scope.outermost().level != b.homeLevel }

func (s *scope) outermost() *scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// findFunctions looks up a name that builtinName has checked.
func (b *binder) findFunctions(nodes []*pg.Node) catalog.FunctionLookup {
	names := identifiers(nodes)
	key := functionName{name: names[len(names)-1]}
	if n := len(names); n > 1 {
		key.schema = names[n-2]
	} else if b.hasOneMeaning() {
		key.schema = catalog.SystemSchema
	}
	i, known := b.calls.looked[key]
	if !known {
		i = len(b.calls.lookups)
		b.calls.looked[key], b.calls.lookups = i, append(b.calls.lookups, b.Catalog.Snapshot().FindFunctions(b.SearchPath, key.schema, key.name))
	}
	return b.calls.lookups[i]
}

// overloads lists the functions that take a call's arguments, apart from those that others hide.
func (b *binder) overloads(n *pg.FuncCall, name coerce.Name, lookup catalog.FunctionLookup, builtins []*expr.Func) (list []overload) {
	add := func(o overload) {
		i := slices.IndexFunc(list, func(other overload) bool { return slices.Equal(other.signature.Args, o.signature.Args) })
		if i < 0 {
			list = append(list, o)
			return
		}
		switch rival := &list[i]; {
		case rival.defined == nil || o.defined == nil || rival.defined.Schema != o.defined.Schema:
		case rival.spread != o.spread:
			if rival.spread {
				*rival = o
			}
		case !b.inStoredSQL():
			rival.ambiguous = true
		case o.defined.OID < rival.defined.OID: // The newer was not there when the text was stored.
			*rival = o
		}
	}
	addDefined := func(functions []*catalog.Function) {
		for _, f := range functions {
			if o, ok := fit(f, n, name); ok {
				add(o)
			}
		}
	}
	addDefined(lookup.Found[:lookup.Ahead])
	for _, f := range builtins {
		add(overload{signature: f})
	}
	addDefined(lookup.Found[lookup.Ahead:])
	return list
}

// fit matches a call's arguments with a function's inputs.
func fit(f *catalog.Function, n *pg.FuncCall, name coerce.Name) (o overload, ok bool) {
	inputs, names := f.Params, name.Arguments
	if !name.Procedure {
		inputs = f.Inputs()
	}
	last := len(inputs) - 1
	o = overload{defined: f, params: inputs, signature: signatureOf(f), spread: last >= 0 && inputs[last].Mode == catalog.Variadic && !n.FuncVariadic}
	if o.spread && names != nil {
		return o, false
	}
	o.signature.Args = nil
	for place := range writtenArguments(n) {
		if names != nil && names[place] != "" {
			place = slices.IndexFunc(inputs, func(p catalog.Parameter) bool { return p.Name == names[place] })
		}
		var t *types.Type
		switch {
		case o.spread && place >= last:
			place, t = last, ElementOf(inputs[last].Type.Type)
		case place < 0 || place > last || slices.Contains(o.places, place):
			return o, false
		default:
			t = inputs[place].Type.Type
		}
		o.places, o.signature.Args = append(o.places, place), append(o.signature.Args, t)
	}
	for place, input := range inputs {
		if input.Default == "" && !slices.Contains(o.places, place) {
			return o, false
		}
	}
	if o.omitsPolymorphic() { // arrangeArguments resolves them
		o.signature.Result, o.signature.Columns = types.Void, nil
	}
	o.spread = o.spread && len(writtenArguments(n)) > last
	return o, true
}

// ElementOf returns the type of the arguments that a VARIADIC parameter gathers, or nil if t is no array.
func ElementOf(t *types.Type) *types.Type {
	switch t {
	case types.AnyArray:
		return types.AnyElement
	case types.AnyCompatibleArray:
		return types.AnyCompatible
	}
	return t.Elem
}

// signatureOf returns a function's declared types.
func signatureOf(f *catalog.Function) *expr.Func {
	signature := &expr.Func{Args: f.InputTypes(), Result: f.Result.Type}
	outputs := f.Outputs()
	for i, p := range outputs {
		if p.Name != "" && p.Type.Type != types.Record || len(outputs) > 1 || f.Procedure {
			signature.Columns = append(signature.Columns, expr.ResultColumn{Name: cmp.Or(p.Name, fmt.Sprint("column", i+1)), Type: p.Type.Type})
		}
	}
	return signature
}

func (b *binder) routineCall(o overload, m coerce.Match, name coerce.Name, values []value) (*expr.Call, error) {
	args, written, m, err := b.arrangeArguments(o, m, name, values)
	if err != nil {
		return nil, err
	}
	signature := &expr.Func{Result: m.Result, Columns: m.Columns}
	for _, arg := range args {
		signature.Args = append(signature.Args, arg.Type())
	}
	if signature.Collation, err = b.argumentCollation(args); err != nil {
		return nil, err
	}
	f, err := b.routineFunc(o.defined, signature, written)
	return &expr.Call{Typed: expr.Of(m.Result), Func: f, Args: args}, err
}

// routineFunc returns the Func for one way of calling a function. Calls that are alike share it.
func (b *binder) routineFunc(f *catalog.Function, signature *expr.Func, written []expr.WrittenArg) (*expr.Func, error) {
	key := fmt.Sprint(f.OID, signature.Args, written, signature.Expected, signature.Collation.OID)
	if declared := b.calls.declared[key]; declared != nil {
		return declared, nil
	}
	declared, err := b.declare(f, signature, written)
	if err != nil {
		return nil, err
	}
	if declared.Expected, declared.Collation = signature.Expected, signature.Collation; b.mayEnter(f) {
		err = b.bindAhead(declared)
	}
	b.calls.declared[key] = declared
	return declared, err
}

// Declare returns the Func of a function that is not polymorphic, for Context.Routine.
func Declare(c *Context, f *catalog.Function) (*expr.Func, error) {
	return newBinder(c).declare(f, signatureOf(f), nil)
}

func (b *binder) declare(f *catalog.Function, signature *expr.Func, written []expr.WrittenArg) (*expr.Func, error) {
	snapshot, columns := b.Catalog.Snapshot(), signature.Columns
	schema := snapshot.Schema(f.Schema)
	if schema == nil {
		return nil, errDropped(f)
	}
	if f.RowsOf != 0 {
		rel := snapshot.Relation(f.RowsOf)
		if rel == nil {
			return nil, errDropped(f)
		}
		rel, err := b.Catalog.Relation(&pg.RangeVar{Schemaname: snapshot.Schema(rel.Schema).Name, Relname: rel.Name}, storage.AccessShare)
		if rel == nil || err != nil {
			return nil, cmp.Or(err, errDropped(f))
		}
		for _, column := range rel.Columns {
			if !column.Dropped {
				columns = append(columns, expr.ResultColumn{Name: column.Name, Type: column.Type})
			}
		}
		if columns == nil {
			return nil, pgerr.Unsupported("a function whose result has no columns")
		}
	}
	return expr.DeclareRoutine(&expr.Routine{Function: f, SchemaName: schema.Name, Written: written}, signature.Args, signature.Result, columns), nil
}

func errDropped(f *catalog.Function) error {
	return pgerr.New(pgerr.UndefinedFunction, "function %s(%s) does not exist", f.Name, TypeList(f.InputTypes(), ", "))
}

// TypeList joins the names of types.
func TypeList(list []*types.Type, separator string) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = t.String()
	}
	return strings.Join(names, separator)
}
