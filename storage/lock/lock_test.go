package lock

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

var tableA, tableB = Tag{Kind: Relation, A: 1}, Tag{Kind: Relation, A: 2}

// ask requests a lock and returns, once it is granted or waits, where the answer will be.
func ask(ctx context.Context, o *Owner, tag Tag, mode Mode) chan error {
	answer := make(chan error, 1)
	go func() { answer <- o.Acquire(ctx, tag, mode) }()
	synctest.Wait()
	return answer
}

func granted(answer chan error) bool {
	synctest.Wait()
	return len(answer) > 0 && <-answer == nil
}

func scenario(t *testing.T, run func(t *testing.T, a, b, c *Owner)) {
	synctest.Test(t, func(t *testing.T) {
		m := NewManager(time.Second)
		owners := []*Owner{m.NewOwner(), m.NewOwner(), m.NewOwner()}
		run(t, owners[0], owners[1], owners[2])
		for _, o := range owners {
			o.ReleaseTo(Mark{})
		}
		if len(m.locks) > 0 || m.strongCount(tableA).Load() != 0 {
			t.Error("locks are left")
		}
	})
}

func TestConflicts(t *testing.T) {
	// The table of conflicting lock modes in PostgreSQL's manual.
	table := []string{"       X", "      XX", "    XXXX", "   XXXXX", "  XX XXX", "  XXXXXX", " XXXXXXX", "XXXXXXXX"}
	for held := AccessShare; held <= AccessExclusive; held++ {
		for wanted := AccessShare; wanted <= AccessExclusive; wanted++ {
			scenario(t, func(t *testing.T, a, b, _ *Owner) {
				ask(t.Context(), a, tableA, held)
				answer := ask(t.Context(), b, tableA, wanted)
				waits := len(answer) == 0
				if a.ReleaseTo(Mark{}); waits != (table[held-1][wanted-1] == 'X') || !granted(answer) {
					t.Errorf("%v after %v: waits %v", wanted, held, waits)
				}
			})
		}
	}
}

func TestQueueIsFairButLetsHoldersPass(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *Owner) {
		ctx, cancel := context.WithCancelCause(t.Context())
		ask(t.Context(), a, tableA, AccessShare)
		strong, weak := ask(ctx, b, tableA, AccessExclusive), ask(t.Context(), c, tableA, AccessShare)
		if granted(weak) || !granted(ask(t.Context(), a, tableA, RowExclusive)) {
			t.Error("a newcomer passed the queue, or a holder did not")
		}
		cause := errors.New("cause")
		if cancel(cause); !errors.Is(<-strong, cause) || !granted(weak) {
			t.Error("cancelling the head of the queue did not free the rest")
		}
	})
}

func TestReleaseToKeepsEarlierLocks(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *Owner) {
		ask(t.Context(), a, tableA, RowExclusive)
		mark := a.Mark()
		ask(t.Context(), a, tableA, RowExclusive)
		ask(t.Context(), a, tableB, AccessExclusive)
		first, second := ask(t.Context(), b, tableA, Share), ask(t.Context(), c, tableB, Share)
		if a.ReleaseTo(mark); granted(first) || !granted(second) {
			t.Error("the wrong locks went")
		}
		a.ReleaseTo(Mark{})
		if err := <-first; err != nil {
			t.Error(err)
		}
	})
}

func TestUpgradeDeadlock(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, _ *Owner) {
		ask(t.Context(), a, tableA, AccessShare)
		ask(t.Context(), b, tableA, AccessShare)
		first := ask(t.Context(), a, tableA, AccessExclusive)
		time.Sleep(time.Hour)
		if err := b.Acquire(t.Context(), tableA, AccessExclusive); !pgerr.Is(err, pgerr.TRDeadlockDetected) {
			t.Errorf("got %v", err)
		}
		if b.ReleaseTo(Mark{}); !granted(first) {
			t.Error("the survivor still waits")
		}
	})
}

func TestCycleThroughAQueueIsReordered(t *testing.T) {
	scenario(t, func(t *testing.T, a, b, c *Owner) {
		ask(t.Context(), a, tableA, AccessShare)
		ask(t.Context(), c, tableB, AccessExclusive)
		forB := ask(t.Context(), b, tableA, AccessExclusive)
		forC := ask(t.Context(), c, tableA, AccessShare) // only behind b
		forA := ask(t.Context(), a, tableB, AccessShare)
		errC := <-forC
		c.ReleaseTo(Mark{})
		errA := <-forA
		a.ReleaseTo(Mark{})
		if err := errors.Join(errC, errA, <-forB); err != nil {
			t.Error(err)
		}
	})
}

func TestRandomOwnersNeverHoldConflictingLocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewManager(time.Second)
		var mu sync.Mutex
		held := map[*Owner][]request{}
		record := func(o *Owner, requests []request) {
			mu.Lock()
			defer mu.Unlock()
			held[o] = requests
			for other, theirs := range held {
				for _, x := range theirs {
					for _, y := range requests {
						if other != o && x.tag == y.tag && x.mode.conflicts()&y.mode.set() != 0 {
							t.Errorf("%v and %v are both held", x, y)
						}
					}
				}
			}
		}
		var group sync.WaitGroup
		for seed := range uint64(8) {
			group.Go(func() {
				o, random := m.NewOwner(), rand.New(rand.NewPCG(seed, 0))
				var mine []request
				for range 1000 {
					r := request{Tag{Kind: Relation, A: random.Uint64N(6)}, Mode(1 + random.IntN(1+random.IntN(8)))}
					if o.Acquire(t.Context(), r.tag, r.mode) == nil && random.IntN(10) != 0 {
						mine = append(mine, r)
						record(o, mine)
						time.Sleep(time.Duration(random.IntN(2)))
					} else {
						mine = nil
						record(o, nil)
						o.ReleaseTo(Mark{})
					}
				}
				record(o, nil)
				o.ReleaseTo(Mark{})
			})
		}
		if group.Wait(); len(m.locks) > 0 {
			t.Error("locks are left")
		}
	})
}
