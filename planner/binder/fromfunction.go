package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// rangeFunction binds a function in FROM, or ROWS FROM. It is lateral whether it says so or not.
func (b *binder) rangeFunction(n *pg.RangeFunction) (fromItem, error) {
	defer swap(&b.scope.clause, inFromFunction)()
	defer swap(&b.scope.lateral, true)()
	nodes, err := rangeCalls(n)
	if err != nil {
		return fromItem{}, err
	}
	function := &query.Function{}
	var ids []expr.ColumnID
	for _, node := range nodes {
		e, columns, err := b.rangeCall(node)
		if err != nil {
			return fromItem{}, err
		}
		name, _ := b.suggestName(node)
		if function.Alias == "" {
			function.Alias = aliasOr(n.Alias, name)
		}
		if len(nodes) == 1 {
			name = function.Alias
		}
		call, ok := e.(*expr.Call)
		if !ok || call.Syntax != expr.FunctionSyntax {
			return b.scalarItem(n, name, e, len(nodes) == 1)
		}
		set := query.SetCall{Call: call}
		if columns == nil {
			set.Columns = append(set.Columns, b.newColumn(call.Typed, name, "", origin{}).ID)
		}
		for _, column := range columns {
			set.Columns = append(set.Columns, b.newColumn(expr.Of(column.Type), column.Name, "", origin{}).ID)
		}
		function.Calls, ids = append(function.Calls, set), append(ids, set.Columns...)
	}
	if n.Ordinality {
		function.Ordinality = b.newColumn(expr.Of(types.Int8), "ordinality", "", origin{})
		ids = append(ids, function.Ordinality.ID)
	}
	if err := b.inlineSet(function); err != nil {
		return fromItem{}, err
	}
	item := b.newItem(function.Alias, ids)
	item.scalar = len(ids) == 1
	return single(function, item), b.rename(item, n.Alias)
}

// rangeCalls lists the calls of a function item. unnest(a, b) stands for unnest(a) and unnest(b).
func rangeCalls(n *pg.RangeFunction) (calls []*pg.Node, err error) {
	for _, function := range n.Functions {
		parts := function.GetList().Items
		node, definitions := parts[0], append(parts[1].GetList().GetItems(), n.Coldeflist...)
		if len(definitions) > 0 {
			return nil, pgerr.New(pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`).
				At(definitions[0].GetColumnDef().Location)
		}
		call := node.GetFuncCall()
		if call == nil || len(call.Funcname) > 1 || lastName(call.Funcname) != "unnest" || len(call.Args) < 2 ||
			call.AggOrder != nil || call.AggDistinct || call.FuncVariadic {
			calls = append(calls, node)
			continue
		}
		for _, arg := range call.Args {
			calls = append(calls, pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location))
		}
	}
	return calls, nil
}

func (b *binder) rangeCall(node *pg.Node) (expr.Expr, []expr.ResultColumn, error) {
	if call := node.GetFuncCall(); call != nil {
		return b.invoke(call)
	}
	v, err := b.expr(node)
	return v.Expr, nil, err
}

// scalarItem binds what only looks like a function in FROM, such as COALESCE or CAST, as LATERAL (SELECT e).
func (b *binder) scalarItem(n *pg.RangeFunction, name string, e expr.Expr, alone bool) (fromItem, error) {
	if !alone || n.Ordinality {
		return fromItem{}, pgerr.Unsupported("ROWS FROM or WITH ORDINALITY over anything but function calls")
	}
	e, err := b.coerce.Known(value{Expr: e, At: nowhere})
	if err != nil {
		return fromItem{}, err
	}
	body := &query.Select{Targets: []query.Target{b.newTarget(name, e)}}
	item := b.newItem(name, outputIDs(body))
	item.scalar = true
	return single(&query.Derived{Alias: name, Query: body, Lateral: true}, item), b.rename(item, n.Alias)
}
