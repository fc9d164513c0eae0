package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const maxFunctionArgs = 100

var parameterModes = map[pg_query.FunctionParameterMode]catalog.ParameterMode{
	pg_query.FunctionParameterMode_FUNC_PARAM_OUT:      catalog.Out,
	pg_query.FunctionParameterMode_FUNC_PARAM_INOUT:    catalog.InOut,
	pg_query.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic,
	pg_query.FunctionParameterMode_FUNC_PARAM_TABLE:    catalog.TableColumn,
}

// defineSignature sets a function's parameters and result.
func (c *command) defineSignature(f *catalog.Function, stmt *pg_query.CreateFunctionStmt) error {
	for _, node := range stmt.Parameters {
		if err := c.addParameter(f, node.GetFunctionParameter()); err != nil {
			return err
		}
	}
	if err := c.defineResult(f, stmt.ReturnType); err != nil {
		return err
	}
	if t := f.Result.Type; t != types.Void && t != types.Record && (t != types.Trigger || f.Language == catalog.SQL) {
		if err := checkResultType(f, t); err != nil {
			return err
		}
	}
	for _, p := range f.Outputs() {
		if err := checkResultType(f, p.Type.Type); err != nil {
			return err
		}
	}
	return nil
}

// polymorphicFamily is the same for the polymorphic types that are resolved together, and nil for any other type.
func polymorphicFamily(t *types.Type) *types.Type {
	switch t {
	case types.AnyElement, types.AnyArray, types.AnyNonArray, types.AnyEnum, types.AnyRange, types.AnyMultirange:
		return types.AnyElement
	case types.AnyCompatible, types.AnyCompatibleArray, types.AnyCompatibleNonArray, types.AnyCompatibleRange, types.AnyCompatibleMultirange:
		return types.AnyCompatible
	}
	return nil
}

// determines reports whether an argument's type says what a polymorphic result is. No range follows from its subtype.
func determines(input, result *types.Type) bool {
	return polymorphicFamily(input) == polymorphicFamily(result) && (input.IsPseudoRange() || !result.IsPseudoRange())
}

func isPseudo(t *types.Type) bool { return t.Category == types.CategoryPseudo || t == types.Unknown }

func refusePseudo(f *catalog.Function, use string, t *types.Type) error {
	if f.Language == catalog.SQL {
		return invalidFunction("SQL functions cannot %s %s", use, t)
	}
	return pgerr.New(pgerr.FeatureNotSupported, "PL/pgSQL functions cannot %s %s", use, t)
}

func checkResultType(f *catalog.Function, t *types.Type) error {
	switch family := polymorphicFamily(t); {
	case family == nil && isPseudo(t) && (t != types.Record || f.Language == catalog.SQL):
		return refusePseudo(f, "return type", t)
	case family != nil && !slices.ContainsFunc(f.InputTypes(), func(input *types.Type) bool { return determines(input, t) }):
		return invalidFunction("cannot determine result data type")
	}
	return nil
}

// signatureType resolves a type, which may be given as a column's. A function keeps no modifier.
func (c *command) signatureType(name *pg_query.TypeName) (*types.Type, error) {
	if !name.PctType {
		t, err := binder.BindType(c.Binder, &pg_query.TypeName{Names: name.Names, Typmods: name.Typmods, ArrayBounds: name.ArrayBounds, Location: -1})
		return t.Typ, err
	}
	parts := words(name.Names)
	relationName, err := relationNamed(parts[:len(parts)-1])
	if err != nil {
		return nil, err
	}
	relation, err := c.guarded(nil).openRelation(relationName, storage.AccessShare)
	if err != nil {
		return nil, err
	}
	i := relation.FindColumn(parts[len(parts)-1])
	if i < 0 {
		return nil, undefinedColumn(relation, parts[len(parts)-1])
	}
	t := relation.Columns[i].Type
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "type reference %s%%TYPE converted to %s", strings.Join(parts, "."), t))
	return t, nil
}

