package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// scope is one level of query: what its expressions can name, and what they have collected.
type scope struct {
	parent *scope
	level  int

	items     []*rangeItem // every FROM item so far, in sight or not
	written   *rangeItem   // the table that the statement changes
	through   *writtenView // the view by which it does so, if any
	ownTable  *rangeItem   // what any qualifier means in a stored check, whose table may have been renamed since
	visible   []entry
	lateral   bool // the pending entries are in sight
	ctes      []*query.CTE
	clause    clause
	singleRow bool // it is the one row of an INSERT's VALUES, which may call set-returning functions

	recursion      *recursion // the one of its CTEs that is being bound, if that reads itself
	readsWorkTable bool
	withNames      map[string]bool // all those of its WITH clause, while that is being bound

	locking      []*pg.Node // its locking clauses
	inLockedItem bool       // the view or subquery being bound is one that they apply to

	aggregates  []*query.Aggregate
	groupings   []writtenGrouping
	windows     []writtenWindow
	windowKeys  []expr.Expr // each once
	windowCalls []*query.WindowCall
	sets        []query.SetCall
}

// rangeItem is a FROM item as names see it.
type rangeItem struct {
	name      string // "" if it has no alias and no name
	relation  *catalog.Relation
	aliased   bool
	joined    bool // its columns are those of other items
	withQuery bool
	computed  bool // it is a view that is written through
	columns   []rangeColumn
	system    []rangeColumn
	scalar    bool // a function with one result, which its name stands for

	node    query.FromItem
	rowType *types.Type  // of its whole row, if that is a composite type other than its relation's
	whole   *expr.Column // once it has been named
}

// isRelation reports whether the item goes by a relation's own name, which a schema may qualify.
func (item *rangeItem) isRelation() bool { return item.relation != nil && !item.aliased }

// rangeColumn is a column of a FROM item. One that USING has merged may be computed.
type rangeColumn struct {
	name  string
	value expr.Expr
}

// entry is a FROM item in a scope.
type entry struct {
	*rangeItem
	qualifiedOnly bool // a join has taken over its columns
	pending       bool // its FROM clause is still being bound, so only LATERAL sees it
	forbidden     bool // LATERAL sees it, but may not use it
}

// origin is where a column comes from.
type origin struct {
	level     int
	kind      originKind
	table     *query.Table // of a table's own column
	source    source
	guard     guard
	record    expr.Expr  // what makes its values, if they are of type record and that is known
	item      *rangeItem // of a whole row
	collation derivation
	// unexpanded marks a column of SEARCH or CYCLE below its WITH clause's own query, where * leaves it out.
	unexpanded bool
}

type originKind uint8

const (
	plainColumn     originKind = iota
	aggregateResult            // or that of GROUPING
	windowResult
	setResult
)

// source is the column of a relation that a value is a copy of, if any.
type source struct {
	relation types.OID
	attnum   int16
}

// clause is the place of an expression in its query, as errors name it.
type clause string

const (
	inSelect       clause = "SELECT"
	inHaving       clause = "HAVING"
	inOrderBy      clause = "ORDER BY"
	inDistinctOn   clause = "DISTINCT ON"
	inGroupBy      clause = "GROUP BY"
	inWindowKeys   clause = "window definitions"
	inWindowRange  clause = "window RANGE"
	inWindowRows   clause = "window ROWS"
	inWindowGroups clause = "window GROUPS"
	inWhere        clause = "WHERE"
	inFilter       clause = "FILTER"
	inLimit        clause = "LIMIT"
	inOffset       clause = "OFFSET"
	inJoin         clause = "JOIN conditions"
	inFromSubquery clause = "FROM clause of their own query level"
	inFromFunction clause = "functions in FROM"
	inValues       clause = "VALUES"
	inUpdate       clause = "UPDATE"
	inReturning    clause = "RETURNING"
	inDefault      clause = "DEFAULT expressions"
	inCall         clause = "CALL arguments"
	inExecute      clause = "EXECUTE parameters"
	inCheck        clause = "check constraints"
	inTransform    clause = "transform expressions"
)

// isOutput reports whether a clause computes targets.
func (c clause) isOutput() bool { return c == inSelect || c == inOrderBy || c == inDistinctOn }

// takesSets reports whether a clause may call set-returning functions.
func (c clause) takesSets() bool { return c.isOutput() || c == inGroupBy || c == inWindowKeys }

// takesAggregates reports whether a clause is computed after grouping.
func (c clause) takesAggregates() bool { return c.isOutput() || c == inHaving || c == inWindowKeys }

// construct is the name under which a clause demands a type.
func (c clause) construct() string {
	switch c {
	case inJoin:
		return "JOIN/ON"
	case inMergeWhen, inTriggerWhen:
		return "WHEN"
	case inCheck:
		return "CHECK"
	case inPolicy:
		return "POLICY"
	}
	return string(c)
}

func (b *binder) nestedScope() *scope { return &scope{parent: b.scope, level: b.scope.level + 1} }

// isolatedScope is for stored SQL, which sees nothing of the statement that uses it.
func (b *binder) isolatedScope() *scope { return &scope{level: b.scope.level + 1} }

// enter makes a scope current until leave is called.
func (b *binder) enter(s *scope) (leave func()) { return swap(&b.scope, s) }

// swap sets a variable until restore is called.
func swap[T any](variable *T, to T) (restore func()) {
	from := *variable
	*variable = to
	return func() { *variable = from }
}

// show brings a FROM item into sight.
func (s *scope) show(item *rangeItem) { s.visible = append(s.visible, entry{rangeItem: item}) }

func (s *scope) sees(e entry) bool { return !e.pending || s.lateral }

// newColumn makes a column of the current query.
func (b *binder) newColumn(typed expr.Typed, name, rangeName string, from origin) *expr.Column {
	if from.level == 0 {
		from.level = b.scope.level
	}
	b.columns = append(b.columns, query.ColumnInfo{Typed: typed, Name: name, Range: rangeName})
	b.origins = append(b.origins, from)
	b.notice(from.collation.orType(typed.Typ))
	return &expr.Column{Typed: typed, ID: expr.ColumnID(len(b.columns) - 1)}
}

func (b *binder) column(id expr.ColumnID) *expr.Column {
	return &expr.Column{Typed: b.columns[id].Typed, ID: id}
}

// newItem makes a FROM item of the current query out of columns, which become its own.
func (b *binder) newItem(name string, ids []expr.ColumnID) *rangeItem {
	item := &rangeItem{name: name, columns: make([]rangeColumn, len(ids))}
	for i, id := range ids {
		b.columns[id].Range, b.origins[id].level = name, b.scope.level
		item.columns[i] = rangeColumn{b.columns[id].Name, b.column(id)}
	}
	b.scope.items = append(b.scope.items, item)
	return item
}

// checkConflicts refuses two FROM items of one name, unless they are unaliased relations of two schemas.
func checkConflicts(earlier, later []entry) error {
	for _, x := range earlier {
		for _, y := range later {
			if x.name == "" || x.name != y.name || x.isRelation() && y.isRelation() && x.relation.OID != y.relation.OID {
				continue
			}
			return pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, x.name)
		}
	}
	return nil
}
