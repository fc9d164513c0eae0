package executor

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// queueLength is how many batches a worker may get ahead of the leader.
const queueLength = 4

// A participant runs one copy of the operators below a Gather.
type participant struct {
	*worker
	root    operator
	columns picker
	batch   types.Batch
}

func (p *participant) next(wanted int) (*types.Batch, error) {
	batch, err := p.root.next(wanted)
	if batch == nil || err != nil {
		return nil, err
	}
	p.batch = types.Batch{Columns: p.columns.pick(batch.Columns), Sel: batch.Sel}
	return &p.batch, nil
}

// A queue carries copies of batches from workers to the leader, and empty ones back.
type queue struct {
	full, empty chan *types.Batch
	senders     atomic.Int32 // full is closed by the last
	lent        *types.Batch // to the leader's consumer
}

func newQueue(senders int) *queue {
	q := &queue{full: make(chan *types.Batch, senders*queueLength), empty: make(chan *types.Batch, senders*(queueLength+1)+1)}
	q.senders.Store(int32(senders))
	return q
}

func (q *queue) send(t *team, batch *types.Batch, waits *waitevent.Slot) error {
	var out *types.Batch
	select {
	case out = <-q.empty:
	default:
		out = &types.Batch{Columns: types.NewVectors(len(batch.Columns))}
	}
	for i, v := range batch.Columns {
		out.Columns[i].Gather(v, batch.Sel)
	}
	out.Sel = types.All(len(batch.Sel))
	defer waits.Begin(waitevent.QueueSend).End()
	select {
	case q.full <- out:
		return nil
	case <-t.Done():
		return context.Cause(t)
	}
}

// receive waits for a batch. It returns nil once every sender is done.
func (q *queue) receive(t *team, waits *waitevent.Slot) (*types.Batch, error) {
	defer waits.Begin(waitevent.Gather).End()
	if q.lent != nil {
		q.empty <- q.lent
	}
	// A worker that fails cancels the team before it leaves, and every worker leaves once it is cancelled.
	for waiting := true; waiting; {
		select {
		case q.lent = <-q.full:
			waiting = false
		case <-t.crew.Noticed():
			t.crew.Relay()
		}
	}
	if err := context.Cause(t); err != nil {
		return nil, err
	}
	return q.lent, nil
}

// gather runs copies of its input on goroutines. The leader runs one too, whenever no worker has
// rows for it.
type gather struct {
	*worker
	node      *plan.Gather
	counters  *explain.Counters
	initPlans *programs

	own     *team
	workers []*participant
	leader  *participant // nil if it takes no part
	queues  []*queue     // one for all the workers, or for each if their rows are merged
	local   bool         // the leader's copy may have more rows
	counted bool         // among the instance's teams
	merger  *merger
}

func (w *worker) newGather(n *plan.Gather, counters *explain.Counters) *gather {
	return &gather{worker: w, node: n, counters: counters, initPlans: w.compileAll(n.InitPlans, nil)}
}

func (g *gather) open() error {
	g.close()
	return nil
}

func (g *gather) close() {
	if g.own == nil {
		return
	}
	g.own.cancel(nil)
	if g.leader != nil { // It may have workers of its own, which hold what ours wait for.
		g.leader.root.close()
	}
	g.own.running.Wait()
	for _, p := range append(g.workers, g.leader) {
		if p != nil {
			p.root.close()
			p.close()
		}
	}
	for _, state := range g.own.states.Range {
		if rows, ok := state.(interface{ release(*spill.Space) }); ok {
			rows.release(&g.space)
		}
	}
	if g.uncount(); g.own.crew != nil {
		g.own.crew.Disband()
	}
	g.own, g.workers, g.leader, g.queues, g.merger = nil, nil, nil, nil, nil
}

func (g *gather) uncount() {
	if g.counted {
		g.counted = false
		g.Workers.removeTeam()
	}
}

