package executor

import (
	"math"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/bitmap"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/gin"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A marking runs a BitmapIndexScan, a BitmapAnd or a BitmapOr.
type marking struct {
	*worker
	measured measured
	node     plan.Node
	inputs   []*marking
	spare    []*bitmap.Set // for intersections, of which the first inUse are taken
	inUse    int
	budget   int // in bytes, for each of those

	// The rest is for an index.
	ranges  rangeBuilder
	classes []gin.Class // as the node's Matches
	values  []*expr.Program
	index   *storage.Index
	cursor  storage.Cursor
	scans   activity.Scans
	allowed int // how many more entries may be read; less than 0 once a search has wanted more
}

func (w *worker) newMarking(n plan.Node) *marking {
	m := &marking{worker: w, node: n, measured: measured{counters: w.countersOf(n), timing: w.profile != nil && w.profile.Timing}}
	for _, input := range n.Info().Inputs {
		m.inputs = append(m.inputs, w.newMarking(input))
	}
	if scan, ok := n.(*plan.BitmapIndexScan); ok {
		m.ranges, m.cursor.Usage = w.newRangeBuilder(&scan.Search), w.blockUsage(m.measured.counters)
		for _, match := range scan.Matches {
			m.classes = append(m.classes, gin.ClassOf(scan.Index.Index.Keys[match.Key], match.Indexed.Type()))
			m.values = append(m.values, w.compile(match.Value, nil))
		}
	}
	return m
}

func (m *marking) close() {
	for _, input := range m.inputs {
		input.close()
	}
	for _, set := range m.spare {
		forget(set)
	}
	if m.scans != (activity.Scans{}) {
		m.scans.Last = m.env.StatementTime.UnixMicro()
		m.Activity.Relation(m.node.(*plan.BitmapIndexScan).Index.OID).Stripe().Add(m.scans)
		m.scans = activity.Scans{}
	}
}

// mark adds the node's rows to a set.
func (m *marking) mark(set *bitmap.Set, budget int) error {
	m.measured.counters.Loops++
	defer m.measured.clock()()
	m.budget, m.inUse = budget, 0
	switch n := m.node.(type) {
	case *plan.BitmapIndexScan:
		return m.search(n, set)
	case *plan.BitmapAnd:
		return m.intersect(set)
	}
	for _, input := range m.inputs {
		if err := input.mark(set, budget); err != nil {
			return err
		}
	}
	return nil
}

// borrow returns two sets that are the caller's until it has called giveBack.
func (m *marking) borrow() (a, b *bitmap.Set) {
	if m.inUse += 2; len(m.spare) < m.inUse {
		m.spare = append(m.spare, new(bitmap.Set), new(bitmap.Set))
	}
	return m.spare[m.inUse-2], m.spare[m.inUse-1]
}

func (m *marking) giveBack() { m.inUse -= 2 }

func (m *marking) intersect(set *bitmap.Set) error {
	common, next := m.borrow()
	common.Reset(m.budget)
	err := m.inputs[0].mark(common, m.budget)
	for i := 1; i < len(m.inputs) && err == nil && !common.Empty(); i++ {
		next.Reset(m.budget)
		err = m.inputs[i].mark(next, m.budget)
		common.Intersect(next)
	}
	set.Unite(common)
	return err
}

func (m *marking) search(n *plan.BitmapIndexScan, set *bitmap.Set) error {
	m.index, m.allowed = m.Database.Index(n.Index.Storage), math.MaxInt
	if n.Matches != nil {
		return m.searchItems(n, set)
	}
	ranges, err := m.ranges.build()
	for i := 0; i < len(ranges) && err == nil; i++ {
		m.scans.Started++
		err = m.read(ranges[i].lower, ranges[i].upper, set)
	}
	m.measured.counters.Rows += math.MaxInt - m.allowed
	return err
}

// read adds the rows of a range of keys, for as long as that is allowed.
func (m *marking) read(lower, upper []byte, set *bitmap.Set) error {
	for m.index.SeekFor(&m.Snapshot, &m.cursor, lower, upper, false); m.allowed >= 0; {
		if err := m.env.Interrupted(); err != nil {
			return err
		}
		limit := min(m.allowed, types.BatchSize-1) + 1
		rows, _, err := m.cursor.Next(limit, false)
		set.Add(rows)
		if m.allowed, m.scans.Read = m.allowed-len(rows), m.scans.Read+int64(len(rows)); len(rows) < limit {
			return err
		}
	}
	return nil
}

// A keyQuery is a query of one key of an inverted index.
type keyQuery struct {
	gin.Query
	key int
}

func (m *marking) searchItems(n *plan.BitmapIndexScan, set *bitmap.Set) error {
	var all []keyQuery
	for i, match := range n.Matches {
		value, err := m.scalar(m.values[i])
		if err != nil || value.Null {
			return err
		}
		if tuned, ok := m.classes[i].(gin.Tuned); ok {
			tuned.Tune(m.env.Session.Settings())
		}
		if q := (keyQuery{m.classes[i].Search(match.Operator, value.Str), match.Key}); q.Kind == gin.Intersection {
			all = append(all, q.parts()...)
		} else {
			all = append(all, q)
		}
	}
	m.scans.Started++
	found, _ := m.borrow()
	found.Reset(m.budget)
	err := m.readCommon(all, found)
	set.Unite(found)
	if m.profile != nil {
		m.measured.counters.Rows += found.Rows()
	}
	return err
}

func (q keyQuery) parts() []keyQuery {
	parts := make([]keyQuery, len(q.Parts))
	for i, part := range q.Parts {
		parts[i] = keyQuery{part, q.key}
	}
	return parts
}

func (m *marking) readQuery(q keyQuery, set *bitmap.Set) (err error) {
	switch q.Kind {
	case gin.Intersection:
		return m.readCommon(q.parts(), set)
	case gin.Union:
		for i := 0; i < len(q.Parts) && err == nil && m.allowed >= 0; i++ {
			err = m.readQuery(keyQuery{q.Parts[i], q.key}, set)
		}
		return err
	}
	lower, upper := q.Range(q.key)
	return m.read(lower, upper, set)
}

// readCommon adds at least the rows that all the queries have. It looks for one with few entries,
// and leaves out those that have so many more that testing the rows is quicker.
func (m *marking) readCommon(queries []keyQuery, set *bitmap.Set) error {
	const firstLimit, growth = 256, 8
	if len(queries) == 1 {
		return m.readQuery(queries[0], set)
	}
	common, next := m.borrow()
	defer m.giveBack()
	allowed := m.allowed
	try := func(q keyQuery, into *bitmap.Set, limit int) (whole bool, err error) {
		into.Reset(m.budget)
		m.allowed = limit
		err = m.readQuery(q, into)
		return m.allowed >= 0 && err == nil, err
	}
	for limit := min(firstLimit, allowed); ; limit = min(limit*growth, allowed) {
		for first, q := range queries {
			if whole, err := try(q, common, limit); err != nil {
				return err
			} else if !whole {
				continue
			}
			entries := limit - m.allowed
			for i := 0; i < len(queries) && !common.Empty(); i++ {
				if i == first {
					continue
				}
				if whole, err := try(queries[i], next, firstLimit+growth*entries); err != nil {
					return err
				} else if whole {
					common.Intersect(next)
				}
			}
			set.Unite(common)
			m.allowed = allowed - entries
			return nil
		}
		if limit == allowed {
			return nil
		}
	}
}
