package explain

import (
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

func (n *node) bitmapHeapScan(scan *plan.BitmapHeapScan) {
	n.name("Bitmap Heap Scan")
	n.scan(&scan.Scan, "")
	counters := n.counters(scan)
	n.details.add(both, "Recheck Cond", n.conditions(scan.Recheck))
	if n.addRemoved("Index Recheck", counters.RemovedByRecheck); !n.Analyze {
		return
	}
	var blocks []string
	for _, kind := range []struct {
		name  string
		count int
	}{{"Exact", counters.ExactBlocks}, {"Lossy", counters.LossyBlocks}} {
		if n.footnotes.add(jsonOnly, kind.name+" Heap Blocks", integer(kind.count)); kind.count > 0 {
			blocks = append(blocks, fmt.Sprintf("%s=%d", strings.ToLower(kind.name), kind.count))
		}
	}
	if blocks != nil {
		n.footnotes.add(textOnly, "Heap Blocks", text(strings.Join(blocks, " ")))
	}
}

func (n *node) bitmapIndexScan(scan *plan.BitmapIndexScan) {
	n.name("Bitmap Index Scan")
	n.title += " on " + types.QuoteIdentifier(scan.Index.Name)
	n.add(jsonOnly, "Index Name", text(scan.Index.Name))
	if n.own = logical.SetOf(scan.Table.Columns...); scan.Conditions() != nil {
		n.details.add(both, "Index Cond", n.conditions(scan.Conditions()))
	}
}
