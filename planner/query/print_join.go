package query

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// A joinColumn is a column of a FROM item as its readers see it.
type joinColumn struct {
	name   string
	merges []expr.ColumnID // the column of an item, or all those that USING has made one
	// full, unless nil, is the condition of the FULL JOIN whose two sides it is the COALESCE of.
	full expr.Expr
}

// A shownJoin is a join as it is written for a reader, with its names chosen.
type shownJoin struct {
	columns    []joinColumn
	using      []string
	usingAlias string
	alias      *rangeNames // or nil
	// required, which only a join with an alias has, holds the names that USING above it needs its columns to have.
	required map[expr.ColumnID]string
}

// A mergedColumn is one of a FULL JOIN that is in sight.
type mergedColumn struct {
	joinColumn
	alias string
	depth int
}

// usingConditions returns the condition for each name of USING, or nil if the join is not to be shown so.
func (j *Join) usingConditions() []expr.Expr {
	conditions := []expr.Expr{j.On}
	if all, ok := j.On.(*expr.And); ok {
		conditions = all.Args
	}
	if j.On == nil || j.Spelling == nil || len(conditions) != len(j.Spelling.Using) {
		return nil
	}
	return conditions
}

// hasBareColumn reports whether a join has a column that can be named only without a qualifier.
func hasBareColumn(item FromItem) bool {
	j, ok := item.(*Join)
	return ok && (j.Kind == FullJoin && j.usingConditions() != nil && j.Spelling.Alias == "" || hasBareColumn(j.Left) || hasBareColumn(j.Right))
}

// A joinNamer names the columns of one FROM clause as PostgreSQL does. The names of USING are kept, if need be by renaming
// the columns of tables, and no other column beneath their join may have them.
type joinNamer struct {
	*writer
	global   bool     // they are unique in the whole clause
	reserved []string // those chosen so far
	forced   map[expr.ColumnID]string
	beneath  map[FromItem][]string
}

func (w *writer) nameJoins(from []FromItem) {
	n := &joinNamer{writer: w, global: slices.ContainsFunc(from, hasBareColumn), forced: map[expr.ColumnID]string{}, beneath: map[FromItem][]string{}}
	for _, item := range from {
		n.chooseUsing(item, nil)
	}
	for _, item := range from {
		if _, joined := item.(*Join); joined || n.global {
			n.name(item)
		}
	}
}

func (n *joinNamer) chooseUsing(item FromItem, above []string) {
	n.beneath[item] = above
	j, ok := item.(*Join)
	if !ok {
		return
	}
	shown, leaves := &shownJoin{}, leavesOf(j)
	// An alias would hide an item whose whole row is named.
	if j.Spelling != nil && j.Spelling.Alias != "" &&
		!slices.ContainsFunc(n.columns, func(c ColumnInfo) bool { return c.Whole != nil && slices.Contains(leaves, c.Whole.Item) }) {
		shown.required = map[expr.ColumnID]string{}
		for _, leaf := range leaves {
			for _, id := range columnsOf(leaf) {
				shown.required[id] = n.forced[id]
				delete(n.forced, id)
			}
		}
	}
	for i, condition := range j.usingConditions() {
		ids := columnsIn(condition)
		name := cmp.Or(nameIn(n.forced, ids), nameIn(shown.required, ids))
		if name == "" {
			if name = unique(cmp.Or(givenName(j, leaves, ids), j.Spelling.Using[i]), slices.Concat(above, shown.using, n.reserved)); n.global {
				n.reserved = append(n.reserved, name)
			}
		}
		for _, id := range ids {
			n.forced[id] = name
		}
		shown.using = append(shown.using, name)
	}
	n.joins[j], above = shown, slices.Concat(above, shown.using)
	n.chooseUsing(j.Left, above)
	n.chooseUsing(j.Right, above)
}

// rename makes the names of an item's columns distinct, given those that some must have. It returns them if any has changed.
func (n *joinNamer) rename(item FromItem, columns []joinColumn, wanted func(joinColumn) string) (changed []string) {
	names := make([]string, len(columns))
	taken := slices.Concat(n.beneath[item], n.reserved)
	for i, column := range columns {
		if name := wanted(column); name != "" && !slices.Contains(names, name) {
			names[i], taken = name, append(taken, name)
		}
	}
	for i := range columns {
		if names[i] == "" {
			names[i] = unique(columns[i].name, taken)
			taken = append(taken, names[i])
		}
		if names[i] != columns[i].name {
			columns[i].name, changed = names[i], names
		}
	}
	return changed
}

func (n *joinNamer) name(item FromItem) (columns []joinColumn) {
	if j, ok := item.(*Join); ok {
		return n.nameJoin(j)
	}
	relation, _ := RelationOf(item)
	for i, id := range columnsOf(item) {
		if relation == nil || !relation.Columns[i].Dropped {
			columns = append(columns, joinColumn{name: n.names[id].column, merges: []expr.ColumnID{id}})
		}
	}
	if changed := n.rename(item, columns, func(column joinColumn) string { return nameIn(n.forced, column.merges) }); changed != nil {
		n.ranges[item].columns = changed
		n.refer(columns, n.ranges[item].alias)
	}
	return columns
}

func (w *writer) refer(columns []joinColumn, alias string) {
	for _, column := range columns {
		for _, id := range column.merges {
			w.names[id] = columnName{alias, column.name}
		}
	}
}

