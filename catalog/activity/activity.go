// Package activity counts what is done to each relation, for the pg_stat views and for autovacuum.
//
// Invariants:
//   - Counts are kept by OID, so they outlast TRUNCATE and rewrites. They are not stored.
//   - A scan adds to one of several stripes as it ends, and takes no lock.
//   - Writes are tallied by their session, and added as their transaction or savepoint ends.
//
// This package is internal to pgcalf; its API may change.
package activity

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/types"
)

// Database has the counts of one database. It is safe for concurrent use.
type Database struct {
	// Vacuums is the instance's.
	Vacuums *Vacuums

	mu        sync.RWMutex
	relations map[types.OID]*Relation
	recorders map[*Recorder]struct{}
	past      Totals // of the sessions and relations that are gone
	reset     time.Time
}

// NewDatabase returns the counts of a database in which nothing has happened.
func NewDatabase(vacuums *Vacuums) *Database {
	return &Database{Vacuums: vacuums, relations: map[types.OID]*Relation{}, recorders: map[*Recorder]struct{}{}}
}

func (d *Database) find(oid types.OID) *Relation {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.relations[oid]
}

// Relation returns the counters of a table or an index, which stay the same until Forget.
func (d *Database) Relation(oid types.OID) *Relation {
	if r := d.find(oid); r != nil {
		return r
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.relations[oid] == nil {
		d.relations[oid] = new(Relation)
	}
	return d.relations[oid]
}

// Scans returns the totals of a relation's scans.
func (d *Database) Scans(oid types.OID) (total Scans) {
	if r := d.find(oid); r != nil {
		for i := range r.stripes {
			total.Add(r.stripes[i].load())
		}
	}
	return total
}

// Upkeep returns a table's writes and maintenance.
func (d *Database) Upkeep(oid types.OID) (u Upkeep) {
	if r := d.find(oid); r != nil {
		r.update(func(current *Upkeep) { u = *current })
	}
	return u
}

// Forget drops the counters of a relation that no longer exists.
func (d *Database) Forget(oid types.OID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.relations[oid]; r != nil {
		d.past.addRelation(r)
	}
	delete(d.relations, oid)
}

// Reset makes a relation's counts zero.
func (d *Database) Reset(oid types.OID) {
	if r := d.find(oid); r != nil {
		r.reset()
	}
}

// Relation has the counters of a table or an index.
type Relation struct {
	stripes [8]Stripe
	dealt   atomic.Uint32

	mu     sync.Mutex
	upkeep Upkeep
}

// Upkeep is what has been written to a table, and how it has been maintained.
type Upkeep struct {
	Writes                      // rolled back or not
	ChangedSinceAnalyze         int64
	InsertedSinceVacuum         int64
	Growth                      int64 // in rows, since it was last vacuumed or analyzed
	Vacuums, AutomaticVacuums   Runs
	Analyzes, AutomaticAnalyzes Runs
}

// Runs counts one kind of maintenance.
type Runs struct {
	Count int64
	Last  time.Time
}

func count(manual, automatic *Runs, isAutomatic bool) {
	if isAutomatic {
		manual = automatic
	}
	*manual = Runs{manual.Count + 1, time.Now()}
}

func (r *Relation) update(change func(*Upkeep)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.upkeep)
}

// Vacuumed counts a vacuum that has finished.
func (r *Relation) Vacuumed(automatic bool) {
	r.update(func(u *Upkeep) {
		count(&u.Vacuums, &u.AutomaticVacuums, automatic)
		u.InsertedSinceVacuum, u.Growth = 0, 0
	})
}

// Analyzed counts an analysis, of every column or only of some.
func (r *Relation) Analyzed(automatic, everyColumn bool) {
	r.update(func(u *Upkeep) {
		count(&u.Analyzes, &u.AutomaticAnalyzes, automatic)
		if u.Growth = 0; everyColumn {
			u.ChangedSinceAnalyze = 0
		}
	})
}

func (r *Relation) reset() {
	r.update(func(u *Upkeep) { *u = Upkeep{Growth: u.Growth} })
	for i := range r.stripes {
		r.stripes[i].reset()
	}
}
