package expr

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// Unwidened looks through the casts that change neither the order of values nor their keys.
func Unwidened(x Expr) Expr {
	switch x := x.(type) {
	case *Cast:
		if x.Method == Relabel && (x.Arg.Type() == types.Varchar && x.Typ == types.Text || x.Arg.Type().Underlying() == x.Typ || x.Typ.Kind == types.KindInt64) {
			return Unwidened(x.Arg)
		}
	case *Call:
		widths := []*types.Type{types.Int2, types.Int4, types.Int8}
		if x.Syntax == ImplicitCastSyntax || x.Syntax == ExplicitCastSyntax {
			if from := slices.Index(widths, x.Args[0].Type()); from >= 0 && from < slices.Index(widths, x.Typ) {
				return Unwidened(x.Args[0])
			}
		}
	}
	return x
}
