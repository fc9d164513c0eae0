// Package vacuum vacuums and analyzes one table, for the VACUUM statement and for autovacuum alike.
//
// A vacuum makes passes. Each collects dead rows until its memory is full, removes their entries
// from every index, and only then frees their slots. Sizes and costs are in pages of 8 kB, as
// PostgreSQL's are; an error names one of storage's blocks.
//
// Invariants:
//   - The caller holds SHARE UPDATE EXCLUSIVE on the table, so it gets no new index meanwhile.
//   - A vacuum is not undone, and may stop at any point: the next one does what is left.
//   - It holds no snapshot, and no latch while it sleeps.
//
// This package is internal to pgcalf; its API may change.
package vacuum

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Job says how tables are vacuumed and analyzed, and by whom.
type Job struct {
	Database     *storage.Database
	DatabaseOID  types.OID
	DatabaseName string
	Activity     *activity.Database
	Process      *activity.Process
	Automatic    bool

	// IndexCleanup, unless nil, overrides the table's vacuum_index_cleanup.
	IndexCleanup *bool
	// EveryBlock reads the blocks that have no dead row too.
	EveryBlock bool
	Memory     int // bytes, for the ids of dead rows
	// Workers is how many more goroutines may share the indexes of at least MinIndexSize bytes.
	Workers, MinIndexSize int

	Cost settings.VacuumCost
	// Sharers, unless nil, says among how many vacuums the cost limit is divided.
	Sharers func() int
	// Check, unless nil, is called between steps and sleeps. Its error stops the vacuum.
	Check func() error
	// Report, unless nil, takes the messages of VERBOSE.
	Report func(message string)
}

// CatalogOID is pg_class, under whose name the table that stores the whole catalog is vacuumed.
const CatalogOID types.OID = 1259

// Find returns a table as vacuum knows it, or nil if the OID is not that of a table that stores rows.
func Find(objects *catalog.Snapshot, oid types.OID) *catalog.Relation {
	if oid == CatalogOID {
		return &catalog.Relation{OID: oid, Name: "pg_class", Storage: storage.CatalogTable}
	}
	if table := objects.Relation(oid); table != nil && table.Kind.HoldsRows() && !table.Computed {
		return table
	}
	return nil
}

// Target is a table, or the table of its TOAST chunks.
type Target struct {
	Table *catalog.Relation
	Toast bool
}

// Storage is the id of the table that holds the target's rows.
func (t Target) Storage() storage.RelID {
	if t.Toast {
		return t.Table.Toast
	}
	return t.Table.Storage
}

// Name returns the target's name with its schema.
func (t Target) Name(objects *catalog.Snapshot) string {
	switch {
	case t.Toast:
		return fmt.Sprintf("pg_toast.pg_toast_%d", t.Table.OID)
	case t.Table.OID == CatalogOID:
		return "pg_catalog.pg_class"
	}
	return objects.Schema(t.Table.Schema).Name + "." + t.Table.Name
}

// Result is what a vacuum left.
type Result struct {
	// Kept counts the dead rows that a snapshot may still see, or whose transaction is open.
	Kept int64
	// Horizon is what kept them.
	Horizon storage.Horizon
}

// run is the vacuum of one target.
type run struct {
	*Job
	Result
	ctx      context.Context
	name     string
	table    *storage.Table
	stored   *storage.Vacuum
	blocks   int
	indexes  []index
	frees    bool // false if index entries must stay, and so their rows
	pacer    pacer
	progress activity.Progress

	started                   time.Time
	scannedBytes, doomedBytes int64
	doomed                    int64
	spent                     spending
}

type index struct {
	name        string
	stored      *storage.Index
	pagesBefore int64
}

// Vacuum frees the target's rows that no snapshot can see. The catalog is newer than the caller's lock.
func (j *Job) Vacuum(ctx context.Context, objects *catalog.Snapshot, target Target) (Result, error) {
	r := j.newRun(ctx, objects, target)
	defer r.stored.Close()
	defer j.Activity.Vacuums.Start(&r.progress)()
	j.report(`vacuuming "%s.%s"`, j.DatabaseName, r.name)
	for next := 0; next < r.blocks; {
		end, err := r.scan(next)
		if err == nil {
			err = r.free(next, end)
		}
		if next = end; err != nil {
			return r.Result, err
		}
	}
	if !target.Toast {
		j.Activity.Relation(target.Table.OID).Vacuumed(j.Automatic)
	}
	r.reportTotals()
	return r.Result, nil
}

