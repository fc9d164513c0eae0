package query

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
)

// bare writes the VALUES or the set operation that a query consists of.
func (w *writer) bare(item FromItem) string {
	if values, ok := item.(*Values); ok {
		return w.values(values)
	}
	op := item.(*SetOp)
	keyword := op.Kind.String()
	if op.All {
		keyword += " ALL"
	}
	left, nested := w.setOperand(op.Left, op)
	if !nested {
		keyword = w.line(0) + keyword
	}
	right, nested := w.setOperand(op.Right, op)
	if nested {
		return left + " " + keyword + " " + right
	}
	return left + " " + keyword + w.line(0) + right
}

func (w *writer) values(values *Values) string {
	if len(values.Columns) == 0 { // VALUES has no syntax for that
		return strings.Repeat(" SELECT UNION ALL", len(values.Rows)-1) + " SELECT"
	}
	return " VALUES " + joinEach(values.Rows, ", ", func(row []expr.Expr) string {
		return "(" + joinEach(row, ",", func(cell expr.Expr) string { return w.item(asWritten(cell)) }) + ")"
	})
}

// setOperand also reports whether it has put another set operation in parentheses, on lines of their own.
func (w *writer) setOperand(s *Select, parent *SetOp) (sql string, nested bool) {
	isRight := s == parent.Right
	defer w.hideNames(w.namesHidden || isRight)()
	if s.Conforms {
		s = s.From[0].(*Derived).Query
	}
	if len(s.With) > 0 || s.OrderBy != nil || s.Limit != nil || s.Offset != nil {
		return "(" + w.query(s) + ")", false
	}
	if s.Bare {
		if op, ok := s.From[0].(*SetOp); ok && (isRight || op.Kind != parent.Kind || op.All != parent.All) {
			return "(" + w.line(indentStep) + w.indented(s, w.namesHidden) + w.line(0) + ")", true
		}
	}
	return w.query(s), false
}

// NameOutputs gives the outputs of a view's query, and of each side of its set operations, the names of the view's columns.
func (s *Select) NameOutputs(columns []catalog.Column) {
	for i, column := range columns {
		s.Targets[i].Name = column.Name
	}
	if s.Conforms {
		s.From[0].(*Derived).Query.NameOutputs(columns)
	} else if s.Bare {
		if op, ok := s.From[0].(*SetOp); ok {
			op.Left.NameOutputs(columns)
			op.Right.NameOutputs(columns)
		}
	}
}
