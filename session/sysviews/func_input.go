package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// inputFuncs try a text as the input of a type, without failing.
func inputFuncs() expr.Family {
	isValid := expr.Strict(6210, "pg_input_is_valid", inputIsValid, types.Bool, types.Text, types.Text).With(expr.Stable)
	newInfo := func(*expr.Call) expr.RowSource { return new(inputErrorInfo) }
	info := expr.SetOf(6211, "pg_input_error_info", newInfo, types.Record, types.Text, types.Text).With(expr.Stable).
		CalledOnNull().Named("value", "type_name")
	for _, column := range []string{"message", "detail", "hint", "sql_error_code"} {
		info.Columns = append(info.Columns, expr.ResultColumn{Name: column, Type: types.Text})
	}
	info.NewKernel = newInputErrorRecord
	isValid.LeaderOnly, info.LeaderOnly = true, true // as the input of regclass is
	return expr.Family{Funcs: []*expr.Func{isValid, info}}
}

// tryInput returns what is wrong with a text as a value of a type, or nil. err is any other failure.
func tryInput(env *expr.Env, t expr.Typed, text string) (fault *pgerr.Error, err error) {
	if _, err = t.Typ.IO.Parse(env.Style, text, t.Mod); err != nil && blamesInput(pgerr.From(err).Code, t.Typ) {
		return pgerr.From(err), nil
	}
	return nil, err
}

// blamesInput tells what PostgreSQL calls soft errors: bad data, broken constraints and unknown names.
func blamesInput(code pgerr.Code, t *types.Type) bool {
	switch code[:2] {
	case "22", "23", "3F":
		return true
	case "42":
		return code != pgerr.SyntaxError || t.Carrier() == types.JSONPath || t.Carrier() == types.JSONPath.Array
	}
	return code == pgerr.ProgramLimitExceeded
}

func inputIsValid(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
	texts, typeNames, valid := types.Values[string](args[0]), types.Values[string](args[1]), types.Values[bool](out)
	var t expr.Typed
	for i, row := range sel {
		if i == 0 || typeNames[row] != typeNames[sel[i-1]] {
			if t, err = (names{env.Session}).parseType(typeNames[row]); err != nil {
				return err
			}
		}
		fault, err := tryInput(env, t, texts[row])
		if err != nil {
			return err
		}
		valid[row] = fault == nil
	}
	return nil
}

// inputErrorInfo gives one row, which is all NULL for valid input.
type inputErrorInfo struct {
	fields [4]types.Value
	given  bool
}

func (r *inputErrorInfo) Start(env *expr.Env, args []types.Value) error {
	r.given = false
	if r.set("", "", "", ""); args[0].Null || args[1].Null {
		return nil
	}
	t, err := names{env.Session}.parseType(args[1].Str)
	if err != nil {
		return err
	}
	fault, err := tryInput(env, t, args[0].Str)
	if fault != nil {
		r.set(fault.Message, fault.Detail, fault.Hint, string(fault.Code))
	}
	return err
}

func (r *inputErrorInfo) set(fields ...string) {
	for i, field := range fields {
		r.fields[i] = types.Value{Str: field, Null: field == ""}
	}
}

// newInputErrorRecord gives that row as a record, for a call outside FROM.
func newInputErrorRecord(site *expr.Call) expr.Kernel {
	shape, info := expr.ShapeOfColumns(site.Func.Columns), new(inputErrorInfo)
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		if err := info.Start(env, args); err != nil || args[0].Null || args[1].Null {
			return types.Null(), err
		}
		return shape.Value(info.fields[:]...)
	})
}

func (r *inputErrorInfo) Next(_ *expr.Env, _ int, out []*types.Vector) (rows int, _ error) {
	if !r.given {
		rows, r.given = 1, true
	}
	for i, field := range r.fields {
		out[i].Fill(types.KindBytes, field, 1)
		out[i].Resize(rows)
	}
	return rows, nil
}
