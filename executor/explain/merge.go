package explain

import (
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

func (n *node) merge(modify *plan.Modify) {
	if n.printAll(modify.Merging.Exprs()...); !n.Analyze {
		return
	}
	counters := n.counters(modify)
	merged := counters.Merged
	skipped := counters.Candidates - merged[logical.Insert] - merged[logical.Update] - merged[logical.Delete]
	var parts []string
	for i, rows := range append(merged[:], skipped) {
		outcome := [...]string{"Inserted", "Updated", "Deleted", "Skipped"}[i]
		if n.details.add(jsonOnly, "Tuples "+outcome, integer(rows)); rows > 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", strings.ToLower(outcome), rows))
		}
	}
	if parts != nil {
		n.details.add(textOnly, "Tuples", text(strings.Join(parts, " ")))
	}
}
