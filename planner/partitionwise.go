package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A partition-wise plan is an Append of plans for one logical node, each made while some tables were
// confined to one of their partitions. They all give the node's own columns.

// partitionwiseShare is what is left of a cost, since smaller hash tables also spill less.
const partitionwiseShare = 0.9

// A confinement is the partition that stands for a table while one such plan is made.
type confinement struct {
	place     int // in its layout
	partition types.OID
	// empty says that the table's own conditions rule it out. The first scan to be planned has only those.
	scanned, empty bool
}

// A layout is the partitions of a table. Two with equal bounds put equal keys at the same place.
type layout struct {
	partitions []types.OID
	bounds     string
}

func (p *planner) layoutOf(table *query.Table) *layout {
	if l := p.layouts[table]; l != nil {
		return l
	}
	snapshot, by := p.Session.Catalog(), table.Relation.Partitioning
	use := partition.Use{Relation: cmp.Or(snapshot.Relation(table.Relation.OID), table.Relation), Partitions: snapshot.Partitions(table.Relation.OID), Mode: p.lockMode(table)}
	p.restOn([]partition.Use{use})
	l := &layout{partitions: use.Partitions.All()}
	var bounds strings.Builder
	for _, key := range by.Keys {
		fmt.Fprintln(&bounds, by.Strategy, table.Relation.Columns[key.Column].Type.OID, key.Collation, key.Class)
	}
	for _, oid := range l.partitions {
		part := snapshot.Relation(oid).Partition
		listed := make([]string, len(part.List))
		for i, bound := range part.List {
			listed[i] = string(bound.Key)
		}
		slices.Sort(listed)
		fmt.Fprintf(&bounds, "%t %q %q %q %d %d\n", part.Default, part.Lower.Key, part.Upper.Key, listed, part.Modulus, part.Remainder)
	}
	if l.bounds = bounds.String(); p.layouts == nil {
		p.layouts, p.confined = map[*query.Table]*layout{}, map[*query.Table]*confinement{}
	}
	p.layouts[table] = l
	return l
}

// partitionKey returns the columns by which a table is divided, or nil if it is not, or by an expression.
func partitionKey(table *query.Table) (columns []expr.ColumnID) {
	if !table.ReadsPartitions() || slices.ContainsFunc(table.Relation.Partitioning.Keys, func(k catalog.PartitionKey) bool { return k.Column < 0 }) {
		return nil
	}
	for _, key := range table.Relation.Partitioning.Keys {
		columns = append(columns, table.Columns[key.Column])
	}
	return columns
}

// A scanTree is a tree of joins over nothing but scans, which can therefore be planned many times.
type scanTree struct {
	// Each row of the result is made of one row of each of the drivers, so any of them divides the result.
	drivers, tables []*query.Table // that have a partitionKey
	// links has the pairs of columns of which the second must equal the first for its row to count.
	links map[[2]expr.ColumnID]bool
}

// add reports false if n is no such tree.
func (t *scanTree) add(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Scan:
		t.addTable(n.Table, true)
		return true
	case *logical.Extend:
		return t.add(n.Input)
	case *logical.Filter:
		defer t.linkDrivers(n.Conditions)
		return t.add(n.Input)
	case *logical.Join:
		if n.Kind == query.InnerJoin {
			defer t.linkDrivers(n.On)
			return t.add(n.Left) && t.add(n.Right)
		}
		right := scannedTable(n.Right)
		if n.Kind == query.FullJoin || right == nil {
			return false
		}
		t.addTable(right, false)
		t.link(n.On, func(to expr.ColumnID) bool { return slices.Contains(right.Columns, to) })
		return t.add(n.Left)
	}
	return false
}

func (t *scanTree) addTable(table *query.Table, drives bool) {
	if partitionKey(table) == nil {
		return
	}
	if t.tables = append(t.tables, table); drives {
		t.drivers = append(t.drivers, table)
	}
}

func (t *scanTree) linkDrivers(conditions []expr.Expr) {
	t.link(conditions, func(to expr.ColumnID) bool {
		return slices.ContainsFunc(t.drivers, func(table *query.Table) bool { return slices.Contains(table.Columns, to) })
	})
}

func (t *scanTree) link(conditions []expr.Expr, follows func(expr.ColumnID) bool) {
	for _, condition := range conditions {
		if a, b, ok := logical.ColumnEquality(condition); ok {
			for _, pair := range [][2]expr.ColumnID{{a.ID, b.ID}, {b.ID, a.ID}} {
				t.links[pair] = t.links[pair] || follows(pair[1])
			}
		}
	}
}

func newScanTree() *scanTree { return &scanTree{links: map[[2]expr.ColumnID]bool{}} }

// followers lists a driver, and then the tables that need only be read at the same place of their layouts.
func (p *planner) followers(t *scanTree, driver *query.Table) []*query.Table {
	group := []*query.Table{driver}
	for i := 0; i < len(group); i++ {
		for _, other := range t.tables {
			linked := slices.EqualFunc(partitionKey(group[i]), partitionKey(other), func(a, b expr.ColumnID) bool { return t.links[[2]expr.ColumnID{a, b}] })
			if linked && !slices.Contains(group, other) && p.layoutOf(other).bounds == p.layoutOf(driver).bounds {
				group = append(group, other)
			}
		}
	}
	return group
}

