package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// ExposeRows changes the query of a cursor, for WHERE CURRENT OF. After the columns of its Result it
// then gives the ctid of each of the tables returned: those that it locks, or else its only one.
// One that reads partitions is listed twice, the second time for its tableoid.
func (s *Statement) ExposeRows() (tables []*Table) {
	for _, row := range s.expose(s.Command.(*Select)) {
		tables = append(tables, row.table)
	}
	return tables
}

type exposedRow struct {
	table *Table
	id    expr.ColumnID
}

func (s *Statement) expose(sel *Select) (rows []exposedRow) {
	if sel.Grouped || sel.Distinct || sel.DistinctOn != nil || sel.WindowCalls != nil || sel.Sets != nil {
		return nil
	}
	for _, item := range sel.From {
		rows = append(rows, s.exposeFrom(item, len(sel.From) == 1)...)
	}
	for i, row := range rows {
		info := s.Columns[row.id]
		rows[i].id, s.Columns = expr.ColumnID(len(s.Columns)), append(s.Columns, ColumnInfo{Typed: info.Typed, Name: info.Name})
		sel.Targets = slices.Insert(sel.Targets, len(sel.Outputs()), Target{ID: rows[i].id, Name: info.Name, Expr: &expr.Column{Typed: info.Typed, ID: row.id}})
	}
	return rows
}

func (s *Statement) exposeFrom(item FromItem, alone bool) []exposedRow {
	if !alone && s.RowLock.Mode == 0 {
		return nil
	}
	switch item := item.(type) {
	case *Table:
		if !item.Relation.Computed && (s.RowLock.Mode == 0 || item.Lock.Mode != 0) {
			if item.ReadsChildren() {
				return []exposedRow{{item, item.RowID}, {item, item.TableOID}}
			}
			return []exposedRow{{item, item.RowID}}
		}
	case *Derived:
		return s.expose(item.Query)
	case *Join:
		return append(s.exposeFrom(item.Left, false), s.exposeFrom(item.Right, false)...)
	}
	return nil
}
