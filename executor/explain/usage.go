package explain

import (
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
)

// A figure is one of the counts that BUFFERS and WAL show.
type figure int

const (
	sharedHit figure = iota
	sharedRead
	sharedDirtied
	sharedWritten
	localHit // No block is local: those of temporary tables are in the shared cache too.
	localRead
	localDirtied
	localWritten
	tempRead
	tempWritten
	walRecords
	walImages // The log has no page images.
	walBytes
	figures
)

// figureNames has each figure's key in JSON, and its group and label in text.
var figureNames = [figures]struct{ key, group, label string }{
	{"Shared Hit Blocks", "shared", "hit"}, {"Shared Read Blocks", "shared", "read"},
	{"Shared Dirtied Blocks", "shared", "dirtied"}, {"Shared Written Blocks", "shared", "written"},
	{"Local Hit Blocks", "local", "hit"}, {"Local Read Blocks", "local", "read"},
	{"Local Dirtied Blocks", "local", "dirtied"}, {"Local Written Blocks", "local", "written"},
	{"Temp Read Blocks", "temp", "read"}, {"Temp Written Blocks", "temp", "written"},
	{"WAL Records", "", "records"}, {"WAL FPI", "", "fpi"}, {"WAL Bytes", "", "bytes"},
}

type usage [figures]int64

func (u *usage) add(other usage) {
	for f, count := range other {
		u[f] += count
	}
}

func blockUsage(blocks storage.Usage) usage {
	return usage{sharedHit: blocks.Hits, sharedRead: blocks.Reads, sharedDirtied: blocks.Dirtied, sharedWritten: blocks.Written}
}

// AddWrites charges a node with what a transaction did between two readings of its usage.
func (c *Counters) AddWrites(before, after storage.TxUsage) {
	c.writes = blockUsage(after.Blocks)
	for f, count := range blockUsage(before.Blocks) {
		c.writes[f] -= count
	}
	c.writes[walRecords], c.writes[walBytes] = after.LogRecords-before.LogRecords, after.LogBytes-before.LogBytes
}

// usage is what the node did itself, without its inputs.
func (c *Counters) usage() usage {
	u := blockUsage(c.Blocks)
	const tempBlock = 8 << 10
	u[tempRead], u[tempWritten] = int64(c.Temp.Read+tempBlock-1)/tempBlock, int64(c.Temp.Written+tempBlock-1)/tempBlock
	u.add(c.writes)
	return u
}

// usageByWorker is what a node and all below it did, in each goroutine.
type usageByWorker map[int]usage

func (m usageByWorker) add(worker int, u usage) {
	u.add(m[worker])
	m[worker] = u
}

func (m usageByWorker) total() (sum usage) {
	for _, u := range m {
		sum.add(u)
	}
	return sum
}

// addUsage shows what out cost, which stands for some nodes and has its children. A CTE's cost goes
// to the first scan of it.
func (d *describer) addUsage(out *description, nodes []plan.Node) {
	out.usage = usageByWorker{}
	below := out.children()
	for _, n := range nodes {
		if d.Profile == nil {
			break
		}
		for _, c := range d.Profile.counters[n] {
			out.usage.add(c.Worker, c.usage())
		}
		if scan, ok := n.(*plan.CTEScan); ok && d.unscanned[scan.CTE] != nil && d.Profile.sum(n, everyone).Loops > 0 {
			below = append(below, d.unscanned[scan.CTE])
			delete(d.unscanned, scan.CTE)
		}
	}
	d.measure(out, nodes, below)
	for _, child := range below {
		for worker, u := range child.usage {
			out.usage.add(worker, u)
		}
	}
	d.showUsage(out, out.usage.total())
	for _, worker := range out.workers {
		d.showUsage(worker, out.usage[worker.number])
	}
}

func (o Options) showUsage(out *description, u usage) {
	if o.Buffers {
		out.addFigures("Buffers", u, sharedHit, walRecords)
	}
	if o.WAL {
		out.addFigures("WAL", u, walRecords, figures)
	}
}

// addFigures shows a range of figures: all in JSON, and in text those that are not zero.
func (d *description) addFigures(name string, u usage, first, end figure) {
	var groups []string
	for f := first; f < end; f++ {
		d.add(jsonOnly, figureNames[f].key, integer(int(u[f])))
		if u[f] == 0 {
			continue
		}
		if group := figureNames[f].group; groups == nil || !strings.HasPrefix(groups[len(groups)-1], group) {
			groups = append(groups, group)
		}
		last := &groups[len(groups)-1]
		*last = strings.TrimSpace(fmt.Sprintf("%s %s=%d", *last, figureNames[f].label, u[f]))
	}
	if groups != nil {
		d.add(textOnly, name, list(groups))
	}
}
