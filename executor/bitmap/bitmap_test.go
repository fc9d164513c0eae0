package bitmap

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage"
)

func TestSetsLoseNoRowAndAdmitToEveryOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var sets [2]Set
	for range 500 {
		var added [2][]storage.RowID
		for i := range sets {
			for range r.IntN(60) {
				added[i] = append(added[i], storage.MakeRowID(r.IntN(12), r.Int32N(8)*290))
			}
			sets[i].Reset(r.IntN(16) * pageBytes)
			sets[i].Add(added[i])
		}
		s, want := &sets[0], slices.Concat(added[:]...)
		if r.IntN(2) == 0 {
			s.Unite(&sets[1])
		} else {
			s.Intersect(&sets[1])
			want = slices.DeleteFunc(added[0], func(row storage.RowID) bool { return !slices.Contains(added[1], row) })
		}
		var got []storage.RowID
		for i := range s.Sort() {
			number, rows, isLossy := s.Block(i, got)
			if got = rows; isLossy {
				want = slices.DeleteFunc(want, func(row storage.RowID) bool { return row>>16 == storage.RowID(number) })
			}
		}
		if s.Inexact {
			got = slices.DeleteFunc(got, func(row storage.RowID) bool { return !slices.Contains(want, row) })
		}
		if slices.Sort(want); !slices.Equal(got, slices.Compact(want)) || len(s.pages) > s.maxPages {
			t.Fatalf("got %v in %d pages, want %v", got, len(s.pages), want)
		}
	}
}
