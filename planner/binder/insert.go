package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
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
}

func (in *insertion) column(i int) catalog.Column { return in.Into.Relation.Columns[in.columns[i]] }

func allColumns(rel *catalog.Relation) (columns []int) {
	for i, column := range rel.Columns {
		if !column.Dropped {
			columns = append(columns, i)
		}
	}
	return columns
}

// insert binds an INSERT. OVERRIDING changes nothing, as it concerns only identity columns.
func (b *binder) insert(stmt *pg.InsertStmt, insert *query.Insert) (err error) {
	if insert.With, err = b.with(stmt.WithClause); err != nil {
		return err
	}
	if insert.Into, err = b.writtenTable(stmt.Relation); err != nil {
		return err
	}
	if err := b.insertedRows(insert, stmt.Cols, stmt.SelectStmt.GetSelectStmt()); err != nil {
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
func (b *binder) insertedRows(insert *query.Insert, listed []*pg.Node, rows *pg.SelectStmt) (err error) {
	in := &insertion{Insert: insert, listed: listed}
	if in.columns, err = insertColumns(insert.Into.Relation, listed); err != nil {
		return err
	}
	source, err := b.insertSource(in, rows)
	if err != nil {
		return err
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
		if slices.Contains(columns, column) {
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
		if output.Expr.Type() == types.Unknown {
			e, err := b.coerce.To(sel.target(i), expr.Of(in.column(i).Type), expr.Assignment)
			if err != nil {
				return nil, err
			}
			b.retarget(sel, i, e)
		}
	}
	return sel, nil
}

// insertValues binds VALUES with each cell converted straight to its column's type.
func (b *binder) insertValues(in *insertion, rows []*pg.Node) (*selection, error) {
	defer b.enter(b.nestedScope())()
	b.scope.clause, b.scope.singleRow = inValues, len(rows) == 1
	first := rows[0].GetList().Items
	if err := in.checkWidth(len(first), func(i int) int32 { return locate(first[i]) }); err != nil {
		return nil, err
	}
	values := newValues(len(rows), len(first))
	for r, row := range rows {
		cells := row.GetList().Items
		if len(cells) != len(first) {
			return nil, errUnevenRows(row)
		}
		for i, cell := range cells {
			e, err := b.storedValue(cell, in.column(i))
			if err != nil {
				return nil, err
			}
			values.Rows[r][i] = e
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
	for i := range first {
		b.addValuesColumn(values, columnType(in.column(i)))
	}
	return sel, b.bareQuery(sel, values, b.newItem(valuesAlias, values.Columns), nil)
}

// insertRow says how each of the table's columns is computed from the source.
func (b *binder) insertRow(in *insertion, source *selection) (err error) {
	rel := in.Into.Relation
	in.Source, in.Row = source.Select, make([]expr.Expr, len(rel.Columns))
	for i, output := range source.Outputs() {
		v := value{Expr: b.column(output.ID), At: nowhere}
		if source.places != nil {
			v.At = source.places[i]
		}
		if in.Row[in.columns[i]], err = b.assign(v, in.column(i), "expression"); err != nil {
			return err
		}
	}
	return b.fillDefaults(rel, in.Row)
}
