// Package executor runs plans, a batch of rows at a time.
//
// Each plan node becomes an operator that pulls batches from its inputs. A Gather gives each of its
// goroutines a copy of the operators below it; those of partial nodes share their progress through
// the Gather's team.
//
// Invariants:
//   - An operator belongs to one goroutine. A batch is valid until its operator is called again,
//     and is never empty.
//   - Every loop that pulls batches without returning one checks for cancellation, or has a source
//     below it that does.
//   - No goroutine waits for another while it holds rows that the other needs, and every wait ends
//     when the statement or its Gather is cancelled.
//   - An operator that keeps rows tells its spill.Account once a batch, and if they no longer fit
//     moves them to the statement's temporary file. It lets go of both once it has given its last row.
//   - Close leaves an operator ready for another statement, holding little memory.
//
// This package is internal to pgcalf; its API may change.
package executor

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/foreignkey"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Context is the surroundings of a running statement.
type Context struct {
	access.Context
	Workers *Workers // or nil, if there are to be none
	// Suspends says that the session may run other statements before this one ends.
	Suspends bool
	Keys     *foreignkey.Enforcer
	// RepeatableRead makes a concurrent update an error, instead of a reason to read the row again.
	RepeatableRead bool
	// ComputedRows gives the columns of a system relation. Only the rows in which the columns at some
	// places equal keys are wanted.
	ComputedRows func(rel *catalog.Relation, keys map[int]types.Value) ([]*types.Vector, error)
	// Transitions gives the transition tables of the trigger that is running, if any.
	Transitions func() *trigger.Transitions
}

// Prepared is a plan with the operators of its finished runs, kept for the next. It is safe for
// concurrent use.
type Prepared struct {
	plan *plan.Plan
	idle sync.Pool
}

// Prepare makes a plan ready to run.
func Prepare(p *plan.Plan) *Prepared { return &Prepared{plan: p} }

// Run is one execution of a plan.
type Run struct {
	*Context
	prepared *Prepared
	plan     *plan.Plan
	leader   *worker
	result   operator
	affected int64
	// unsound is set while operators run and after they fail, when they are not fit for reuse.
	unsound bool

	// Both are by CTE.Index, and nil for the CTEs that have none.
	lazyCTEs []*lazyCTE
	unions   []*recursiveUnion

	// The rest is shared with the workers.
	settings   *settings.Values // as the run started
	space      spill.Space
	subPlans   []sharedRows // by SubPlan.Number-1
	ctes       []sharedRows
	keyFilters []atomic.Pointer[hashtable.KeyFilter]
	profile    *explain.Profile // nil unless this is EXPLAIN ANALYZE
}

// Start begins a run. c must stay as it is until the run is closed.
func (p *Prepared) Start(c *Context) (*Run, error) {
	r, ok := p.idle.Get().(*Run)
	if !ok {
		r = p.newRun(nil)
	}
	if err := r.start(c); err != nil {
		return nil, err
	}
	return r, nil
}

func (p *Prepared) newRun(profile *explain.Profile) *Run {
	r := &Run{
		prepared: p, plan: p.plan, profile: profile,
		subPlans:   make([]sharedRows, p.plan.SubPlanCount),
		ctes:       make([]sharedRows, len(p.plan.CTEs)),
		lazyCTEs:   make([]*lazyCTE, len(p.plan.CTEs)),
		unions:     make([]*recursiveUnion, len(p.plan.CTEs)),
		keyFilters: make([]atomic.Pointer[hashtable.KeyFilter], p.plan.KeyFilters),
	}
	r.leader = r.newWorker(explain.Leader)
	r.result = r.leader.completing(r.leader.results(p.plan.Body))
	return r
}

func (r *Run) start(c *Context) error {
	r.Context, r.settings, r.affected, r.unsound = c, c.Settings, 0, true
	r.leader.inherit(c.Env)
	c.OpenSpace(&r.space, c.Settings.WorkMem)
	if err := r.result.open(); err != nil {
		r.Close()
		return err
	}
	r.unsound = false
	return nil
}

// Next returns at most limit rows, none of them packed, or nil at the end. DML does all its work
// in the first call.
func (r *Run) Next(limit int) (*types.Batch, error) {
	r.leader.refresh(r.Env)
	r.unsound = true
	batch, err := r.result.next(limit)
	if r.unsound = err != nil; err == nil {
		err = r.FireEvents()
	}
	return batch, err
}

// RowsAffected is the number of rows that DML wrote.
func (r *Run) RowsAffected() int64 { return r.affected }

// Close stops the workers and waits for them. The run must not be used afterwards.
func (r *Run) Close() {
	r.result.close()
	r.leader.close()
	r.ClearEvents()
	r.space.Close()
	clear(r.subPlans)
	clear(r.ctes)
	clear(r.keyFilters)
	if r.Context = nil; !r.unsound && r.profile == nil {
		r.prepared.idle.Put(r)
	}
}