func (n *joinNamer) nameJoin(j *Join) []joinColumn {
	shown, rest := n.joins[j], slices.Concat(n.name(j.Left), n.name(j.Right))
	for i, condition := range j.usingConditions() {
		merged, ids := joinColumn{name: shown.using[i]}, columnsIn(condition)
		rest = slices.DeleteFunc(rest, func(side joinColumn) bool {
			used := slices.ContainsFunc(side.merges, func(id expr.ColumnID) bool { return slices.Contains(ids, id) })
			if used {
				if merged.merges = append(merged.merges, side.merges...); merged.full == nil || j.Kind == RightJoin {
					merged.full = side.full
				}
			}
			return used
		})
		if j.Kind == FullJoin {
			merged.full = condition
		}
		shown.columns = append(shown.columns, merged)
	}
	if shown.columns = append(shown.columns, rest...); j.Spelling == nil {
		return shown.columns
	}
	if shown.using != nil && j.Spelling.UsingAlias != "" {
		shown.usingAlias = unique(j.Spelling.UsingAlias, n.aliases)
		n.aliases = append(n.aliases, shown.usingAlias)
	}
	if leaves := leavesOf(j); shown.required != nil {
		shown.alias = n.declareAlias(j, j.Spelling.Alias)
		shown.alias.columns = n.rename(j, shown.columns, func(column joinColumn) string {
			given := givenName(j, leaves, column.merges)
			if slices.Contains(n.beneath[j], given) || slices.Contains(n.reserved, given) {
				given = ""
			}
			if given == "" && slices.Contains(shown.using, column.name) {
				given = column.name
			}
			return cmp.Or(nameIn(shown.required, column.merges), given)
		})
	}
	return shown.columns
}

// nameIn returns the name that one of some columns has in a map, or "".
func nameIn(names map[expr.ColumnID]string, ids []expr.ColumnID) string {
	for _, id := range ids {
		if names[id] != "" {
			return names[id]
		}
	}
	return ""
}

// givenName returns the name that the alias of a join, with those items, gives to one of some columns, or "".
func givenName(j *Join, leaves []FromItem, ids []expr.ColumnID) string {
	for _, given := range j.Spelling.Names {
		if uint(given.Item) >= uint(len(leaves)) {
			continue
		}
		if own := columnsOf(leaves[given.Item]); uint(given.Place) < uint(len(own)) && slices.Contains(ids, own[given.Place]) {
			return given.Name
		}
	}
	return ""
}

// joinSide writes an item. A join gets parentheses if enclose is set or it has an alias, and its names come into sight.
func (w *writer) joinSide(item FromItem, enclose bool) string {
	j, ok := item.(*Join)
	if !ok {
		return w.fromItem(item)
	}
	sql, shown, alias := w.join(j), w.joins[j], ""
	if shown == nil {
		shown = &shownJoin{}
	}
	if enclose || shown.alias != nil {
		sql = "(" + sql + ")"
	}
	if shown.alias != nil {
		sql, alias = sql+w.alias(j, ""), shown.alias.alias
		w.refer(shown.columns, alias)
	}
	for _, column := range shown.columns {
		if column.full != nil && (alias != "" || j.Kind == FullJoin && slices.Contains(shown.using, column.name)) {
			w.merged = append(w.merged, mergedColumn{column, alias, w.depth})
		}
	}
	return sql
}

func (w *writer) join(j *Join) string {
	left, right := w.joinSide(j.Left, !w.Pretty)+w.line(5), w.joinSide(j.Right, true)
	sql := left + [...]string{"", "LEFT ", "RIGHT ", "FULL "}[j.Kind] + "JOIN " + right
	switch shown := w.joins[j]; {
	case shown == nil && j.Spelling != nil && j.On == nil:
		return sql + " ON true IS TRUE AND " + j.Spelling.note() + " IS NOT NULL"
	case shown == nil && j.Spelling != nil:
		return sql + " ON (" + w.expr(j.On) + ") IS TRUE AND " + j.Spelling.note() + " IS NOT NULL"
	case j.On == nil && j.Kind == InnerJoin:
		return left + "CROSS JOIN " + right
	case j.On == nil:
		return sql + " ON TRUE"
	case shown != nil && shown.usingAlias != "":
		return sql + " USING " + nameList(shown.using) + " AS " + types.QuoteIdentifier(shown.usingAlias)
	case shown != nil && shown.using != nil:
		return sql + " USING " + nameList(shown.using)
	case w.Pretty:
		return sql + " ON " + w.expr(j.On)
	}
	return sql + " ON (" + w.expr(j.On) + ")"
}

// mergedName returns the name of the column of a FULL JOIN that a COALESCE is, or "".
func (w *writer) mergedName(e *expr.Coalesce) string {
	for _, column := range slices.Backward(w.merged) {
		compare, _ := expr.AsCompare(column.full)
		if compare == nil || compare.Left.Type() != e.Typ || !onlyCoalesces(e) || !slices.Equal(columnsIn(e), columnsIn(column.full)) {
			continue
		}
		if column.alias != "" {
			return columnName{column.alias, column.name}.qualified()
		}
		if column.depth == w.depth { // Deeper, a column of the subquery might take the name.
			return types.QuoteIdentifier(column.name)
		}
	}
	return ""
}

func onlyCoalesces(e expr.Expr) bool {
	switch e := expr.WithoutCast(e).(type) {
	case *expr.Column:
		return true
	case *expr.Coalesce:
		return len(e.Args) == 2 && onlyCoalesces(e.Args[0]) && onlyCoalesces(e.Args[1])
	}
	return false
}
