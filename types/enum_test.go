package types

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRanksKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 63, 64, 65, 5000} {
		ranks := []string{""}
		for i := range n {
			ranks = append(ranks, SpreadRank(i, n))
		}
		for round := range 900 {
			place := []int{1, min(2, len(ranks)), len(ranks), 1 + random.IntN(len(ranks))}[round%4]
			high := ""
			if place < len(ranks) {
				high = ranks[place]
			}
			ranks = slices.Insert(ranks, place, RankBetween(ranks[place-1], high))
		}
		for i := 1; i < len(ranks); i++ {
			if ranks[i-1] >= ranks[i] {
				t.Fatalf("with %d labels, rank %q is not below %q", n, ranks[i-1], ranks[i])
			}
		}
	}
}