func (j *Job) newRun(ctx context.Context, objects *catalog.Snapshot, target Target) *run {
	table := j.Database.Table(target.Storage())
	r := &run{
		Job: j, ctx: ctx, name: target.Name(objects), table: table, stored: table.StartVacuum(), blocks: table.Blocks(),
		frees: target.Frees(j.IndexCleanup), pacer: newPacer(j), started: time.Now(),
		progress: activity.Progress{
			PID: j.Process.PID, Database: j.DatabaseOID, Table: target.Table.OID, Phase: activity.Scanning,
			Pages: Pages(table.Bytes()), MaxDeadRows: storage.MaxDoomedRows(j.Memory),
		},
	}
	r.Horizon = r.stored.Horizon()
	if !target.Toast {
		for _, oid := range target.Table.Indexes {
			relation := objects.Relation(oid)
			stored := j.Database.Index(relation.Storage)
			r.indexes = append(r.indexes, index{relation.Name, stored, Pages(stored.Bytes())})
		}
	}
	return r
}

// scan collects dead rows from a block on, and returns the block at which it stopped.
func (r *run) scan(block int) (end int, err error) {
	r.show(func(p *activity.Progress) { p.Phase, p.DeadRows = activity.Scanning, 0 })
	for ; block < r.blocks && r.stored.HasRoom(r.Memory); block++ {
		step, err := r.stored.Scan(block, r.EveryBlock)
		r.scannedBytes, r.Kept, r.doomed = r.scannedBytes+step.Bytes, r.Kept+step.Kept, r.doomed+step.Rows
		if step.Rows > 0 {
			r.doomedBytes += step.Bytes
		}
		r.show(func(p *activity.Progress) { p.PagesScanned, p.DeadRows = r.pagesThrough(block), p.DeadRows+step.Rows })
		if err := r.after(step, err); err != nil {
			return block, inContext(err, `while scanning block %d of relation "%s"`, block, r.name)
		}
	}
	return block, nil
}

// free removes the rows that scan has collected from some blocks.
func (r *run) free(first, end int) error {
	defer r.stored.Forget()
	if !r.frees || r.progress.DeadRows == 0 {
		return nil
	}
	if err := r.sweepIndexes(); err != nil {
		return err
	}
	r.show(func(p *activity.Progress) { p.Phase = activity.VacuumingTable })
	for block := first; block < end; block++ {
		step, err := r.stored.Release(block)
		r.show(func(p *activity.Progress) { p.PagesVacuumed = r.pagesThrough(block) })
		if err := r.after(step, err); err != nil {
			return inContext(err, `while vacuuming block %d of relation "%s"`, block, r.name)
		}
	}
	return nil
}

func (r *run) sweepIndexes() error {
	if len(r.indexes) == 0 {
		return nil
	}
	r.show(func(p *activity.Progress) { p.Phase = activity.VacuumingIndexes })
	workers := r.workers()
	if workers > 0 {
		r.report("launched %d parallel vacuum %s for index vacuuming (planned: %d)", workers, plural(workers, "worker"), workers)
	}
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	var first sync.Once
	var failure error
	err := parallel.For(r.ctx, 1+workers, len(r.indexes), func(_ *struct{}, i int) error {
		x := r.indexes[i]
		if err := r.stored.Sweep(x.stored, func(step storage.VacuumStep) error { return r.pace(ctx, step) }); err != nil {
			first.Do(func() { failure = inContext(err, `while vacuuming index "%s" of relation "%s"`, x.name, r.name) })
			stop(failure)
			return failure
		}
		return nil
	})
	r.show(func(p *activity.Progress) { p.IndexPasses++ })
	return err
}

// workers leaves one of the indexes that are worth a goroutine to the caller's.
func (r *run) workers() int {
	large := 0
	for _, x := range r.indexes {
		if x.stored.Bytes() >= int64(r.MinIndexSize) {
			large++
		}
	}
	return max(min(large-1, r.Workers), 0)
}

func (r *run) after(step storage.VacuumStep, err error) error {
	if err != nil {
		return err
	}
	return r.pace(r.ctx, step)
}

// pace accounts for a step, and sleeps if its cost asks for that.
func (r *run) pace(ctx context.Context, step storage.VacuumStep) error {
	r.spent.add(step.Usage)
	return r.pacer.charge(ctx, step)
}

func (r *run) show(change func(*activity.Progress)) {
	r.Activity.Vacuums.Update(func() { change(&r.progress) })
}

// pagesThrough is the share of the table's pages that its blocks up to that one stand for.
func (r *run) pagesThrough(block int) int64 {
	return r.progress.Pages * int64(block+1) / int64(r.blocks)
}

// inContext adds a CONTEXT line to a copy of the error, which may be a cause that others share.
func inContext(err error, format string, args ...any) error {
	known, ok := errors.AsType[*pgerr.Error](err)
	if !ok {
		return err
	}
	return new(*known).WithContext(format, args...)
}
