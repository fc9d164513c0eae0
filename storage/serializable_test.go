package storage

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/ssi"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

const historyKeys = 48

var errMustRetry = errors.New("a concurrent change was in the way")

// attempt is a transaction of a random history. Its sets of keys have a bit for each.
type attempt struct {
	*fixture
	tx          *Tx
	random      *rand.Rand
	snap        Snapshot
	writer      *txn.Writer
	read, wrote uint64
}

func keysFrom(from, to int64) uint64 { return 1<<to - 1<<from }

func (a *attempt) command() *Snapshot {
	runtime.Gosched()
	a.tx.NextCommand()
	return new(a.tx.Refresh(a.snap))
}

// first returns the first row in a range of keys, reading no further.
func (a *attempt) first(from, to int64, backward bool) (id RowID, found bool, err error) {
	snap, out := a.command(), types.NewVectors(1)
	var cursor Cursor
	for a.index.SeekFor(snap, &cursor, keyOf(from), keyOf(to), backward); ; {
		ids, _, err := cursor.Next(1, false)
		if err != nil {
			return 0, false, err
		}
		if len(ids) == 0 {
			a.read |= keysFrom(from, to)
			return 0, false, nil
		}
		seen, err := a.table.Fetch(snap, ids, allColumns[:1], out, nil, nil)
		switch {
		case err != nil:
			return 0, false, err
		case len(seen) == 0:
			continue
		case backward:
			a.read |= keysFrom(out[0].Get(0).Int, to)
		default:
			a.read |= keysFrom(from, out[0].Get(0).Int+1)
		}
		return ids[0], true, nil
	}
}

func (a *attempt) scanTable() error {
	snap := a.command()
	var view View
	for block := range a.table.BeginScan(snap) {
		if err := a.table.Read(snap, block, nil, nil, &view); err != nil {
			return err
		}
	}
	a.read = keysFrom(0, historyKeys)
	return nil
}

func (a *attempt) indexRow(key int64, id RowID) error {
	a.wrote |= 1 << key
	duplicate, err := a.index.Insert(a.ctx, a.tx, Entry{Key: keyOf(key), Row: id}, a.table)
	if duplicate {
		return errMustRetry
	}
	return err
}

// change inserts a key if it is absent, and otherwise updates, deletes or moves its row.
func (a *attempt) change(key int64) error {
	id, found, err := a.first(key, key+1, false)
	if err != nil {
		return err
	}
	if !found {
		ids, err := a.table.Insert(a.tx, vectorsOf(account(key, 0)), types.All(1), nil)
		if err != nil {
			return err
		}
		return a.indexRow(key, ids[0])
	}
	var stop Conflict
	switch a.wrote |= 1 << key; a.random.IntN(3) {
	case 0:
		stop, err = a.tryUpdate(a.tx, a.command(), id, account(key, 1))
	case 1:
		_, stop, err = a.table.Delete(a.ctx, a.tx, a.command(), []RowID{id}, types.All(1))
	default:
		to := a.random.Int64N(historyKeys)
		if _, taken, err := a.first(to, to+1, false); taken || err != nil {
			return cmp.Or(err, errMustRetry)
		}
		if id, stop, err = a.table.Move(a.ctx, a.tx, a.command(), id, allColumns, vectorsOf(account(to, 0)), 0, true); err == nil && stop.Kind == NoConflict {
			err = a.indexRow(to, id)
		}
	}
	if stop.Kind != NoConflict {
		return errMustRetry
	}
	return err
}

func (a *attempt) step(readOnly bool) (err error) {
	switch kind, key := a.random.IntN(20), a.random.Int64N(historyKeys); {
	case kind == 0:
		return a.scanTable()
	case kind < 11 || readOnly:
		_, _, err = a.first(key, min(key+1+a.random.Int64N(6), historyKeys), kind%2 == 0)
		return err
	case kind < 18:
		return a.change(key)
	default: // Even a serialization failure is rolled back and ignored.
		point, wrote := a.tx.Savepoint(), a.wrote
		_ = a.change(key)
		a.wrote = wrote
		return a.tx.RollbackTo(point)
	}
}

