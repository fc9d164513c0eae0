package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// aggregate lists a call of an aggregate function in its query, and returns the column of its result.
func (b *binder) aggregate(n *pg.FuncCall, name coerce.Name, m coerce.Match, args []value) (expr.Expr, error) {
	if err := b.matchWithinGroup(n, name, m, args); err != nil {
		return nil, err
	}
	call, result, err := b.aggregateCall(n, name, m, args)
	if err != nil {
		return nil, err
	}
	agg := &query.Aggregate{Typed: call.Typed, Func: call.Func, Args: call.Args, Distinct: n.AggDistinct}
	if agg.Filter, err = b.conditionIn(inFilter, n.AggFilter); err != nil {
		return nil, err
	}
	if err := b.aggregateOrder(agg, n.AggOrder, args); err != nil {
		return nil, err
	}
	owner, err := b.aggregateOwner(agg)
	if err != nil {
		return nil, err
	}
	if !owner.clause.takesAggregates() {
		return nil, errAggregateIn(owner.clause, n.Location)
	}
	if i := slices.IndexFunc(owner.aggregates, func(other *query.Aggregate) bool { return sameAggregate(agg, other) }); i >= 0 {
		agg = owner.aggregates[i]
	} else {
		agg.ID = b.newColumn(agg.Typed, agg.Func.Name, "", origin{level: owner.level, kind: aggregateResult, collation: result}).ID
		owner.aggregates = append(owner.aggregates, agg)
	}
	return b.mention(b.column(agg.ID), n.Location), nil
}

// aggregateCall converts the arguments of an aggregate or a window function.
func (b *binder) aggregateCall(n *pg.FuncCall, name coerce.Name, m coerce.Match, args []value) (*expr.Call, derivation, error) {
	if m.Func.Aggregate != nil && len(args) == 0 && !n.AggStar {
		return nil, derivation{}, pgerr.New(pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name.Written).At(n.Location)
	}
	for i, arg := range args {
		if _, literal := arg.Expr.(*expr.Const); literal && m.Params[i] == types.Unknown {
			m.Params[i] = types.Text
		}
	}
	call, err := b.coerce.Call(m, expr.FunctionSyntax, args...)
	if err != nil {
		return nil, derivation{}, err
	}
	return b.collateCall(call)
}

func errAggregateIn(c clause, at int32) error {
	return pgerr.New(pgerr.GroupingError, "aggregate functions are not allowed in %s", c).At(at)
}

// aggregateOrder binds an aggregate's ORDER BY and checks its DISTINCT. written are its arguments before conversion.
func (b *binder) aggregateOrder(agg *query.Aggregate, items []*pg.Node, written []value) error {
	if agg.Func.Aggregate.OrderedSet != nil {
		return b.withinGroupOrder(agg, items)
	}
	for _, item := range items {
		by := item.GetSortBy()
		v, err := b.expr(by.Node)
		if err != nil {
			return err
		}
		if agg.Distinct {
			i := slices.IndexFunc(written, func(arg value) bool { return b.same(arg.Expr, v.Expr) })
			if i < 0 {
				return pgerr.New(pgerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(v.At)
			}
			v.Expr = agg.Args[i]
		}
		key := query.SortExpr{}
		if key.Expr, err = b.coerce.Known(v); err != nil {
			return err
		}
		if key.Order, err = b.sortOrder(by, key.Expr); err != nil {
			return err
		}
		agg.OrderBy = append(agg.OrderBy, key)
	}
	for i := 0; agg.Distinct && i < len(agg.Args); i++ {
		order, err := b.equalityKey(value{Expr: agg.Args[i], At: written[i].At})
		if err != nil {
			return err
		}
		agg.DistinctOrder = append(agg.DistinctOrder, order)
	}
	return nil
}

// aggregateOwner finds the query that an aggregate belongs to: the innermost whose columns it reads.
func (b *binder) aggregateOwner(agg *query.Aggregate) (*scope, error) {
	inputs, level := agg.Inputs(), 0
	columnVisitor(func(column *expr.Column) {
		if own := b.origins[column.ID].level; own <= b.scope.level {
			level = max(level, own)
		}
	}).Exprs(inputs[len(agg.DirectArgs()):]...)
	owner := b.scope
	for level > 0 && owner.level > level {
		owner = owner.parent
	}
	for _, input := range inputs {
		nested := b.findColumn(input, func(o origin) bool { return o.kind == aggregateResult && o.level == owner.level })
		if nested != nil {
			return nil, pgerr.New(pgerr.GroupingError, "aggregate function calls cannot be nested").At(b.placeOf(nested))
		}
		if window := b.findWindowResult(input); window != nil {
			return nil, pgerr.New(pgerr.GroupingError, "aggregate function calls cannot contain window function calls").At(b.placeOf(window))
		}
		if err := b.refuseSets(input, "aggregate function calls cannot contain set-returning function calls"); err != nil {
			return nil, err
		}
	}
	return owner, b.checkDirectLevels(agg, owner)
}

// sameAggregate reports whether two calls can share one result.
func sameAggregate(x, y *query.Aggregate) bool {
	return x.Func.Same(y.Func) && x.Distinct == y.Distinct && len(x.Args) == len(y.Args) && slices.Equal(x.WithinGroup, y.WithinGroup) &&
		slices.EqualFunc(x.OrderBy, y.OrderBy, func(p, q query.SortExpr) bool { return p.Order == q.Order }) &&
		slices.EqualFunc(x.Inputs(), y.Inputs(), func(p, q expr.Expr) bool {
			return expr.Equal(p, q) && expr.VolatilityOf(p) != expr.Volatile
		})
}
