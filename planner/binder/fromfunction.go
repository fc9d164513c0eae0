package binder

import (
	"slices"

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
	calls, err := rangeCalls(n)
	if err != nil {
		return fromItem{}, err
	}
	function := &query.Function{}
	var ids []expr.ColumnID
	for _, written := range calls {
		e, outputs, err := b.invokeInFrom(written.node)
		if err != nil {
			return fromItem{}, err
		}
		name, _ := b.suggestName(written.node)
		if function.Alias == "" {
			function.Alias = aliasOr(n.Alias, name)
		}
		if len(calls) == 1 {
			name = function.Alias
		}
		call, ok := e.(*expr.Call)
		if !ok || call.Syntax != expr.FunctionSyntax {
			return b.expressionItem(n, name, e, written, len(calls) == 1)
		}
		set, err := b.rangeResult(call, outputs, written, name)
		if err != nil {
			return fromItem{}, err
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
	if len(calls) == 1 && !n.Ordinality {
		item.standsFor(function.Calls[0].Call.Typ)
	}
	return single(function, item), b.rename(item, n.Alias)
}

// standsFor makes the item's name mean the whole result of its only function.
func (item *rangeItem) standsFor(result *types.Type) {
	if item.scalar = !result.IsRecord(); !item.scalar && result != types.Record {
		item.rowType = result.Underlying()
	}
}

// rangeCall is one call of a function item, with its column definition list if it has one.
type rangeCall struct {
	node        *pg.Node
	definitions []*pg.Node
}

// rangeCalls lists the calls of a function item. unnest(a, b) stands for unnest(a) and unnest(b).
func rangeCalls(n *pg.RangeFunction) (calls []rangeCall, err error) {
	for _, function := range n.Functions {
		parts := function.GetList().Items
		node, definitions := parts[0], parts[1].GetList().GetItems()
		call := node.GetFuncCall()
		if call == nil || len(call.Funcname) > 1 || lastName(call.Funcname) != "unnest" || len(call.Args) < 2 ||
			call.AggOrder != nil || call.AggDistinct || call.FuncVariadic || definitions != nil {
			calls = append(calls, rangeCall{node, definitions})
			continue
		}
		for _, arg := range call.Args {
			calls = append(calls, rangeCall{node: pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location)})
		}
	}
	switch list := n.Coldeflist; {
	case list == nil:
	case slices.ContainsFunc(calls, func(call rangeCall) bool { return call.definitions != nil }):
		return nil, errDefinitions(list, "multiple column definition lists are not allowed for the same function")
	case len(calls) > 1 && n.IsRowsfrom:
		return nil, errDefinitions(list, "ROWS FROM() with multiple functions cannot have a column definition list").
			WithHint("Put a separate column definition list for each function inside ROWS FROM().")
	case len(calls) > 1:
		return nil, errDefinitions(list, "UNNEST() with multiple arguments cannot have a column definition list").
			WithHint("Use separate UNNEST() calls inside ROWS FROM(), and attach a column definition list to each one.")
	case n.Ordinality:
		return nil, errDefinitions(list, "WITH ORDINALITY cannot be used with a column definition list").
			WithHint("Put the column definition list inside ROWS FROM().")
	default:
		calls[0].definitions = list
	}
	return calls, nil
}

func (b *binder) invokeInFrom(node *pg.Node) (expr.Expr, []expr.ResultColumn, error) {
	if call := node.GetFuncCall(); call != nil {
		return b.invoke(call)
	}
	v, err := b.expr(node)
	return v.Expr, nil, err
}

// expressionItem binds what only looks like a function in FROM, such as COALESCE or CAST, as LATERAL (SELECT e).
func (b *binder) expressionItem(n *pg.RangeFunction, name string, e expr.Expr, written rangeCall, alone bool) (fromItem, error) {
	if err := checkDefinitions(e.Type(), false, written); err != nil {
		return fromItem{}, err
	}
	if !alone || n.Ordinality || written.definitions != nil {
		return fromItem{}, pgerr.Unsupported("ROWS FROM, WITH ORDINALITY or a column definition list over anything but function calls")
	}
	e, err := b.coerce.Known(value{Expr: e, At: nowhere})
	if err != nil {
		return fromItem{}, err
	}
	body := &query.Select{Targets: []query.Target{b.newTarget(name, e)}}
	if fields, composite := b.fieldsOf(e); composite {
		record := b.column(body.Targets[0].ID)
		body = &query.Select{From: []query.FromItem{&query.Derived{Alias: name, Query: body}}}
		for i, field := range fields {
			if !field.Dropped {
				body.Targets = append(body.Targets, b.newTarget(field.Name, expr.NewField(record, fields, i)))
			}
		}
	}
	item := b.newItem(name, outputIDs(body))
	item.standsFor(e.Type())
	return single(&query.Derived{Alias: name, Query: body, Lateral: true}, item), b.rename(item, n.Alias)
}
