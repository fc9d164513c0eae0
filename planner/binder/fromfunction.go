package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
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
	function, earlier := &query.Function{}, len(b.references)
	defer func() {
		function.Lateral = n.Lateral || slices.ContainsFunc(b.references[earlier:], func(v value) bool {
			return b.origins[v.Expr.(*expr.Column).ID].level == b.scope.level
		})
	}()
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
		wrapped := !ok || call.Syntax != expr.FunctionSyntax
		if wrapped {
			call = asCall(name, e)
		}
		set, err := b.rangeResult(call, outputs, written, name)
		if err != nil {
			return fromItem{}, err
		}
		set.Expression = wrapped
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

// asCall makes a call of what only looks like one in FROM, such as COALESCE or CAST.
func asCall(name string, e expr.Expr) *expr.Call {
	identity := expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) { return args[0], nil })
	return &expr.Call{Typed: expr.TypeOf(e), Func: expr.Strict(0, name, identity, e.Type(), e.Type()), Args: []expr.Expr{e}}
}
