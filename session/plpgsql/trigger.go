package plpgsql

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// Trigger is why a trigger function is called. One serves for all the rows of a statement, and must
// not change after its first use.
type Trigger struct {
	OID      types.OID
	Function *catalog.Function
	// Name and the three after it are TG_NAME, TG_WHEN, TG_LEVEL and TG_OP.
	Name, When, Level, Operation string
	Table                        *catalog.Relation
	SchemaName                   string
	Args                         []string

	shape  *types.RecordShape
	values []types.Value // of the TG_ variables
	reads  []bool        // by column
}

var triggerCall = &expr.Func{Result: types.Trigger}

func triggerVariables() (list []*syntax.Variable) {
	for _, v := range []struct {
		name string
		typ  *types.Type
	}{
		{"new", types.Record}, {"old", types.Record}, {"tg_name", types.Name}, {"tg_when", types.Text}, {"tg_level", types.Text},
		{"tg_op", types.Text}, {"tg_relid", types.Oid}, {"tg_relname", types.Name}, {"tg_table_name", types.Name},
		{"tg_table_schema", types.Name}, {"tg_nargs", types.Int4}, {"tg_argv", types.Text.Array},
	} {
		list = append(list, &syntax.Variable{Name: v.name, Type: expr.Of(v.typ)})
	}
	return list
}

func (t *Trigger) prepare() (err error) {
	text, argv := types.StringValue, types.Null()
	if len(t.Args) > 0 {
		array := types.Array{Dims: []int32{int32(len(t.Args))}, Lower: []int32{0}}
		for _, arg := range t.Args {
			array.Elements = append(array.Elements, text(arg))
		}
		if argv, err = array.Value(types.Text); err != nil {
			return err
		}
	}
	t.shape = types.CompositeShape(t.Table.RowType())
	t.values = []types.Value{
		text(t.Name), text(t.When), text(t.Level), text(t.Operation), types.IntValue(int64(t.Table.OID)),
		text(t.Table.Name), text(t.Table.Name), text(t.SchemaName), types.IntValue(int64(len(t.Args))), argv,
	}
	return nil
}

// Fire calls a trigger function. A row has a value for each of the table's columns, expanded if
// the function Reads it; newRow and oldRow are nil where the event has none. Unless the function returns NULL, Fire
// copies the row that it returns to result, which may be newRow. If result is nil, the row is ignored.
func (r *Runtime) Fire(host Host, t *Trigger, newRow, oldRow, result []types.Value) (returnedRow bool, err error) {
	if t.shape == nil {
		if err := t.prepare(); err != nil {
			return false, err
		}
	}
	f, err := r.find(host, t.Function, triggerCall, t.OID)
	if err != nil {
		return false, err
	}
	a := r.enter(host, f)
	defer a.leave()
	vars := a.vars[f.found+1:]
	for i, row := range [...][]types.Value{newRow, oldRow} {
		if vars[i].shape = t.shape; row != nil {
			vars[i].setRow(t.shape, row)
		}
	}
	for i, value := range t.values {
		vars[2+i].value = value
	}
	returnedRow, err = a.fire(t.shape, result)
	return returnedRow, a.locate(err)
}

var leavingTrigger = &syntax.Place{Kind: "during function exit"}

func (a *activation) fire(shape *types.RecordShape, result []types.Value) (returnedRow bool, err error) {
	ended, err := a.run(a.body)
	if err != nil {
		return false, err
	} else if ended != returning {
		return false, pgerr.New(pgerr.SREFunctionExecutedNoReturnStatement, "control reached end of trigger procedure without RETURN")
	}
	a.place = leavingTrigger
	switch v := a.returned; {
	case v.value.Null:
		return false, nil
	case !v.isRow:
		return false, pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
	case result == nil:
	default:
		if v.shape != shape {
			err = checkFields(v.shape.Fields, shape.Fields, "returned row structure does not match the structure of the triggering table")
		}
		if err == nil {
			copy(result, a.align(v.shape, v.fields(), shape))
		}
	}
	return err == nil, err
}
