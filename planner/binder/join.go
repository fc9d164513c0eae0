package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

const maxJoinColumns = 32767

var joinKinds = map[pg.JoinType]query.JoinKind{
	pg.JoinType_JOIN_INNER: query.InnerJoin,
	pg.JoinType_JOIN_LEFT:  query.LeftJoin,
	pg.JoinType_JOIN_RIGHT: query.RightJoin,
	pg.JoinType_JOIN_FULL:  query.FullJoin,
}

func (b *binder) join(n *pg.JoinExpr) (fromItem, error) {
	join := &query.Join{Kind: joinKinds[n.Jointype]}
	left, right, err := b.joinSides(n, join.Kind)
	if err != nil {
		return fromItem{}, err
	}
	join.Left, join.Right = left.node, right.node
	entries := append(left.entries, right.entries...)
	var condition *pg.Node
	condition, join.Spelling = withoutNote(n.Quals)
	if join.On, err = b.joinCondition(condition, entries); err != nil {
		return fromItem{}, err
	}
	using := identifiers(n.UsingClause)
	if n.IsNatural {
		using = commonNames(left.columns(), right.columns())
	}
	item := &rangeItem{name: n.Alias.GetAliasname(), joined: true}
	if item.columns, err = b.joinColumns(join, using, left.columns(), right.columns()); err != nil {
		return fromItem{}, err
	}
	if spellJoin(join, n, using, item.columns); n.Alias != nil {
		b.scope.items = append(b.scope.items, item)
		return single(join, item), b.rename(item, n.Alias)
	}
	if n.JoinUsingAlias != nil {
		merged := entry{rangeItem: &rangeItem{name: n.JoinUsingAlias.Aliasname, node: join, columns: item.columns[:len(using)]}}
		err, entries = checkConflicts(entries, []entry{merged}), append(entries, merged)
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.name == "" })
	for i := range entries {
		entries[i].qualifiedOnly = true
	}
	return fromItem{join, append(entries, entry{rangeItem: item})}, err
}

// withoutNote takes off a join's condition what stored SQL says of how the join was written.
func withoutNote(condition *pg.Node) (*pg.Node, *query.JoinSpelling) {
	both := condition.GetBoolExpr()
	if both.GetBoolop() != pg.BoolExprType_AND_EXPR || len(both.Args) != 2 {
		return condition, nil
	}
	test, note := both.Args[0].GetBooleanTest(), both.Args[1].GetNullTest()
	spelling := query.ReadJoinNote(note.GetArg().GetAConst().GetSval().GetSval())
	switch {
	case spelling == nil || test.GetBooltesttype() != pg.BoolTestType_IS_TRUE || note.Nulltesttype != pg.NullTestType_IS_NOT_NULL:
		return condition, nil
	case spelling.Unconditional && test.Arg.GetAConst().GetBoolval().GetBoolval():
		return nil, spelling
	}
	return test.Arg, spelling
}

// spellJoin records how a join, which has those columns, was written.
func spellJoin(join *query.Join, n *pg.JoinExpr, using []string, columns []rangeColumn) {
	if !n.IsNatural && len(using) == 0 && n.Alias == nil {
		return
	}
	join.Spelling = &query.JoinSpelling{Using: using, UsingAlias: n.JoinUsingAlias.GetAliasname(), Alias: n.Alias.GetAliasname(), Unconditional: join.On == nil}
	for i, name := range identifiers(n.Alias.GetColnames()) {
		if i < len(columns) {
			join.NameColumn(columns[i].value, name)
		}
	}
}

func (b *binder) joinSides(n *pg.JoinExpr, kind query.JoinKind) (left, right fromItem, err error) {
	if left, err = b.fromItem(n.Larg); err != nil {
		return left, right, err
	}
	defer swap(&b.scope.visible, b.scope.visible)()
	b.scope.offer(left.entries, kind == query.RightJoin || kind == query.FullJoin)
	if right, err = b.fromItem(n.Rarg); err != nil {
		return left, right, err
	}
	return left, right, checkConflicts(left.entries, right.entries)
}

// joinCondition binds ON, which sees only the join's own inputs in this query.
func (b *binder) joinCondition(node *pg.Node, inputs []entry) (expr.Expr, error) {
	defer swap(&b.scope.visible, inputs)()
	return b.conditionIn(inJoin, node)
}

func named(name string) func(rangeColumn) bool {
	return func(column rangeColumn) bool { return column.name == name }
}

func commonNames(left, right []rangeColumn) (names []string) {
	for _, column := range left {
		if slices.ContainsFunc(right, named(column.name)) {
			names = append(names, column.name)
		}
	}
	return names
}

// joinColumns lists a join's columns, those of USING first, and spells USING out as the join's condition.
func (b *binder) joinColumns(join *query.Join, using []string, left, right []rangeColumn) (columns []rangeColumn, err error) {
	var conditions []expr.Expr
	for _, name := range using {
		l, err := usingColumn(name, left, "left")
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(columns, named(name)) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		r, err := usingColumn(name, right, "right")
		if err != nil {
			return nil, err
		}
		b.noteRead(l.Expr)
		b.noteRead(r.Expr)
		equal, err := b.compareFields(symbol("=", nowhere), pair{l, r})
		if err != nil {
			return nil, err
		}
		merged, err := b.merge(join.Kind, l, r)
		if err != nil {
			return nil, err
		}
		columns, conditions = append(columns, rangeColumn{name, merged}), append(conditions, equal)
		join.On = allOf(conditions...)
	}
	for _, column := range slices.Concat(left, right) {
		if !slices.Contains(using, column.name) {
			columns = append(columns, column)
		}
	}
	if len(columns) > maxJoinColumns {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	return columns, nil
}

func usingColumn(name string, columns []rangeColumn, side string) (value, error) {
	i := slices.IndexFunc(columns, named(name))
	if i < 0 {
		return value{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	if slices.ContainsFunc(columns[i+1:], named(name)) {
		return value{}, pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return value{Expr: columns[i].value, At: nowhere}, nil
}

// merge returns the one column that USING makes of two.
func (b *binder) merge(kind query.JoinKind, left, right value) (expr.Expr, error) {
	common, sides, err := b.coerce.Unify("JOIN/USING", left, right)
	if err != nil {
		return nil, err
	}
	if kind == query.FullJoin {
		return &expr.Coalesce{Typed: common, Args: sides}, nil
	}
	merged := sides[0]
	if kind == query.RightJoin || kind == query.InnerJoin && expr.TypeOf(left.Expr) != common && expr.TypeOf(right.Expr) == common {
		merged = sides[1]
	}
	if merged.Typmod() != common.Mod {
		merged = &expr.Cast{Typed: common, Method: expr.Relabel, Arg: merged}
	}
	return merged, nil
}
