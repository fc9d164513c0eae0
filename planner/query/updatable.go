package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
)

// ViewFilter is the WHERE of a view through which a table is updated or deleted from.
type ViewFilter struct {
	Where   expr.Expr // over the table's columns, or nil
	Barrier bool
}

// Updatable says how the query of an automatically updatable view reads its one relation.
type Updatable struct {
	Base    *catalog.Relation
	Query   *Select // of Base, if that is a view
	Columns []ViewColumn
}

// ViewColumn is the place of a view's column in the base relation, or -1 and the reason why it has none.
type ViewColumn struct {
	Place  int
	Reason string
}

// IsUpdatable reports whether the column is one of the base relation's.
func (c ViewColumn) IsUpdatable() bool { return c.Place >= 0 }

// AsUpdatable examines the query of a view. If it is not automatically updatable, the reason is PostgreSQL's.
// To be inserted into or updated, the view needs an updatable column too.
func AsUpdatable(s *Select, columns []ColumnInfo, needsColumn bool) (_ *Updatable, reason string) {
	if reason = unupdatableClause(s); reason != "" {
		return nil, "Views " + reason + " are not automatically updatable."
	}
	base, own := RelationOf(s.From[0])
	u := &Updatable{Base: base}
	var system []expr.ColumnID
	if table, ok := s.From[0].(*Table); ok {
		system = table.SystemColumns()
	} else {
		u.Query = s.From[0].(*Derived).Query
	}
	for _, output := range s.Outputs() {
		place, what := -1, "are not columns of their base relation"
		switch column, plain := output.Expr.(*expr.Column); {
		case !plain:
		case slices.Contains(system, column.ID):
			what = "refer to system columns"
		case columns[column.ID].Whole != nil:
			what = "return whole-row references"
		default:
			place = slices.Index(own, column.ID)
		}
		u.Columns = append(u.Columns, ViewColumn{place, "View columns that " + what + " are not updatable."})
	}
	if needsColumn && !slices.ContainsFunc(u.Columns, ViewColumn.IsUpdatable) {
		return nil, "Views that have no updatable columns are not automatically updatable."
	}
	return u, ""
}

func unupdatableClause(s *Select) string {
	var only FromItem
	if len(s.From) == 1 {
		only = s.From[0]
	}
	_, isSetOp := only.(*SetOp)
	table, _ := only.(*Table)
	derived, _ := only.(*Derived)
	switch {
	case s.Distinct || s.DistinctOn != nil:
		return "containing DISTINCT"
	case s.GroupBy != nil || s.GroupingSets != nil:
		return "containing GROUP BY"
	case s.Having != nil:
		return "containing HAVING"
	case isSetOp:
		return "containing UNION, INTERSECT, or EXCEPT"
	case len(s.With) > 0:
		return "containing WITH"
	case s.Limit != nil || s.Offset != nil:
		return "containing LIMIT or OFFSET"
	case s.Aggregates != nil:
		return "that return aggregate functions"
	case s.WindowCalls != nil:
		return "that return window functions"
	case s.Sets != nil:
		return "that return set-returning functions"
	case (table == nil || table.Relation.Kind != catalog.KindTable) && (derived == nil || derived.View == nil):
		return "that do not select from a single table or view"
	case table != nil && table.Sample != nil:
		return "containing TABLESAMPLE"
	}
	return ""
}
