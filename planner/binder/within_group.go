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

// writtenArguments lists the arguments of a call, which go on in WITHIN GROUP.
func writtenArguments(n *pg.FuncCall) []*pg.Node {
	if !n.AggWithinGroup {
		return n.Args
	}
	args := slices.Clone(n.Args)
	for _, item := range n.AggOrder {
		args = append(args, item.GetSortBy().Node)
	}
	return args
}

// matchWithinGroup checks that a call has WITHIN GROUP if and only if its aggregate takes one, and
// that it divides the arguments rightly. It gives each hypothetical one the type of its column.
func (b *binder) matchWithinGroup(n *pg.FuncCall, name coerce.Name, m coerce.Match, args []value) error {
	how, direct, sorted := m.Func.Aggregate.OrderedSet, len(n.Args), len(n.AggOrder)
	switch {
	case how == nil && n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name.Written).At(n.Location)
	case how == nil:
		return nil
	case !n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name.Written).At(n.Location)
	case n.Over != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", name.Written).At(n.Location)
	case how.Hypothetical && direct != sorted:
		return coerce.MissingFunction(name, args).WithHint("To use the hypothetical-set aggregate %s, the number of hypothetical direct "+
			"arguments (here %d) must match the number of ordering columns (here %d).", name.Written, direct, sorted)
	case how.Hypothetical:
		return b.matchHypothetical(args, m.Params)
	case direct == how.Direct:
		return nil
	}
	noun := "arguments"
	if how.Direct == 1 {
		noun = "argument"
	}
	return coerce.MissingFunction(name, args).
		WithHint("There is an ordered-set aggregate %s, but it requires %d direct %s, not %d.", name.Written, how.Direct, noun, direct)
}

func (b *binder) matchHypothetical(args []value, params []*types.Type) error {
	for i, half := 0, len(args)/2; i < half; i++ {
		common, converted, err := b.coerce.Unify("WITHIN GROUP", args[half+i], args[i])
		if err != nil {
			return err
		}
		args[half+i].Expr, args[i].Expr, params[half+i], params[i] = converted[0], converted[1], common.Typ, common.Typ
	}
	return nil
}

// blameOrderBy changes the hint for a call that fits no function, if its ORDER BY may have swallowed an argument.
func blameOrderBy(n *pg.FuncCall, err error) error {
	if len(n.AggOrder) < 2 || n.AggWithinGroup || !pgerr.Is(err, pgerr.UndefinedFunction) {
		return err
	}
	return pgerr.From(err).WithHint("No aggregate function matches the given name and argument types. " +
		"Perhaps you misplaced ORDER BY; ORDER BY must appear after all regular arguments of the aggregate.")
}

// withinGroupOrder binds the directions of WITHIN GROUP, whose expressions are the last arguments.
func (b *binder) withinGroupOrder(agg *query.Aggregate, items []*pg.Node) error {
	for i, arg := range agg.Args[len(agg.Args)-len(items):] {
		var hypothetical []expr.Expr
		if agg.Func.Aggregate.OrderedSet.Hypothetical {
			hypothetical = []expr.Expr{agg.Args[i]}
		}
		order, err := b.sortOrder(items[i].GetSortBy(), arg, hypothetical...)
		if err != nil {
			return err
		}
		agg.WithinGroup = append(agg.WithinGroup, order)
	}
	return nil
}

// checkDirectLevels keeps an aggregate's direct arguments from reading the queries inside its own.
func (b *binder) checkDirectLevels(agg *query.Aggregate, owner *scope) error {
	for _, arg := range agg.DirectArgs() {
		if inner := b.findColumn(arg, func(o origin) bool { return o.level > owner.level && o.level <= b.scope.level }); inner != nil {
			return pgerr.New(pgerr.GroupingError, "outer-level aggregate cannot contain a lower-level variable in its direct arguments").At(b.placeOf(inner))
		}
	}
	return nil
}

// rewriteDirectArguments makes the direct arguments of aggregates read only the keys.
func (g *grouper) rewriteDirectArguments() {
	if g.err != nil {
		return
	}
	for _, agg := range g.sel.Aggregates {
		for i, arg := range agg.DirectArgs() {
			agg.Args[i] = g.rewrite(arg)
		}
	}
	if g.err != nil {
		g.err = pgerr.From(g.err).WithDetail("Direct arguments of an ordered-set aggregate must use only grouped columns.")
	}
}