// enlist runs on the leader's goroutine, which goes on to change its environment.
func (g *gather) enlist(number int, isLeader bool) *worker {
	w := g.newWorker(number)
	w.inherit(&g.env)
	w.env.Context, w.team = g.own, g.own
	if !isLeader {
		w.env.Process = w.env.Process.AddWorker(g.own.cancel)
	}
	if g.own.crew != nil {
		w.env.Yield = (&pacer{Workers: g.Workers}).yield
		g.own.crew.Enlist(&w.env, isLeader)
	}
	return w
}

// recruit reserves workers. Functions must not run ahead of a suspended statement, since by its next
// fetch the session may have another user or other settings.
func (g *gather) recruit() int {
	if g.Workers == nil || g.Suspends && g.plan.CallsRoutines {
		return 0
	}
	g.own.crew = g.env.Caller.NewCrew(g.plan.CallsRoutines)
	if g.counted = g.team == nil; g.counted {
		g.Workers.addTeam()
	}
	return g.Workers.reserve(g.node.Input().Info().Workers, g.settings.MaxParallelWorkers)
}

func (g *gather) newParticipant(w *worker) *participant {
	input := g.node.Input()
	return &participant{worker: w, root: w.bound(w.build(input), g.node.Limit), columns: newPicker(g.layout(), input.Info().Output)}
}

func (g *gather) launch() error {
	g.own = new(team)
	g.own.Context, g.own.cancel = context.WithCancelCause(g.env.Context)
	if _, err := g.initPlans.eval(nil, types.All(1)); err != nil {
		return err
	}
	g.workers = make([]*participant, g.recruit())
	g.counters.Launched, g.own.size = len(g.workers), len(g.workers)
	if g.local = len(g.workers) == 0 || g.settings.ParallelLeaderParticipation; g.local {
		g.own.size++
	}
	for i := range g.workers {
		if g.node.Keys != nil {
			g.queues = append(g.queues, newQueue(1))
		} else if i == 0 {
			g.queues = append(g.queues, newQueue(len(g.workers)))
		}
		w, q := g.enlist(i, false), g.queues[len(g.queues)-1]
		g.own.running.Go(func() { g.work(w, q) })
	}
	if !g.local {
		return nil
	}
	g.leader = g.newParticipant(g.enlist(g.number, true))
	return g.leader.root.open()
}

func (g *gather) work(w *worker, q *queue) {
	defer func() {
		if recovered := recover(); recovered != nil {
			g.own.cancel(pgerr.FromPanic(recovered))
		}
		if g.Workers.release(); q.senders.Add(-1) == 0 {
			close(q.full)
		}
	}()
	defer w.env.Process.Leave()
	p := g.newParticipant(w)
	g.workers[w.number] = p
	err := drain(p.root, func(batch *types.Batch) error {
		return q.send(g.own, &types.Batch{Columns: p.columns.pick(batch.Columns), Sel: batch.Sel}, p.Waits())
	})
	if err != nil {
		g.own.cancel(err)
	}
}

func (g *gather) next(wanted int) (*types.Batch, error) {
	batch, err := g.fetch(wanted)
	if g.own.crew != nil {
		g.own.crew.Relay()
	}
	if batch == nil && err == nil {
		g.uncount()
	}
	if err != nil && g.env.Context.Err() == nil {
		// A worker's error stops the leader's copy too, whose own calls are no part of its CONTEXT.
		err = cmp.Or(context.Cause(g.own), err)
	}
	return batch, err
}

func (g *gather) fetch(wanted int) (*types.Batch, error) {
	if g.own == nil {
		if err := g.launch(); err != nil {
			return nil, err
		}
	}
	if g.node.Keys != nil {
		return g.nextMerged(wanted)
	}
	if g.local && (len(g.queues) == 0 || len(g.queues[0].full) == 0) {
		batch, err := g.leader.next(wanted)
		if g.local = batch != nil; g.local || err != nil {
			return batch, err
		}
	}
	if len(g.queues) == 0 {
		return nil, nil
	}
	return g.queues[0].receive(g.own, g.Waits())
}
