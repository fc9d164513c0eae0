package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const maxDefinedColumns = 1600

// rangeResult gives a call in FROM its columns: its OUT parameters, the fields of its record, or
// else one that is called name.
func (b *binder) rangeResult(call *expr.Call, outputs []expr.ResultColumn, written rangeCall, name string) (set query.SetCall, err error) {
	several := call.Typ == types.Record && len(outputs) > 0
	if err := checkDefinitions(call.Typ, several, written); err != nil {
		return set, err
	}
	call, result, err := b.collateCall(call)
	if err != nil {
		return set, err
	}
	set.Call = call
	fields := []types.Field{{Name: name, Type: call.Typ, Typmod: call.Mod}}
	switch {
	case written.definitions != nil:
		if set.Unpacked, err = b.definedShape(written.definitions); err == nil {
			set.Call, err = b.expecting(call, set.Unpacked)
		}
		if err != nil {
			return set, err
		}
		fields = set.Unpacked.Fields
	case call.Typ.IsRecord() && !several:
		set.Unpacked = types.CompositeShape(call.Typ)
		fields = set.Unpacked.LiveFields()
	case outputs != nil:
		fields = expr.ShapeOfColumns(outputs).Fields
	}
	for _, field := range fields {
		from := origin{collation: columnCollation(field.Collation)}
		if call.Typ.Collatable() {
			from.collation = result.ofColumn()
		}
		set.Columns = append(set.Columns, b.newColumn(expr.Typed{Typ: field.Type, Mod: field.Typmod}, field.Name, "", from).ID)
	}
	return set, nil
}

// checkDefinitions checks that a call has a column definition list exactly if it needs one.
func checkDefinitions(result *types.Type, hasOutputs bool, written rangeCall) error {
	var complaint string
	switch needed := result == types.Record && !hasOutputs; {
	case needed == (written.definitions != nil):
		return nil
	case needed:
		return pgerr.New(pgerr.SyntaxError, `a column definition list is required for functions returning "record"`).At(locate(written.node))
	case hasOutputs:
		complaint = "redundant for a function with OUT parameters"
	case result.IsRecord():
		complaint = "redundant for a function returning a named composite type"
	default:
		complaint = `only allowed for functions returning "record"`
	}
	return errDefinitions(written.definitions, "a column definition list is "+complaint)
}

func errDefinitions(definitions []*pg.Node, message string) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, "%s", message).At(definitions[0].GetColumnDef().Location)
}

// definedShape binds a column definition list.
func (b *binder) definedShape(definitions []*pg.Node) (*types.RecordShape, error) {
	if len(definitions) > maxDefinedColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "column definition lists can have at most %d entries", maxDefinedColumns).
			At(definitions[0].GetColumnDef().Location)
	}
	var fields []types.Field
	for _, node := range definitions {
		column := node.GetColumnDef()
		switch {
		case column.TypeName.Setof:
			return nil, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, column.Colname).At(column.Location)
		case slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == column.Colname }):
			return nil, pgerr.New(pgerr.DuplicateColumn, `column name "%s" specified more than once`, column.Colname)
		}
		typed, err := b.typeName(column.TypeName)
		if err != nil {
			return nil, err
		}
		if t := typed.Typ; t == types.Unknown || t.Category == types.CategoryPseudo && t != types.Record && t.Elem != types.Record {
			return nil, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Colname, t)
		}
		field := types.Field{Name: column.Colname, Type: typed.Typ, Typmod: typed.Mod}
		if field.Collation, err = b.declaredCollation(column.CollClause, typed.Typ); err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return types.AnonymousShape(fields), nil
}

// expecting returns a call whose function knows what records the query expects of it.
func (b *binder) expecting(call *expr.Call, shape *types.RecordShape) (_ *expr.Call, err error) {
	f := *call.Func
	f.Expected, call = shape, new(*call)
	if call.Func = &f; f.Routine != nil {
		call.Func, err = b.routineFunc(f.Routine.Function, &f, f.Routine.Written)
	}
	return call, err
}