// at plans with tables confined to a place of their layouts, and counts how many of the first are empty there.
func (p *planner) at(place int, tables []*query.Table, planNode func() paths) (ps paths, empty int) {
	own := make([]confinement, len(tables))
	for i, table := range tables {
		own[i] = confinement{place: place, partition: p.layoutOf(table).partitions[place]}
		defer func(before *confinement) { p.confined[table] = before }(p.confined[table])
		p.confined[table] = &own[i]
	}
	ps = planNode()
	for empty < len(own) && own[empty].empty {
		empty++
	}
	return ps, empty
}

// byPartition plans a node for each place in the layout of some tables, unless the first few are all empty there.
func (p *planner) byPartition(tables []*query.Table, few int, planNode func() paths) (parts []paths) {
	for place := range p.layoutOf(tables[0]).partitions {
		if ps, empty := p.at(place, tables, planNode); empty < few {
			parts = append(parts, ps)
		}
	}
	return parts
}

// reunite appends the parts of a node, which has so many rows in all.
func (p *planner) reunite(parts []paths, columns []expr.ColumnID, rows float64) paths {
	inputs := make([]plan.Node, len(parts))
	for i, ps := range parts {
		inputs[i] = p.complete(ps, allRows)
	}
	serial := p.appendArms(slices.Repeat([]logical.Body{{Output: columns}}, len(parts)), columns, inputs)
	serial.Width = inputs[0].Info().Width
	return paths{whole: serial, partial: p.partialAppend(serial, parts)}.each(func(n plan.Node) plan.Node {
		base := n.Info()
		base.Rows, base.Startup, base.Total = p.share(rows, base.Workers), discounted(base.Startup), discounted(base.Total)
		return n
	})
}

// discounted leaves the penalties of disabled nodes as they are.
func discounted(cost float64) float64 {
	if cost >= disabledCost {
		return cost
	}
	return cost * partitionwiseShare
}

// joinByPartition adds to the paths of planJoin those that join matching partitions.
func (p *planner) joinByPartition(n logical.Node, planJoin func() paths) paths {
	if !p.Settings.EnablePartitionwiseJoin || p.needsLeader(n) {
		return planJoin()
	}
	group, few := p.matchingTables(n)
	if len(group) < 2 {
		return planJoin()
	}
	if outer := p.confined[group[0]]; outer != nil { // by an aggregate above
		ps, _ := p.at(outer.place, group[1:], planJoin)
		return ps
	}
	ps := planJoin()
	if parts := p.byPartition(group, few, planJoin); len(parts) > 0 {
		ps.consider(p.reunite(parts, logical.PropertiesOf(n).Output.List(), ps.rows()))
	}
	return ps
}

// matchingTables finds the most tables that a join can read a partition at a time. It has no row
// where the first few have none.
func (p *planner) matchingTables(n logical.Node) (group []*query.Table, few int) {
	t := newScanTree()
	if join, ok := n.(*logical.Join); ok && join.Kind == query.FullJoin {
		if !isScan(join.Left) || !isScan(join.Right) || !t.add(&logical.Join{Left: join.Left, Right: join.Right, On: join.On, Kind: query.LeftJoin}) || t.drivers == nil {
			return nil, 0
		}
		return p.followers(t, t.drivers[0]), 2
	}
	if !t.add(n) {
		return nil, 0
	}
	for _, driver := range t.drivers {
		if followers := p.followers(t, driver); p.confined[driver] != nil {
			return followers, 1
		} else if len(followers) > len(group) {
			group = followers
		}
	}
	return group, 1
}

// aggregateByPartition groups the rows of each partition apart. Unless the keys include the table's own,
// that gives partial results.
func (p *planner) aggregateByPartition(n *logical.Aggregate, template plan.Aggregate, groups float64) paths {
	if !p.Settings.EnablePartitionwiseAggregate || p.needsLeader(n) {
		return paths{}
	}
	t := newScanTree()
	if !t.add(n.Input) || t.drivers == nil {
		return paths{}
	}
	keys := logical.SetOf(n.Keys...)
	divides := slices.IndexFunc(t.drivers, func(table *query.Table) bool { return logical.SetOf(partitionKey(table)...).Minus(keys).Empty() })
	driver := t.drivers[max(divides, 0)]
	if divides < 0 && slices.ContainsFunc(n.Aggregates, needsAllRows) {
		return paths{}
	}
	parts := p.byPartition([]*query.Table{driver}, 1, func() paths { return p.paths(n.Input, nil) })
	if len(parts) < 2 {
		return paths{}
	}
	if divides >= 0 {
		for i, input := range parts {
			parts[i] = p.hashedGroups(template, input, max(1, min(input.rows(), groups/float64(len(parts)))))
		}
		return p.reunite(parts, logical.PropertiesOf(n).Output.List(), groups)
	}
	template.States = p.stateColumns(n.Aggregates)
	rows := 0.0
	for i, input := range parts {
		own := max(1, min(input.rows(), groups))
		parts[i], rows = paths{whole: p.grouping(template, plan.Partial, p.complete(input, allRows), own)}, rows+own
		if input.partial != nil {
			parts[i].partial = p.partialGroups(template, input.partial, own)
		}
	}
	results := p.reunite(parts, slices.Concat(template.Keys, template.Carried, slices.Concat(template.States...)), rows)
	return paths{whole: p.grouping(template, plan.Finalize, p.complete(results, allRows), groups)}
}
