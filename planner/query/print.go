package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Printer writes a SELECT in the layout of pg_get_viewdef.
type Printer struct {
	Style *types.Style
	// Pretty leaves out needless parentheses.
	Pretty bool
	// InBody lays the query out as a statement of BEGIN ATOMIC.
	InBody bool
	// Params, unless nil, names $1 and on.
	Params []string
	// Visible, if not nil, reports whether a relation can be named without its schema.
	Visible func(*catalog.Relation) bool
}

// Print returns stmt, which is a SELECT, as SQL.
func (p Printer) Print(stmt *Statement) string {
	w := &writer{
		Printer: p, columns: stmt.Columns, indent: -indentStep,
		ranges: map[FromItem]*rangeNames{}, names: map[expr.ColumnID]columnName{}, computed: map[expr.ColumnID]func() string{},
	}
	w.exprs = expr.Printer{Style: p.Style, Pretty: p.Pretty, Params: p.Params, Column: w.column, Subquery: w.subquery}
	if p.InBody {
		w.indent++
	}
	return w.nested(stmt.Command.(*Select))
}

const indentStep = 8

type writer struct {
	Printer
	exprs   expr.Printer
	columns []ColumnInfo
	indent  int

	aliases  []string // those of the enclosing queries and of this one
	ranges   map[FromItem]*rangeNames
	names    map[expr.ColumnID]columnName
	computed map[expr.ColumnID]func() string // group keys and the results of calls

	depth       int  // of the current query, from 1
	unqualified bool // the outermost query has just one FROM item
	namesHidden bool // nothing can refer to the current query's outputs by name
	// unrepeatable counts the subqueries and volatile expressions written. A second copy of one is another thing.
	unrepeatable int
}

// line starts a line, some columns right of the current query's margin.
func (w *writer) line(offset int) string { return "\n" + strings.Repeat(" ", w.indent+offset) }

func (w *writer) nested(s *Select) string { return w.indented(s, false) }

func (w *writer) indented(s *Select, namesHidden bool) string {
	defer w.hideNames(namesHidden)()
	w.indent += indentStep
	defer func() { w.indent -= indentStep }()
	return w.query(s)
}

func (w *writer) hideNames(hidden bool) (restore func()) {
	was := w.namesHidden
	w.namesHidden = hidden
	return func() { w.namesHidden = was }
}

func (w *writer) query(s *Select) string {
	w.depth++
	defer func(outer []string) { w.aliases, w.depth = outer, w.depth-1 }(w.aliases)
	for _, item := range s.From {
		w.declare(item)
	}
	if w.depth == 1 {
		w.unqualified = len(w.aliases) == 1 && !w.InBody
	}
	w.define(s)
	list := w.selectList(s)
	sql := w.with(s.With)
	if s.Bare {
		sql += w.bare(s.From[0])
	} else {
		sql += w.selectClauses(s, list)
	}
	if s.OrderBy != nil {
		sql += w.line(2) + "ORDER BY " + joinEach(s.OrderBy, ", ", func(key SortKey) string {
			return w.sortItem(list, key.Column) + direction(key.Order)
		})
	}
	return sql + w.clause(1, "OFFSET ", asWritten(s.Offset)) + w.limit(s) + w.locking(s.Locking)
}

func (w *writer) limit(s *Select) string {
	if s.WithTies {
		return w.line(1) + "FETCH FIRST (" + w.expr(asWritten(s.Limit)) + ") ROWS WITH TIES"
	}
	return w.clause(1, "LIMIT ", asWritten(s.Limit))
}

// asWritten returns a row count without the cast that it gets by being one.
func asWritten(count expr.Expr) expr.Expr {
	if call, ok := count.(*expr.Call); ok && call.Syntax == expr.ImplicitCastSyntax {
		return call.Args[0]
	}
	return count
}

func joinEach[T any](list []T, separator string, print func(T) string) string {
	parts := make([]string, len(list))
	for i, item := range list {
		parts[i] = print(item)
	}
	return strings.Join(parts, separator)
}

func (w *writer) clause(offset int, keyword string, e expr.Expr) string {
	if e == nil {
		return ""
	}
	return w.line(offset) + keyword + w.expr(e)
}

func (w *writer) with(ctes []*CTE) string {
	if len(ctes) == 0 {
		return ""
	}
	keyword := " WITH "
	if ctes[0].UnderRecursive {
		keyword += "RECURSIVE "
	}
	return keyword + joinEach(ctes, ", ", func(cte *CTE) string {
		return expr.QuoteIdentifier(cte.Name) + nameList(cte.ColumnNames) + " AS " +
			[...]string{"", "MATERIALIZED ", "NOT MATERIALIZED "}[cte.Materialize] +
			"(" + w.line(indentStep) + w.nested(cte.Query) + w.line(indentStep) + ")" + w.tracking(cte.Recursion)
	}) + w.line(0)
}

// selectList is the targets of a query, with their text.
type selectList struct {
	*Select
	texts      []string
	byPosition []bool // other clauses must refer to the target by its number
}

