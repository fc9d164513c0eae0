package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// currentRow gives the ctid of the row of a table that a cursor is on. No SQL can name it.
var currentRow = &expr.Func{
	Name: "current_of", Args: []*types.Type{types.Text, types.Regclass}, Result: types.Tid, Volatility: expr.Stable, Strict: true, LeaderOnly: true,
	Kernel: expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		return env.Session.Connection().CurrentRow(args[0].Str, types.OID(args[1].Int))
	}),
}

// writtenRows binds the WHERE of an UPDATE or a DELETE, which may be CURRENT OF a cursor.
func (b *binder) writtenRows(node *pg.Node, table *query.Table) (expr.Expr, error) {
	current := node.GetCurrentOfExpr()
	if current == nil {
		return b.where(node)
	}
	if table.Relation.Kind == catalog.KindView {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "WHERE CURRENT OF on a view is not implemented")
	}
	if b.scope.written.relation.Kind == catalog.KindView {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "WHERE CURRENT OF on a view is not implemented")
	}
	var name expr.Expr = expr.NewConst(types.Text, types.StringValue(current.CursorName))
	if b.seesVariables() {
		if variable, _, _ := b.Variables.Find([]string{current.CursorName}); variable != nil && variable.Type() == types.Refcursor {
			name = &expr.Cast{Typed: expr.Of(types.Text), Method: expr.Relabel, Arg: variable}
		}
	}
	var holder expr.Expr = expr.NewConst(types.Regclass, types.IntValue(int64(table.Relation.OID)))
	if table.ReadsChildren() {
		holder = &expr.Cast{Typed: expr.Of(types.Regclass), Method: expr.Relabel, Arg: b.column(table.TableOID)}
	}
	row := &expr.Call{Typed: expr.Of(types.Tid), Func: currentRow, Args: []expr.Expr{name, holder}}
	return &expr.Compare{Op: expr.Eq, Left: b.column(table.RowID), Right: row}, nil
}
