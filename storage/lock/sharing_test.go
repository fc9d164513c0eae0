package lock

import "testing"

func TestARollbackSparesOnlyTheLocksOfWorkers(t *testing.T) {
	table := func(n uint64) Tag { return Tag{Kind: Relation, A: n} }
	scenario(t, func(t *testing.T, leader, worker, other *Owner) {
		leader.TryAcquire(table(9), AccessShare)
		leader.Share()
		mark := leader.Mark()
		leader.TryAcquire(table(1), AccessExclusive)
		leader.TryAcquire(table(2), Share)
		for tag, mode := range map[Tag]Mode{table(2): Share, table(3): AccessShare} {
			if err := leader.AcquireFor(t.Context(), worker, tag, mode); err != nil {
				t.Fatal(err)
			}
		}
		leader.TryAcquire(table(4), RowExclusive)
		leader.ReleaseTo(mark)
		for n, free := range map[uint64]bool{1: true, 2: false, 3: false, 4: true, 9: false} {
			if other.TryAcquire(table(n), AccessExclusive) != free {
				t.Errorf("table %d: free should be %v", n, free)
			}
		}
		leader.Unshare()
		leader.ReleaseTo(mark)
		if !other.TryAcquire(table(2), AccessExclusive) || !other.TryAcquire(table(3), AccessExclusive) {
			t.Error("the locks of workers outlast them")
		}
	})
}
