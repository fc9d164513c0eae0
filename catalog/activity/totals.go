package activity

import (
	"time"

	"github.com/pgcalf/pgcalf/types"
)

// Counter is a column of pg_stat_database.
type Counter uint8

// The counters. Times are in nanoseconds.
const (
	Commits Counter = iota
	Rollbacks
	Deadlocks
	ActiveTime
	IdleInTransactionTime
	sessionCounters // Those above are published by each session.
)

// The other counters.
const (
	SessionTime Counter = sessionCounters + iota
	Sessions
	SessionsFatal
	SessionsKilled
	RowsReturned
	RowsFetched
	RowsInserted
	RowsUpdated
	RowsDeleted
	// Of a standby's sessions with replay.
	LockConflicts
	SnapshotConflicts
	DeadlockConflicts
	counters
)

// SessionCounts is what one session has done. It counts by itself, so that sessions share no memory for this.
type SessionCounts [sessionCounters]int64

// Totals is what has been done in a database.
type Totals [counters]int64

// Milliseconds returns a counter of time.
func (t *Totals) Milliseconds(c Counter) float64 { return milliseconds(time.Duration(t[c])) }

func (t *Totals) addSession(p *Process) {
	for c, n := range p.Status().Counts {
		t[c] += n
	}
	t[Sessions]++
	t[SessionTime] += int64(time.Since(p.Started))
}

func (t *Totals) addRelation(r *Relation) {
	for i := range r.stripes {
		scans := r.stripes[i].load()
		t[RowsReturned] += scans.Read
		t[RowsFetched] += scans.Fetched
	}
	r.update(func(u *Upkeep) {
		t[RowsInserted] += u.Inserted
		t[RowsUpdated] += u.Updated()
		t[RowsDeleted] += u.Deleted
	})
}

// EndSession takes a session off its list and keeps its counts, with one more for each of also.
func (d *Database) EndSession(p *Process, also ...Counter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.past.addSession(p)
	for _, c := range also {
		d.past[c]++
	}
	p.Leave()
}

// Count adds one to a counter that no session keeps.
func (d *Database) Count(c Counter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.past[c]++
}

// Totals returns the counts since they were reset, when that was if ever, and how many sessions there are now.
func (d *Database) Totals(oid types.OID, processes *Processes) (totals Totals, reset time.Time, sessions int) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	totals = d.past
	for _, r := range d.relations {
		totals.addRelation(r)
	}
	sessions = totals.addSessions(oid, processes)
	return totals, d.reset, sessions
}

func (t *Totals) addSessions(oid types.OID, processes *Processes) (sessions int) {
	for _, p := range processes.All() {
		if p.Database == oid && p.Kind == ClientBackend {
			t.addSession(p)
			sessions++
		}
	}
	return sessions
}

// ResetAll makes every count zero.
func (d *Database) ResetAll(oid types.OID, processes *Processes) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.relations {
		r.reset()
	}
	var open Totals
	open.addSessions(oid, processes)
	for c, n := range open {
		d.past[c] = -n
	}
	d.reset = time.Now()
}
