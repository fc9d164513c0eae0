package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// maxNameLength is the length in bytes past which the parser cuts a name off.
const maxNameLength = 63

// rangeNames are the names under which a FROM item is written.
type rangeNames struct {
	alias   string
	columns []string // nil if they are those that the item has anyway
}

type columnName struct{ alias, column string }

func (n columnName) qualified() string {
	return types.QuoteIdentifier(n.alias) + "." + types.QuoteIdentifier(n.column)
}

// unique returns name, or name with a number, so that it is not among those taken.
func unique(name string, taken []string) string {
	candidate := name
	for n := 1; slices.Contains(taken, candidate); n++ {
		suffix := "_" + strconv.Itoa(n)
		candidate = strings.ToValidUTF8(name[:min(len(name), maxNameLength-len(suffix))], "") + suffix
	}
	return candidate
}

// declare names a FROM item and its columns, so that no name hides or repeats another.
func (w *writer) declare(item FromItem) {
	switch item := item.(type) {
	case *Join:
		w.declare(item.Left)
		w.declare(item.Right)
	case *Table:
		w.declareRelation(item, item.Alias, item.Relation, item.Columns)
		for _, id := range item.SystemColumns() {
			w.names[id] = columnName{w.ranges[item].alias, w.columns[id].Name}
		}
	case *Derived:
		var ids []expr.ColumnID
		var own []string
		for _, output := range item.Query.Outputs() {
			ids, own = append(ids, output.ID), append(own, output.Name)
		}
		if item.View != nil {
			w.declareRelation(item, item.Alias, item.View, ids)
		} else {
			w.declareRange(item, cmp.Or(item.Alias, "unnamed_subquery"), ids, own)
		}
	case *CTERef:
		w.declareRange(item, item.Alias, item.Columns, item.CTE.Names())
	case *Function:
		w.declareFunction(item)
	case *Values:
		for _, id := range item.Columns {
			w.names[id] = columnName{w.columns[id].Range, w.columns[id].Name}
		}
	}
}

func (w *writer) declareAlias(item FromItem, alias string) *rangeNames {
	names := &rangeNames{alias: unique(alias, w.aliases)}
	w.ranges[item], w.aliases = names, append(w.aliases, names.alias)
	return names
}

func (w *writer) declareRelation(item FromItem, alias string, rel *catalog.Relation, ids []expr.ColumnID) {
	alias = w.declareAlias(item, alias).alias
	for i, id := range ids {
		w.names[id] = columnName{alias, rel.Columns[i].Name}
	}
}

// declareRange names an item whose columns would be called own if it had no list of names.
func (w *writer) declareRange(item FromItem, alias string, ids []expr.ColumnID, own []string) {
	names := w.declareAlias(item, alias)
	for _, id := range ids {
		name := unique(w.columns[id].Name, names.columns)
		names.columns, w.names[id] = append(names.columns, name), columnName{names.alias, name}
	}
	if slices.Equal(names.columns, own) {
		names.columns = nil
	}
}

func nameList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "(" + joinEach(names, ", ", types.QuoteIdentifier) + ")"
}

// alias writes the alias of an item, unless the item goes by its own name.
func (w *writer) alias(item FromItem, own string) string {
	names := w.ranges[item]
	if names.alias == own && names.columns == nil {
		return ""
	}
	return " " + types.QuoteIdentifier(names.alias) + nameList(names.columns)
}

func (w *writer) fromItem(item FromItem) string {
	switch item := item.(type) {
	case *Table:
		if item.Only {
			return "ONLY " + w.relation(item, item.Schema, item.Relation)
		}
		return w.relation(item, item.Schema, item.Relation) + w.sample(item.Sample)
	case *CTERef:
		return types.QuoteIdentifier(item.CTE.Name) + w.alias(item, item.CTE.Name)
	case *Function:
		if item.Lateral {
			return "LATERAL " + w.function(item)
		}
		return w.function(item)
	case *Derived:
		if item.View != nil {
			return w.relation(item, item.Schema, item.View)
		}
		sql := "(" + w.nested(item.Query) + ")" + w.alias(item, "")
		if item.Lateral {
			return "LATERAL " + sql
		}
		return sql
	}
	return w.joinSide(item, !w.Pretty)
}

func (w *writer) relation(item FromItem, schema string, rel *catalog.Relation) string {
	sql := types.QuoteIdentifier(rel.Name) + w.alias(item, rel.Name)
	if w.Visible != nil && w.Visible(rel) {
		return sql
	}
	return types.QuoteIdentifier(schema) + "." + sql
}

// fromList is written before the other clauses, which see only the names that its joins leave.
func (w *writer) fromList(from []FromItem) (items []string) {
	if w.Visible != nil {
		w.nameJoins(from)
	}
	for _, item := range from {
		items = append(items, w.fromItem(item))
	}
	return items
}
