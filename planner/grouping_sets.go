package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// groupingSets groups rows that have been repeated for each set.
func (p *planner) groupingSets(n *logical.GroupingSets) paths {
	input := p.inputOf(n, n.Input, nil)
	for _, key := range n.Copies {
		p.Computed(key.ID, p.tree.Columns.Ref(key.Source))
	}
	groups, sets := 0.0, float64(len(n.Sets))
	for _, set := range n.Sets {
		groups += p.Groups(set, input.rows())
	}
	p.Derived(n.GroupingColumns(), sets)
	p.Derived(logical.AggregateColumns(n.Aggregates), groups)
	expand := func(rows plan.Node) plan.Node {
		base := above(rows, 0, sets*scanRowCost)
		base.Rows *= sets
		return &plan.Expand{Base: base, Expansion: n.Expansion}
	}
	template := plan.Aggregate{Keys: n.Keys(), Carried: n.GroupingColumns(), Aggregates: n.Aggregates, Sets: n.Expansion}
	expanded := expand(p.complete(input, allRows))
	ps := paths{whole: p.grouping(template, plan.Simple, expanded, groups)}
	if input.partial != nil {
		ps.consider(p.parallelGroups(template, expand(input.partial), groups))
	}
	if len(n.Sources()) > 0 && !slices.ContainsFunc(n.Aggregates, needsAllRows) && !slices.ContainsFunc(n.Aggregates, dependsOnOrder) {
		template.States = p.stateColumns(n.Aggregates)
		finest := p.finestGroups(template, input)
		ps.consider(paths{whole: p.grouping(template, plan.Finalize, expand(finest.whole), groups)})
		if finest.partial != nil && groups >= manyGroups {
			ps.consider(paths{partial: p.ownGroups(template, plan.Finalize, expand(finest.partial), groups)})
		}
	}
	if !p.Settings.EnableHashAgg {
		order, _ := groupOrder(template.Keys, nil)
		template.Sorted, template.States = true, nil
		ps.consider(paths{whole: p.grouping(template, plan.Simple, p.sorted(paths{whole: expanded}, order, nil, allRows), groups)})
	}
	return ps
}

func dependsOnOrder(a *query.Aggregate) bool {
	return a.Func.Aggregate.Collects || expr.Rounds(a.Typ)
}

// finestGroups gives partial results by all the keys at once, so that only those need repeating.
func (p *planner) finestGroups(sets plan.Aggregate, input paths) paths {
	finest := plan.Aggregate{Keys: sets.Sets.Sources(), Aggregates: sets.Aggregates, States: sets.States}
	groups := p.Groups(finest.Keys, input.rows())
	ps := paths{whole: p.grouping(finest, plan.Partial, p.complete(input, allRows), groups)}
	if input.partial != nil {
		ps.partial = p.partialGroups(finest, input.partial, groups)
		ps.whole = cheapest(allRows, ps.whole, p.gatherAll(ps.partial))
	}
	return ps
}
