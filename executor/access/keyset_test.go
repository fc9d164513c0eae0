package access

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func TestKeySetSortsByKeyThenRow(t *testing.T) {
	type pair struct {
		key []byte
		row storage.RowID
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		s, spread := newKeySet(round%5), int64(1)<<random.IntN(63)
		var want []pair
		for block := range s.blocks {
			for slot := int32(0); slot < types.BatchSize; slot += 1 + random.Int32N(3) {
				var key []byte
				if round%2 == 1 {
					key = types.AppendValueKey(key, types.Text, types.StringValue(strings.Repeat("ab", random.IntN(round))), types.Order{})
				}
				key = types.AppendValueKey(key, types.Int8, types.IntValue(random.Int64N(spread)-spread/3), types.Order{})
				want = append(want, pair{key, storage.MakeRowID(block, slot)})
				s.blocks[block].add(key, storage.MakeRowID(block, slot), false)
			}
		}
		slices.SortStableFunc(want, func(a, b pair) int { return bytes.Compare(a.key, b.key) })
		if err := s.sort(t.Context(), 1+round%3); err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(s.entries, want, func(e keysort.Entry, p pair) bool {
			return entry(e).row() == p.row && bytes.Equal(s.key(entry(e), new([keysort.PrefixSize]byte)), p.key)
		}) {
			t.Fatalf("round %d: %d entries are out of order", round, len(want))
		}
	}
}