func (w *writer) selectList(s *Select) selectList {
	list := selectList{s, make([]string, len(s.Targets)), make([]bool, len(s.Targets))}
	for i, target := range s.Outputs() {
		before := w.unrepeatable
		if !s.Bare {
			list.texts[i] = w.item(target.Expr)
		}
		list.byPosition[i] = s.Bare || w.unrepeatable > before || s.isRepeatedKey(target.Expr)
	}
	return list
}

func (w *writer) selectClauses(s *Select, list selectList) string {
	sql := " SELECT"
	if s.DistinctOn != nil {
		sql += " DISTINCT ON (" + joinEach(s.DistinctOn, ", ", func(id expr.ColumnID) string { return w.sortItem(list, id) }) + ")"
	} else if s.Distinct {
		sql += " DISTINCT"
	}
	var outputs []string
	for i, target := range s.Outputs() {
		text := list.texts[i]
		column, ok := target.Expr.(*expr.Column)
		if named := ok && w.names[column.ID].column == target.Name; !named && (!w.namesHidden || target.Name != "?column?") {
			text += " AS " + expr.QuoteIdentifier(target.Name)
		}
		outputs = append(outputs, text)
	}
	if outputs != nil {
		sql += " " + strings.Join(outputs, ","+w.line(4))
	}
	if s.From != nil {
		sql += w.line(3) + "FROM " + joinEach(s.From, ","+w.line(4), w.fromItem)
	}
	return sql + w.clause(2, "WHERE ", s.Where) + w.groupBy(list) + w.clause(1, "HAVING ", s.Having) + w.windowClause(s)
}

func (w *writer) groupBy(list selectList) string {
	if list.GroupingSets != nil {
		return w.line(2) + "GROUP BY " + w.groupingSets(list)
	}
	keys := slices.DeleteFunc(slices.Clone(list.GroupBy), func(key GroupKey) bool { return key.Implied })
	if len(keys) == 0 {
		return ""
	}
	return w.line(2) + "GROUP BY " + joinEach(keys, ", ", func(key GroupKey) string { return w.groupKey(list, key) })
}

func (w *writer) groupKey(list selectList, key GroupKey) string {
	for i, target := range list.Outputs() {
		if column, ok := target.Expr.(*expr.Column); ok && column.ID == key.ID && list.byPosition[i] {
			return strconv.Itoa(i + 1)
		}
	}
	return w.key(key.Expr)
}

// sortItem refers to a target in ORDER BY or DISTINCT ON.
func (w *writer) sortItem(list selectList, id expr.ColumnID) string {
	i := slices.IndexFunc(list.Targets, func(target Target) bool { return target.ID == id })
	if list.byPosition[i] {
		return strconv.Itoa(i + 1)
	}
	e := list.Targets[i].Expr
	// Here a bare name means an output first.
	if column, ok := e.(*expr.Column); ok && slices.ContainsFunc(list.Outputs(), func(output Target) bool {
		return output.Name == w.names[column.ID].column && !expr.Equal(output.Expr, e)
	}) {
		return w.names[column.ID].qualified()
	}
	return w.key(e)
}

// key writes an expression where a bare constant would be taken for a position.
func (w *writer) key(e expr.Expr) string {
	if constant, ok := e.(*expr.Const); ok {
		e = &expr.Cast{Typed: constant.Typed, Arg: constant}
	}
	return w.expr(e)
}

func direction(order types.Order) string {
	switch {
	case order.Descending && order.NullsFirst:
		return " DESC"
	case order.Descending:
		return " DESC NULLS LAST"
	case order.NullsFirst:
		return " NULLS FIRST"
	}
	return ""
}

// bare writes the VALUES or the set operation that a query consists of.
func (w *writer) bare(item FromItem) string {
	if values, ok := item.(*Values); ok {
		if len(values.Columns) == 0 { // VALUES has no syntax for that
			return strings.Repeat(" SELECT UNION ALL", len(values.Rows)-1) + " SELECT"
		}
		return " VALUES " + joinEach(values.Rows, ", ", func(row []expr.Expr) string { return "(" + joinEach(row, ",", w.item) + ")" })
	}
	op := item.(*SetOp)
	keyword := op.Kind.String()
	if op.All {
		keyword += " ALL"
	}
	return w.setOperand(op.Left, op) + w.line(0) + keyword + w.line(0) + w.setOperand(op.Right, op)
}

func (w *writer) setOperand(s *Select, parent *SetOp) string {
	defer w.hideNames(w.namesHidden || s == parent.Right)()
	enclose := len(s.With) > 0 || s.OrderBy != nil || s.Limit != nil || s.Offset != nil
	if s.Bare {
		op, ok := s.From[0].(*SetOp)
		enclose = enclose || ok && (s == parent.Right || op.Kind != parent.Kind || op.All != parent.All)
	}
	if enclose {
		return "(" + w.query(s) + ")"
	}
	return w.query(s)
}