func (c *command) addParameter(f *catalog.Function, written *pg_query.FunctionParameter) error {
	t, err := c.signatureType(written.ArgType)
	if pgerr.Is(err, pgerr.UndefinedObject) {
		return pgerr.New(pgerr.UndefinedObject, "type %s does not exist", writtenType(written.ArgType))
	} else if err != nil {
		return err
	}
	p := catalog.Parameter{Name: written.Name, Mode: cmp.Or(parameterModes[written.Mode], catalog.In), Type: catalog.StoredType{Type: t}}
	var previous catalog.Parameter
	inputs := f.Inputs()
	if len(inputs) > 0 && p.IsInput() {
		previous = inputs[len(inputs)-1]
	}
	clashes := func(other catalog.Parameter) bool {
		return other.Name == p.Name && (other.IsInput() && p.IsInput() || other.IsOutput() && p.IsOutput())
	}
	switch {
	case written.ArgType.Setof:
		return invalidFunction("functions cannot accept set arguments")
	case p.IsInput() && len(inputs) == maxFunctionArgs:
		return pgerr.New(pgerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionArgs)
	case len(f.Params) == maxFunctionArgs+maxColumns:
		return pgerr.New(pgerr.TooManyColumns, "functions cannot return more than %d columns", maxColumns)
	case p.IsInput() && isPseudo(t) && polymorphicFamily(t) == nil && f.Language == catalog.SQL:
		return refusePseudo(f, "have arguments of type", t)
	case p.IsInput() && isPseudo(t) && polymorphicFamily(t) == nil && t != types.Record:
		return refusePseudo(f, "accept type", t)
	case previous.Mode == catalog.Variadic:
		return invalidFunction("VARIADIC parameter must be the last input parameter")
	case f.Procedure && slices.ContainsFunc(inputs, func(p catalog.Parameter) bool { return p.Mode == catalog.Variadic }):
		return invalidFunction("VARIADIC parameter must be the last parameter")
	case p.Mode == catalog.Variadic && binder.ElementOf(t) == nil:
		return invalidFunction("VARIADIC parameter must be an array")
	case p.Name != "" && slices.ContainsFunc(f.Params, clashes):
		return invalidFunction(`parameter name "%s" used more than once`, p.Name)
	case written.Defexpr != nil:
		err = c.setParameterDefault(f, &p, written.Defexpr)
	case previous.Default != "":
		return invalidFunction("input parameters after one with a default value must also have defaults")
	case f.Procedure && len(inputs) > 0 && inputs[len(inputs)-1].Default != "":
		return invalidFunction("procedure OUT parameters cannot appear after one with a default value")
	}
	f.Params = append(f.Params, p)
	return err
}

func (c *command) setParameterDefault(f *catalog.Function, p *catalog.Parameter, node *pg_query.Node) error {
	if !p.IsInput() {
		return invalidFunction("only input parameters can have default values")
	}
	definition, err := binder.DefineParameterDefault(c.Binder, node, p.Type.Type)
	p.Default, f.Uses = definition.SQL, append(f.Uses, definition.Uses...)
	return err
}

func (c *command) defineResult(f *catalog.Function, written *pg_query.TypeName) (err error) {
	var implied *types.Type
	if outputs := f.Outputs(); len(outputs) == 1 && !f.Procedure {
		implied = outputs[0].Type.Type
	} else if len(outputs) > 0 {
		implied = types.Record
	} else if f.Procedure {
		implied = types.Void
	}
	if written == nil {
		if f.Result.Type = implied; implied == nil {
			return invalidFunction("function result type must be specified")
		}
		return nil
	}
	if f.Result.Type, err = c.signatureType(written); err != nil {
		if implied != nil {
			return err
		}
		return c.returnRowsOf(f, written, err)
	}
	if implied != nil && implied != f.Result.Type {
		return invalidFunction("function result type must be %s because of OUT parameters", implied)
	}
	return nil
}

// returnRowsOf takes a result type that is no type for the name of a relation.
func (c *command) returnRowsOf(f *catalog.Function, written *pg_query.TypeName, noType error) error {
	name, err := relationNamed(words(written.Names))
	if err != nil || written.ArrayBounds != nil || written.PctType {
		return noType
	}
	relation, err := c.guarded(nil).lockRelation(name, storage.AccessShare)
	if relation == nil || relation.Index != nil {
		return cmp.Or(err, noType)
	}
	f.Result.Type, f.RowsOf = types.Record, relation.OID
	return nil
}

func writtenType(name *pg_query.TypeName) string {
	if name.ArrayBounds != nil {
		return strings.Join(words(name.Names), ".") + "[]"
	}
	return strings.Join(words(name.Names), ".")
}
