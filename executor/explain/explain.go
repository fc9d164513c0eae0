// Package explain writes plans as PostgreSQL's EXPLAIN does, in text, JSON, YAML or XML, and draws them as HTML.
//
// PostgreSQL has no nodes that only filter or project, so those are shown as part of the node below.
//
// This package is internal to pgcalf; its API may change.
package explain

import (
	"strings"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Options says what to show, and how.
type Options struct {
	Analyze, Verbose, Costs, Timing, Summary, Buffers, WAL bool

	Format Format
	Query  string // for the page of HTML
}

// Format is the value of the option FORMAT. Without one it is empty, which means text.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	YAML Format = "yaml"
	XML  Format = "xml"
	HTML Format = "html"
)

// ParseOptions reads the options as written. A bare word has an empty value.
func ParseOptions(list []catalog.Option) (o Options, err error) {
	given := map[string]bool{}
	for _, option := range list {
		switch option.Name {
		case "format":
			o.Format, err = parseFormat(option.Value)
		case "analyze", "verbose", "costs", "timing", "summary", "buffers", "wal", "settings", "generic_plan":
			given[option.Name], err = parseSwitch(option)
		default:
			err = pgerr.New(pgerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, option.Name)
		}
		if err != nil {
			return o, err
		}
	}
	for _, name := range []string{"settings", "generic_plan"} {
		if given[name] {
			return o, pgerr.Unsupported("EXPLAIN option %s", strings.ToUpper(name))
		}
	}
	value := func(name string, otherwise bool) bool {
		on, ok := given[name]
		return on || !ok && otherwise
	}
	o.Analyze, o.Verbose, o.Costs = given["analyze"], given["verbose"], value("costs", true)
	if o.Buffers, o.WAL = given["buffers"], given["wal"]; o.WAL && !o.Analyze {
		return o, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option WAL requires ANALYZE")
	}
	if o.Timing, o.Summary = value("timing", o.Analyze), value("summary", o.Analyze); o.Timing && !o.Analyze {
		return o, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE")
	}
	return o, nil
}

func parseFormat(format string) (Format, error) {
	switch known := Format(format); known {
	case Text, JSON, YAML, XML, HTML:
		return known, nil
	}
	return "", pgerr.New(pgerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, format)
}

func parseSwitch(option catalog.Option) (bool, error) {
	switch strings.ToLower(option.Value) {
	case "", "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name)
}

// Leader is the number of the participant that is not a worker.
const Leader = -1

// Counters is what one goroutine's copy of a node did.
type Counters struct {
	Worker                   int
	Loops, Rows              int
	Startup, Total           time.Duration // over all loops
	Removed                  int           // by its filter
	RemovedByKeys            int           // by the filters of hash joins
	RemovedByRecheck         int           // by the conditions that a bitmap stands for
	ExactBlocks, LossyBlocks int           // of a bitmap
	HeapFetches              int
	Inserted                 int // by ON CONFLICT
	Conflicting              int
	Candidates               int    // of a MERGE
	Merged                   [3]int // of those, by logical.Command
	Launched                 int    // workers
	Memory                   int    // bytes
	Disk                     int    // bytes
	Batches                  int    // of a hash table, if more than one
	Temp                     spill.Usage
	TopN                     bool
	Sorts, SortedBytes       int
	Cache                    CacheCounts
	Blocks                   storage.Usage // read by the node itself, if BUFFERS was asked for
	writes                   usage
}

// AddLoop records a loop of a node that does all its work before it gives a row.
func (c *Counters) AddLoop(rows int, elapsed time.Duration) {
	c.Loops, c.Rows, c.Startup, c.Total = c.Loops+1, c.Rows+rows, c.Startup+elapsed, c.Total+elapsed
}

// Profile collects the counters of a run. It is read once every worker has stopped.
type Profile struct {
	Timing, Buffers bool
	mu              sync.Mutex
	counters        map[plan.Node][]*Counters
}

// Counters returns new counters for a copy of a node.
func (p *Profile) Counters(n plan.Node, worker int) *Counters {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.counters == nil {
		p.counters = map[plan.Node][]*Counters{}
	}
	c := &Counters{Worker: worker}
	p.counters[n] = append(p.counters[n], c)
	return c
}

// sum adds up the copies of a node that pass a test.
func (p *Profile) sum(n plan.Node, test func(*Counters) bool) (sum Counters) {
	for _, c := range p.counters[n] {
		if test(c) {
			sum.Loops, sum.Rows, sum.Startup, sum.Total = sum.Loops+c.Loops, sum.Rows+c.Rows, sum.Startup+c.Startup, sum.Total+c.Total
			sum.Removed, sum.RemovedByKeys = sum.Removed+c.Removed, sum.RemovedByKeys+c.RemovedByKeys
			sum.RemovedByRecheck += c.RemovedByRecheck
			sum.ExactBlocks, sum.LossyBlocks = sum.ExactBlocks+c.ExactBlocks, sum.LossyBlocks+c.LossyBlocks
			sum.HeapFetches, sum.Launched = sum.HeapFetches+c.HeapFetches, max(sum.Launched, c.Launched)
			sum.Inserted, sum.Conflicting = sum.Inserted+c.Inserted, sum.Conflicting+c.Conflicting
			sum.Candidates += c.Candidates
			sum.Sorts, sum.SortedBytes = sum.Sorts+c.Sorts, sum.SortedBytes+c.SortedBytes
			sum.Cache.add(c.Cache)
			for command, rows := range c.Merged {
				sum.Merged[command] += rows
			}
			sum.Memory, sum.TopN = max(sum.Memory, c.Memory), sum.TopN || c.TopN
			sum.Disk, sum.Batches = max(sum.Disk, c.Disk), max(sum.Batches, c.Batches)
		}
	}
	return sum
}

func everyone(*Counters) bool { return true }

// Report is a plan with all that is known of its run.
type Report struct {
	Options
	Plan                *plan.Plan
	Profile             *Profile // nil without ANALYZE
	Style               *types.Style
	Catalog             *catalog.Snapshot
	Env                 *expr.Env // with the values that prune partitions
	Planning, Execution time.Duration
	Triggers            trigger.Profile
}

// Lines returns the rows of EXPLAIN's result.
func (r Report) Lines() ([]string, error) {
	root := newDescriber(r).root()
	var times, end []property
	if r.Summary {
		times = append(times, property{name: "Planning Time", value: milliseconds(r.Planning), unit: " ms"})
		if r.Analyze {
			end = append(end, property{name: "Execution Time", value: milliseconds(r.Execution), unit: " ms"})
		}
	}
	query := func() value {
		members := append([]property{{name: "Plan", value: root.object()}}, times...)
		if r.Analyze {
			members = append(members, property{name: "Triggers", value: objects(r.triggers())})
		}
		return object(append(members, end...))
	}
	switch r.Format {
	case JSON:
		return []string{formatJSON(query())}, nil
	case YAML:
		return []string{formatYAML(query())}, nil
	case XML:
		return []string{formatXML(query())}, nil
	case HTML:
		page, err := r.html(root, append(times, end...))
		return []string{page}, err
	}
	lines := formatText(root, times)
	for _, d := range r.triggers() {
		lines = append(lines, d.title)
	}
	return appendProperties(lines, end, ""), nil
}
