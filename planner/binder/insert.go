package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// insertion is an INSERT whose source is being bound.
type insertion struct {
	*query.Insert
	columns []int      // that the source fills, in its order
	listed  []*pg.Node // the column list, if there is one

	overriding pg.OverridingKind
}

func (in *insertion) column(i int) catalog.Column { return in.Into.Relation.Columns[in.columns[i]] }

// part returns the item of the column list that a value of the source goes to, if that is a part of a column.
func (in *insertion) part(i int) *pg.ResTarget {
	if in.listed == nil || in.listed[i].GetResTarget().Indirection == nil {
		return nil
	}
	return in.listed[i].GetResTarget()
}

// nullBase is what the parts of a column are put into.
func nullBase(column catalog.Column) expr.Expr {
	t, typmod := column.Type.UnderlyingWith(column.Typmod)
	return expr.NewNull(expr.Typed{Typ: t, Mod: typmod})
}

func allColumns(rel *catalog.Relation) (columns []int) {
	for i, column := range rel.Columns {
		if !column.Dropped {
			columns = append(columns, i)
		}
	}
	return columns
}

func (b *binder) insert(stmt *pg.InsertStmt, insert *query.Insert) (err error) {
	if insert.With, err = b.with(stmt.WithClause); err != nil {
		return err
	}
	if insert.Into, err = b.writtenTable(stmt.Relation, catalog.OnInsert); err != nil {
		return err
	}
	b.noteSecured(insert.Into.Table, insert)
	if view := b.scope.through; view != nil {
		err = b.insertThrough(view, insert, stmt)
	} else {
		err = b.insertedRows(insert, stmt.Cols, stmt.SelectStmt.GetSelectStmt(), stmt.Override)
	}
	if err != nil {
		return err
	}
	b.scope.show(b.scope.written)
	if insert.OnConflict, err = b.onConflict(stmt.OnConflictClause, insert.Into); err != nil {
		return err
	}
	insert.Returning, err = b.returning(stmt.ReturningList)
	return err
}

// insertedRows binds a column list and the rows for it, which are nil for DEFAULT VALUES.
func (b *binder) insertedRows(insert *query.Insert, listed []*pg.Node, rows *pg.SelectStmt, overriding pg.OverridingKind) (err error) {
	in := &insertion{Insert: insert, listed: listed, overriding: overriding}
	if in.columns, err = insertColumns(insert.Into.Relation, listed); err != nil {
		return err
	}
	source, err := b.insertSource(in, rows)
	if err != nil {
		return err
	}
	if insert.Into.Need != nil { // Otherwise it is a view, whose columns insertThrough notes.
		for _, column := range in.columns[:len(source.Outputs())] {
			b.noteWrite(acl.Insert, insert.Into, column)
		}
	}
	return b.insertRow(in, source)
}

