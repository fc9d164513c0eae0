package planner

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/gin"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

const (
	bitmapStartCost = 0.3   // setting up and emptying a bitmap
	bitmapEntryCost = 0.002 // marking a row, and listing it again
	// itemsPerMatch is about how many lists of an inverted index a condition reads.
	itemsPerMatch = 2
	// maxBorrowed bounds the conditions beside an OR that each of its arms is planned with.
	maxBorrowed = 16
)

// A bitmapPath is a way to mark rows.
type bitmapPath struct {
	plan.Node
	recheck []expr.Expr // what the marks stand for
	settled []expr.Expr // the conditions that need no other test
	inexact bool
}

// mayPreferBitmap reports whether a bitmap could cost less than the best path so far. None can for a point query.
func (s *tableScan) mayPreferBitmap(best plan.Node) bool {
	return best.Info().Total > s.descent()+bitmapStartCost
}

// throughBitmap gives the best paths that mark the rows first, given what each index can do by itself.
func (s *tableScan) throughBitmap(searches []indexSearch) (ps paths) {
	best, ok := s.bestBitmap(searches, s.conditions, nil)
	if !ok {
		return ps
	}
	marks, filter := best.Info(), without(s.conditions, best.settled)
	path := func(workers int) plan.Node {
		n := &plan.BitmapHeapScan{Scan: plan.Scan{Table: s.table, Filter: filter}, Recheck: best.recheck, Inexact: best.inexact}
		n.Base = s.base(workers, marks.Total+bitmapStartCost, s.heapCost(best, filter))
		n.Inputs = []plan.Node{best.Node}
		penalize(&n.Base, s.Settings.EnableBitmapScan)
		return n
	}
	ps.whole = path(0)
	if workers := s.workersFor(float64(s.size.Bytes)*marks.Rows/max(1, s.size.Rows), s.Settings.MinParallelTableScanSize); workers > 0 {
		ps.partial = path(workers)
	}
	return ps
}

// heapCost is the cost of reading and testing the marked rows. The closer they lie, the fewer cache misses they take.
func (s *tableScan) heapCost(b bitmapPath, filter []expr.Expr) float64 {
	const rowsPerMiss = 256
	rows := b.Info().Rows
	perRow := s.rowCost(s.uncached()*min(1, s.size.Rows/rows/rowsPerMiss)) + s.filterCost(filter)
	if b.inexact {
		perRow += s.evalCost(b.recheck...)
	}
	return rows * perRow
}

// bestBitmap combines the searches, and the ORs among some conditions beside which others hold.
// It starts from the best by itself, and adds each other that pays.
func (s *tableScan) bestBitmap(searches []indexSearch, conditions, others []expr.Expr) (best bitmapPath, ok bool) {
	var candidates []bitmapPath
	for i := range searches {
		if searches[i].narrows() {
			candidates = append(candidates, s.bitmapIndexScan(&searches[i]))
		}
	}
	for _, condition := range conditions {
		if or, isOr := condition.(*expr.Or); isOr && s.Env.Interrupted() == nil {
			var beside []expr.Expr
			if len(conditions)+len(others) <= maxBorrowed {
				beside = without(slices.Concat(others, conditions), []expr.Expr{or})
			}
			if path, ok := s.bitmapOr(or, beside); ok {
				candidates = append(candidates, path)
			}
		}
	}
	if len(candidates) == 0 {
		return best, false
	}
	cost := func(b bitmapPath) float64 { return b.Info().Total + s.heapCost(b, without(conditions, b.settled)) }
	slices.SortStableFunc(candidates, func(a, b bitmapPath) int { return cmp.Compare(cost(a), cost(b)) })
	best = candidates[0]
	for _, next := range candidates[1:min(len(candidates), maxBorrowed)] {
		// Two that read one column may well mark the same rows.
		if logical.ColumnsOf(next.recheck...).Intersects(logical.ColumnsOf(best.recheck...)) {
			continue
		}
		if both := s.bitmapAnd(best, next); cost(both) < cost(best) {
			best = both
		}
	}
	return best, true
}

