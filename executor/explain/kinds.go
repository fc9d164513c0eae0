package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// identify names the shown node, and adds what is particular to its kind.
func (n *node) identify(relationship string) {
	aware := false
	switch shown := n.shown.(type) {
	case *plan.SeqScan:
		aware = shown.Workers > 0
		n.seqScan(shown)
	case *plan.TidScan:
		n.name("Tid Scan")
		n.scan(&shown.Scan, "TID Cond", shown.Bound)
	case *plan.LockRows:
		n.name("LockRows")
	case *plan.IndexScan:
		aware = shown.Workers > 0
		n.indexScan(shown)
	case *plan.BitmapHeapScan:
		aware = shown.Workers > 0
		n.bitmapHeapScan(shown)
	case *plan.BitmapIndexScan:
		n.bitmapIndexScan(shown)
	case *plan.BitmapAnd:
		n.name("BitmapAnd")
	case *plan.BitmapOr:
		n.name("BitmapOr")
	case *plan.Values:
		n.values(shown)
	case *plan.Sets:
		n.sets(shown)
	case *plan.CTEScan:
		n.name("CTE Scan")
		n.on("CTE Name", "", shown.CTE.Name, shown.Alias, shown.Output)
	case *plan.RecursiveUnion:
		n.name("Recursive Union")
		n.inherit(&shown.Append)
	case *plan.WorkTableScan:
		n.name("WorkTable Scan")
		n.on("CTE Name", "", shown.Union.CTE.Name, shown.Alias, shown.Columns)
	case *plan.HashJoin:
		aware = shown.Hash().Workers > 0 && len(shown.OuterKeys) > 0
		n.hashJoin(shown)
	case *plan.Hash:
		aware = shown.Workers > 0 && len(shown.Keys) > 0
		n.hash(shown)
	case *plan.MergeJoin:
		n.mergeJoin(shown)
	case *plan.Memoize:
		n.memoize(shown)
	case *plan.NestedLoop:
		n.join("Nested Loop", shown.Kind)
	case *plan.Aggregate:
		n.aggregation(shown)
	case *plan.Window:
		n.window(shown)
	case *plan.Sort:
		n.sort(shown)
	case *plan.Unique:
		n.name("Unique")
	case *plan.Limit:
		n.name("Limit")
		n.printAll(shown.Offset, shown.Count)
	case *plan.Append:
		aware = shown.Aware
		n.append(shown)
	case *plan.Redistribute:
		n.redistribute(shown)
	case *plan.SetOp:
		n.setOp(shown)
	case *plan.Gather:
		n.gather(shown)
	case *plan.Modify:
		n.modify(shown)
	}
	common := description{}
	if relationship != "" {
		common.add(jsonOnly, "Parent Relationship", text(relationship))
	}
	common.add(jsonOnly, "Parallel Aware", boolean(aware))
	common.add(jsonOnly, "Async Capable", boolean(false))
	if n.properties = slices.Insert(n.properties, 1, common.properties...); aware {
		n.title = "Parallel " + n.title
	}
}

func (n *node) name(nodeType string) {
	n.title = nodeType
	n.add(jsonOnly, "Node Type", text(nodeType))
}

// printAll finds the subqueries of expressions that are not shown.
func (n *node) printAll(exprs ...expr.Expr) {
	for _, e := range exprs {
		if logical.HasSubquery(e) {
			n.print(e)
		}
	}
}

// on names what a scan reads. schema is empty if that has none.
func (n *node) on(key, schema, name, alias string, columns []expr.ColumnID) {
	n.title += " on "
	if n.add(jsonOnly, key, text(name)); n.Verbose && schema != "" {
		n.title += types.QuoteIdentifier(schema) + "."
		n.add(jsonOnly, "Schema", text(schema))
	}
	n.title += types.QuoteIdentifier(name)
	if columns != nil {
		alias = n.alias(alias, columns)
	}
	if n.add(jsonOnly, "Alias", text(alias)); alias != name {
		n.title += " " + types.QuoteIdentifier(alias)
	}
	n.own = logical.SetOf(columns...)
}

func (n *node) onTable(table *query.Table, columns []expr.ColumnID) {
	if table.Transition != nil {
		n.on("Tuplestore Name", "", table.Relation.Name, table.Alias, columns)
		return
	}
	schema := n.Catalog.Schema(table.Relation.Schema)
	name := schema.Name
	if schema.IsTemporary() { // No other session's can be read.
		name = catalog.TemporaryAlias
	}
	n.on("Relation Name", name, table.Relation.Name, table.Alias, columns)
}