func insertColumns(rel *catalog.Relation, listed []*pg.Node) (columns []int, err error) {
	if listed == nil {
		return allColumns(rel), nil
	}
	for _, node := range listed {
		target := node.GetResTarget()
		column, err := writtenColumn(rel, target)
		if err != nil {
			return nil, err
		}
		if i := slices.Index(columns, column); i >= 0 && (target.Indirection == nil || listed[i].GetResTarget().Indirection == nil) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, target.Name).At(target.Location)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// checkWidth checks the number of values in a row of the source. place locates one of them.
func (in *insertion) checkWidth(width int, place func(i int) int32) error {
	switch {
	case width > len(in.columns):
		return pgerr.New(pgerr.SyntaxError, "INSERT has more expressions than target columns").At(place(len(in.columns)))
	case width < len(in.listed):
		return pgerr.New(pgerr.SyntaxError, "INSERT has more target columns than expressions").At(in.listed[width].GetResTarget().Location)
	}
	return nil
}

// insertSource binds the rows to be inserted. stmt is nil for DEFAULT VALUES.
func (b *binder) insertSource(in *insertion, stmt *pg.SelectStmt) (*selection, error) {
	if stmt == nil {
		return newSelection(), nil
	}
	if stmt.ValuesLists != nil && stmt.WithClause == nil && stmt.SortClause == nil &&
		stmt.LimitCount == nil && stmt.LimitOffset == nil && stmt.LockingClause == nil {
		return b.insertValues(in, stmt.ValuesLists)
	}
	sel, err := b.selection(stmt)
	if err != nil {
		return nil, err
	}
	if err := in.checkWidth(len(sel.Outputs()), func(i int) int32 { return sel.places[i] }); err != nil {
		return nil, err
	}
	for i, output := range sel.Outputs() {
		if err := checkInsertable(in.column(i), in.overriding); err != nil {
			return nil, err
		}
		if output.Expr.Type() == types.Unknown {
			e, err := b.insertedLiteral(in, i, sel.target(i))
			if err != nil {
				return nil, err
			}
			b.retarget(sel, i, e)
		}
	}
	return sel, nil
}

func (b *binder) insertedLiteral(in *insertion, i int, v value) (expr.Expr, error) {
	if in.part(i) != nil {
		return b.insertedPart(in, i, v)
	}
	return b.coerce.To(v, expr.Of(in.column(i).Type), expr.Assignment)
}

// insertedPart converts a value to the type of the part that it goes to.
func (b *binder) insertedPart(in *insertion, i int, v value) (expr.Expr, error) {
	_, err := b.assignPart(nullBase(in.column(i)), partOf(in.part(i)), &v)
	return v.Expr, err
}

// insertedCell converts a cell of VALUES to the type of its column or part.
func (b *binder) insertedCell(in *insertion, i int, cell assigned) (_ expr.Expr, err error) {
	if cell.node.GetSetToDefault() == nil {
		if err := checkInsertable(in.column(i), in.overriding); err != nil {
			return nil, err
		}
	} else if in.ignores(i) {
		return expr.NewNull(columnType(in.column(i))), nil
	}
	switch part := in.part(i); {
	case part == nil && cell.node != nil:
		return b.storedValue(cell.node, in.column(i))
	case part == nil:
		return b.assign(cell.value, in.column(i), "expression")
	case cell.node != nil:
		if cell.value, err = b.partValue(cell.node, part); err != nil {
			return nil, err
		}
	}
	return b.insertedPart(in, i, cell.value)
}

// insertValues binds VALUES with each cell converted straight to its column's type.
func (b *binder) insertValues(in *insertion, rows []*pg.Node) (*selection, error) {
	defer b.enter(b.nestedScope())()
	b.scope.clause, b.scope.singleRow = inValues, len(rows) == 1
	var values *query.Values
	var cells []assigned
	for r, row := range rows {
		var err error
		if cells, err = b.assignedList(cells[:0], row.GetList().Items); err != nil {
			return nil, err
		}
		if r == 0 {
			values, err = newValues(len(rows), len(cells)), in.checkWidth(len(cells), func(i int) int32 { return cells[i].place() })
		} else if len(cells) != len(values.Rows[0]) {
			err = errUnevenRows(row)
		}
		for i := 0; err == nil && i < len(cells); i++ {
			values.Rows[r][i], err = b.insertedCell(in, i, cells[i])
		}
		if err != nil {
			return nil, err
		}
	}
	sel := newSelection()
	if len(rows) == 1 {
		for i, e := range values.Rows[0] {
			sel.Targets = append(sel.Targets, b.newTarget(in.column(i).Name, e))
		}
		sel.Sets = b.scope.sets
		return sel, nil
	}
	for i, e := range values.Rows[0] {
		if in.part(i) != nil {
			b.addValuesColumn(values, expr.TypeOf(e))
		} else {
			b.addValuesColumn(values, columnType(in.column(i)))
		}
	}
	return sel, b.bareQuery(sel, values, b.newItem(valuesAlias, values.Columns), nil)
}

// insertRow says how each of the table's columns is computed from the source.
func (b *binder) insertRow(in *insertion, source *selection) (err error) {
	defer swap(&b.depth, b.depth)()
	defer swap(&b.scope.clause, inValues)()
	rel := in.Into.Relation
	in.Source, in.Row = source.Select, make([]expr.Expr, len(rel.Columns))
	for i, output := range source.Outputs() {
		if in.ignores(i) {
			continue
		}
		v := value{Expr: b.column(output.ID), At: nowhere}
		if source.places != nil {
			v.At = source.places[i]
		}
		stored := &in.Row[in.columns[i]]
		if part := in.part(i); part == nil {
			*stored, err = b.assign(v, in.column(i), "expression")
		} else if err = b.descend(); err == nil {
			*stored, err = b.assignPart(cmp.Or(*stored, nullBase(in.column(i))), partOf(part), &v)
		}
		if err != nil {
			return err
		}
	}
	for i := range in.listed {
		if stored := &in.Row[in.columns[i]]; in.part(i) != nil {
			if *stored, err = b.assign(value{Expr: *stored, At: nowhere}, in.column(i), "expression"); err != nil {
				return err
			}
		}
	}
	return b.fillDefaults(rel, in.Row)
}
