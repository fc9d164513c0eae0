package storage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

var counting = Step{Increment: 1, Min: 1, Max: math.MaxInt64}

func (f *fixture) newSequence(start int64, p Persistence) (id RelID) {
	f.commit(func(tx *Tx) {
		var err error
		id, err = tx.CreateSequence(SequenceState{Last: start}, p)
		f.ok(err)
	})
	return id
}

// next takes a value in a transaction that never commits.
func (f *fixture) next(id RelID) int64 {
	value, _, err := f.Sequence(id).Draw(f.NewTx(), counting, 1)
	f.ok(err)
	return value
}

func TestSequenceNeverRepeats(t *testing.T) {
	f, random := open(t, vfs.NewMemory()), rand.New(rand.NewPCG(1, 0))
	id, last, exact := f.newSequence(1, Logged), int64(0), true
	for range 60 {
		for range random.IntN(1 << random.IntN(10)) {
			value := f.next(id)
			if value <= last || value > last+maxAhead+1 || exact && value != last+1 {
				t.Fatalf("%d follows %d", value, last)
			}
			last, exact = value, true
		}
		switch random.IntN(4) {
		case 0:
			f.ok(f.Checkpoint())
		case 1:
			f.ok(f.Close())
			f = f.crash()
		case 2:
			f, exact = open(t, f.fs.Crash(random)), false
		default:
			if value := f.fork().next(id); exact && value != last+1 {
				t.Fatalf("in a fork %d follows %d", value, last)
			}
		}
	}
}

func TestSequenceKeepsToItsLimits(t *testing.T) {
	for _, c := range []struct {
		step Step
		want []int64
	}{
		{Step{Increment: 2, Min: 1, Max: 6}, []int64{3, 5}},
		{Step{Increment: 2, Min: 1, Max: 6, Cycle: true}, []int64{3, 5, 1, 3}},
		{Step{Increment: -3, Min: -1, Max: 6, Cycle: true}, []int64{3, 0, 6, 3}},
		{Step{Increment: math.MaxInt64, Min: math.MinInt64, Max: math.MaxInt64}, []int64{3}},
		{Step{Increment: math.MinInt64, Min: math.MinInt64, Max: math.MaxInt64}, []int64{3, math.MinInt64 + 3}},
	} {
		f := open(t, vfs.NewMemory())
		s := f.Sequence(f.newSequence(3, Logged))
		var got []int64
		for _, wanted := range []int64{3, 1, 1} {
			first, count, err := s.Draw(f.NewTx(), c.step, wanted)
			f.ok(err)
			for i := range count {
				got = append(got, first+i*c.step.Increment)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v gives %v", c.step, got)
		}
	}
}

func TestSetSurvivesACrash(t *testing.T) {
	f := open(t, vfs.NewMemory())
	id := f.newSequence(100, Logged)
	f.next(id)
	f.ok(f.Sequence(id).Set(f.NewTx(), SequenceState{Last: 5}))
	if value := f.crash().next(id); value != 5 {
		t.Errorf("got %d", value)
	}
}

func TestRunOfValuesIsNotRepeated(t *testing.T) {
	for _, wanted := range []int64{minAhead - 1, minAhead, minAhead + 1, 3 * maxAhead} {
		f := open(t, vfs.NewMemory())
		id := f.newSequence(1, Logged)
		f.next(id)
		first, count, err := f.Sequence(id).Draw(f.NewTx(), counting, wanted)
		if f.ok(err); first != 2 || count != wanted {
			t.Errorf("wanted %d, got %d from %d", wanted, count, first)
		}
		if value := f.crash().next(id); value < first+count {
			t.Errorf("%d came again after a crash", value)
		}
	}
}
