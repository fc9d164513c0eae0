package query

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func (w *writer) expr(e expr.Expr) string {
	if e = w.ungrouped(e); expr.VolatilityOf(e) == expr.Volatile {
		w.unrepeatable++
	}
	return w.exprs.Print(e)
}

// ungrouped returns what a key of GROUP BY stands for, or any other expression as it is.
func (w *writer) ungrouped(e expr.Expr) expr.Expr {
	if column, ok := e.(*expr.Column); ok && w.groupKeys[column.ID] != nil {
		return w.groupKeys[column.ID]
	}
	return e
}

// define says how the columns that a query computes before its targets are written.
func (w *writer) define(s *Select) {
	for _, key := range s.GroupBy {
		if column, ok := key.Expr.(*expr.Column); !ok || column.ID != key.ID {
			w.computed[key.ID], w.groupKeys[key.ID] = func() string { return w.atom(key.Expr) }, key.Expr
		}
	}
	for _, aggregate := range s.Aggregates {
		w.computed[aggregate.ID] = func() string { return w.aggregate(aggregate) }
	}
	for _, grouping := range s.Groupings {
		w.computed[grouping.ID] = func() string { return "GROUPING(" + joinEach(grouping.Args, ", ", w.expr) + ")" }
	}
	for _, call := range s.WindowCalls {
		w.computed[call.ID] = func() string { return w.windowCall(call) }
	}
	for _, set := range slices.Concat(s.KeySets, s.Sets) {
		w.computed[set.Columns[0]] = func() string { return w.expr(set.Call) }
	}
}

// atom writes an expression so that it can stand where a column does.
func (w *writer) atom(e expr.Expr) string {
	defer func(pretty bool) { w.exprs.Pretty = pretty }(w.exprs.Pretty)
	w.exprs.Pretty = false
	return w.expr(e)
}

func (w *writer) column(id expr.ColumnID) string {
	if print, ok := w.computed[id]; ok {
		return print()
	}
	if whole := w.columns[id].Whole; whole != nil {
		return w.wholeRow(whole)
	}
	if w.unqualified && w.depth == 1 {
		return types.QuoteIdentifier(w.names[id].column)
	}
	return w.names[id].qualified()
}

// item writes an item of a list.
func (w *writer) item(e expr.Expr) string { return w.exprs.AsItem(w.expr(e), e) }

// wholeRow names a FROM item's row. A join is written without its alias, and columns of one name
// are told apart, so then a subquery names the fields.
func (w *writer) wholeRow(whole *WholeRow) string {
	if names := w.ranges[whole.Item]; names != nil && !w.renamesFields(whole.Row) {
		return types.QuoteIdentifier(names.alias) + ".*"
	}
	w.depth++
	defer func() { w.depth-- }()
	alias, fields := unique("j", w.aliases), make([]string, len(whole.Row.Fields))
	for i, field := range whole.Row.Fields {
		fields[i] = w.item(field) + " AS " + types.QuoteIdentifier(whole.Row.Shape.Fields[i].Name)
	}
	return "(SELECT " + alias + ".*::record FROM (SELECT " + strings.Join(fields, ", ") + ") " + alias + " WHERE " + w.present(whole.Item) + ")"
}

func (w *writer) renamesFields(row *expr.Row) bool {
	for i, field := range row.Fields {
		if column, ok := field.(*expr.Column); ok && row.Typ == types.Record && w.names[column.ID].column != row.Shape.Fields[i].Name {
			return true
		}
	}
	return false
}

// present writes a test of whether an item has a row, where an outer join may have padded it.
func (w *writer) present(item FromItem) string {
	if join, ok := item.(*Join); ok {
		return w.present(join.Left) + " OR " + w.present(join.Right)
	}
	return types.QuoteIdentifier(w.ranges[item].alias) + ".* IS DISTINCT FROM NULL"
}

func (w *writer) aggregate(a *Aggregate) string {
	if a.WithinGroup != nil {
		return a.OrderedSetSQL(w.expr)
	}
	args := joinEach(a.Args, ", ", w.expr)
	switch {
	case len(a.Args) == 0:
		args = "*"
	case a.Distinct:
		args = "DISTINCT " + args
	}
	if a.OrderBy != nil {
		args += " ORDER BY " + joinEach(a.OrderBy, ", ", func(key SortExpr) string { return w.expr(key.Expr) + key.Order.Clause() })
	}
	sql := expr.FuncName(w.Style, a.Func) + "(" + args + ")"
	if a.Filter != nil {
		sql += " FILTER (WHERE " + w.expr(a.Filter) + ")"
	}
	return sql
}

func (w *writer) subquery(sub *expr.Subquery) string {
	w.unrepeatable++
	body := "(" + w.indented(sub.Body.(*Select), true) + ")"
	switch sub.Kind {
	case expr.ScalarSubquery:
		return body
	case expr.ArraySubquery:
		return "ARRAY" + body
	case expr.ExistsSubquery:
		return "(EXISTS " + body + ")"
	}
	left, operator := joinEach(sub.Args, ", ", w.subqueryOperand(sub)), sub.Operator+" ANY"
	if _, row := sub.Args[0].(*expr.Row); row && len(sub.Args) == 1 {
		left = "ROW(" + left + ")"
	} else if len(sub.Args) > 1 {
		left = "(" + left + ")"
	}
	if sub.Kind == expr.AllSubquery {
		operator = sub.Operator + " ALL"
	} else if sub.Operator == "=" {
		operator = "IN"
	}
	return "(" + left + " " + operator + " " + body + ")"
}

// subqueryOperand returns how to write what ANY or ALL compares. Only in a list would a bare t.* stand for t's columns.
func (w *writer) subqueryOperand(sub *expr.Subquery) func(expr.Expr) string {
	if _, row := sub.Args[0].(*expr.Row); !row && len(sub.Args) == 1 {
		return w.atom
	}
	return func(e expr.Expr) string { return w.exprs.AsItem(w.atom(e), e) }
}
