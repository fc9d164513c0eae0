package planner

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// expansions is what a planner keeps of the parents that it has expanded, which it may do many times.
type expansions struct {
	scanner      binder.Scanner
	children     map[childKey]*child
	used         map[partition.Use]bool
	violationsOf map[*query.Table][]expr.Expr
	// siblingBytes is the size of all the tables under the Append that is being planned.
	siblingBytes float64
	// Both are nil until a partition-wise plan is considered.
	layouts  map[*query.Table]*layout
	confined map[*query.Table]*confinement
	err      error
}

type childKey struct {
	parent   *query.Table
	relation *catalog.Relation
}

// A child is a table that is read in its parent's place, through columns of its own.
type child struct {
	*query.Table
	sources      []expr.ColumnID // for each of the parent's liveColumns
	replacements map[expr.ColumnID]expr.Expr
}

func liveColumns(table *query.Table) []expr.ColumnID {
	var live []expr.ColumnID
	for i, id := range table.Columns {
		if !table.Relation.Columns[i].Dropped {
			live = append(live, id)
		}
	}
	return append(live, table.SystemColumns()...)
}

// A reader plans the scan of one table.
type reader func(table *query.Table, conditions []expr.Expr, order []query.SortKey) paths

// scanFamily plans the scan of a table that ReadsChildren.
func (p *planner) scanFamily(read reader, table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	if table.WithHeirs {
		return p.scanHeirs(read, table, conditions, order)
	}
	return p.scanPartitions(read, table, conditions, order)
}

// scanPartitions plans the scan of a partitioned table as scans of its partitions.
func (p *planner) scanPartitions(read reader, table *query.Table, conditions []expr.Expr, order []query.SortKey) paths {
	deferred := false
	x := partition.Expansion{Session: p.Session, Env: p.Env, Table: table, Mode: p.lockMode(table)}
	x.Values = func(e expr.Expr) (types.Value, bool) {
		value, known := p.valueForPruning(e)
		deferred = deferred || !known
		return value, known
	}
	if p.Settings.EnablePartitionPruning {
		x.Conditions = conditions
	}
	confined := p.confined[table]
	if confined != nil {
		x.Only = confined.partition
	}
	tree, err := x.Expand()
	if confined != nil && !confined.scanned {
		confined.scanned, confined.empty = true, len(x.Leaves) == 0
	}
	if p.err = cmp.Or(p.err, err); err != nil {
		return paths{whole: p.noRows(table)}
	}
	p.restOn(x.Uses)
	ps := p.scanChildren(read, table, x.Leaves, conditions, order, tree.Orders(order))
	if !deferred || len(x.Leaves) < 2 {
		return ps
	}
	return ps.each(func(n plan.Node) plan.Node {
		all := n.(*plan.Append)
		if all.Pruning = tree; tree.Pinpoints() {
			count := float64(len(all.Inputs))
			if all.Keys != nil {
				all.Startup /= count
			}
			all.Rows, all.Total = max(1, all.Rows/count), max(all.Startup, all.Total/count)
		}
		return all
	})
}

func (p *planner) lockMode(table *query.Table) storage.LockMode {
	writes := func(m *logical.Modify) bool { return m != nil && m.Table.Table == table }
	switch {
	case writes(p.tree.Modify) || slices.ContainsFunc(p.tree.Writes, func(cte *logical.CTE) bool { return writes(cte.Modify) }):
		return storage.RowExclusive
	case table.Lock.Mode != 0:
		return storage.RowShare
	}
	return storage.AccessShare
}

// valueForPruning evaluates what cannot change while the plan is used. One that reads a parameter
// makes it a plan for this value only.
func (p *planner) valueForPruning(e expr.Expr) (types.Value, bool) {
	if c, ok := e.(*expr.Const); ok {
		return c.Value, true
	}
	if len(p.Env.Params) == 0 || p.Settings.PlanCacheMode == "force_generic_plan" || !partition.KnownAtStart(e) || expr.VolatilityOf(e) != expr.Immutable {
		return types.Value{}, false
	}
	value, err := expr.Evaluate(p.Env, e)
	p.tree.ForTheseParams = true
	return value, err == nil // The scans raise the error if a row gets that far.
}

func (p *planner) restOn(uses []partition.Use) {
	if p.used == nil {
		p.used, p.children, p.scanner = map[partition.Use]bool{}, map[childKey]*child{}, binder.NewScanner(p.Session.Binder())
	}
	for _, use := range uses {
		if !p.used[use] {
			p.used[use], p.result.Partitions = true, append(p.result.Partitions, use)
		}
	}
}

func (p *planner) noRows(table *query.Table) plan.Node {
	return &plan.Values{Base: plan.Base{Rows: 1}, Columns: liveColumns(table)}
}