func (n *node) scan(scan *plan.Scan, boundsKey string, bounds ...plan.Bound) {
	n.onTable(scan.Table, scan.Table.AllColumns())
	var conditions []expr.Expr
	for _, bound := range bounds {
		conditions = append(conditions, bound.Condition)
	}
	if len(conditions) > 0 {
		n.details.add(both, boundsKey, n.conditions(conditions))
	}
	counters := n.counters(n.shown)
	if len(scan.KeyFilters) > 0 {
		var columns []expr.ColumnID
		for _, filter := range scan.KeyFilters {
			columns = append(columns, filter.Column)
		}
		n.details.add(both, "Join Key Filter", list(n.columns(columns)))
		n.addRemoved("Join Key Filter", counters.RemovedByKeys)
	}
	n.filter, n.removed = slices.Clone(scan.Filter), counters.Removed
}

func (n *node) seqScan(scan *plan.SeqScan) {
	if sample := scan.Sample; scan.Table.Transition != nil {
		n.name("Named Tuplestore Scan")
	} else if sample == nil {
		n.name("Seq Scan")
	} else {
		n.name("Sample Scan")
		percent, seed := n.print(sample.Percent), ""
		n.details.add(jsonOnly, "Sampling Method", text(string(sample.Method)))
		n.details.add(jsonOnly, "Sampling Parameters", list([]string{percent}))
		if sample.Seed != nil {
			n.details.add(jsonOnly, "Repeatable Seed", text(n.print(sample.Seed)))
			seed = " REPEATABLE (" + n.print(sample.Seed) + ")"
		}
		n.details.add(textOnly, "Sampling", text(fmt.Sprintf("%s (%s)%s", sample.Method, percent, seed)))
	}
	n.scan(&scan.Scan, "")
}

func (n *node) indexScan(scan *plan.IndexScan) {
	if scan.Only {
		n.name("Index Only Scan")
	} else {
		n.name("Index Scan")
	}
	direction := "Forward"
	if scan.Backward {
		direction, n.title = "Backward", n.title+" Backward"
	}
	n.title += " using " + types.QuoteIdentifier(scan.Index.Name)
	n.add(jsonOnly, "Scan Direction", text(direction))
	n.add(jsonOnly, "Index Name", text(scan.Index.Name))
	if n.scan(&scan.Scan, "Index Cond", slices.Concat(scan.Keys...)...); scan.Only && n.Analyze {
		n.footnotes.add(both, "Heap Fetches", integer(n.counters(scan).HeapFetches))
	}
}

func (n *node) values(values *plan.Values) {
	switch len(values.List) {
	case 0:
		n.name("Result")
		n.details.add(both, "One-Time Filter", text("false"))
	case 1:
		n.name("Result")
		for i, id := range values.Columns {
			n.define(id, n.print(values.List[0][i]))
		}
	default:
		n.name("Values Scan")
		alias := n.alias("*VALUES*", values.Columns)
		n.title += " on " + types.QuoteIdentifier(alias)
		n.add(jsonOnly, "Alias", text(alias))
		n.printAll(slices.Concat(values.List...)...)
	}
}

func (n *node) sets(sets *plan.Sets) {
	var calls []string
	for _, call := range sets.Calls {
		if calls = append(calls, n.print(call.Call)); sets.Alias == "" {
			n.define(call.Columns[0], calls[len(calls)-1])
		}
	}
	if sets.Alias == "" {
		n.name("ProjectSet")
		return
	}
	n.name("Function Scan")
	f, schema := sets.Calls[0].Call.Func, "pg_catalog"
	if f.Routine != nil {
		schema = f.Routine.SchemaName
	}
	n.on("Function Name", schema, f.Name, sets.Alias, logical.SetColumns(sets.Calls, sets.Ordinality))
	if n.Verbose {
		n.details.add(both, "Function Call", text(strings.Join(calls, ", ")))
	}
}

func (n *node) join(nodeType string, kind plan.JoinKind) {
	if n.name(nodeType); kind != plan.InnerJoin {
		n.title = fmt.Sprintf("%s %s Join", strings.TrimSuffix(nodeType, " Join"), kind)
	}
	n.add(jsonOnly, "Join Type", text(kind.String()))
}

func (n *node) hashJoin(join *plan.HashJoin) {
	var keys []expr.Expr
	for i, key := range join.OuterKeys {
		keys = append(keys, &expr.Compare{Op: expr.Eq, Left: key, Right: join.Hash().Keys[i]})
	}
	if len(keys) == 0 {
		n.join("Nested Loop", join.Kind)
	} else {
		n.join("Hash Join", join.Kind)
		n.details.add(both, "Hash Cond", n.conditions(keys))
	}
	n.joinFilter(join.Filter)
}

func (n *node) hash(hash *plan.Hash) {
	if len(hash.Keys) == 0 {
		n.name("Materialize")
		return
	}
	n.name("Hash")
	n.addMemory("Hash Batches", false)
}

