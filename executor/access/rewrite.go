package access

import (
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// maxCopyBytes is about how much of TOAST's data CopyRows holds at once.
const maxCopyBytes = 4 << 20

// eachBlock shows columns of a table's newest rows, a block at a time. The caller holds a lock that
// keeps out other writers.
func eachBlock(c *Context, relation *catalog.Relation, columns []int, visit func([]*types.Vector, types.Selection) error) error {
	countScan(c, relation)
	table, snapshot := c.Database.Table(relation.Storage), newestSnapshot(c)
	loaded := types.NewVectors(len(columns))
	var view storage.View
	for number := range table.Blocks() {
		if err := c.Env.Interrupted(); err != nil {
			return err
		}
		if err := table.Read(&snapshot, number, columns, nil, &view); err != nil {
			return err
		}
		if len(view.Visible) == 0 {
			continue
		}
		for i, v := range loaded {
			view.Load(i, view.Visible, v)
		}
		if err := visit(loaded, view.Visible); err != nil {
			return err
		}
	}
	return nil
}

// newBareWriter returns a writer that knows neither the table's indexes nor its checks.
func newBareWriter(table *catalog.Relation) *Writer {
	return NewWriter(&query.Destination{Table: &query.Table{Relation: table}})
}

// CopyRows gives the new storage of a table the newest rows of the old, with chunks of their own.
// It checks no constraint and fills no index. A column keeps its values unless computed has an
// expression for it, in which a column's id is its place in old, or for a generated column in table.
// The rows come in the order of a B-tree of old, unless that is nil.
func CopyRows(c *Context, old, table *catalog.Relation, computed map[int]expr.Expr, order *catalog.Relation) error {
	var read []int
	var layout, newLayout expr.Layout
	for i := range table.Columns {
		newLayout.Columns = append(newLayout.Columns, expr.ColumnID(i))
	}
	for i, column := range old.Columns {
		if !column.Dropped {
			read, layout.Columns = append(read, i), append(layout.Columns, expr.ColumnID(i))
		}
	}
	programs, generators := make([]*expr.Program, len(table.Columns)), make([]*expr.Program, len(table.Columns))
	for i, column := range table.Columns {
		if column.Dropped {
			programs[i] = expr.Compile(expr.NewNull(expr.Of(column.Type)), layout)
		} else if computed[i] != nil && column.Generated {
			generators[i] = expr.Compile(computed[i], newLayout)
		} else if computed[i] != nil {
			programs[i] = expr.Compile(computed[i], layout)
		}
	}
	w, row := newBareWriter(table), make([]*types.Vector, len(table.Columns))
	write := func(loaded []*types.Vector, sel types.Selection) (err error) {
		for i, column := range read {
			row[column] = loaded[i]
		}
		if err := evalEach(c.Env, programs, loaded, sel, row); err != nil {
			return err
		}
		if err := evalEach(c.Env, generators, row, sel, row); err != nil {
			return err
		}
		w.take(w.all, row, sel)
		return w.insertRows(c, len(sel))
	}
	entangled := expr.Entangled(slices.Collect(maps.Values(computed))...)
	visit := func(loaded []*types.Vector, sel types.Selection) (err error) {
		for len(sel) > 0 && err == nil {
			n := 1
			if !entangled {
				n = rowsWithin(maxCopyBytes, loaded, sel)
			}
			err, sel = write(loaded, sel[:n]), sel[n:]
		}
		return err
	}
	if order != nil {
		return eachInOrder(c, old, order, read, visit)
	}
	return eachBlock(c, old, read, visit)
}

// evalEach puts the result of each program that is not nil in the same place of out.
func evalEach(env *expr.Env, programs []*expr.Program, input []*types.Vector, sel types.Selection, out []*types.Vector) (err error) {
	for i := 0; i < len(programs) && err == nil; i++ {
		if programs[i] != nil {
			out[i], err = programs[i].Eval(env, input, sel)
		}
	}
	return err
}

// eachInOrder is eachBlock in the order of a B-tree that has an entry for every row.
func eachInOrder(c *Context, relation, index *catalog.Relation, columns []int, visit func([]*types.Vector, types.Selection) error) error {
	countScan(c, relation)
	table, snapshot := c.Database.Table(relation.Storage), newestSnapshot(c)
	loaded := types.NewVectors(len(columns))
	var cursor storage.Cursor
	var found []int32
	for c.Database.Index(index.Storage).Seek(&cursor, nil, nil, false); ; {
		rows, _, err := cursor.Next(types.BatchSize, false)
		if err != nil {
			return err
		}
		if found, err = table.Fetch(&snapshot, rows, columns, loaded, found[:0], nil); err == nil && len(found) > 0 {
			err = visit(loaded, types.All(len(found)))
		}
		if err != nil || len(rows) < types.BatchSize {
			return err
		}
		if err := c.Env.Interrupted(); err != nil {
			return err
		}
	}
}

// rowsWithin counts the selected rows up to the one whose packed values take the total past limit.
func rowsWithin(limit int, columns []*types.Vector, sel types.Selection) int {
	var packed []*types.Vector
	for _, v := range columns {
		if len(v.Packed) > 0 {
			packed = append(packed, v)
		}
	}
	for i := 0; i < len(sel) && packed != nil; i++ {
		for _, v := range packed {
			if isPacked(v, sel[i]) {
				limit -= toast.RawSize(types.Values[string](v)[sel[i]])
			}
		}
		if limit < 0 {
			return i + 1
		}
	}
	return len(sel)
}

// InlineCell returns a value as a column stores it, compressed if it is large but never in chunks.
func InlineCell(c *Context, table *catalog.Relation, column int, value types.Value) (storage.Cell, error) {
	chunkless := *table
	chunkless.Toast = 0
	w := newBareWriter(&chunkless)
	w.row[column] = new(types.Vector)
	w.row[column].Fill(table.Columns[column].Type.Kind, value, 1)
	if err := w.convert(c, []int{column}, 1, false); err != nil {
		return storage.Cell{}, err
	}
	return block.CellOf(column, w.stored[0], 0), nil
}

// FreeColumn frees the chunks of a column that is being dropped. The rows keep their pointers, which
// nothing follows again.
func FreeColumn(c *Context, table *catalog.Relation, column int) error {
	if !toastable(table.Columns[column]) || !newBareWriter(table).hasChunks(c) {
		return nil
	}
	return eachBlock(c, table, []int{column}, func(loaded []*types.Vector, sel types.Selection) error {
		return freeChunks(c, loaded[0], nil, sel)
	})
}
