package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// standsForRecord reports whether target is record or record[], and the values of source are such as they are.
func standsForRecord(source, target *types.Type) bool {
	if source = source.Underlying(); target == types.Record.Array && source.Elem != nil {
		source, target = source.Elem, types.Record
	}
	return target == types.Record && source.IsRecord()
}

// toComposite converts a record field by field, which takes a row constructor or a whole row.
func (c *Coercer) toComposite(v Value, target *types.Type, context expr.CastContext) (expr.Expr, error) {
	if constant, ok := v.Expr.(*expr.Const); ok && constant.Value.Null {
		return expr.NewNull(expr.Of(target)), nil
	}
	failure := pgerr.New(pgerr.CannotCoerce, "cannot cast type record to %s", target).At(v.At)
	row, _ := v.Expr.(*expr.Row)
	if column, ok := v.Expr.(*expr.Column); ok && c.WholeRow != nil {
		row = c.WholeRow(column)
	}
	if row == nil {
		return nil, failure
	}
	fields, used := make([]expr.Expr, len(target.Fields)), 0
	for i, field := range target.Fields {
		if field.Dropped {
			continue
		}
		if used == len(row.Fields) {
			return nil, failure.WithDetail("Input has too few columns.")
		}
		source := Value{row.Fields[used], v.At}
		if used++; !c.Can(source.Type(), field.Type, context) {
			return nil, failure.WithDetail("Cannot cast type %s to %s in column %d.", source.Type(), field.Type, used)
		}
		var err error
		if fields[i], err = c.To(source, expr.Typed{Typ: field.Type, Mod: field.Typmod}, context); err != nil {
			return nil, err
		}
	}
	if used < len(row.Fields) {
		return nil, failure.WithDetail("Input has too many columns.")
	}
	return expr.NewRow(types.CompositeShape(target), fields), nil
}

// plainComparison returns the comparison that fn is for those types, or 0. Records have one only if
// they are of one composite type: the function must check the fields of others.
func plainComparison(fn *expr.Func, left, right *types.Type) expr.CompareOp {
	if slices.Contains(fn.Args, types.Record) && (left != right || left == types.Record || !left.Ordered()) {
		return 0
	}
	return fn.Compare
}
