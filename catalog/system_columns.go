package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// SystemColumn is a column that every table has, and that * leaves out.
type SystemColumn struct {
	Name   string
	Attnum int16
	Type   *types.Type
}

var systemColumns = []SystemColumn{
	{"tableoid", -6, types.Oid}, {"cmax", -5, types.Cid}, {"xmax", -4, types.Xid},
	{"cmin", -3, types.Cid}, {"xmin", -2, types.Xid}, {"ctid", -1, types.Tid},
}

// SystemColumns lists them. The caller must not change the list.
func SystemColumns() []SystemColumn { return systemColumns }

// FindSystemColumn looks one up by name.
func FindSystemColumn(name string) (_ SystemColumn, found bool) {
	if i := slices.IndexFunc(systemColumns, func(c SystemColumn) bool { return c.Name == name }); i >= 0 {
		return systemColumns[i], true
	}
	return SystemColumn{}, false
}
