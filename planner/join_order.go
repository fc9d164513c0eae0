package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
)

// The search for the best order gives way to a greedy one past either of these.
const (
	maxExhaustiveRelations = 12
	maxExhaustiveJoins     = 4000
)

// A joined is a set of relations with the best ways to join them.
type joined struct {
	paths
	set       relationSet
	neighbors relationSet
	output    logical.ColumnSet
	rows      float64
	leaf      *relation // if it is a single one
	// needsLeader says that workers may not compute some part of it.
	needsLeader bool
}

func (j *joined) dependent() bool { return j.leaf != nil && j.leaf.dependent() }

func (p *planner) joins(root logical.Node, order []query.SortKey) paths {
	g := p.newJoinGraph(root, order)
	leaves := make([]*joined, len(g.relations))
	for i, r := range g.relations {
		leaf := &joined{set: 1 << i, neighbors: r.neighbors, output: r.output, leaf: r, needsLeader: p.needsLeader(r.node)}
		p.within(p.rescanned || r.lateral, func() { leaf.paths = p.paths(r.node, order) })
		if leaf.leadingPartial = nil; !p.hurries(order) { // Each further path slows the search.
			leaf.leading = nil
		}
		leaf.rows, leaves[i] = max(1, leaf.paths.rows()), leaf
	}
	if p.Env.Interrupted() != nil {
		return abandoned()
	}
	if best := g.exhaustive(leaves); best != nil {
		return best.paths
	}
	return g.greedy(leaves).paths
}

// joinable reports whether two sets can be joined, and whether that is more than a cross product.
func joinable(a, b *joined) (ok, connected bool) {
	if a.dependent() {
		a, b = b, a
	}
	switch {
	case a.dependent():
		return false, false
	case b.dependent():
		ok = a.set.has(b.leaf.requires)
		return ok, ok
	}
	return true, a.neighbors&b.set != 0
}

// exhaustive tries, by dynamic programming, every order that has no cross product. It returns nil
// if there is none, or there are too many.
func (g *joinGraph) exhaustive(leaves []*joined) *joined {
	if len(leaves) > maxExhaustiveRelations {
		return nil
	}
	best := make([]*joined, 1<<len(leaves))
	for _, leaf := range leaves {
		best[leaf.set] = leaf
	}
	tried := 0
	for set := range relationSet(len(best)) {
		// Each split is met once: left is the part without the lowest relation.
		rest := set & (set - 1)
		for left := rest; left != 0; left = (left - 1) & rest {
			a, b := best[set&^left], best[left]
			if a == nil || b == nil {
				continue
			}
			if _, connected := joinable(a, b); !connected {
				continue
			}
			if tried++; tried > maxExhaustiveJoins {
				return nil
			}
			step := g.step(a, b)
			if best[set] == nil {
				best[set] = step.result()
			}
			best[set].consider(step.paths(best[set].rows))
		}
	}
	return best[len(best)-1]
}

// greedy keeps making the join with the smallest result.
func (g *joinGraph) greedy(parts []*joined) *joined {
	steps := map[[2]relationSet]*joinStep{}
	for len(parts) > 1 {
		var best *joinStep
		for _, crossProducts := range []bool{false, true} {
			for i, a := range parts {
				for _, b := range parts[i+1:] {
					if ok, connected := joinable(a, b); !ok || connected == crossProducts {
						continue
					}
					pair := [2]relationSet{a.set, b.set}
					if steps[pair] == nil {
						steps[pair] = g.step(a, b)
					}
					if best == nil || steps[pair].rows < best.rows {
						best = steps[pair]
					}
				}
			}
			if best != nil {
				break
			}
		}
		result := best.result()
		result.paths = best.paths(result.rows)
		parts = append(slices.DeleteFunc(parts, func(j *joined) bool { return result.set.has(j.set) }), result)
	}
	return parts[0]
}
