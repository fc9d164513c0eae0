package planner

import (
	"math/bits"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
)

// A relationSet has a bit for each relation of a joinGraph.
type relationSet uint64

// maxRelations is the most that one graph orders. A larger join is ordered a part at a time.
const maxRelations = 64

func (s relationSet) has(t relationSet) bool { return s&t == t }
func (s relationSet) single() bool           { return s&(s-1) == 0 }
func (s relationSet) first() int             { return bits.TrailingZeros64(uint64(s)) }

// A joinGraph is a tree of joins taken apart, to be put together in the best order.
type joinGraph struct {
	*planner
	order      []query.SortKey
	relations  []*relation
	conditions []joinCondition
	classes    []equalColumns
}

// A relation is a leaf of the graph. A dependent one is the right side of a left, semi or anti join,
// or is lateral: it is joined on its own, to any set that has the relations that it requires.
type relation struct {
	node      logical.Node
	output    logical.ColumnSet
	kind      query.JoinKind
	on        []expr.Expr
	requires  relationSet
	lateral   bool
	neighbors relationSet
	lookups   []lookup
}

func (r *relation) dependent() bool { return r.kind != query.InnerJoin || r.lateral }

// A joinCondition filters the first join that has all its relations.
type joinCondition struct {
	expr.Expr
	relations relationSet
}

// equalColumns is a class of columns that inner joins make equal, at most one from each relation.
type equalColumns struct {
	members   []classMember
	relations relationSet
}

type classMember struct {
	*expr.Column
	relation relationSet
}

func (p *planner) newJoinGraph(root logical.Node, order []query.SortKey) *joinGraph {
	g := &joinGraph{planner: p, order: order}
	g.flatten(root, maxRelations)
	for _, r := range g.relations {
		free := g.owners(logical.PropertiesOf(r.node).Free)
		r.lateral, r.requires = free != 0, free|g.owners(logical.ColumnsOf(r.on...).Minus(r.output))
	}
	g.conditions = slices.DeleteFunc(g.conditions, g.addToClasses)
	link := func(set relationSet) {
		for rest := set; rest != 0; rest &= rest - 1 {
			g.relations[rest.first()].neighbors |= set
		}
	}
	for _, condition := range g.conditions {
		link(condition.relations)
	}
	for _, class := range g.classes {
		link(class.relations)
	}
	return g
}

// flatten adds n as at most budget relations.
func (g *joinGraph) flatten(n logical.Node, budget int) {
	start := len(g.relations)
	var conditions []expr.Expr
	if filter, ok := n.(*logical.Filter); ok && reorderable(filter.Input) && budget > 1 {
		n, conditions = filter.Input, filter.Conditions
	}
	if !reorderable(n) || budget == 1 {
		g.add(n, query.InnerJoin, nil)
		return
	}
	join := n.(*logical.Join)
	if g.flatten(join.Left, budget-1); join.Kind == query.InnerJoin {
		g.flatten(join.Right, budget-(len(g.relations)-start))
		conditions = slices.Concat(join.On, conditions)
	} else {
		g.add(join.Right, join.Kind, join.On)
	}
	for _, condition := range conditions {
		relations := g.owners(logical.ColumnsOf(condition))
		if relations == 0 || logical.Volatile(condition) {
			relations = (1<<(len(g.relations)-start) - 1) << start
		}
		g.conditions = append(g.conditions, joinCondition{condition, relations})
	}
}

func reorderable(n logical.Node) bool {
	join, ok := n.(*logical.Join)
	return ok && join.Kind != query.FullJoin
}

func (g *joinGraph) add(n logical.Node, kind query.JoinKind, on []expr.Expr) {
	g.relations = append(g.relations, &relation{node: n, output: logical.PropertiesOf(n).Output, kind: kind, on: on})
}

// owners returns the relations that the columns come from.
func (g *joinGraph) owners(columns logical.ColumnSet) (set relationSet) {
	for i, r := range g.relations {
		if columns.Intersects(r.output) {
			set |= 1 << i
		}
	}
	return set
}

// addToClasses takes over a condition that equates columns of two independent relations.
func (g *joinGraph) addToClasses(condition joinCondition) bool {
	a, b, ok := logical.ColumnEquality(condition.Expr)
	if !ok {
		return false
	}
	var places [2]int
	var classes [2]equalColumns
	for i, column := range []*expr.Column{a, b} {
		owner := g.owners(logical.SetOf(column.ID))
		if owner == 0 || g.relations[owner.first()].dependent() {
			return false
		}
		places[i] = slices.IndexFunc(g.classes, func(class equalColumns) bool {
			return slices.ContainsFunc(class.members, func(m classMember) bool { return m.ID == column.ID })
		})
		if classes[i] = (equalColumns{[]classMember{{column, owner}}, owner}); places[i] >= 0 {
			classes[i] = g.classes[places[i]]
		}
	}
	if classes[0].relations&classes[1].relations != 0 {
		return places[0] >= 0 && places[0] == places[1]
	}
	g.classes = slices.DeleteFunc(g.classes, func(class equalColumns) bool {
		return class.members[0] == classes[0].members[0] || class.members[0] == classes[1].members[0]
	})
	g.classes = append(g.classes, equalColumns{slices.Concat(classes[0].members, classes[1].members), classes[0].relations | classes[1].relations})
	return true
}

// between returns the conditions that become due when two sets are joined.
func (g *joinGraph) between(left, right relationSet) (due []expr.Expr) {
	for _, class := range g.classes {
		if class.relations&left != 0 && class.relations&right != 0 {
			due = append(due, &expr.Compare{Op: expr.Eq, Left: g.fewestValues(class, left), Right: g.fewestValues(class, right)})
		}
	}
	for _, condition := range g.conditions {
		applied := func(side relationSet) bool { return !side.single() && side.has(condition.relations) }
		if (left | right).has(condition.relations) && !applied(left) && !applied(right) {
			due = append(due, condition.Expr)
		}
	}
	return due
}

// fewestValues picks the member that stands for a class on one side of a join.
func (g *joinGraph) fewestValues(class equalColumns, side relationSet) (best *expr.Column) {
	for _, member := range class.members {
		if side.has(member.relation) && (best == nil || g.Distinct(member.Column) < g.Distinct(best)) {
			best = member.Column
		}
	}
	return best
}
