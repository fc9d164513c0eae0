package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// GroupingSets is a GROUP BY that has more than a list of keys.
type GroupingSets struct {
	Written  []GroupingItem
	Distinct bool
	// Sets has the IDs of each set's keys, apart from the implied ones, which are in all.
	Sets [][]expr.ColumnID
}

// InAll reports whether every set has a key.
func (g *GroupingSets) InAll(key expr.ColumnID) bool {
	return !slices.ContainsFunc(g.Sets, func(set []expr.ColumnID) bool { return !slices.Contains(set, key) })
}

// GroupingItem is an item of GROUP BY, as it was written.
type GroupingItem struct {
	Kind    GroupingKind
	Keys    []expr.ColumnID // of a KeyList, which may be empty
	Members []GroupingItem  // of the other kinds
}

// GroupingKind is the form of a GroupingItem.
type GroupingKind uint8

// The forms.
const (
	KeyList GroupingKind = iota
	Rollup
	Cube
	SetList
)

// Grouping is a call of GROUPING, listed in the query that it belongs to.
type Grouping struct {
	ID expr.ColumnID
	// Args are the columns of GroupBy, once the query is bound.
	Args []expr.Expr
}

// isRepeatedKey reports whether e is a key of GROUP BY that has the same expression as another.
func (s *Select) isRepeatedKey(e expr.Expr) bool {
	column, ok := e.(*expr.Column)
	if !ok || s.GroupingSets == nil {
		return false
	}
	i := slices.IndexFunc(s.GroupBy, func(key GroupKey) bool { return key.ID == column.ID })
	return i >= 0 && slices.ContainsFunc(s.GroupBy, func(key GroupKey) bool { return key.ID != column.ID && expr.Equal(key.Expr, s.GroupBy[i].Expr) })
}

func (w *writer) groupingSets(list selectList) string {
	var print func(item GroupingItem, enclosed bool) string
	print = func(item GroupingItem, enclosed bool) string {
		if item.Kind != KeyList {
			return [...]string{Rollup: "ROLLUP(", Cube: "CUBE(", SetList: "GROUPING SETS ("}[item.Kind] +
				joinEach(item.Members, ", ", func(member GroupingItem) string { return print(member, item.Kind == SetList) }) + ")"
		}
		keys := joinEach(item.Keys, ", ", func(id expr.ColumnID) string {
			return w.groupKey(list, list.GroupBy[slices.IndexFunc(list.GroupBy, func(key GroupKey) bool { return key.ID == id })])
		})
		if enclosed || len(item.Keys) != 1 {
			return "(" + keys + ")"
		}
		return keys
	}
	items := joinEach(list.GroupingSets.Written, ", ", func(item GroupingItem) string { return print(item, false) })
	if list.GroupingSets.Distinct {
		return "DISTINCT " + items
	}
	return items
}
