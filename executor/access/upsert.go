package access

import (
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Upserter does the part of INSERT ... ON CONFLICT that needs no expression of the statement: it
// inserts the rows whose keys are free, and finds and locks the rivals of the others.
//
// It takes a batch in order, in runs of rows that all go one way. It waits only before a run, so
// never with a row inserted that it may have to take back. A run of new rows is inserted under a
// savepoint, and tried again if another transaction has taken one of its keys in the meantime.
type Upserter struct {
	// RepeatableRead makes it an error to meet a rival that the statement's snapshot does not see.
	RepeatableRead bool

	arbiters []*keyer // of proposed
	updates  bool
	mode     storage.RowLockMode
	proposed *Writer // has the batch in hand, and writes nothing
	inserter *Writer
	routed   *routedUpsert // of a partitioned table

	intercepted bool // triggers have had the row in hand

	next, good int    // rows of the batch: the first that is left, and the first that is faulty
	fault      *fault // of that one
	longest    int    // that a run of rivals may be
	venture    int    // the most rows to insert at once, which a lost race lowers

	step      Step
	cursor    storage.Cursor
	arena     types.Arena
	keys      []string          // of the row in hand, by arbiter; empty if it can have no rival
	runKeys   []map[string]bool // of the new rows of the run, by arbiter
	runRivals map[storage.RowID]bool
}

// Step is a run of proposed rows that were inserted, or whose rivals were locked.
type Step struct {
	Inserted bool
	// Proposed has the columns of the batch, of which Rows are in the run.
	Proposed []*types.Vector
	Rows     types.Selection
	// Places has for each of Rows where it now is, or where its rival is.
	Places []storage.RowID
	// Snapshot sees the newest versions of the rivals.
	Snapshot storage.Snapshot
	// For a partitioned table, Homes has the partition for each of Rows, and Tables its OID. They are all one.
	Homes  []*catalog.Relation
	Tables *types.Vector
}

// errLostRace ends the insertion of a run, one of whose keys is no longer certain to be free.
var errLostRace = errors.New("access: a speculative insertion met a rival")

// NewUpserter returns an Upserter. With singly it gives one rival at a time.
func NewUpserter(dest *query.Destination, clause *query.OnConflict, singly bool) *Upserter {
	if dest.Relation.Partitioning != nil {
		return &Upserter{proposed: NewWriter(dest), routed: &routedUpsert{clause: clause, singly: singly, leaves: map[types.OID]leafUpserter{}}}
	}
	u := &Upserter{
		updates: clause.Updates(), proposed: NewWriter(dest),
		inserter: newSpeculator(dest, clause.Arbiters), longest: types.BatchSize,
		keys: make([]string, len(clause.Arbiters)), runRivals: map[storage.RowID]bool{},
	}
	u.mode = u.proposed.UpdateLockMode(clause.Assigned())
	for _, index := range clause.Arbiters {
		k := newKeyer(dest.Table, index)
		u.arbiters, u.runKeys = append(u.arbiters, k), append(u.runKeys, map[string]bool{})
		// An update of a key can change which rivals the next rows have.
		if singly || mayRekey(clause, k) {
			u.longest = 1
		}
	}
	return u
}

// mayRekey reports whether DO UPDATE may change a rival's key in an arbiter. SET id = EXCLUDED.id does not.
func mayRekey(clause *query.OnConflict, arbiter *keyer) bool {
	return slices.ContainsFunc(clause.Set, func(a query.Assignment) bool {
		if !arbiter.index.Index.Plain() {
			return slices.Contains(arbiter.inputs, a.Column)
		}
		column, plain := a.Value.(*expr.Column)
		return slices.Contains(keyColumns(arbiter.index), a.Column) && (!plain || column.ID != clause.Excluded[a.Column])
	})
}

// newSpeculator returns a writer for rows that have passed their checks. It tries the arbiters first,
// or else two upserts of one row could meet in another unique index, where that is an error.
func newSpeculator(dest *query.Destination, arbiters []*catalog.Relation) *Writer {
	reordered, table := *dest, *dest.Table
	others := slices.DeleteFunc(slices.Clone(dest.Indexes), func(index *catalog.Relation) bool { return slices.Contains(arbiters, index) })
	reordered.Table, reordered.Checks, table.Indexes = &table, nil, slices.Concat(arbiters, others)
	reordered.Generated = nil
	w := NewWriter(&reordered)
	w.arbiters, w.firing.preceded = len(arbiters), true
	return w
}

// Propose takes in hand the selected rows, which have a value for each of the table's columns and
// must stay as they are until Next has ended.
func (u *Upserter) Propose(c *Context, columns []*types.Vector, sel types.Selection) error {
	w := u.proposed
	columns, sel, err := u.precede(c, columns, sel)
	if u.intercepted && columns == nil {
		return err
	}
	if err := w.generate(c, columns, sel); err != nil {
		return err
	}
	w.take(w.all, columns, sel)
	if u.routed != nil {
		return u.proposeRouted(c, len(sel))
	}
	u.good, u.fault = w.checkRows(c, w.all, len(sel))
	u.next, u.venture, u.step.Proposed = 0, types.BatchSize, w.row
	for _, k := range u.arbiters {
		if err := w.expandKeys(c, k.inputs, u.good); err != nil {
			return err
		}
	}
	for _, k := range u.arbiters {
		k.take(c.Env, w.keyRow, types.All(u.good))
	}
	return nil
}

// Next deals with some more of the rows, and returns nil after the last. The rows that DO NOTHING
// drops are in no step. The caller updates a step's rivals before it asks for the next.
func (u *Upserter) Next(c *Context) (*Step, error) {
	if u.routed != nil {
		return u.nextRouted(c)
	}
	for u.next < u.good {
		if err := c.Env.Interrupted(); err != nil {
			return nil, err
		}
		if err := u.attempt(c); err != nil {
			return nil, err
		}
		if len(u.step.Rows) > 0 {
			return &u.step, nil
		}
	}
	if u.fault != nil {
		return nil, u.proposed.describe(c, u.fault, int32(u.good))
	}
	return nil, nil
}

// attempt makes a step, which has no rows if it only waited, skipped rows or lost a race.
func (u *Upserter) attempt(c *Context) error {
	s := &u.step
	// The snapshot comes before the search, so that a lock taken with it fails on any later commit.
	s.Rows, s.Places, s.Snapshot = s.Rows[:0], s.Places[:0], c.Tx.Snapshot()
	rival, err := u.findRival(c, u.next)
	switch {
	case err != nil:
		return err
	case rival.State == storage.RivalWritten && u.updates:
		// The row's queue is fairer than a race of all who wait for its writer.
		_, _, err := u.lock(c, append(s.Places, rival.Row))
		return err
	case rival.InDoubt():
		return rival.Await(c.Env.Context, c.Tx)
	case rival.State == storage.NoRival || !u.updates && u.settles(&rival):
		return u.insertRun(c, rival)
	case u.settles(&rival):
		return u.lockRun(c, rival)
	case rival.State == storage.RivalOwn:
		return pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
			WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	return ErrConcurrent("update")
}

// settles reports whether a rival calls for the statement's action, with no wait and no error.
func (u *Upserter) settles(rival *storage.Rival) bool {
	return rival.State == storage.RivalSeen || rival.State == storage.RivalUnseen && !u.RepeatableRead ||
		rival.State == storage.RivalOwn && !u.updates
}

// findRival returns a row's rival in the first arbiter that has one. If none has, it leaves the row's keys.
func (u *Upserter) findRival(c *Context, row int) (rival storage.Rival, err error) {
	w := u.proposed
	for i, k := range u.arbiters {
		u.keys[i] = ""
		if covered, err := k.covers(c.Env, int32(row)); err != nil {
			return rival, err
		} else if !covered {
			continue
		}
		e, unique := k.entry(int32(row), 0)
		key := e.UniquePart()
		if k.index.Index.Hollow() && e.Key != nil {
			if rival, err = k.findConflict(c, &c.Snapshot, key, nowhere); err != nil || rival.State != storage.NoRival {
				return rival, err
			}
		}
		if !unique || len(key) > storage.MaxKeySize {
			continue
		}
		rival, err = c.Database.Index(k.index.Storage).FindRival(c.Tx, &c.Snapshot, w.table(c), key, &u.cursor)
		if err != nil || rival.State != storage.NoRival {
			return rival, err
		}
		if u.good > 1 {
			u.keys[i] = u.arena.Keep(append(u.arena.Buffer(len(key)), key...))
		}
	}
	return rival, nil
}

// claimKeys adds the keys in hand to the run's, unless it has one of them.
func (u *Upserter) claimKeys() bool {
	for i, key := range u.keys {
		if u.runKeys[i][key] {
			return false
		}
	}
	for i, key := range u.keys {
		if key != "" {
			u.runKeys[i][key] = true
		}
	}
	return true
}

// insertRun inserts the new rows up to the first that DO NOTHING cannot simply drop. The rival is the first row's.
func (u *Upserter) insertRun(c *Context, rival storage.Rival) (err error) {
	s, end := &u.step, u.next
	for i := range u.runKeys {
		u.runKeys[i] = emptied(u.runKeys[i])
	}
	for {
		if rival.State == storage.NoRival && u.claimKeys() {
			s.Rows = append(s.Rows, int32(end))
		} else if u.updates || rival.State != storage.NoRival && !u.settles(&rival) {
			break
		}
		if end++; end == u.good || len(s.Rows) == u.venture {
			break
		}
		if rival, err = u.findRival(c, end); err != nil {
			return err
		}
	}
	switch err := u.speculate(c); {
	case errors.Is(err, errLostRace):
		s.Rows, u.venture = s.Rows[:0], 1
	case err != nil:
		return err
	default:
		s.Inserted, s.Places = true, append(s.Places, u.inserter.ids...)
		u.next, u.venture = end, min(2*u.venture, types.BatchSize)
	}
	return nil
}

// emptied is for a set that is used again and again. Clearing one takes as long as it was ever large.
func emptied[K comparable](set map[K]bool) map[K]bool {
	const small = 8
	if len(set) > small {
		return map[K]bool{}
	}
	clear(set)
	return set
}

// speculate inserts the step's rows, or leaves no trace of them but their dead slots.
func (u *Upserter) speculate(c *Context) error {
	if len(u.step.Rows) == 0 {
		return nil
	}
	before := c.Tx.Speculate()
	defer c.Tx.Release(before)
	err := u.inserter.Insert(c, u.step.Proposed, u.step.Rows)
	if errors.Is(err, errLostRace) {
		u.inserter.count(c, activity.Writes{Deleted: int64(len(u.inserter.ids))}) // as in PostgreSQL
		if err := c.Tx.RollbackTo(before); err != nil {
			return err
		}
	}
	return err
}

// lockRun locks the rivals of the next rows for as long as each has one of its own, beginning with the given one.
func (u *Upserter) lockRun(c *Context, rival storage.Rival) (err error) {
	s := &u.step
	u.runRivals = emptied(u.runRivals)
	for end := u.next; u.settles(&rival) && !u.runRivals[rival.Row]; {
		s.Places, u.runRivals[rival.Row] = append(s.Places, rival.Row), true
		if end++; end == u.good || len(s.Places) == u.longest {
			break
		}
		if rival, err = u.findRival(c, end); err != nil {
			return err
		}
	}
	done, stop, err := u.lock(c, s.Places)
	switch {
	case err != nil:
		return err
	case stop.Kind == storage.Deleted && u.RepeatableRead:
		return ErrConcurrent("delete")
	case u.RepeatableRead:
		s.Snapshot = c.Snapshot // It sees the same versions, and a serializable transaction's reads count.
	}
	s.Inserted, s.Rows, s.Places = false, append(s.Rows, types.All(u.next + done)[u.next:]...), s.Places[:done]
	u.next += done
	return nil
}

func (u *Upserter) lock(c *Context, rivals []storage.RowID) (done int, stop storage.Conflict, err error) {
	return u.proposed.table(c).Lock(c.Env.Context, c.Tx, &u.step.Snapshot, rivals, types.All(len(rivals)), u.mode, true)
}
