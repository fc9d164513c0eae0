package explain

import (
	"fmt"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

func (n *node) mergeJoin(join *plan.MergeJoin) {
	var keys []expr.Expr
	for i, key := range join.OuterKeys {
		keys = append(keys, &expr.Compare{Op: expr.Eq, Left: n.Plan.Columns.Ref(key.Column), Right: n.Plan.Columns.Ref(join.InnerKeys[i].Column)})
	}
	n.join("Merge Join", join.Kind)
	n.details.add(both, "Merge Cond", n.conditions(keys))
	n.joinFilter(join.Filter)
}

func (n *node) joinFilter(filter []expr.Expr) {
	if len(filter) > 0 {
		n.details.add(both, "Join Filter", n.conditions(filter))
		n.addRemoved("Join Filter", n.counters(n.shown).Removed)
	}
}

// CacheCounts is what became of the look-ups in a Memoize.
type CacheCounts struct{ Hits, Misses, Evictions, Overflows int }

func (c *CacheCounts) add(other CacheCounts) {
	*c = CacheCounts{c.Hits + other.Hits, c.Misses + other.Misses, c.Evictions + other.Evictions, c.Overflows + other.Overflows}
}

func (n *node) memoize(memoize *plan.Memoize) {
	n.name("Memoize")
	n.details.add(both, "Cache Key", text(list(n.columns(memoize.Keys)).String()))
	n.details.add(both, "Cache Mode", text("binary"))
	c := n.counters(memoize)
	if c.Loops == 0 {
		return
	}
	n.details.add(textOnly, "Hits", text(fmt.Sprintf("%d  Misses: %d  Evictions: %d  Overflows: %d  Memory Usage: %dkB",
		c.Cache.Hits, c.Cache.Misses, c.Cache.Evictions, c.Cache.Overflows, kilobytes(c.Memory))))
	n.details.add(jsonOnly, "Cache Hits", integer(c.Cache.Hits))
	n.details.add(jsonOnly, "Cache Misses", integer(c.Cache.Misses))
	n.details.add(jsonOnly, "Cache Evictions", integer(c.Cache.Evictions))
	n.details.add(jsonOnly, "Cache Overflows", integer(c.Cache.Overflows))
	n.details.add(jsonOnly, "Peak Memory Usage", integer(kilobytes(c.Memory)))
}

// sortMethod says how the largest of a node's sorts went, and where it kept how many bytes.
func (c *Counters) sortMethod() (method, place string, bytes int) {
	switch {
	case c.Disk > 0:
		return "external merge", "Disk", c.Disk
	case c.TopN:
		return "top-N radix", "Memory", c.Memory
	}
	return "radix", "Memory", c.Memory
}

func (n *node) incrementalSort(sort *plan.Sort) {
	n.name("Incremental Sort")
	n.details.add(both, "Sort Key", n.sortKeys(sort.Keys))
	var presorted []string
	for _, key := range sort.Keys[:sort.Presorted] {
		presorted = append(presorted, n.column(key.Column))
	}
	n.details.add(both, "Presorted Key", list(presorted))
	c := n.counters(sort)
	if c.Sorts == 0 {
		return
	}
	method, place, bytes := c.sortMethod()
	mean, peak := kilobytes(min(bytes, c.SortedBytes/c.Sorts)), kilobytes(bytes)
	n.details.add(textOnly, "Full-sort Groups", text(fmt.Sprintf("%d  Sort Method: %s  Average %s: %dkB  Peak %[3]s: %[5]dkB", c.Sorts, method, place, mean, peak)))
	n.details.add(jsonOnly, "Full-sort Groups", object([]property{
		{name: "Group Count", value: integer(c.Sorts)},
		{name: "Sort Methods Used", value: list([]string{method})},
		{name: "Sort Space " + place, value: object([]property{
			{name: "Average Sort Space Used", value: integer(mean)},
			{name: "Peak Sort Space Used", value: integer(peak)},
		})},
	}))
}