func (p *planner) child(parent *query.Table, relation *catalog.Relation) *child {
	c := p.children[childKey{parent, relation}]
	if c != nil {
		return c
	}
	c = &child{Table: p.scanner.Scan(relation, parent.Alias, &p.tree.Columns.Info), replacements: map[expr.ColumnID]expr.Expr{}}
	for _, place := range catalog.ColumnMap(parent.Relation, relation) {
		if place >= 0 {
			c.sources = append(c.sources, c.Columns[place])
		}
	}
	c.sources = append(c.sources, c.SystemColumns()...)
	for i, id := range liveColumns(parent) {
		if c.replacements[id] = p.tree.Columns.Ref(c.sources[i]); p.tree.Used.Has(id) {
			p.tree.Used.Add(c.sources[i])
		}
	}
	c.replacements[parent.TableOID] = expr.NewConst(types.Oid, types.IntValue(int64(relation.OID)))
	p.AddTable(c.Table)
	p.children[childKey{parent, relation}], p.tree.Tables = c, append(p.tree.Tables, c.Table)
	return c
}

func (c *child) order(order []query.SortKey) []query.SortKey {
	own := slices.Clone(order)
	for i, key := range order {
		replacement, ok := c.replacements[key.Column].(*expr.Column)
		if !ok {
			return nil
		}
		own[i].Column = replacement.ID
	}
	return own
}

// scanChildren reads some tables as one. With inOrder, their rows follow one another in the order.
func (p *planner) scanChildren(read reader, parent *query.Table, relations []*catalog.Relation, conditions []expr.Expr, order []query.SortKey, inOrder bool) paths {
	if len(relations) == 0 {
		return paths{whole: p.noRows(parent)}
	}
	children, tables := make([]*child, len(relations)), make([]*query.Table, len(relations))
	for i, relation := range relations {
		children[i] = p.child(parent, relation)
		tables[i] = children[i].Table
		p.siblingBytes += float64(p.Size(tables[i]).Bytes)
	}
	defer func() { p.siblingBytes = 0 }()
	p.Union(parent, tables)
	if len(children) == 1 {
		return onlyChild(parent, children[0], children[0].scan(read, conditions, order))
	}
	if children[0].order(order) == nil {
		order = nil
	}
	var whole, sorted []plan.Node
	inputs := make([]paths, len(children))
	for i, c := range children {
		ps := c.scan(read, conditions, order)
		inputs[i], whole = ps, append(whole, ps.whole)
		if len(order) > 0 {
			sorted = append(sorted, p.sortedArm(ps, c.order(order)))
		}
	}
	serial := p.appendChildren(parent, children, whole)
	ps := paths{whole: serial, partial: p.partialAppend(serial, inputs)}
	switch {
	case !slices.ContainsFunc(sorted, savesSort):
	case !inOrder:
		ps.sorted = mergeInputs(p.appendChildren(parent, children, sorted), order)
	default:
		if order[0].Order.Descending {
			slices.Reverse(children)
			slices.Reverse(sorted)
		}
		ps.sorted = p.appendChildren(parent, children, sorted)
	}
	return ps
}

func (c *child) scan(read reader, conditions []expr.Expr, order []query.SortKey) paths {
	return read(c.Table, c.conditions(conditions), c.order(order))
}

// conditions returns the parent's, over the child's columns.
func (c *child) conditions(conditions []expr.Expr) []expr.Expr {
	own := make([]expr.Expr, len(conditions))
	for i, condition := range conditions {
		own[i] = logical.Substitute(condition, c.replacements)
	}
	return own
}

// onlyChild gives the rows of a child as its parent's.
func onlyChild(parent *query.Table, c *child, ps paths) paths {
	var items []logical.Item
	for _, id := range liveColumns(parent) {
		items = append(items, logical.Item{ID: id, Expr: c.replacements[id]})
	}
	return ps.each(func(input plan.Node) plan.Node {
		return &plan.Project{Base: above(input, 0, 0), Items: items}
	})
}

func (p *planner) appendChildren(parent *query.Table, children []*child, inputs []plan.Node) *plan.Append {
	first := inputs[0].Info()
	n := &plan.Append{Parent: parent, Places: make(map[types.OID]int, len(inputs)), Base: plan.Base{
		Inputs: inputs, Output: liveColumns(parent), Width: first.Width, Startup: first.Startup,
	}}
	for i, input := range inputs {
		n.Sources, n.Places[children[i].Relation.OID] = append(n.Sources, children[i].sources), i
		n.Rows, n.Total = n.Rows+input.Info().Rows, n.Total+input.Info().Total
	}
	return n
}
