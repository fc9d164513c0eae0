package ddl

import (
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
		name = expr.QuoteIdentifier(f.Name)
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

// lockFunction finds and locks a function by its signature, or by its name if that is unique.
func (c *command) lockFunction(written *pg_query.ObjectWithArgs, mode storage.LockMode) (*catalog.Function, error) {
	name, err := relationNamed(words(written.Objname))
	if err != nil {
		return nil, err
	}
	if err := c.checkDatabase(name); err != nil {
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
	var builtins []*expr.Func
	if name.Schemaname == "" || name.Schemaname == catalog.SystemSchema {
		builtins = c.Binder.Registry.Funcs(name.Relname)
	}
	spelled := strings.Join(words(written.Objname), ".")
	if written.ArgsUnspecified {
		if inputs, err = onlySignature(spelled, c.snapshot().FindFunctions(path, name.Schemaname, name.Relname).Found, builtins); err != nil {
			return nil, err
		}
	}
	builtin := slices.ContainsFunc(builtins, func(f *expr.Func) bool { return slices.Equal(f.Args, inputs) })
	f, err := catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) *catalog.Function {
		lookup := s.FindFunctions(path, name.Schemaname, name.Relname)
		if builtin {
			return withInputs(lookup.Found[:lookup.Ahead], inputs)
		}
		return withInputs(lookup.Found, inputs)
	})
	switch {
	case f != nil || err != nil:
		return f, err
	case builtin:
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop function %s(%s) because it is required by the database system",
			name.Relname, binder.TypeList(inputs, ","))
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "function %s(%s) does not exist", spelled, binder.TypeList(inputs, ", "))
}

// onlySignature returns the input types that all the functions of a name have.
func onlySignature(name string, defined []*catalog.Function, builtins []*expr.Func) ([]*types.Type, error) {
	var signatures [][]*types.Type
	for _, f := range defined {
		signatures = append(signatures, f.InputTypes())
	}
	for _, f := range builtins {
		signatures = append(signatures, f.Args)
	}
	switch signatures = slices.CompactFunc(signatures, slices.Equal); len(signatures) {
	case 0:
		return nil, pgerr.New(pgerr.UndefinedFunction, `could not find a function named "%s"`, name)
	case 1:
		return signatures[0], nil
	}
	return nil, pgerr.New(pgerr.AmbiguousFunction, `function name "%s" is not unique`, name).
		WithHint("Specify the argument list to select the function unambiguously.")
}

// lockDroppedFunction is lockTarget for a function.
func (c *command) lockDroppedFunction(written *pg_query.ObjectWithArgs, ifExists bool) (catalog.Object, error) {
	f, err := c.lockFunction(written, storage.AccessExclusive)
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
	return nil, c.skip(true, pgerr.New(pgerr.UndefinedFunction, "function %s(%s) does not exist", strings.Join(words(written.Objname), "."), strings.Join(args, ",")))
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
