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
	// WrapColumn is the width past which a list goes on in a new line. If it is negative, none does.
	WrapColumn int
	// InBody lays the query out as a statement of BEGIN ATOMIC.
	InBody bool
	// Params, unless nil, names $1 and on.
	Params []string
	// Visible, if not nil, reports whether a relation can be named without its schema.
	Visible func(*catalog.Relation) bool
}

func (p Printer) newWriter(stmt *Statement) *writer {
	w := &writer{
		Printer: p, columns: stmt.Columns,
		ranges: map[FromItem]*rangeNames{}, names: map[expr.ColumnID]columnName{}, computed: map[expr.ColumnID]func() string{},
		joins: map[*Join]*shownJoin{}, groupKeys: map[expr.ColumnID]expr.Expr{},
	}
	w.exprs = expr.Printer{Style: p.Style, Pretty: p.Pretty, Params: p.Params, Column: w.column, Subquery: w.subquery, Indent: &w.indent, RowComparisons: stmt.RowComparisons}
	w.exprs.Merged, w.exprs.IsComputed = w.mergedName, func(id expr.ColumnID) bool { return w.computed[id] != nil }
	return w
}

// Print returns stmt, which is a SELECT, as SQL.
func (p Printer) Print(stmt *Statement) string {
	w := p.newWriter(stmt)
	if p.InBody {
		w.indent++
	}
	return expr.TrimLines(w.nested(stmt.Command.(*Select)))
}

const indentStep = 8

type writer struct {
	Printer
	exprs   expr.Printer
	columns []ColumnInfo
	indent  int // of the expressions of the current query, whose margin is one step to the left

	aliases   []string // those of the enclosing queries and of this one
	ranges    map[FromItem]*rangeNames
	names     map[expr.ColumnID]columnName
	computed  map[expr.ColumnID]func() string // group keys and the results of calls
	groupKeys map[expr.ColumnID]expr.Expr
	joins     map[*Join]*shownJoin // none for stored SQL
	merged    []mergedColumn

	depth       int  // of the current query, from 1
	unqualified bool // the outermost query has just one FROM item
	namesHidden bool // nothing can refer to the current query's outputs by name
	// unrepeatable counts the subqueries and volatile expressions written. A second copy of one is another thing.
	unrepeatable int
}

// line starts a line, some columns right of the current query's margin.
func (w *writer) line(offset int) string { return expr.NewLine(w.indent-indentStep, offset) }

func (w *writer) nested(s *Select) string { return w.indented(s, false) }

func (w *writer) indented(s *Select, namesHidden bool) string {
	defer w.hideNames(namesHidden)()
	w.indent += indentStep
	defer func() { w.indent -= indentStep }()
	return w.query(s)
}

func (w *writer) hideNames(hidden bool) (restore func()) {
	was := w.namesHidden
	w.namesHidden = hidden && w.Visible != nil // Stored text keeps them, so that it prints the same again.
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
	defer func(outer []mergedColumn) { w.merged = outer }(w.merged)
	var from []string
	if !s.Bare {
		from = w.fromList(s.From)
	}
	w.define(s)
	list := w.selectList(s)
	sql := w.with(s.With)
	if s.Bare {
		sql += w.bare(s.From[0])
	} else {
		sql += w.selectClauses(s, list, from)
	}
	if s.OrderBy != nil {
		sql += w.line(2) + "ORDER BY " + joinEach(s.OrderBy, ", ", func(key SortKey) string {
			return w.sortItem(list, key.Column) + key.Order.Clause()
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

// asWritten returns a row count, or a cell of VALUES, without the cast that it gets by being one.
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
		return types.QuoteIdentifier(cte.Name) + nameList(cte.ColumnNames) + " AS " +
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
			list.texts[i] = w.item(target.written())
		}
		list.byPosition[i] = s.Bare || w.unrepeatable > before || s.isRepeatedKey(target.written())
	}
	return list
}

func (w *writer) selectClauses(s *Select, list selectList, from []string) string {
	sql := " SELECT"
	if s.DistinctOn != nil {
		sql += " DISTINCT ON (" + joinEach(s.DistinctOn, ", ", func(id expr.ColumnID) string { return w.sortItem(list, id) }) + ")"
	} else if s.Distinct {
		sql += " DISTINCT"
	}
	var outputs []string
	for i, target := range s.Outputs() {
		text := list.texts[i]
		column, ok := target.written().(*expr.Column)
		coalesce, _ := w.ungrouped(target.written()).(*expr.Coalesce)
		merged := coalesce != nil && strings.HasSuffix("."+w.mergedName(coalesce), "."+types.QuoteIdentifier(target.Name))
		if named := merged || ok && w.names[column.ID].column == target.Name; !named && (!w.namesHidden || target.Name != "?column?") {
			text += " AS " + types.QuoteIdentifier(target.Name)
		}
		outputs = append(outputs, text)
	}
	if outputs != nil {
		sql = w.wrapped(sql+" ", outputs, true)
	}
	if s.From != nil {
		sql = w.wrapped(sql+w.line(3)+"FROM ", from, false)
	}
	return sql + w.clause(2, "WHERE ", s.Where) + w.groupBy(list) + w.clause(1, "HAVING ", s.Having) + w.windowClause(s)
}

// wrapped adds a list to some text. In a select list, an item of several lines ends its last.
func (w *writer) wrapped(sql string, items []string, selectList bool) string {
	var out strings.Builder
	width := 0
	write := func(text string) {
		out.WriteString(text)
		if width += len(text); strings.Contains(text, "\n") {
			width = len(text) - strings.LastIndexByte(text, '\n') - 1
		}
	}
	write(sql)
	for i, item := range items {
		if i > 0 {
			write(", ")
			full := width+len(item) > w.WrapColumn || selectList && strings.Contains(strings.TrimPrefix(items[i-1], "\n"), "\n")
			if full && w.WrapColumn >= 0 && !strings.HasPrefix(item, "\n") {
				write(w.line(4))
			}
		}
		write(item)
	}
	return out.String()
}

func (t Target) written() expr.Expr {
	if t.Unconverted != nil {
		return t.Unconverted
	}
	return t.Expr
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
		if column, ok := target.written().(*expr.Column); ok && column.ID == key.ID && list.byPosition[i] {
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
	if len(w.merged) > 0 && (list.Targets[i].Hidden || w.key(e) != types.QuoteIdentifier(list.Targets[i].Name)) {
		defer func(all []mergedColumn) { w.merged = all }(w.merged)
		w.merged = nil
	}
	return w.key(e)
}

// key writes an expression where a bare constant would be taken for a position.
func (w *writer) key(e expr.Expr) string {
	enclose := w.Pretty
	switch key := w.ungrouped(e).(type) {
	case *expr.Const:
		return w.expr(&expr.Cast{Typed: key.Typed, Arg: key})
	case *expr.Column:
		enclose = w.computed[key.ID] != nil
	case *expr.Call:
		enclose = enclose || key.Syntax != expr.OperatorSyntax
	case *expr.Coalesce:
		enclose = enclose && w.mergedName(key) == ""
	}
	if enclose {
		return "(" + w.expr(e) + ")"
	}
	return w.expr(e)
}
