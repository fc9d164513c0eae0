package binder

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func errResultType(f *expr.Func) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", f.Result)
}

// ErrNoResult is for a function whose last statement gives no rows.
func ErrNoResult(f *expr.Func) error {
	return errResultType(f).WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE RETURNING.")
}

// returnRows makes a query give the types of the function's result.
func (b *binder) returnRows(sel *query.Select) (_ *query.Select, err error) {
	outputs := sel.Outputs()
	if slices.EqualFunc(outputs, b.routine.ResultTypes(), func(target query.Target, t *types.Type) bool { return target.Expr.Type() == t }) {
		return sel, nil
	}
	if sel.OrderBy != nil || sel.Distinct || sel.DistinctOn != nil || sel.Bare || b.unpacks(outputs) {
		sel = &query.Select{From: []query.FromItem{&query.Derived{Query: sel}}}
		for _, output := range outputs {
			sel.Targets = append(sel.Targets, b.newTarget(output.Name, b.column(output.ID)))
		}
	}
	sel.Targets, err = b.convertResult(sel.Targets)
	return sel, err
}

// returnWritten is returnRows for a statement with RETURNING.
func (b *binder) returnWritten(command query.Command) (_ []query.Target, err error) {
	returning := new([]query.Target)
	switch command := command.(type) {
	case *query.Insert:
		returning = &command.Returning
	case *query.Update:
		returning = &command.Returning
	case *query.Delete:
		returning = &command.Returning
	}
	if *returning == nil {
		return nil, ErrNoResult(b.routine)
	}
	*returning, err = b.convertResult(*returning)
	return *returning, err
}

// unpacks reports whether outputs are one record that holds all of a function's several results.
func (b *binder) unpacks(outputs []query.Target) bool {
	return len(b.routine.Columns) > 1 && len(outputs) == 1 && outputs[0].Expr.Type().IsRecord()
}

// convertResult returns targets with the types of the function's result. A record may be given
// whole or field by field.
func (b *binder) convertResult(outputs []query.Target) (targets []query.Target, err error) {
	f := b.routine
	names, values := make([]string, len(outputs)), make([]expr.Expr, len(outputs))
	for i, output := range outputs {
		names[i], values[i] = output.Name, output.Expr
	}
	if b.unpacks(outputs) {
		if values, err = b.unpack(values[0]); err != nil {
			return nil, err
		}
	}
	if f.HasColumns() {
		values, err = b.convertFields(values, expr.ShapeOfColumns(f.Columns).Fields)
	} else {
		var e expr.Expr
		e, err = b.oneResult(names, values)
		values = []expr.Expr{e}
	}
	if err != nil {
		return nil, err
	}
	for _, e := range values {
		targets = append(targets, b.newTarget(f.Name, e))
	}
	return targets, nil
}

func (b *binder) oneResult(names []string, values []expr.Expr) (expr.Expr, error) {
	f := b.routine
	switch {
	case len(values) == 1 && b.coerce.Can(values[0].Type(), f.Result, expr.Assignment):
	case f.Result == types.Record && f.Expected == nil:
		return expr.AnonymousRow(names, values), nil
	case f.Result.IsRecord():
		shape := cmp.Or(f.Expected, types.CompositeShape(f.Result))
		fields, err := b.convertFields(values, shape.Fields)
		if err != nil {
			return nil, err
		}
		values = []expr.Expr{expr.NewRow(shape, fields)}
	case len(values) == 1:
		return nil, errResultType(f).WithDetail("Actual return type is %s.", values[0].Type())
	default:
		return nil, errResultType(f).WithDetail("Final statement must return exactly one column.")
	}
	return b.coerce.To(value{Expr: values[0], At: nowhere}, expr.Of(f.Result), expr.Assignment)
}

// convertFields returns a value for each field: nil for a dropped one.
func (b *binder) convertFields(values []expr.Expr, fields []types.Field) (converted []expr.Expr, err error) {
	converted = make([]expr.Expr, len(fields))
	used := 0
	for i, field := range fields {
		if field.Dropped {
			continue
		}
		if used == len(values) {
			return nil, errResultType(b.routine).WithDetail("Final statement returns too few columns.")
		}
		v := value{Expr: values[used], At: nowhere}
		if used++; !b.coerce.Can(v.Type(), field.Type, expr.Assignment) {
			return nil, errResultType(b.routine).WithDetail("Final statement returns %s instead of %s at column %d.", v.Type(), field.Type, used)
		}
		if converted[i], err = b.coerce.To(v, expr.Typed{Typ: field.Type, Mod: field.Typmod}, expr.Assignment); err != nil {
			return nil, err
		}
	}
	if used < len(values) {
		return nil, errResultType(b.routine).WithDetail("Final statement returns too many columns.")
	}
	return converted, nil
}

// unpack lists the fields of a record. If they are not known, they are presumed to be the function's results.
func (b *binder) unpack(record expr.Expr) (values []expr.Expr, _ error) {
	fields, known := b.fieldsOf(record)
	if !known {
		fields = expr.ShapeOfColumns(b.routine.Columns).Fields
	}
	row, constructed := record.(*expr.Row)
	if _, plain := record.(*expr.Column); !plain && !constructed {
		return nil, pgerr.Unsupported("giving several OUT parameters as one computed record in RETURNING")
	}
	for i, field := range fields {
		if constructed && !field.Dropped {
			values = append(values, row.Fields[i])
		} else if !field.Dropped {
			values = append(values, expr.NewField(record, fields, i))
		}
	}
	return values, nil
}
