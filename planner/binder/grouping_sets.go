package binder

import (
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

const (
	maxGroupingSets = 4096
	maxCubeMembers  = 12
	maxGroupingArgs = 31
)

var groupingKinds = map[pg.GroupingSetKind]query.GroupingKind{
	pg.GroupingSetKind_GROUPING_SET_EMPTY:  query.KeyList,
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: query.Rollup,
	pg.GroupingSetKind_GROUPING_SET_CUBE:   query.Cube,
	pg.GroupingSetKind_GROUPING_SET_SETS:   query.SetList,
}

// groupBy binds GROUP BY. Its DISTINCT removes repeated grouping sets.
func (b *binder) groupBy(sel *selection, nodes []*pg.Node, distinct bool) error {
	if sel.Grouped = len(nodes) > 0; slices.ContainsFunc(nodes, func(node *pg.Node) bool { return node.GetGroupingSet() != nil }) {
		sel.keyTargets = map[expr.ColumnID]int{}
	}
	items, err := mapEach(nodes, func(node *pg.Node) (query.GroupingItem, error) { return b.groupingItem(sel, node) })
	if err != nil || sel.keyTargets == nil {
		return err
	}
	sets, err := b.multiplySets(items)
	if err != nil {
		return err
	}
	if distinct {
		seen := map[string]bool{}
		sets = slices.DeleteFunc(sets, func(set []expr.ColumnID) (repeated bool) {
			key := fmt.Sprint(slices.Sorted(slices.Values(set)))
			repeated, seen[key] = seen[key], true
			return repeated
		})
	}
	sel.GroupingSets = &query.GroupingSets{Written: items, Distinct: distinct, Sets: sets}
	return nil
}

// multiplySets lists the sets of a whole GROUP BY.
func (b *binder) multiplySets(items []query.GroupingItem) ([][]expr.ColumnID, error) {
	sets := [][]expr.ColumnID{nil}
	for _, item := range items {
		if len(sets)*countSets(item) > maxGroupingSets {
			return nil, pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
		}
		if ctx := b.Context.Context; ctx != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		sets = combineSets(sets, expandSets(item))
	}
	return sets, nil
}

func (b *binder) groupingItem(sel *selection, node *pg.Node) (item query.GroupingItem, err error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return item, err
	}
	set := node.GetGroupingSet()
	if set == nil {
		item.Keys, err = b.groupKeys(sel, nil, node)
		return item, err
	}
	item.Kind = groupingKinds[set.Kind]
	for _, node := range set.Content {
		member, err := b.groupingItem(sel, node)
		if err != nil {
			return item, err
		}
		if member.Kind == query.SetList {
			item.Members = append(item.Members, member.Members...)
		} else {
			item.Members = append(item.Members, member)
		}
	}
	if item.Kind == query.Cube && len(item.Members) > maxCubeMembers {
		return item, pgerr.New(pgerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeMembers).At(set.Location)
	}
	return item, nil
}

func countSets(item query.GroupingItem) (count int) {
	switch item.Kind {
	case query.Rollup:
		return len(item.Members) + 1
	case query.Cube:
		return 1 << len(item.Members)
	case query.SetList:
		for _, member := range item.Members {
			count += countSets(member)
		}
		return count
	}
	return 1
}

// expandSets lists the sets that an item stands for, those of ROLLUP and CUBE from the finest down.
func expandSets(item query.GroupingItem) (sets [][]expr.ColumnID) {
	switch item.Kind {
	case query.Rollup:
		sets = [][]expr.ColumnID{nil}
		for i, member := range item.Members {
			sets = append(sets, withKeys(sets[i], member.Keys))
		}
		slices.Reverse(sets)
	case query.Cube:
		sets = [][]expr.ColumnID{nil}
		for _, member := range item.Members {
			sets = combineSets(sets, [][]expr.ColumnID{member.Keys, nil})
		}
	case query.SetList:
		for _, member := range item.Members {
			sets = append(sets, expandSets(member)...)
		}
	default:
		sets = append(sets, item.Keys)
	}
	return sets
}

// combineSets returns the union of each set on the left with each on the right.
func combineSets(left, right [][]expr.ColumnID) (sets [][]expr.ColumnID) {
	for _, x := range left {
		for _, y := range right {
			sets = append(sets, withKeys(x, y))
		}
	}
	return sets
}

// withKeys returns a set with more keys, and leaves the original as it is.
func withKeys(set, keys []expr.ColumnID) []expr.ColumnID {
	set = slices.Clip(set)
	for _, key := range keys {
		if !slices.Contains(set, key) {
			set = append(set, key)
		}
	}
	return set
}

// grouping lists a call of GROUPING in the query that it belongs to, and returns the column of its result.
func (b *binder) grouping(n *pg.GroupingFunc) (expr.Expr, error) {
	if len(n.Args) > maxGroupingArgs {
		return nil, pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1).At(n.Location)
	}
	values, err := mapEach(n.Args, b.expr)
	if err != nil {
		return nil, err
	}
	call := writtenGrouping{Grouping: &query.Grouping{}}
	for _, v := range values {
		call.Args, call.places = append(call.Args, v.Expr), append(call.places, v.At)
	}
	owner, err := b.aggregateOwner(&query.Aggregate{Args: call.Args})
	if err != nil {
		return nil, err
	}
	if !owner.clause.takesAggregates() {
		return nil, pgerr.New(pgerr.GroupingError, "grouping operations are not allowed in %s", owner.clause).At(n.Location)
	}
	i := slices.IndexFunc(owner.groupings, func(other writtenGrouping) bool { return slices.EqualFunc(other.Args, call.Args, b.same) })
	if i < 0 {
		call.ID = b.newColumn(expr.Of(types.Int4), "grouping", "", origin{level: owner.level, kind: aggregateResult}).ID
		i, owner.groupings = len(owner.groupings), append(owner.groupings, call)
	}
	return b.mention(b.column(owner.groupings[i].ID), n.Location), nil
}

// writtenGrouping is a call of GROUPING whose arguments are yet to be found among the keys.
type writtenGrouping struct {
	*query.Grouping
	places []int32
}

// settleGroupings lists a query's calls of GROUPING, with its keys as their arguments.
func (b *binder) settleGroupings(sel *query.Select) error {
	for _, call := range b.scope.groupings {
		for i, arg := range call.Args {
			key := b.findKey(sel.GroupBy, arg)
			if key == nil {
				return pgerr.New(pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").At(call.places[i])
			}
			call.Args[i] = b.column(key.ID)
		}
		sel.Groupings = append(sel.Groupings, call.Grouping)
	}
	return nil
}
