package planner

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A usableIndex is one that the statement may read, with its SQL in the form that conditions have.
type usableIndex struct {
	*catalog.Relation
	keys      []expr.Expr
	predicate []expr.Expr // its conjuncts
}

// indexesOf lists the partial indexes last.
func (p *planner) indexesOf(table *query.Table) []usableIndex {
	if known, ok := p.indexes[table]; ok {
		return known
	}
	var whole, partial []usableIndex
	for _, index := range table.Indexes {
		if index.Index.Hollow() || !p.Usable(index) {
			continue
		}
		switch usable, ok := p.prepareIndex(table, index); {
		case ok && usable.predicate == nil:
			whole = append(whole, usable)
		case ok:
			partial = append(partial, usable)
		}
	}
	if whole = append(whole, partial...); table.Definitions != nil {
		if p.indexes == nil {
			p.indexes = map[*query.Table][]usableIndex{}
		}
		p.indexes[table] = whole
	}
	return whole
}

func (p *planner) prepareIndex(table *query.Table, index *catalog.Relation) (usable usableIndex, ok bool) {
	definition := table.Definition(index)
	usable = usableIndex{Relation: index, keys: definition.Keys}
	if index.Index.Plain() || definition.Err != nil {
		return usable, definition.Err == nil
	}
	if definition.Predicate != nil {
		predicate, err := logical.Prepare(definition.Predicate, p.Env)
		if err != nil {
			return usable, false
		}
		usable.predicate = logical.Conjuncts(predicate)
	}
	usable.keys = make([]expr.Expr, len(definition.Keys))
	for i, key := range definition.Keys {
		var err error
		if usable.keys[i], err = logical.Prepare(key, p.Env); err != nil {
			return usable, false
		}
		if index.Index.Keys[i].Computed() {
			p.Indexed(table, index, i, usable.keys[i])
		}
	}
	return usable, true
}

// An indexSearch is what a restriction lets an index do.
type indexSearch struct {
	*usableIndex
	bounds  [][]plan.Bound
	matches []plan.Match // of an inverted index
	// asked has the conditions of those, and settled all the conditions that need no other test.
	asked, settled []expr.Expr
	inexact        bool // it may find rows that fail those that it is asked
}

// search returns false if the index may lack some of the wanted rows.
func (s *tableScan) search(index *usableIndex, r *restriction) (x indexSearch, ok bool) {
	x.usableIndex = index
	if index.predicate != nil && !s.prover.Implies(r.conditions, logical.And(index.predicate)) {
		return x, false
	}
	if index.Index.Inverted() {
		x.matches = s.matchItems(index, r)
	} else {
		x.bounds = s.matchKeys(index, r)
	}
	for _, match := range x.matches {
		x.asked, x.inexact = append(x.asked, match.Condition), true
	}
	for _, bound := range slices.Concat(x.bounds...) {
		x.asked, x.inexact = append(x.asked, bound.Condition), x.inexact || bound.Lossy || index.Index.Hashed
	}
	x.settled = slices.Clip(x.asked)
	// It is not worth a plan for each value of a parameter to save a test.
	prover := logical.Prover{Env: s.Env, Custom: s.prover.ReadParams}
	for i := 0; i < len(r.conditions) && index.predicate != nil; i++ {
		if prover.Implies(index.predicate, r.conditions[i]) {
			x.settled = append(x.settled, r.conditions[i])
		}
	}
	return x, true
}

// narrows reports whether the search passes over any row.
func (x *indexSearch) narrows() bool {
	return x.asked != nil || x.predicate != nil && !x.Index.Hashed && !x.Index.Inverted()
}

// stands returns the conditions that the entries found stand for.
func (s *tableScan) stands(x *indexSearch) []expr.Expr {
	if x.predicate == nil {
		return x.asked
	}
	prover := logical.Prover{Env: s.Env, Custom: s.prover.ReadParams}
	rest := slices.DeleteFunc(slices.Clone(x.predicate), func(e expr.Expr) bool { return prover.Implies(x.asked, e) })
	return append(rest, x.asked...)
}

// searchCost returns the number of entries that a search finds, and its costs up to the first and from there on.
func (s *tableScan) searchCost(x *indexSearch) (entries, descent, work float64) {
	searches := 1.0
	for _, bound := range slices.Concat(x.bounds...) {
		if bound.Any {
			searches = s.ArrayLength(bound.Value)
		}
	}
	entries, descent = max(1, s.size.Rows*s.Selectivity(s.stands(x)...)), s.descent()
	if x.Index.Hashed {
		descent = min(descent, restartCost+bucketCost)
	}
	if work = (searches-1)*descent + entries*indexEntryCost; x.matches != nil {
		work = itemsPerMatch * float64(len(x.matches)) * (descent + work)
	}
	return entries, descent, work
}

func (s *tableScan) descent() float64 { return restartCost + descentCost*math.Log2(s.size.Rows+2) }

func without(conditions, others []expr.Expr) []expr.Expr {
	return slices.DeleteFunc(slices.Clone(conditions), func(e expr.Expr) bool { return slices.Contains(others, e) })
}

