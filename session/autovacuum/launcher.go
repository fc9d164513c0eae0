// Package autovacuum vacuums and analyzes tables when they pass PostgreSQL's thresholds.
//
// Nothing is polled. The end of a transaction queues the tables that it left past a threshold, the
// first table in the queue starts a nap, and the nap's end hands the queue to workers.
//
// Invariants:
//   - A timer runs only while a table is queued. Dead rows that a snapshot keeps do not count until
//     storage says that its horizon has moved.
//   - A worker never waits for a lock, and gives up the one it has to a statement that waits for it.
//   - The launcher's mutex is held for no call into storage, which may call back under its own.
//
// This package is internal to pgcalf; its API may change.
package autovacuum

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Launcher runs the workers of an instance. It is safe for concurrent use.
type Launcher struct {
	values    atomic.Pointer[settings.Values]
	logger    *slog.Logger
	processes *activity.Processes

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup // the nap and the workers

	mu             sync.Mutex
	nap            *time.Timer // nil unless one is running
	chores         []func(context.Context) error
	napping, ready []task
	queued         map[task]bool // in either list
	workers        int
}

// A task is a table to look at.
type task struct {
	database *Database
	table    types.OID
}

// NewLauncher returns a launcher with nothing to do. Its workers are listed among the processes.
func NewLauncher(values *settings.Values, logger *slog.Logger, processes *activity.Processes) *Launcher {
	l := &Launcher{logger: logger, processes: processes, queued: map[task]bool{}}
	l.values.Store(values)
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l
}

func (l *Launcher) settings() *settings.Values { return l.values.Load() }

// Configure gives new settings to the work that starts from now on.
func (l *Launcher) Configure(values *settings.Values) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if naptime := values.Autovacuum.Naptime; l.values.Swap(values).Autovacuum.Naptime != naptime && l.nap != nil && l.nap.Stop() {
		l.nap.Reset(naptime)
	}
}

// Close stops the workers and waits for them.
func (l *Launcher) Close() {
	l.mu.Lock()
	if l.stop(); l.nap != nil && l.nap.Stop() {
		l.running.Done()
	}
	l.mu.Unlock()
	l.running.Wait()
}

// AfterNap runs a chore, such as opening a database, before the next workers start.
func (l *Launcher) AfterNap(chore func(context.Context) error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.startNap() {
		l.chores = append(l.chores, chore)
	}
}

func (l *Launcher) queue(t task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.queued[t] && l.startNap() {
		l.queued[t], l.napping = true, append(l.napping, t)
	}
}

// startNap reports whether a nap is running, and starts one if it may. The mutex is held.
func (l *Launcher) startNap() bool {
	if l.ctx.Err() != nil || !l.settings().Autovacuum.Enabled {
		return false
	}
	if l.nap == nil {
		l.running.Add(1)
		l.nap = time.AfterFunc(l.settings().Autovacuum.Naptime, l.wake)
	}
	return true
}

func (l *Launcher) wake() {
	defer l.running.Done()
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.chores) > 0 && l.ctx.Err() == nil {
		chore := l.chores[0]
		l.chores = l.chores[1:]
		l.mu.Unlock()
		if err := chore(l.ctx); err != nil && l.ctx.Err() == nil {
			l.logger.Error("autovacuum failed", "error", err)
		}
		l.mu.Lock()
	}
	l.nap, l.ready, l.napping = nil, append(l.ready, l.napping...), nil
	for range min(len(l.ready), l.settings().Autovacuum.MaxWorkers-l.workers) {
		l.workers++
		l.running.Go(l.work)
	}
}

func (l *Launcher) work() {
	for t, ok := l.next(); ok; t, ok = l.next() {
		t.database.visit(t.table)
	}
}

// next returns a worker's next task, or counts the worker out.
func (l *Launcher) next() (t task, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.ready) == 0 || l.ctx.Err() != nil {
		l.workers, l.ready = l.workers-1, nil
		return t, false
	}
	t, l.ready = l.ready[0], l.ready[1:]
	delete(l.queued, t)
	return t, true
}

func (l *Launcher) busyWorkers() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.workers
}
