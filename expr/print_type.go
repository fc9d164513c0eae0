package expr

import (
	"cmp"

	"github.com/pgcalf/pgcalf/types"
)

// newest returns the version of a type that the style's catalog has, with its names of today.
func (w *writer) newest(t *types.Type) *types.Type {
	if t.Definer == 0 || w.Style.Names == nil {
		return t
	}
	return cmp.Or(w.Style.Names.Type(t.OID), t)
}

// TypeName spells a type with its modifier, and with its schema if names says that it needs one.
func TypeName(names types.ObjectNames, t Typed) string {
	if t.Typ.Definer != 0 && names != nil {
		if name, found := names.ObjectName(types.Regtype, t.Typ.OID); found {
			return name
		}
	}
	return types.FormatType(t.Typ, t.Mod)
}
