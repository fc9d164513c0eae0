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
	"github.com/pgcalf/pgcalf/types"
)

// signature names a function for a message, with its schema if the search path does not find it.
func (c *command) signature(f *catalog.Function) string {
	name, found := c.Binder.Style.Names.(expr.FunctionNames).FunctionName(f.OID)
	if !found {
		name = types.QuoteIdentifier(f.Name)
	}
	return name + "(" + binder.TypeList(f.InputTypes(), ",") + ")"
}

// withInputs returns the first of some functions that has those input types, or nil.
func withInputs(functions []*catalog.Function, inputs []*types.Type) *catalog.Function {
	if i := slices.IndexFunc(functions, func(f *catalog.Function) bool { return slices.Equal(f.InputTypes(), inputs) }); i >= 0 {
		return functions[i]
	}
	return nil
}

// lockFunction finds and locks a function by its signature, or by its name if that is unique. A built-in comes with an error.
func (c *command) lockFunction(kind pg_query.ObjectType, written *pg_query.ObjectWithArgs, mode storage.LockMode) (*catalog.Function, error) {
	name, err := relationNamed(words(written.Objname))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkDatabase(name), c.snapshot().CheckQualifier(name.Schemaname)); err != nil {
		return nil, err
	}
	path := c.Settings.SearchPath
	if name.Schemaname != "" && c.snapshot().SchemaByName(name.Schemaname) == nil {
		return nil, undefinedSchema(name.Schemaname)
	}
	inputs := make([]*types.Type, len(written.Objargs))
	for i, arg := range written.Objargs {
		if inputs[i], err = c.signatureType(arg.GetTypeName()); err != nil {
			return nil, err
		}
	}
	lookup := routineLookup{kind: kind, written: written, types: inputs}
	if name.Schemaname == "" || name.Schemaname == catalog.SystemSchema {
		lookup.builtins = c.Binder.Registry.Funcs(name.Relname)
	}
	var missing error
	f, err := catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) (f *catalog.Function) {
		f, missing = lookup.choose(s.FindFunctions(path, name.Schemaname, name.Relname))
		return f
	})
	return f, cmp.Or(err, missing)
}

// A routineLookup is how a statement names a function, a procedure, or as ROUTINE either.
type routineLookup struct {
	kind     pg_query.ObjectType
	written  *pg_query.ObjectWithArgs
	types    []*types.Type // of the arguments that are not said to be OUT
	builtins []*expr.Func
}

func routineNoun(kind pg_query.ObjectType) string { return strings.ToLower(objectWords(kind)) }

func (l routineLookup) accepts(f *catalog.Function) bool {
	return l.kind == pg_query.ObjectType_OBJECT_ROUTINE || f.Procedure == (l.kind == pg_query.ObjectType_OBJECT_PROCEDURE)
}

func (l routineLookup) matches(f *catalog.Function) bool {
	if l.written.ArgsUnspecified {
		return l.accepts(f)
	}
	// A list with no modes may also be of all a procedure's parameters.
	return slices.Equal(f.InputTypes(), l.types) || l.kind != pg_query.ObjectType_OBJECT_FUNCTION && l.accepts(f) &&
		slices.EqualFunc(f.Params, l.types, func(p catalog.Parameter, t *types.Type) bool { return p.Type.Type == t }) &&
		!slices.ContainsFunc(l.written.Objfuncargs, func(arg *pg_query.Node) bool {
			return arg.GetFunctionParameter().Mode != pg_query.FunctionParameterMode_FUNC_PARAM_DEFAULT
		})
}

func (l routineLookup) choose(found catalog.FunctionLookup) (*catalog.Function, error) {
	var builtins, matching []*catalog.Function
	for _, f := range l.builtins {
		builtins = append(builtins, f.Listed())
	}
	for _, f := range slices.Concat(found.Found[:found.Ahead], builtins, found.Found[found.Ahead:]) {
		if l.matches(f) && withInputs(matching, f.InputTypes()) == nil {
			matching = append(matching, f)
		}
	}
	name, noun := strings.Join(words(l.written.Objname), "."), routineNoun(l.kind)
	signature := name + "(" + binder.TypeList(l.types, ", ") + ")"
	if len(matching) > 1 {
		err := pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, noun, name)
		if l.written.ArgsUnspecified {
			err = err.WithHint("Specify the argument list to select the %s unambiguously.", noun)
		}
		return nil, err
	}
	if l.kind == pg_query.ObjectType_OBJECT_ROUTINE {
		noun = "function"
	}
	switch {
	case matching == nil && l.written.ArgsUnspecified:
		return nil, pgerr.New(pgerr.UndefinedFunction, `could not find a %s named "%s"`, noun, name)
	case matching == nil:
		return nil, pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", noun, signature)
	case !l.accepts(matching[0]):
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a %s", signature, noun)
	case slices.Contains(builtins, matching[0]):
		return matching[0], pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop function %s(%s) because it is required by the database system",
			found.Name, binder.TypeList(matching[0].InputTypes(), ","))
	}
	return matching[0], nil
}

// lockDroppedFunction is lockTarget for a function.
func (c *command) lockDroppedFunction(kind pg_query.ObjectType, written *pg_query.ObjectWithArgs, ifExists bool) (catalog.Object, error) {
	f, err := c.lockFunction(kind, written, storage.AccessExclusive)
	switch {
	case err == nil:
		return f, nil
	case pgerr.Is(err, pgerr.InvalidSchemaName) || pgerr.Is(err, pgerr.UndefinedObject):
		return nil, c.skip(ifExists, pgerr.From(err))
	case !ifExists || !pgerr.Is(err, pgerr.UndefinedFunction):
		return nil, err
	}
	args := make([]string, len(written.Objargs))
	for i, arg := range written.Objargs {
		args[i] = writtenType(arg.GetTypeName())
	}
	return nil, c.skip(true, pgerr.New(pgerr.UndefinedFunction, "%s %s(%s) does not exist", routineNoun(kind), strings.Join(words(written.Objname), "."), strings.Join(args, ",")))
}

// functionsReading returns the functions whose stored bodies name a column of a table.
func (c *command) functionsReading(table *catalog.Relation, column int) (functions []*catalog.Function, err error) {
	stored := c.snapshot().Relation(table.OID)
	for f := range c.snapshot().DependentFunctions(table.OID) {
		if f.Form == catalog.StringBody || column >= len(stored.Columns) {
			continue
		}
		reads, err := binder.BodyReads(c.Binder, f, stored, column)
		if err != nil {
			return nil, err
		}
		if reads {
			functions = append(functions, f)
		}
	}
	return functions, nil
}