func (s *tableScan) bitmapIndexScan(x *indexSearch) bitmapPath {
	entries, descent, work := s.searchCost(x)
	n := &plan.BitmapIndexScan{
		Base:   plan.Base{Rows: entries, Total: descent + work + entries*bitmapEntryCost},
		Search: plan.Search{Index: x.Relation, Keys: x.bounds}, Table: s.table, Matches: x.matches,
	}
	// The predicate comes first, since it may be what keeps a key from failing.
	recheck := s.stands(x)
	if slices.ContainsFunc(x.asked, logical.MayFail) {
		recheck = slices.Concat(x.predicate, x.asked)
	}
	return bitmapPath{n, recheck, x.settled, x.inexact}
}

func (s *tableScan) bitmapAnd(a, b bitmapPath) bitmapPath {
	inputs := []plan.Node{a.Node, b.Node}
	if and, ok := a.Node.(*plan.BitmapAnd); ok {
		inputs = append(slices.Clip(and.Inputs), b.Node)
	}
	total := a.Info().Total + b.Info().Total + bitmapStartCost
	n := &plan.BitmapAnd{Base: plan.Base{Inputs: inputs, Rows: max(1, a.Info().Rows*b.Info().Rows/max(1, s.size.Rows)), Startup: total, Total: total}}
	return bitmapPath{n, slices.Concat(a.recheck, b.recheck), slices.Concat(a.settled, b.settled), a.inexact || b.inexact}
}

// bitmapOr needs a bitmap for each arm, which may also rest on the conditions beside the OR.
func (s *tableScan) bitmapOr(or *expr.Or, beside []expr.Expr) (path bitmapPath, ok bool) {
	n, recheck, settles := new(plan.BitmapOr), new(expr.Or), true
	for _, arm := range or.Args {
		own := logical.Conjuncts(arm)
		r, read := s.restrict(slices.Concat(beside, own), true), logical.ColumnsOf(arm)
		var searches []indexSearch
		for i := range s.indexes {
			if x, ok := s.search(&s.indexes[i], &r); ok && logical.ColumnsOf(s.stands(&x)...).Intersects(read) {
				searches = append(searches, x)
			}
		}
		best, ok := s.bestBitmap(searches, own, beside)
		if !ok {
			return path, false
		}
		n.Inputs, n.Rows, n.Total = append(n.Inputs, best.Node), n.Rows+best.Info().Rows, n.Total+best.Info().Total
		recheck.Args = append(recheck.Args, logical.And(best.recheck))
		settles, path.inexact = settles && len(without(own, best.settled)) == 0, path.inexact || best.inexact
	}
	n.Rows, n.Startup = min(n.Rows, max(1, s.size.Rows)), n.Total
	if path.Node, path.recheck = n, []expr.Expr{recheck}; settles {
		path.settled = []expr.Expr{or}
	}
	return path, true
}

var commutedOperators = map[string]string{"@@": "@@", "@@@": "@@@", "%": "%", "<%": "%>", "<<%": "%>>", "@>": "<@", "<@": "@>", "&&": "&&", "=": "="}

// matchItems finds the conditions that an inverted index can answer.
func (s *tableScan) matchItems(index *usableIndex, r *restriction) (matches []plan.Match) {
	for i, condition := range r.conditions {
		operator, operands := operation(condition)
		for k := 0; k < len(index.keys) && operator != ""; k++ {
			m := plan.Match{Condition: condition, Key: k, Indexed: index.keys[k]}
			switch key := expr.Unwidened(m.Indexed); {
			case expr.Equal(expr.Unwidened(operands[0]), key):
				m.Operator, m.Value = operator, operands[1]
			case expr.Equal(expr.Unwidened(operands[1]), key):
				m.Operator, m.Value = commutedOperators[operator], operands[0]
			default:
				continue
			}
			if gin.ClassOf(index.Index.Keys[k], m.Indexed.Type()).Answers(m.Operator) && knownAtStart(m.Value, s.table) && s.guard(r, i, &m.Value) {
				matches = append(matches, m)
				break
			}
		}
	}
	return matches
}

// operation returns the binary operator that a condition applies, if any.
func operation(condition expr.Expr) (operator string, operands []expr.Expr) {
	switch c := condition.(type) {
	case *expr.Call:
		if len(c.Args) == 2 {
			return c.Func.Operator, c.Args
		}
	case *expr.Compare:
		return c.Op.String(), []expr.Expr{c.Left, c.Right}
	}
	return "", nil
}
