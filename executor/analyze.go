package executor

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// ExplainOptions are the options of EXPLAIN.
type ExplainOptions = explain.Options

// ParseExplainOptions reads the options of EXPLAIN.
func ParseExplainOptions(options []catalog.Option) (ExplainOptions, error) {
	return explain.ParseOptions(options)
}

// Explain describes a plan, having run it if the options say so.
func Explain(c *Context, p *plan.Plan, options ExplainOptions, planning time.Duration) ([]string, error) {
	report := explain.Report{Plan: p, Options: options, Style: c.Env.Style, Catalog: c.Catalog, Env: c.Env, Planning: planning}
	if options.Analyze {
		began := time.Now()
		report.Profile = &explain.Profile{Timing: options.Timing, Buffers: options.Buffers}
		before := c.Tx.Usage()
		defer c.Triggers.Measure(&report.Triggers)()
		if err := Prepare(p).newRun(report.Profile).exhaust(c); err != nil {
			return nil, err
		}
		report.Execution = time.Since(began)
		report.Profile.Counters(p.Root, explain.Leader).AddWrites(before, c.Tx.Usage())
	}
	return report.Lines()
}

func (r *Run) exhaust(c *Context) error {
	if err := r.start(c); err != nil {
		return err
	}
	defer r.Close()
	for {
		if batch, err := r.Next(types.BatchSize); batch == nil || err != nil {
			return err
		}
	}
}

// blockUsage is where a node counts the blocks that it reads, or nil if nobody has asked.
func (w *worker) blockUsage(counters *explain.Counters) *storage.Usage {
	if w.profile == nil || !w.profile.Buffers {
		return &storage.Usage{Waiter: w}
	}
	counters.Blocks.Waiter = w
	return &counters.Blocks
}

// Waits returns the slot of whoever the worker now runs for.
func (w *worker) Waits() *waitevent.Slot { return w.env.Process.Waits() }

// measured counts an operator's rows and time.
type measured struct {
	operator
	counters *explain.Counters
	timing   bool
	started  bool // it has given rows, or ended, since it was opened
}

func (m *measured) open() error {
	m.counters.Loops++
	m.started = false
	defer m.clock()()
	return m.operator.open()
}

func (m *measured) next(wanted int) (*types.Batch, error) {
	stop := m.clock()
	batch, err := m.operator.next(wanted)
	stop()
	if m.started = true; batch != nil {
		m.counters.Rows += len(batch.Sel)
	}
	return batch, err
}

func (m *measured) clock() (stop func()) {
	if !m.timing {
		return func() {}
	}
	began := time.Now()
	return func() {
		elapsed := time.Since(began)
		if m.counters.Total += elapsed; !m.started {
			m.counters.Startup += elapsed
		}
	}
}