// through gives the paths over an index, if it narrows or orders the rows, or else as a last resort.
func (s *tableScan) through(x *indexSearch, order []query.SortKey, lastResort bool) (ps paths) {
	backward, leading := s.matchOrder(x, order)
	ordered := leading > 0 && leading == len(order)
	if x.Index.Inverted() || !x.narrows() && (x.Index.Hashed || leading == 0 && !lastResort) {
		return ps
	}
	n := plan.IndexScan{
		Scan:   plan.Scan{Table: s.table, Filter: without(s.conditions, x.settled)},
		Search: plan.Search{Index: x.Relation, Keys: x.bounds, Backward: backward},
		Order:  order[:leading],
	}
	n.Only = s.covers(&n, s.tree.Used)
	for _, bound := range slices.Concat(x.bounds...) {
		if bound.Lossy {
			n.Filter = append(n.Filter, bound.Condition)
		}
	}
	if x.Index.Hashed {
		n.Recheck = x.asked
	}
	entries, descent, work := s.searchCost(x)
	work += entries * (s.fetchCost(&n, entries) + s.filterCost(n.Recheck) + s.filterCost(n.Filter))
	path := func(workers int) plan.Node {
		n := n
		n.Base = s.base(workers, descent, work)
		penalize(&n.Base, s.Settings.EnableIndexScan)
		return &n
	}
	if ps.whole = path(0); ordered {
		ps.sorted = ps.whole
	} else if leading > 0 {
		ps.leading = ps.whole
	}
	if workers := s.workersFor(entries*entrySize, s.Settings.MinParallelIndexScanSize); workers > 0 {
		if ps.partial = path(workers); leading > 0 {
			ps.leadingPartial = ps.partial
		}
	}
	return ps
}

// entrySize is about the bytes of an entry.
const entrySize = 16

// matchKeys finds the bounds of the index's leading keys.
func (s *tableScan) matchKeys(index *usableIndex, r *restriction) (keys [][]plan.Bound) {
	usedAny := false // A second list would multiply the searches.
	for k, key := range index.Index.Keys {
		own := slices.DeleteFunc(s.boundsOn(r, index.keys[k], key.Column), func(b plan.Bound) bool {
			return index.Index.Hashed && b.Op != expr.Eq || !b.Fits(key.Order)
		})
		i := slices.IndexFunc(own, fixesValue)
		if i < 0 && !usedAny {
			i = slices.IndexFunc(own, func(b plan.Bound) bool { return b.Any })
			usedAny = i >= 0
		}
		if i >= 0 {
			keys = append(keys, own[i:i+1])
			continue
		}
		if own = slices.DeleteFunc(own, func(b plan.Bound) bool { return b.Any }); len(own) > 0 {
			keys = append(keys, own)
		}
		break
	}
	return keys
}

func fixesValue(b plan.Bound) bool { return !b.Any && (b.Op == expr.Eq || b.Op == expr.NotDistinct) }

// matchOrder returns how many leading keys of the order a scan of the index gives, in either direction.
func (s *tableScan) matchOrder(x *indexSearch, order []query.SortKey) (backward bool, keys int) {
	sortsBy := func(i int, id expr.ColumnID) bool {
		if key := x.Index.Keys[i]; !key.Computed() {
			return id == s.table.Columns[key.Column]
		}
		return expr.Equal(s.computed[id], x.keys[i])
	}
	matches := func(backward bool) int {
		rest, varies := order, false
		for i, key := range x.Index.Keys {
			if backward {
				key.Order = key.Order.Reversed()
			}
			fixed := i < len(x.bounds) && fixesValue(x.bounds[i][0])
			if len(rest) > 0 && sortsBy(i, rest[0].Column) && (fixed || rest[0].Order == key.Order) {
				rest, varies = rest[1:], varies || !fixed
			} else if !fixed {
				break
			}
		}
		if len(rest) > 0 && (!varies || !s.Settings.EnableIncrementalSort) {
			return 0
		}
		return len(order) - len(rest)
	}
	if len(order) == 0 || !x.Index.Ordered() {
		return false, 0
	}
	if keys = matches(false); keys < len(order) && matches(true) > keys {
		return true, matches(true)
	}
	return false, keys
}

// noteOrder records the expressions behind the columns of an order, which an index may have as keys.
func (p *planner) noteOrder(items []logical.Item, order []query.SortKey) {
	for _, key := range order {
		if i := slices.IndexFunc(items, func(item logical.Item) bool { return item.ID == key.Column }); i >= 0 {
			if p.computed == nil {
				p.computed = map[expr.ColumnID]expr.Expr{}
			}
			p.computed[key.Column] = items[i].Expr
		}
	}
}

// covers reports whether the entries of a scan's index hold those of the table's columns that are read.
func (p *planner) covers(n *plan.IndexScan, read logical.ColumnSet) bool {
	index, table := n.Index.Index, n.Table
	if !p.Settings.EnableIndexOnlyScan || !index.Ordered() || slices.ContainsFunc(table.SystemColumns(), read.Has) {
		return false
	}
	for column, id := range table.Columns {
		if read.Has(id) && !slices.Contains(index.Include, column) && !slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool {
			return key.Column == column && types.KeyIsLossless(table.Relation.Columns[column].Type)
		}) {
			return false
		}
	}
	return true
}

// fetchCost is the cost of getting the columns of one index entry.
func (s *tableScan) fetchCost(n *plan.IndexScan, entries float64) float64 {
	if n.Only {
		return float64(len(s.columns)) * nearFetchCost
	}
	scattered := s.uncached()
	if first := n.Index.Index.Keys[0]; entries > 1 && scattered > 0.1 && !first.Computed() {
		correlation := s.Correlation(s.table.Columns[first.Column])
		scattered *= max(1/entries, 1-correlation*correlation)
	}
	return s.rowCost(scattered)
}

// uncached is the chance that a row of the table is not in the CPU's cache.
func (s *tableScan) uncached() float64 { return min(1, float64(s.size.Bytes)/(16*cachedBytes)) }

func (s *tableScan) rowCost(scattered float64) float64 {
	return float64(len(s.columns)+1) * (nearFetchCost + scattered*farFetchCost)
}