func (a *attempt) run(serializable bool) (err error) {
	readOnly := a.random.IntN(4) == 0
	deferred := serializable && readOnly && a.random.IntN(8) == 0
	switch {
	case deferred:
		a.snap, err = a.tx.BeginDeferred(a.ctx)
	case serializable:
		a.snap = a.tx.BeginSerializable(readOnly)
	default:
		a.snap = a.tx.Snapshot()
	}
	for steps := 2 + a.random.IntN(4); steps > 0 && err == nil; steps-- {
		err = a.step(readOnly)
	}
	if err = cmp.Or(err, a.tx.CheckSerializable()); err != nil {
		if deferred {
			a.Errorf("a deferred transaction failed: %v", err)
		}
		return err
	}
	runtime.Gosched()
	a.writer = a.tx.self()
	if err := a.tx.Commit(false, nil); err != nil {
		a.Errorf("a prepared transaction failed: %v", err)
	}
	return nil
}

// precedes reports whether a must come before b in a serial order. Each has read what it wrote.
func (a *attempt) precedes(b *attempt) bool {
	return a != b && (a.read&b.wrote != 0 && !a.snap.Sees(b.writer, 0) || a.wrote&b.read != 0 && b.snap.Sees(a.writer, 0))
}

func hasCycle(history []*attempt) bool {
	const onPath, done = 1, 2
	state := map[*attempt]int{}
	var visit func(a *attempt) bool
	visit = func(a *attempt) bool {
		if state[a] != 0 {
			return state[a] == onPath
		}
		state[a] = onPath
		found := slices.ContainsFunc(history, func(b *attempt) bool { return a.precedes(b) && visit(b) })
		state[a] = done
		return found
	}
	return slices.ContainsFunc(history, visit)
}

func (f *fixture) randomHistory(seed uint64, serializable bool) (committed []*attempt) {
	var mu sync.Mutex
	var clients sync.WaitGroup
	for client := range uint64(6) {
		clients.Go(func() {
			tx, random := f.NewTx(), rand.New(rand.NewPCG(seed, client))
			for range 100 {
				a := &attempt{fixture: f, tx: tx, random: random}
				switch err := a.run(serializable); {
				case err == nil:
					mu.Lock()
					committed = append(committed, a)
					mu.Unlock()
				case !errors.Is(err, errMustRetry) && !pgerr.Is(err, pgerr.TRSerializationFailure) && !pgerr.Is(err, pgerr.TRDeadlockDetected):
					f.Error(err)
				}
				if err := tx.Rollback(); err != nil {
					f.Error(err)
				}
			}
		})
	}
	clients.Wait()
	return committed
}

func TestSerializableHistoriesHaveNoCycle(t *testing.T) {
	for name, limits := range map[string]ssi.Limits{
		"default": ssi.DefaultLimits(), "coarse": {Spans: 1, Readers: 1, Committed: 100}, "summarised": {Spans: 2},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(6) {
				f := open(t, nil)
				f.serializable = ssi.NewManager(limits)
				if history := f.randomHistory(seed, true); hasCycle(history) || len(history) < 50 {
					t.Fatalf("seed %d: %d committed; a cycle: %v", seed, len(history), hasCycle(history))
				}
			}
		})
	}
}

func TestSnapshotIsolationAloneHasCycles(t *testing.T) {
	for seed := range uint64(20) {
		if hasCycle(open(t, nil).randomHistory(seed, false)) {
			return
		}
	}
	t.Error("the histories are too tame to test anything")
}

func TestConflictWithAWriterWhoseUndoWasEvicted(t *testing.T) {
	f := open(t, vfs.NewMemory())
	ids := f.seed(account(1, 0), account(2, 0), account(3, 0))
	a, b := &attempt{fixture: f, tx: f.NewTx()}, &attempt{fixture: f, tx: f.NewTx()}
	a.snap, b.snap = a.tx.BeginSerializable(false), b.tx.BeginSerializable(false)
	f.fetch(a.command(), ids[1])
	f.noConflict(f.tryUpdate(b.tx, b.command(), ids[1], account(2, 1)))
	f.noConflict(f.tryUpdate(a.tx, a.command(), ids[0], account(1, 1)))
	f.ok(a.tx.Commit(false, nil))
	for i := range int64(3000) {
		f.commit(func(tx *Tx) { f.update(tx, ids[2], account(3, i)) })
	}
	_, err := f.table.Fetch(b.command(), ids[:1], nil, nil, nil, nil)
	f.wantCode(err, pgerr.TRSerializationFailure)
}
