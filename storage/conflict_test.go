package storage

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// add is READ COMMITTED's "balance = balance + delta". It returns the new balance, and how often
// it had to try again.
func (f *fixture) add(tx *Tx, snap *Snapshot, id RowID, delta int64) (balance int64, retries int, err error) {
	for ; ; retries++ {
		r, found := f.fetch(snap, id)
		if !found {
			return 0, retries, errors.New("the row is gone")
		}
		r.balance.Int += delta
		stop, err := f.tryUpdate(tx, snap, id, r)
		if stop.Kind != Updated {
			return r.balance.Int, retries, err
		}
		newer := tx.Snapshot()
		id, snap = stop.Row, &newer
	}
}

func TestSecondWriterWaits(t *testing.T) {
	commit := func(tx *Tx) error { return tx.Commit(true, nil) }
	update := func(f *fixture, tx *Tx) { f.update(tx, 0, account(1, 1)) }
	for name, c := range map[string]struct {
		first func(f *fixture, tx *Tx)
		end   func(tx *Tx) error
		want  Conflict
	}{
		"update":    {update, commit, Conflict{Updated, 0}},
		"rollback":  {update, (*Tx).Rollback, Conflict{}},
		"savepoint": {update, func(tx *Tx) error { return tx.RollbackTo(Savepoint{}) }, Conflict{}},
		"delete":    {func(f *fixture, tx *Tx) { f.delete(tx, 0) }, commit, Conflict{Deleted, 0}},
		"two moves": {func(f *fixture, tx *Tx) { f.move(tx, f.move(tx, 0, account(2, 0)), account(3, 0)) }, commit, Conflict{Updated, 2}},
		"move, delete": {
			func(f *fixture, tx *Tx) { f.delete(tx, f.move(tx, 0, account(2, 0))) }, commit, Conflict{Deleted, 1},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := open(t, nil)
			f.seed(account(1, 0))
			first, second, result := f.NewTx(), f.NewTx(), make(chan Conflict, 1)
			c.first(f, first)
			go func() {
				stop, err := f.tryUpdate(second, statement(second), 0, account(1, 2))
				f.ok(err)
				result <- stop
			}()
			if synctest.Wait(); len(result) > 0 {
				t.Fatalf("%s: the second writer did not wait", name)
			}
			f.ok(c.end(first))
			if got := <-result; got != c.want {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
			}
		})
	}
}

func TestWritersOfARowTakeTurnsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, nil)
		id, first := f.seed(account(1, 0))[0], f.NewTx()
		f.update(first, id, account(1, 0))
		var writers sync.WaitGroup
		turn := func(n int64) {
			f.commit(func(tx *Tx) {
				if balance, retries, err := f.add(tx, statement(tx), id, 1); balance != n || retries > 1 || err != nil {
					t.Errorf("writer %d had turn %d after %d retries: %v", n, balance, retries, err)
				}
			})
		}
		for n := range int64(50) {
			writers.Go(func() { turn(n + 1) })
			synctest.Wait()
		}
		f.ok(first.Commit(true, nil))
		turn(51) // arrives while the row is not locked
		writers.Wait()
	})
}

func TestDeadlockOnRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, nil)
		ids, txs := f.seed(accounts(2)...), []*Tx{f.NewTx(), f.NewTx()}
		errs := make(chan error)
		for i, tx := range txs {
			f.update(tx, ids[i], account(0, 1))
		}
		for i, tx := range txs {
			go func() {
				_, _, err := f.add(tx, statement(tx), ids[1-i], 1)
				errs <- errors.Join(err, tx.Rollback())
			}()
		}
		results := []error{<-errs, <-errs}
		if f.wantCode(errors.Join(results...), pgerr.TRDeadlockDetected); !slices.Contains(results, nil) {
			t.Error("both transactions failed")
		}
	})
}

type minuteOfPatience struct{ lock.Session }

func (minuteOfPatience) Patience() lock.Patience {
	return lock.Patience{Timeout: time.Minute, DeadlockTimeout: time.Second}
}

func TestWaitEndsOnCancelOrTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, nil)
		id, second := f.seed(account(1, 0))[0], f.NewTx()
		f.update(f.NewTx(), id, account(1, 1))
		second.Attach(lock.Process{Session: minuteOfPatience{}})
		_, _, err := f.add(second, statement(second), id, 1)
		f.wantCode(err, pgerr.LockNotAvailable)
		ctx, cancel := context.WithTimeoutCause(f.ctx, time.Second, pgerr.New(pgerr.QueryCanceled, "canceled"))
		defer cancel()
		_, _, err = f.table.Delete(ctx, second, statement(second), []RowID{id}, types.All(1))
		if f.wantCode(err, pgerr.QueryCanceled); f.table.queued.Load() != 0 {
			t.Error("the queue is not empty")
		}
	})
}

func TestUniqueInsertWaitsForTheKeysWriter(t *testing.T) {
	for _, c := range []struct{ deletes, commits, duplicate bool }{{false, true, true}, {false, false, false}, {true, true, false}, {true, false, true}} {
		synctest.Test(t, func(t *testing.T) {
			f := open(t, nil)
			first, second, result := f.NewTx(), f.NewTx(), make(chan bool, 1)
			if c.deletes {
				f.delete(first, f.seed(account(1, 0))...)
			} else {
				f.insert(first, account(1, 0))
			}
			go func() {
				duplicate, err := f.index.Insert(f.ctx, second, Entry{Key: keyOf(1), Row: 99}, f.table)
				f.ok(err)
				result <- duplicate
			}()
			if synctest.Wait(); len(result) > 0 {
				t.Fatalf("%+v: did not wait", c)
			}
			if c.commits {
				f.ok(first.Commit(true, nil))
			}
			if f.ok(first.Rollback()); <-result != c.duplicate {
				t.Errorf("%+v: wrong answer", c)
			}
		})
	}
}

// transfer moves money between two accounts, found by key, and now and then moves a row.
func (f *fixture) transfer(tx *Tx, random *rand.Rand, keys int64) error {
	for _, delta := range []int64{5, -5} {
		key, snap := random.Int64N(keys), statement(tx)
		for id, r := range f.scanIndex(snap) {
			if r.key != key {
				continue
			}
			if _, _, err := f.add(tx, snap, id, delta); err != nil {
				return err
			}
		}
		if random.IntN(4) == 0 {
			for id, r := range f.scan(statement(tx)) {
				if r.key == key {
					f.move(tx, id, r)
				}
			}
		}
	}
	return nil
}

func (f *fixture) wantBalanced(keys int) {
	f.commit(func(tx *Tx) {
		snap := statement(tx)
		rows, sum := f.scan(snap), int64(0)
		for _, r := range rows {
			sum += r.balance.Int
		}
		if f.wantRows(snap, rows); sum != 0 || len(rows) != keys {
			f.Errorf("%d rows sum to %d", len(rows), sum)
		}
	})
}

func TestConcurrentTransfersStayBalanced(t *testing.T) {
	const keys = 8
	fs := vfs.NewMemory()
	options := optionsFor(fs)
	options.MaxLogSize, options.CacheSize, options.DeadlockTimeout = 4000, 1, time.Millisecond
	f := openWith(t, fs, options)
	f.seed(accounts(keys)...)
	var clients sync.WaitGroup
	for seed := range uint64(6) {
		clients.Go(func() {
			tx, random := f.NewTx(), rand.New(rand.NewPCG(seed, 0))
			for range 80 {
				if err := f.transfer(tx, random, keys); err != nil {
					f.wantCode(err, pgerr.TRDeadlockDetected)
				} else if random.IntN(8) != 0 {
					f.ok(tx.Commit(random.IntN(2) == 0, nil))
				}
				switch f.ok(tx.Rollback()); random.IntN(30) {
				case 0:
					open(t, fs.Crash(random)).wantBalanced(keys)
				case 4:
					f.fork().wantBalanced(keys)
				case 1, 2, 3:
					f.vacuum()
				default:
					f.wantBalanced(keys)
				}
			}
		})
	}
	clients.Wait()
}
