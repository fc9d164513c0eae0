package explain

import (
	"cmp"
	_ "embed" // for the page
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed page.html
var pageTemplate string

// A page is what the template draws. All its strings are plain text.
type page struct {
	Query           string
	Analyze, Timing bool
	Figures         []pageFact
	Triggers        []string
	Slowest         []*pageNode
	Root            *pageNode

	costs bool
	nodes []*pageNode
	spent time.Duration
}

type pageFact struct{ Name, Value string }

type pageNode struct {
	Page              *page
	Number            int
	Heading, Name     string
	Facts             []pageFact
	Time              string
	Percent           float64 // of all the nodes' own time
	Colour            int     // from 1 for the slowest nodes, and 0 for the others
	Actual, Estimated string
	Loops             string
	Factor, Direction string // of an estimate that is far off
	Spilled           string
	Shares            []pageShare
	Children          []*pageNode

	effort *effort
}

type pageShare struct {
	Name, Rows, Time string
	Percent          float64
}

// colours is how many nodes the page picks out as the slowest.
const colours = 5

func (r Report) html(root *description, times []property) (string, error) {
	p := &page{Query: strings.TrimSpace(r.Query), Analyze: r.Analyze, Timing: r.Timing, costs: r.Costs}
	p.Root = p.add(root)
	for _, t := range slices.Backward(times) {
		p.Figures = append(p.Figures, pageFact{t.name, t.value.String() + t.unit})
	}
	if r.Analyze {
		p.addTotals()
	}
	if r.Timing {
		p.rank()
	}
	for _, trigger := range r.triggers() {
		p.Triggers = append(p.Triggers, trigger.title)
	}
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, p)
	return out.String(), err
}

func (p *page) add(d *description) *pageNode {
	e := &d.effort
	n := &pageNode{Page: p, Number: len(p.nodes) + 1, Heading: d.heading, Name: e.name, effort: e}
	p.nodes, p.spent = append(p.nodes, n), p.spent+e.own
	for _, property := range d.properties {
		if property.in != jsonOnly {
			n.Facts = append(n.Facts, pageFact{property.name, property.value.String() + property.unit})
		}
	}
	if p.costs {
		n.Estimated = grouped(e.estimated)
	}
	if e.loops > 0 {
		n.addRun()
	}
	for _, child := range d.children() {
		n.Children = append(n.Children, p.add(child))
	}
	return n
}

func (n *pageNode) addRun() {
	const farOff = 10
	e := n.effort
	rows := float64(e.rows) / float64(e.loops)
	if n.Actual, n.Time = grouped(rows), duration(e.own); e.loops > 1 {
		n.Loops = grouped(float64(e.loops))
	}
	if ratio := max(1, rows) / max(1, e.estimated); n.Page.costs && ratio >= farOff {
		n.Factor, n.Direction = grouped(ratio), "more"
	} else if n.Page.costs && 1/ratio >= farOff {
		n.Factor, n.Direction = grouped(1/ratio), "fewer"
	}
	if e.spilled > 0 {
		n.Spilled = size(e.spilled)
	}
	if _, led := e.shares[Leader]; led && len(e.shares) == 1 {
		return
	}
	for _, worker := range slices.Sorted(maps.Keys(e.shares)) {
		s := e.shares[worker]
		out := pageShare{Name: "leader", Rows: grouped(float64(s.rows)), Time: duration(s.time), Percent: percent(float64(s.rows), float64(e.rows))}
		if worker != Leader {
			out.Name = "worker " + strconv.Itoa(worker)
		}
		n.Shares = append(n.Shares, out)
	}
}

func (p *page) addTotals() {
	workers, spilled := 0, 0
	for _, n := range p.nodes {
		spilled += n.effort.spilled
		for worker := range n.effort.shares {
			workers = max(workers, worker+1)
		}
	}
	p.Figures = append(p.Figures, pageFact{"Rows", grouped(float64(p.Root.effort.rows))}, pageFact{"Workers", strconv.Itoa(workers)}, pageFact{"Spilled", size(spilled)})
}

func (p *page) rank() {
	for _, n := range p.nodes {
		n.Percent = percent(float64(n.effort.own), float64(p.spent))
	}
	for i, n := range slices.SortedStableFunc(slices.Values(p.nodes), func(a, b *pageNode) int { return cmp.Compare(b.Percent, a.Percent) }) {
		if i < colours && n.Percent >= 1 {
			n.Colour, p.Slowest = i+1, append(p.Slowest, n)
		}
	}
}

// percent has one decimal.
func percent(part, whole float64) float64 { return float64(int(1000*part/max(1, whole))) / 10 }

// grouped writes a whole number with commas.
func grouped(f float64) string {
	digits := number(f, 0).String()
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func duration(d time.Duration) string {
	if d < time.Millisecond {
		return milliseconds(d).String() + " ms"
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func size(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d kB", kilobytes(bytes))
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
}
