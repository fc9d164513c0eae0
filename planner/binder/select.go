package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// query binds a query below the current scope. Outputs that have no type become text.
func (b *binder) query(stmt *pg.SelectStmt) (*query.Select, error) {
	sel, err := b.selection(stmt)
	if err != nil {
		return nil, err
	}
	return sel.Select, b.settleTargets(sel)
}

// selection binds a query below the current scope, and leaves it to the caller to type its bare literals.
func (b *binder) selection(stmt *pg.SelectStmt) (_ *selection, err error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return nil, err
	}
	if stmt.IntoClause != nil {
		return nil, pgerr.New(pgerr.SyntaxError, "SELECT ... INTO is not allowed here").At(stmt.IntoClause.Rel.Location)
	}
	defer b.enter(b.nestedScope())()
	b.scope.locking = stmt.LockingClause
	b.scope.declareWindows(stmt.WindowClause)
	sel := newSelection()
	if sel.With, err = b.with(stmt.WithClause); err != nil {
		return nil, err
	}
	switch {
	case stmt.ValuesLists != nil:
		err = b.values(sel, stmt)
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		err = b.setOperation(sel, stmt)
	default:
		err = b.selectClauses(sel, stmt)
	}
	if err != nil {
		return nil, err
	}
	if sel.Offset, err = b.rowCount(inOffset, stmt.LimitOffset); err != nil {
		return nil, err
	}
	if err = b.limit(sel.Select, stmt); err != nil {
		return nil, err
	}
	if err = b.refuseRecursiveAggregates(); err != nil {
		return nil, err
	}
	if err = b.windows(sel.Select); err != nil {
		return nil, err
	}
	if err = b.settleGroupings(sel.Select); err != nil {
		return nil, err
	}
	sel.Aggregates, sel.Sets = b.scope.aggregates, b.scope.sets
	sel.Grouped = sel.Grouped || sel.Aggregates != nil || sel.Having != nil
	if err = b.lockingClauses(sel.Select, stmt); err == nil && sel.Grouped {
		err = b.applyGrouping(sel.Select)
	}
	return sel, err
}

func (b *binder) selectClauses(sel *selection, stmt *pg.SelectStmt) (err error) {
	if sel.From, err = b.from(stmt.FromClause); err != nil {
		return err
	}
	if err = b.targetList(sel, inSelect, stmt.TargetList); err != nil {
		return err
	}
	if sel.Where, err = b.where(stmt.WhereClause); err != nil {
		return err
	}
	if sel.Having, err = b.conditionIn(inHaving, stmt.HavingClause); err != nil {
		return err
	}
	if err = b.orderBy(sel, stmt.SortClause); err != nil {
		return err
	}
	if err = b.groupBy(sel, stmt.GroupClause, stmt.GroupDistinct); err != nil {
		return err
	}
	return b.distinct(sel, stmt.DistinctClause)
}

func (b *binder) limit(sel *query.Select, stmt *pg.SelectStmt) (err error) {
	ties := stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if ties && stmt.LimitCount.GetAConst().GetIsnull() {
		return pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	}
	sel.Limit, err = b.rowCount(inLimit, stmt.LimitCount)
	sel.WithTies = ties && sel.Limit != nil
	return err
}

// rowCount binds LIMIT or OFFSET. It returns nil if there is none.
func (b *binder) rowCount(c clause, node *pg.Node) (expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	defer swap(&b.scope.clause, c)()
	count, err := b.typed(c.construct(), node, types.Int8)
	if err != nil || isNull(count) {
		return nil, err
	}
	if column := b.findColumn(count, b.isLocal); column != nil {
		return nil, pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", c).At(b.placeOf(column))
	}
	return count, nil
}
