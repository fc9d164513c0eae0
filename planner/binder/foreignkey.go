package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// sharingKeys reports whether equal values of two types have the same index key.
func sharingKeys(a, b *types.Type) bool {
	both := func(family ...*types.Type) bool { return slices.Contains(family, a) && slices.Contains(family, b) }
	return a == b || both(types.Int2, types.Int4, types.Int8) || both(types.Float4, types.Float8) || both(types.Text, types.Varchar, types.Name)
}

// KeyTypes returns the types as which a foreign key compares one of its columns with the one that it
// refers to. Equal values of the two have the same index key. Both are nil if there is no comparison.
func KeyTypes(c *Context, referencing, referenced *types.Type) (from, to *types.Type) {
	if sharingKeys(referencing, referenced) {
		return referencing, referenced
	}
	instants := []*types.Type{types.Date, types.Timestamp, types.Timestamptz}
	if i, j := slices.Index(instants, referencing), slices.Index(instants, referenced); i >= 0 && j >= 0 {
		return instants[max(i, j)], instants[max(i, j)]
	}
	if from = referenced; from == types.Varchar {
		from = types.Text
	}
	if referenced.Elem != nil || !newBinder(c).coerce.Can(referencing, from, expr.Implicit) {
		return nil, nil
	}
	return from, referenced
}

// BindAssignment converts column 0, which has the type of source, as if to store it in target.
func BindAssignment(c *Context, source, target catalog.Column) (expr.Expr, error) {
	return newBinder(c).assign(value{Expr: &expr.Column{Typed: columnType(source)}, At: nowhere}, target, "expression")
}
