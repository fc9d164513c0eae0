package explain

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// A describer turns plan nodes into descriptions, each after its inputs, whose columns it may name.
type describer struct {
	Report
	*namer
	described map[*plan.SubPlan]bool
	unscanned map[*plan.CTE]*description // whose cost no node has been charged with
}

func newDescriber(r Report) *describer {
	return &describer{Report: r, namer: newNamer(r), described: map[*plan.SubPlan]bool{}, unscanned: map[*plan.CTE]*description{}}
}

func (d *describer) root() *description {
	var ctes []*description
	for _, cte := range slices.Backward(d.Plan.CTEs) {
		ctes = append(ctes, d.subPlan(cte.Body, "InitPlan", "CTE "+cte.Name))
		d.unscanned[cte] = ctes[len(ctes)-1]
	}
	root := d.describe(d.Plan.Root, "", d.Plan.Result)
	root.subPlans = append(ctes, root.subPlans...)
	return root
}

func (d *describer) subPlan(body plan.Body, relationship, name string) *description {
	out := d.describe(body.Root, relationship, body.Result)
	out.heading = name
	at := slices.IndexFunc(out.properties, func(p property) bool { return p.name == "Parent Relationship" }) + 1
	out.properties = slices.Insert(out.properties, at, property{name: "Subplan Name", value: text(name), in: jsonOnly})
	return out
}

// describe shows top, and the filters and projections down to the first other node, as that node.
func (d *describer) describe(top plan.Node, relationship string, output []expr.ColumnID) *description {
	shown, wrappers := top, []plan.Node(nil)
	for isWrapper(shown) {
		shown, wrappers = shown.Info().Input(), append(wrappers, shown)
	}
	inputs := d.inputs(shown)
	n := node{describer: d, description: new(description), top: top, shown: shown}
	n.identify(relationship)
	for _, wrapper := range slices.Backward(wrappers) {
		n.wrap(wrapper)
	}
	out := n.finish(output)
	out.inputs = inputs
	d.addSubqueries(out)
	d.addUsage(out, append(wrappers, shown))
	return out
}

func isWrapper(n plan.Node) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Project, *plan.Expand:
		return true
	}
	return false
}

func (d *describer) inputs(n plan.Node) (inputs []*description) {
	if sets, ok := n.(*plan.Sets); ok && sets.Alias != "" {
		return nil
	}
	if all, ok := n.(*plan.Append); ok && all.Parent != nil {
		return d.partitions(all)
	}
	for i, input := range n.Info().Inputs {
		relationship := []string{"Outer", "Inner"}[min(i, 1)]
		switch n.(type) {
		case *plan.Append, *plan.BitmapAnd, *plan.BitmapOr:
			relationship = "Member"
		}
		output := input.Info().Output
		if expand, ok := input.(*plan.Expand); ok {
			output = expand.Input().Info().Output
		}
		inputs = append(inputs, d.describe(input, relationship, output))
	}
	return inputs
}

// addSubqueries describes the subqueries that were met while printing a node's expressions.
func (d *describer) addSubqueries(out *description) {
	met := d.met
	d.met = nil
	for _, s := range met {
		sub := d.Plan.SubPlans[s.Body]
		if d.described[sub] {
			continue
		}
		if d.described[sub] = true; len(s.Args) == 0 {
			name := fmt.Sprintf("InitPlan %d (returns $%d)", sub.Number, sub.Number-1)
			out.subPlans = append(out.subPlans, d.subPlan(sub.Body, "InitPlan", name))
		} else {
			out.inputs = append(out.inputs, d.subPlan(sub.Body, "SubPlan", fmt.Sprintf("SubPlan %d", sub.Number)))
		}
	}
}
