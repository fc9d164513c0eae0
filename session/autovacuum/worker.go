package autovacuum

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/vacuum"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/types"
)

// patience is how long a statement waits for a worker's lock before the worker gives it up. It is
// PostgreSQL's deadlock_timeout, and lets most vacuums finish.
const patience = time.Second

var errYielded = errors.New("canceling autovacuum task")

// visit does what a table is due for. It queues the table again if that is still something, unless
// the work failed: then the table's next write does.
func (d *Database) visit(oid types.OID) {
	d.Enter(d.Launcher.ctx, func(ctx context.Context, name string) {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		p := d.Launcher.processes.Add(&activity.Process{Kind: activity.AutovacuumWorker, Database: d.OID, Cancel: stop, Terminate: stop})
		defer p.Leave()
		w := worker{Database: d, ctx: ctx, name: name, process: p, tx: d.Storage.NewTx()}
		w.tx.Attach(lock.Process{PID: p.PID, Waits: p.Waits()})
		err := w.maintain(oid)
		if err == nil || errors.Is(err, errYielded) || ctx.Err() != nil {
			d.review(oid, d.Activity.Uncommitted())
			return
		}
		e := pgerr.From(err)
		d.Launcher.logger.Error("autovacuum failed", "database", name, "table", oid, "error", e, "context", e.Where, "backtrace", e.Stack())
	})
}

// A worker maintains one table.
type worker struct {
	*Database
	ctx     context.Context
	name    string // of the database
	process *activity.Process
	tx      *storage.Tx // holds the table's lock

	blockingSince time.Time
}

func (w *worker) maintain(oid types.OID) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerr.FromPanic(cause)
		}
		err = errors.Join(err, w.tx.Rollback())
	}()
	if !w.tx.TryLock(catalog.RelationLock(oid), storage.ShareUpdateExclusive) {
		return errYielded
	}
	objects := w.Catalog.Snapshot()
	table := vacuum.Find(objects, oid)
	if table == nil {
		return nil
	}
	main, due := vacuum.Target{Table: table}, w.assess(table, w.Activity.Uncommitted())
	w.announce(objects, table, due.vacuum || due.vacuumToast, due.analyze)
	if due.vacuum {
		err = w.vacuum(objects, main)
	}
	if due.analyze && err == nil {
		err = w.run(main, func(job *vacuum.Job) error { return job.Analyze(w.ctx, objects, w.Stats, table, nil) })
	}
	if due.vacuumToast && err == nil {
		err = w.vacuum(objects, vacuum.Target{Table: table, Toast: true})
	}
	return err
}

// announce shows the work in pg_stat_activity, in PostgreSQL's words.
func (w *worker) announce(objects *catalog.Snapshot, table *catalog.Relation, vacuum, analyze bool) {
	query, now := "autovacuum:", time.Now()
	if vacuum {
		query += " VACUUM"
	}
	if analyze {
		query += " ANALYZE"
	}
	query += " " + objects.Schema(cmp.Or(table.Schema, catalog.SystemSchemaOID)).Name + "." + table.Name
	w.process.Publish(&activity.Status{State: activity.Active, Query: query, TransactionStart: now, QueryStart: now, StateChange: now, Transactions: 1})
}

func (w *worker) vacuum(objects *catalog.Snapshot, target vacuum.Target) error {
	return w.run(target, func(job *vacuum.Job) error {
		result, err := job.Vacuum(w.ctx, objects, target)
		if err == nil {
			w.keep(target, result)
		}
		return err
	})
}

// keep discounts the rows that a vacuum had to leave, until another might remove them.
func (d *Database) keep(target vacuum.Target, result vacuum.Result) {
	id, oid := target.Storage(), target.Table.OID
	if !passes(result.Kept, d.Storage.Table(id).LiveRows(), target, vacuumParameters, d.Launcher.settings().Autovacuum.Vacuum) {
		return
	}
	if _, awaited := d.kept.Swap(id, result.Kept); !awaited {
		d.Storage.Engine().WhenHorizonPasses(result.Horizon, func() {
			d.kept.Delete(id)
			d.Launcher.queue(task{d, oid})
		})
	}
}

// run does some work on a target under its settings, and logs its report if it takes long.
func (w *worker) run(target vacuum.Target, work func(*vacuum.Job) error) error {
	var report []string
	job, started := w.newJob(target), time.Now()
	job.Report = func(message string) { report = append(report, message) }
	err := work(job)
	milliseconds := int(w.Launcher.settings().Autovacuum.LogMinDuration.Milliseconds())
	overrideInteger(target, "log_autovacuum_min_duration", &milliseconds)
	if err == nil && milliseconds >= 0 && time.Since(started).Milliseconds() >= int64(milliseconds) {
		w.Launcher.logger.Info("autovacuum", "database", job.DatabaseName, "report", report[len(report)-1])
	}
	return err
}

func (w *worker) newJob(target vacuum.Target) *vacuum.Job {
	values := w.Launcher.settings()
	job := &vacuum.Job{
		Database: w.Storage, DatabaseOID: w.OID, DatabaseName: w.name, Activity: w.Activity, Process: w.process, Automatic: true,
		Memory: values.MaintenanceWorkMem, Cost: values.VacuumCost, Check: w.yield,
	}
	own := &values.Autovacuum
	if own.WorkMem >= 0 {
		job.Memory = max(own.WorkMem, 1<<20)
	}
	if own.CostDelay >= 0 {
		job.Cost.Delay = own.CostDelay
	}
	if own.CostLimit > 0 {
		job.Cost.Limit = own.CostLimit
	}
	hasDelay := override(target, "autovacuum_vacuum_cost_delay", &job.Cost.Delay)
	if hasLimit := overrideInteger(target, "autovacuum_vacuum_cost_limit", &job.Cost.Limit); !hasDelay && !hasLimit {
		job.Sharers = w.Launcher.busyWorkers
	}
	return job
}

// yield fails once the worker's lock has kept a statement waiting for long enough.
func (w *worker) yield() error {
	switch {
	case !w.tx.Blocking():
		w.blockingSince = time.Time{}
	case w.blockingSince.IsZero():
		w.blockingSince = time.Now()
	case time.Since(w.blockingSince) >= patience:
		return errYielded
	}
	return nil
}
