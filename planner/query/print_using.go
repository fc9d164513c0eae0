package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// usingMark follows the condition of a join in stored SQL if that was written as USING, which itself
// would not survive a column being added to one of the tables.
const usingMark = " IS TRUE IS TRUE"

// usingNames returns the names by which USING can still say what a join's condition does, or nil.
// It also returns the names of the join's columns, as it will be written.
func (w *writer) usingNames(j *Join, left, right []string) (using, columns []string) {
	conditions := []expr.Expr{j.On}
	if all, ok := j.On.(*expr.And); ok {
		conditions = all.Args
	}
	for i := 0; j.Using && i < len(conditions); i++ {
		var names []string
		expr.Walk(conditions[i], func(e expr.Expr) bool {
			if column, ok := e.(*expr.Column); ok {
				names = append(names, w.names[column.ID].column)
			}
			return true
		})
		if names = slices.Compact(names); len(names) != 1 || !hasOnce(left, names[0]) || !hasOnce(right, names[0]) {
			return nil, slices.Concat(left, right)
		}
		using = append(using, names[0])
	}
	others := slices.DeleteFunc(slices.Concat(left, right), func(name string) bool { return slices.Contains(using, name) })
	return using, slices.Concat(using, others)
}

func hasOnce(names []string, name string) bool {
	i := slices.Index(names, name)
	return i >= 0 && !slices.Contains(names[i+1:], name)
}

// joinSide writes an input of a join, and lists the names of its columns.
func (w *writer) joinSide(item FromItem, enclose bool) (sql string, columns []string) {
	j, nested := item.(*Join)
	if !nested {
		return w.fromItem(item), w.ranges[item].all
	}
	if sql, columns = w.join(j); enclose {
		sql = "(" + sql + ")"
	}
	return sql, columns
}

func (w *writer) join(j *Join) (sql string, columns []string) {
	left, leftColumns := w.joinSide(j.Left, !w.Pretty)
	right, rightColumns := w.joinSide(j.Right, true)
	using, columns := w.usingNames(j, leftColumns, rightColumns)
	sql = left + w.line(5) + [...]string{"", "LEFT ", "RIGHT ", "FULL "}[j.Kind] + "JOIN " + right
	switch {
	case j.On == nil && j.Kind == InnerJoin:
		return left + w.line(5) + "CROSS JOIN " + right, columns
	case j.On == nil:
		return sql + " ON TRUE", columns
	case j.Using && w.Visible == nil:
		return sql + " ON (" + w.expr(j.On) + ")" + usingMark, columns
	case using != nil:
		return sql + " USING " + nameList(using), columns
	case w.Pretty:
		return sql + " ON " + w.expr(j.On), columns
	}
	return sql + " ON (" + w.expr(j.On) + ")", columns
}
