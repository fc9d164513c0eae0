package explain

import (
	"cmp"
	"strings"

	"github.com/pgcalf/pgcalf/planner/plan"
)

func (n *node) window(window *plan.Window) {
	n.name("WindowAgg")
	for _, call := range window.Calls {
		n.define(call.ID, call.Text(nil, n.print)+"(?)")
	}
	n.printAll(window.Frame.Start.Offset, window.Frame.End.Offset)
}

// expand names the columns that grouping sets add. The node itself is not shown.
func (n *node) expand(expand *plan.Expand) {
	n.define(expand.Number, "(grouping set)")
	for _, key := range expand.Copies {
		n.define(key.ID, n.column(key.Source))
	}
	for _, grouping := range expand.Groupings {
		n.define(grouping.ID, "GROUPING("+strings.Join(n.columns(grouping.Keys), ", ")+")")
	}
}

// groupingSets shows the keys of each set, and the empty sets last.
func (n *node) groupingSets(aggregate *plan.Aggregate) {
	var sets []value
	for _, empty := range []bool{false, true} {
		for _, set := range aggregate.Sets.Sets {
			if empty != (len(set) == 0) {
				continue
			}
			kind, keys := "Hash Key", n.columns(set)
			if empty || aggregate.Sorted {
				kind = "Group Key"
			}
			n.details.add(textOnly, kind, text(cmp.Or(strings.Join(keys, ", "), "()")))
			sets = append(sets, object([]property{{name: kind + "s", value: array(list(keys))}}))
		}
	}
	n.details.add(jsonOnly, "Grouping Sets", array(sets...))
}

func (n *node) redistribute(redistribute *plan.Redistribute) {
	n.name("Redistribute")
	keys := make([]string, len(redistribute.Keys))
	for i, key := range redistribute.Keys {
		keys[i] = n.print(key)
	}
	n.details.add(both, "Hash Key", list(keys))
	n.addMemory("Batches", true)
}