// addMemory shows the size of a hash table, and how many batches it was built in.
func (n *node) addMemory(batchesKey string, showsDisk bool) {
	c := n.counters(n.shown)
	if c.Loops == 0 {
		return
	}
	batches := max(c.Batches, 1)
	line := fmt.Sprintf("%d  Memory Usage: %dkB", batches, kilobytes(c.Memory))
	if c.Disk > 0 {
		line += fmt.Sprintf("  Disk Usage: %dkB", kilobytes(c.Disk))
	}
	n.footnotes.add(textOnly, "Batches", text(line))
	n.footnotes.add(jsonOnly, batchesKey, integer(batches))
	if n.footnotes.add(jsonOnly, "Peak Memory Usage", integer(kilobytes(c.Memory))); showsDisk {
		n.footnotes.add(jsonOnly, "Disk Usage", integer(kilobytes(c.Disk)))
	}
}

func (n *node) aggregation(aggregate *plan.Aggregate) {
	n.name("Aggregate")
	strategy := "Plain"
	switch {
	case aggregate.Sorted:
		strategy, n.title = "Sorted", "GroupAggregate"
	case len(aggregate.Keys) > 0:
		if strategy, n.title = "Hashed", "HashAggregate"; aggregate.Sets != nil && aggregate.Sets.HasEmptySet() {
			strategy, n.title = "Mixed", "MixedAggregate"
		}
		n.addMemory("HashAgg Batches", true)
	}
	phase := [...]string{plan.Simple: "Simple", plan.Partial: "Partial", plan.Finalize: "Finalize"}[aggregate.Phase]
	if aggregate.Phase != plan.Simple {
		n.title = phase + " " + n.title
	}
	n.add(jsonOnly, "Strategy", text(strategy))
	n.add(jsonOnly, "Partial Mode", text(phase))
	if aggregate.Sets != nil {
		n.groupingSets(aggregate)
	} else if len(aggregate.Keys) > 0 {
		n.details.add(both, "Group Key", list(n.columns(aggregate.Keys)))
	}
	for i, call := range aggregate.Aggregates {
		if n.define(call.ID, n.aggregate(call)); aggregate.Phase == plan.Partial {
			for _, id := range aggregate.States[i] {
				n.define(id, "PARTIAL "+n.column(call.ID))
			}
		}
	}
}

func (n *node) sort(sort *plan.Sort) {
	if sort.Presorted > 0 {
		n.incrementalSort(sort)
		return
	}
	n.name("Sort")
	n.details.add(both, "Sort Key", n.sortKeys(sort.Keys))
	if c := n.counters(sort); c.Loops > 0 {
		method, place, bytes := c.sortMethod()
		n.details.add(textOnly, "Sort Method", text(fmt.Sprintf("%s  %s: %dkB", method, place, kilobytes(bytes))))
		n.details.add(jsonOnly, "Sort Method", text(method))
		n.details.add(jsonOnly, "Sort Space Used", integer(kilobytes(bytes)))
		n.details.add(jsonOnly, "Sort Space Type", text(place))
	}
}

func (n *node) append(all *plan.Append) {
	if all.Parent == nil {
		n.inherit(all)
	}
	if all.Keys == nil {
		n.name("Append")
	} else {
		n.name("Merge Append")
		n.details.add(both, "Sort Key", n.sortKeys(all.Keys))
	}
	if removed := len(all.Inputs) - len(n.unpruned(all)); removed > 0 {
		n.details.add(both, "Subplans Removed", integer(removed))
	}
}

// inherit names the columns of a set operation after those of its first input.
func (n *node) inherit(op *plan.Append) {
	for i, id := range op.Output {
		n.define(id, n.column(op.Sources[0][i]))
	}
}

func (n *node) setOp(op *plan.SetOp) {
	command := [...]string{query.Intersect: "Intersect", query.Except: "Except"}[op.Kind]
	if op.All {
		command += " All"
	}
	n.name("SetOp")
	n.title = "HashSetOp " + command
	n.add(jsonOnly, "Strategy", text("Hashed"))
	n.add(jsonOnly, "Command", text(command))
	n.inherit(&op.Append)
}

func (n *node) gather(gather *plan.Gather) {
	if gather.Keys == nil {
		n.name("Gather")
	} else {
		n.name("Gather Merge")
	}
	n.details.add(both, "Workers Planned", integer(gather.Input().Info().Workers))
	if n.Analyze {
		n.details.add(both, "Workers Launched", integer(n.counters(gather).Launched))
	}
}

func (n *node) modify(modify *plan.Modify) {
	n.name("ModifyTable")
	n.title = modify.Command.String()
	n.add(jsonOnly, "Operation", text(n.title))
	if n.onTable(modify.Table.Table, nil); modify.OnConflict != nil {
		n.onConflict(modify)
	} else if modify.Merging != nil {
		n.merge(modify)
	}
	for _, item := range modify.Returning {
		n.define(item.ID, n.print(item.Expr))
	}
}
