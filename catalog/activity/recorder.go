package activity

import (
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Writes counts rows.
type Writes struct {
	Inserted, Deleted int64
	InPlace           int64 // updated where they were
	Moved             int64 // updated into another slot
	MovedAway         int64 // those of Moved whose slot is in another block
}

// Updated counts the rows that were updated in any way.
func (w Writes) Updated() int64 { return w.InPlace + w.Moved }

// Move counts a row that an update has moved.
func (w *Writes) Move(from, to storage.RowID) {
	fromBlock, _ := storage.SplitRowID(from)
	toBlock, _ := storage.SplitRowID(to)
	if w.Moved++; fromBlock != toBlock {
		w.MovedAway++
	}
}

func (w *Writes) add(other Writes) {
	w.Inserted += other.Inserted
	w.Deleted += other.Deleted
	w.InPlace += other.InPlace
	w.Moved += other.Moved
	w.MovedAway += other.MovedAway
}

// Recorder tallies the writes of one session's transactions.
type Recorder struct {
	*Database
	written func(table types.OID)

	mu      sync.Mutex // held by the session to change tallies, and by others to read them
	tallies []tally
	current map[storage.RelID]int // the places of the tallies since the last savepoint
}

type tally struct {
	Writes
	table     types.OID
	storage   storage.RelID
	truncated bool
}

// maxKeptTallies is how many tallies a transaction may leave room for, to the next.
const maxKeptTallies = 64

// NewRecorder returns a recorder that calls written for each table whose counts it has added to.
func (d *Database) NewRecorder(written func(table types.OID)) *Recorder {
	r := &Recorder{Database: d, written: written, current: map[storage.RelID]int{}}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recorders[r] = struct{}{}
	return r
}

// Close ends the recorder, between transactions.
func (r *Recorder) Close() {
	r.Database.mu.Lock()
	defer r.Database.mu.Unlock()
	delete(r.recorders, r)
}

// Wrote counts rows of a table.
func (r *Recorder) Wrote(table *catalog.Relation, rows Writes) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i, ok := r.current[table.Storage]
	if !ok {
		i, r.tallies = len(r.tallies), append(r.tallies, tally{table: table.OID, storage: table.Storage})
		r.current[table.Storage] = i
	}
	r.tallies[i].add(rows)
}

// Truncated notes that a table is about to get empty storage.
func (r *Recorder) Truncated(table types.OID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tallies = append(r.tallies, tally{table: table, truncated: true})
}

// Savepoint is a place in a transaction. The zero Savepoint is its start.
type Savepoint int

// Savepoint returns the current place.
func (r *Recorder) Savepoint() Savepoint {
	r.startAfresh()
	return Savepoint(len(r.tallies))
}

func (r *Recorder) startAfresh() {
	if len(r.current) > maxKeptTallies {
		r.current = map[storage.RelID]int{}
	}
	clear(r.current)
}

// Commit adds the tallies of a transaction that has committed.
func (r *Recorder) Commit() { r.settle(0, true) }

// RollbackTo adds the tallies since a savepoint, whose writes have been undone.
func (r *Recorder) RollbackTo(s Savepoint) { r.settle(s, false) }

func (r *Recorder) settle(from Savepoint, committed bool) {
	ended := r.tallies[from:]
	if len(ended) == 0 {
		return
	}
	r.startAfresh()
	r.mu.Lock()
	if r.tallies = r.tallies[:from]; from == 0 && cap(r.tallies) > maxKeptTallies {
		r.tallies = nil
	}
	r.mu.Unlock()
	for _, t := range ended {
		r.Relation(t.table).update(func(u *Upkeep) { u.settle(t, committed) })
		r.written(t.table)
	}
}

func (u *Upkeep) settle(t tally, committed bool) {
	u.add(t.Writes)
	u.InsertedSinceVacuum += t.Inserted
	if !committed {
		return
	}
	u.ChangedSinceAnalyze += t.Inserted + t.Updated() + t.Deleted
	if u.Growth += t.Inserted - t.Deleted; t.truncated {
		u.InsertedSinceVacuum, u.Growth = 0, 0
	}
}

// Uncommitted has the writes of open transactions, by the storage of their tables.
type Uncommitted map[storage.RelID]Writes

// Uncommitted returns the writes of the transactions that are open now.
func (d *Database) Uncommitted() Uncommitted {
	open := Uncommitted{}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for r := range d.recorders {
		r.mu.Lock()
		for _, t := range r.tallies {
			t.add(open[t.storage])
			open[t.storage] = t.Writes
		}
		r.mu.Unlock()
	}
	return open
}

// Rows counts a table's live and dead rows without the uncommitted writes, which storage includes.
func (u Uncommitted) Rows(database *storage.Database, id storage.RelID) (live, dead int64) {
	table := database.Table(id)
	if table == nil {
		return 0, 0
	}
	open := u[id]
	return max(table.LiveRows()-open.Inserted+open.Deleted, 0), max(table.DeadRows()-open.Deleted-open.Moved, 0)
}
