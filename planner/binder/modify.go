package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
)

// writtenTable opens the table that a statement changes, as the written item of the current scope.
func (b *binder) writtenTable(n *pg.RangeVar, event catalog.TriggerEvent) (*query.Destination, error) {
	if err := b.useSchema(n.Schemaname, n.Location); err != nil {
		return nil, err
	}
	rel, err := b.relation(n, storage.RowExclusive)
	changed := n
	var view *writtenView
	if err == nil && isWrittenThrough(rel, event) {
		if view, err = b.openWrittenView(rel, event); err == nil {
			rel, changed = view.lowest().Base, view.lowest().source()
		}
	}
	switch {
	case err != nil:
		return nil, err
	case rel.Kind == catalog.KindMaterialized && rel.OID != b.Refreshed:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change materialized view "%s"`, rel.Name)
	case rel.Kind == catalog.KindSequence:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change sequence "%s"`, rel.Name)
	case rel.Computed:
		return nil, pgerr.Unsupported("writing to a system catalog").At(n.Location)
	}
	before := b.calls.needs
	dest, item, err := b.destination(rel, aliasOr(changed.Alias, changed.Relname))
	if err != nil {
		return nil, err
	}
	// DELETE runs no check of a table, and INSERT no query of a view.
	if isView := dest.Rows != nil; isView && event == catalog.OnInsert || !isView && event == catalog.OnDelete {
		b.calls.needs = before
	}
	b.needWrite(view, dest, event)
	dest.Only, dest.WithHeirs = !changed.Inh, changed.Inh && rel.HasHeirs && event != catalog.OnInsert
	if b.showSystemColumns(item, dest.Table); view != nil {
		if item, err = b.writeThrough(view, dest, item, event); err != nil {
			return nil, err
		}
		item.name = aliasOr(n.Alias, n.Relname)
	}
	b.scope.written, b.scope.through, b.affected = item, view, append(b.affected, rel)
	return dest, b.rename(item, n.Alias)
}

// joinedTo binds the FROM of an UPDATE or the USING of a DELETE, which may not refer to the written table.
func (b *binder) joinedTo(nodes []*pg.Node) ([]query.FromItem, error) {
	b.scope.offer([]entry{{rangeItem: b.scope.written}}, true)
	return b.from(nodes)
}

func (b *binder) returning(nodes []*pg.Node) ([]query.Target, error) {
	sel := newSelection()
	if err := b.targetList(sel, inReturning, nodes); err != nil {
		return nil, err
	}
	if len(nodes) > 0 && len(sel.Targets) == 0 {
		return nil, pgerr.New(pgerr.SyntaxError, "RETURNING must have at least one column").At(nodes[0].GetResTarget().Location)
	}
	return sel.Targets, b.settleTargets(sel)
}

func (b *binder) delete(stmt *pg.DeleteStmt, del *query.Delete) (err error) {
	if del.With, err = b.with(stmt.WithClause); err != nil {
		return err
	}
	if del.Table, err = b.writtenTable(stmt.Relation, catalog.OnDelete); err != nil {
		return err
	}
	b.noteSecured(del.Table.Table, del)
	if del.Using, err = b.joinedTo(stmt.UsingClause); err != nil {
		return err
	}
	if del.Where, err = b.writtenRows(stmt.WhereClause, del.Table.Table); err != nil {
		return err
	}
	del.Returning, err = b.returning(stmt.ReturningList)
	return err
}

func (b *binder) update(stmt *pg.UpdateStmt, update *query.Update) (err error) {
	if update.With, err = b.with(stmt.WithClause); err != nil {
		return err
	}
	if update.Table, err = b.writtenTable(stmt.Relation, catalog.OnUpdate); err != nil {
		return err
	}
	b.noteSecured(update.Table.Table, update)
	if update.From, err = b.joinedTo(stmt.FromClause); err != nil {
		return err
	}
	if update.Where, err = b.writtenRows(stmt.WhereClause, update.Table.Table); err != nil {
		return err
	}
	if update.Returning, err = b.returning(stmt.ReturningList); err != nil {
		return err
	}
	update.Set, err = b.setOf(update.Table, stmt.TargetList, catalog.OnUpdate)
	return err
}

// writtenColumn finds the column that an item of SET or of INSERT's column list names.
func writtenColumn(rel *catalog.Relation, target *pg.ResTarget) (int, error) {
	i := slices.IndexFunc(rel.Columns, func(column catalog.Column) bool { return column.Name == target.Name && !column.Dropped })
	if i < 0 {
		return 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, target.Name, rel.Name).At(target.Location)
	}
	return i, nil
}

// storedValue binds what is to be stored in a column, which may be DEFAULT.
func (b *binder) storedValue(node *pg.Node, column catalog.Column) (expr.Expr, error) {
	if node.GetSetToDefault() != nil {
		return b.columnDefault(column)
	}
	if e := b.plainValue(node, columnType(column)); e != nil {
		return e, nil
	}
	v, err := b.expr(node)
	if err != nil {
		return nil, err
	}
	b.liftIncrement(node.GetAExpr(), v.Expr)
	return b.assign(v, column, "expression")
}
