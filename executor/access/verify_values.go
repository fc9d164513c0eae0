package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// VerifyValues reads every value of a table's visible rows, and reports each block that cannot be
// read and each packed value that is not whole. It needs any lock on the table, and stops early
// if it is interrupted.
func VerifyValues(c *Context, table *catalog.Relation, report func(error)) {
	var columns []int
	for i, column := range table.Columns {
		if !column.Dropped {
			columns = append(columns, i)
		}
	}
	stored, snapshot := c.Database.Table(table.Storage), newestSnapshot(c)
	var view storage.View
	var values types.Vector
	for block := 0; block < stored.Blocks() && c.Env.Interrupted() == nil; block++ {
		if err := stored.Read(&snapshot, block, columns, nil, &view); err != nil {
			report(err)
			continue
		}
		for i := 0; i < len(columns) && len(view.Visible) > 0; i++ {
			view.Load(i, view.Visible, &values)
			for _, slot := range view.Visible {
				if !values.IsPacked(slot) || values.IsNull(slot) {
					continue
				}
				if err := c.Toast.Verify(types.Values[string](&values)[slot]); err != nil {
					report(pgerr.From(err).WithContext(`column "%s" of row (%d,%d)`, table.Columns[columns[i]].Name, block, slot))
				}
			}
		}
	}
}
