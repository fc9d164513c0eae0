package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

func wholeRowsOf(columns []query.ColumnInfo) (ids []expr.ColumnID) {
	for id := range columns {
		if columns[id].Whole != nil {
			ids = append(ids, expr.ColumnID(id))
		}
	}
	return ids
}

// fromItem builds an item. If an outer join may pad its rows, their records are made beneath the join.
func (b *builder) fromItem(item query.FromItem, nullable bool) Node {
	n := b.rowSource(item, nullable)
	for _, id := range b.wholeRows {
		if nullable && b.Columns.Info[id].Whole.Item == item {
			n, _ = b.materialize(n, []expr.ColumnID{id})
		}
	}
	return n
}

// sharedRows computes the subqueries that several assignments read.
func (b *builder) sharedRows(input Node, set []query.Assignment) Node {
	for _, row := range query.SharedRows(set) {
		b.inlined[row.ID] = b.resolve(row.Expr)
		input, _ = b.materialize(input, []expr.ColumnID{row.ID})
	}
	return input
}

// rowsOfSet prepares such subqueries for an operator that computes them itself.
func (b *builder) rowsOfSet(set []query.Assignment) []query.Target {
	rows := slices.Clone(query.SharedRows(set))
	for i := range rows {
		rows[i].Expr = b.expr(rows[i].Expr)
	}
	return rows
}

// foldField takes a field straight from the row that is made for it.
func (f *folder) foldField(e *expr.Field) expr.Expr {
	row, ok := e.Arg.(*expr.Row)
	if !ok || e.Index >= len(row.Fields) || slices.ContainsFunc(row.Fields, func(field expr.Expr) bool { return field != nil && Volatile(field) }) {
		return nil
	}
	if field := row.Fields[e.Index]; field != nil && field.Type() == e.Typ {
		return f.fold(field)
	}
	return nil
}
