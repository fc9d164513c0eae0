package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

var kinds = []types.Kind{types.KindBool, types.KindInt16, types.KindInt32, types.KindInt64, types.KindBytes}

// A shape is some key columns, with how far apart their values lie.
type shape struct {
	kinds  []types.Kind
	spread int64
}

func randomShape(r *rand.Rand) shape {
	s := shape{spread: []int64{1, 3, 1000, math.MaxInt64 / 40}[r.IntN(4)]}
	for range 1 + r.IntN(2)*r.IntN(6) {
		s.kinds = append(s.kinds, kinds[r.IntN(len(kinds))])
	}
	return s
}

func (s shape) vectors(r *rand.Rand, n int) []*types.Vector {
	vectors := types.NewVectors(len(s.kinds))
	for i, v := range vectors {
		v.Reset(s.kinds[i], 0)
		for range n {
			x := r.Int64N(int64(2+78/len(s.kinds)/len(s.kinds))) - 40/int64(len(s.kinds))
			v.AppendValue(types.Value{Int: x * s.spread, Str: strings.Repeat("\x00", int(x&15)), Null: r.IntN(10) == 0})
		}
	}
	return vectors
}

func keyOf(vectors []*types.Vector, row int32) (key string, hasNull bool) {
	for _, v := range vectors {
		key, hasNull = key+fmt.Sprint(v.Get(row)), hasNull || v.IsNull(row)
	}
	return key, hasNull
}

func someRows(r *rand.Rand, n int) types.Selection {
	return slices.DeleteFunc(slices.Clone(types.All(n)), func(int32) bool { return r.IntN(4) == 0 })
}

func TestGroupsNumberKeysAsAMapDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		s := randomShape(r)
		groups, model, scratch := NewGroups(s.kinds, true), map[string]int32{}, new(Scratch)
		for batch := range 5 {
			if batch == 3 {
				groups.Reset()
				clear(model)
			}
			if batch%3 == 1 { // Keys that were close together now spread out.
				s.spread = randomShape(r).spread
			}
			keys, sel := s.vectors(r, 200), someRows(r, 200)
			var wantNumbers, wantAdded []int32
			for _, row := range sel {
				key, _ := keyOf(keys, row)
				if _, known := model[key]; !known {
					model[key], wantAdded = int32(len(model)), append(wantAdded, row)
				}
				wantNumbers = append(wantNumbers, model[key])
			}
			if numbers, added := groups.Insert(keys, sel, scratch); !slices.Equal(numbers, wantNumbers) || !slices.Equal(added, wantAdded) {
				t.Fatalf("%+v: got %v and new rows %v, want %v and %v", s, numbers, added, wantNumbers, wantAdded)
			}
		}
	}
}

func TestIndexFindsTheRowsThatAMapDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		s, n := randomShape(r), []int{0, 1, 5, 300}[r.IntN(4)]
		inner, outer, sel := s.vectors(r, n), s.vectors(r, 100), someRows(r, 100)
		model := map[string][]int32{}
		for _, row := range types.All(n) {
			if key, hasNull := keyOf(inner, row); !hasNull {
				model[key] = append(model[key], row)
			}
		}
		index := NewIndex(inner, n)
		matched, numbers := index.Probe(outer, sel, new(Scratch))
		for _, row := range sel {
			var got []int32
			if i := slices.Index(matched, row); i >= 0 {
				got = index.Rows(numbers[i])
			}
			if key, _ := keyOf(outer, row); !slices.Equal(got, model[key]) {
				t.Fatalf("%+v, key %s: got rows %v, want %v", s, key, got, model[key])
			}
		}
	}
}

func TestKeyFilterPassesItsKeysAndLittleElse(t *testing.T) {
	for _, keys := range [][]int64{{math.MinInt64, math.MaxInt64}, {math.MaxInt64 - 1, math.MaxInt64}, {math.MinInt64}, {0, 63, 64, 1 << 40}} {
		v := new(types.Vector)
		v.Reset(types.KindInt64, types.BatchSize)
		values := types.Values[int64](v)
		for i := range values {
			values[i] = keys[0] + int64(i)*7 + 65
		}
		copy(values, keys)
		passed := NewKeyFilter(v, types.All(len(keys))).Select(v, types.All(len(values)), nil)
		if len(passed) < len(keys) || !slices.Equal(passed[:len(keys)], types.All(len(keys))) || len(passed) > len(keys)+20 {
			t.Errorf("keys %v: rows %v pass", keys, passed)
		}
	}
}
