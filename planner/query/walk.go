package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Visitor walks bound queries, their subqueries included, but not into views. Either function may be nil.
type Visitor struct {
	VisitSelect func(*Select)
	VisitFrom   func(FromItem)
	VisitExpr   func(expr.Expr)
}

// Select walks a query.
func (v Visitor) Select(s *Select) {
	if v.VisitSelect != nil {
		v.VisitSelect(s)
	}
	for _, cte := range s.With {
		if v.Select(cte.Query); cte.Recursion != nil && cte.Recursion.Cycle != nil {
			v.Exprs(cte.Recursion.Cycle.Set, cte.Recursion.Cycle.Default)
		}
	}
	for _, item := range s.From {
		v.from(item)
	}
	for _, target := range s.Targets {
		v.Exprs(target.Expr)
	}
	for _, key := range s.GroupBy {
		v.Exprs(key.Expr)
	}
	for _, aggregate := range s.Aggregates {
		v.Exprs(aggregate.Inputs()...)
	}
	v.windows(s)
	v.calls(s.KeySets)
	v.calls(s.Sets)
	v.Exprs(s.Where, s.Having, s.Offset, s.Limit)
}

// Exprs walks those of the expressions that are not nil.
func (v Visitor) Exprs(list ...expr.Expr) {
	for _, e := range list {
		if e != nil {
			expr.Walk(e, v.node)
		}
	}
}

func (v Visitor) node(e expr.Expr) (descend bool) {
	if v.VisitExpr != nil {
		v.VisitExpr(e)
	}
	if sub, ok := e.(*expr.Subquery); ok {
		v.Select(sub.Body.(*Select))
	}
	return true
}

func (v Visitor) calls(calls []SetCall) {
	for _, set := range calls {
		v.Exprs(set.Call)
	}
}

func (v Visitor) from(item FromItem) {
	if v.VisitFrom != nil {
		v.VisitFrom(item)
	}
	switch item := item.(type) {
	case *Table:
		v.Exprs(item.Sample.Exprs()...)
	case *Derived:
		if item.View == nil {
			v.Select(item.Query)
		}
	case *Function:
		v.calls(item.Calls)
	case *Values:
		for _, row := range item.Rows {
			v.Exprs(row...)
		}
	case *SetOp:
		v.Select(item.Left)
		v.Select(item.Right)
	case *Join:
		v.from(item.Left)
		v.from(item.Right)
		v.Exprs(item.On)
	}
}

// Inputs lists what the aggregate computes for each row: its arguments, sort keys and filter.
func (a *Aggregate) Inputs() []expr.Expr {
	inputs := slices.Clone(a.Args)
	for _, key := range a.OrderBy {
		inputs = append(inputs, key.Expr)
	}
	if a.Filter != nil {
		inputs = append(inputs, a.Filter)
	}
	return inputs
}

// RelationOf returns the table or view that an item reads, if any, with the id of each of its columns.
func RelationOf(item FromItem) (rel *catalog.Relation, columns []expr.ColumnID) {
	if table, ok := item.(*Table); ok {
		return table.Relation, table.Columns
	}
	if derived, ok := item.(*Derived); ok && derived.View != nil {
		return derived.View, columnsOf(item)
	}
	return nil, nil
}

// Relations lists the tables and views that a SELECT names, each once.
func Relations(stmt *Statement) []*catalog.Relation {
	var found []*catalog.Relation
	Visitor{VisitFrom: func(item FromItem) {
		if rel, _ := RelationOf(item); rel != nil && !slices.Contains(found, rel) {
			found = append(found, rel)
		}
	}}.Select(stmt.Command.(*Select))
	return found
}

// Reads reports whether a SELECT names a column of a table, or that field of its row type.
func Reads(stmt *Statement, table types.OID, column int) bool {
	var own []expr.ColumnID
	named, selected := map[expr.ColumnID]bool{}, false
	Visitor{
		VisitFrom: func(item FromItem) {
			if t, ok := item.(*Table); ok && t.Relation.OID == table {
				own = append(own, t.Columns[column])
			} else if f, ok := item.(*Function); ok {
				own = append(own, f.columnsOfField(table, column)...)
			}
		},
		VisitExpr: func(e expr.Expr) {
			if c, ok := e.(*expr.Column); ok {
				named[c.ID] = true
			} else if f, ok := e.(*expr.Field); ok && f.Selects(table, column) {
				selected = true
			}
		},
	}.Select(stmt.Command.(*Select))
	return selected || slices.ContainsFunc(own, func(id expr.ColumnID) bool { return named[id] })
}
