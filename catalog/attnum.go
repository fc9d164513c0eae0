package catalog

import "slices"

// Attnum returns the number of a column, which may be a system column, or 0 if there is none of that name.
func (r *Relation) Attnum(name string) int16 {
	if column, found := FindSystemColumn(name); found && r.hasSystemColumns() {
		return column.Attnum
	}
	return int16(r.FindColumn(name) + 1)
}

// Attname returns the name of the column with that number, or "" if there is none.
func (r *Relation) Attname(attnum int16) string {
	if attnum > 0 && int(attnum) <= len(r.Columns) && !r.Columns[attnum-1].Dropped {
		return r.Columns[attnum-1].Name
	}
	if i := slices.IndexFunc(systemColumns, func(c SystemColumn) bool { return c.Attnum == attnum }); i >= 0 && r.hasSystemColumns() {
		return systemColumns[i].Name
	}
	return ""
}

func (r *Relation) hasSystemColumns() bool {
	return r.Kind.HoldsRows() && !r.IsView() || r.Kind == KindSequence
}
