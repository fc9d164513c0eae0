package btree

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf/storage/cache"
)

type pair struct {
	key string
	row int64
}

func comparePairs(a, b pair) int {
	return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.row, b.row))
}

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// randomKey favours equal keys, shared prefixes, zero bytes and lengths around that of a head.
func randomKey(random *rand.Rand, longest int) string {
	key := make([]byte, random.IntN(12))
	for i := range key {
		key[i] = byte(random.IntN(2) * 255)
	}
	if random.IntN(4) == 0 {
		return string(key) + strings.Repeat("x", random.IntN(longest))
	}
	return string(key)
}

func scan(t *testing.T, tree *Tree, lower, upper []byte, backward bool, limit int) (pairs []pair) {
	var c Cursor
	for tree.Seek(&c, lower, upper, backward); ; {
		rows, keys, err := c.Next(limit, true)
		if must(t, err); len(rows) == 0 {
			break
		}
		for i, row := range rows {
			pairs = append(pairs, pair{string(keys[i]), row})
		}
	}
	if backward {
		slices.Reverse(pairs)
	}
	return pairs
}

func runOf(pairs []pair) []byte {
	var run Run
	for _, p := range pairs {
		run.Add([]byte(p.key), p.row)
	}
	return run.Bytes()
}

func checkRandomRange(t *testing.T, tree *Tree, model []pair, random *rand.Rand) {
	var bounds [2][]byte
	for i := range bounds {
		if random.IntN(4) != 0 {
			bounds[i] = []byte(randomKey(random, 3))
		}
	}
	want := slices.DeleteFunc(slices.Clone(model), func(p pair) bool {
		return p.key < string(bounds[0]) || bounds[1] != nil && p.key >= string(bounds[1])
	})
	if got := scan(t, tree, bounds[0], bounds[1], random.IntN(2) == 0, 1+random.IntN(50)); !slices.Equal(got, want) {
		t.Fatalf("range %x: %d entries, want %d", bounds, len(got), len(want))
	}
}

func TestAgainstSortedSlice(t *testing.T) {
	for seed, longest := range []int{1, 300, MaxKeySize - 12} {
		random, tree := rand.New(rand.NewPCG(uint64(seed), 0)), New(cache.Home{})
		var model []pair
		for step := range 3000 {
			p := pair{randomKey(random, longest), random.Int64N(3000)}
			rivals := slices.ContainsFunc(model, func(q pair) bool { return q.key == p.key && q.row != p.row })
			if step%3 == 0 {
				got, err := tree.InsertUnique([]byte(p.key), p.row, nil, nil)
				if must(t, err); len(got) > 0 != rivals {
					t.Fatalf("rivals of %x: %v", p.key, got)
				}
			} else {
				must(t, tree.Insert([]byte(p.key), p.row, nil))
			}
			if i, found := slices.BinarySearchFunc(model, p, comparePairs); !found && (step%3 != 0 || !rivals) {
				model = slices.Insert(model, i, p)
			}
			if step%500 == 499 {
				from := random.IntN(len(model))
				to := from + random.IntN(len(model)-from)/2
				must(t, tree.Remove(runOf(append(model[from:to:to], pair{"absent", 1})), nil))
				model = slices.Delete(model, from, to)
			}
			if step%100 == 0 {
				checkRandomRange(t, tree, model, random)
			}
		}
		loaded := New(cache.Home{})
		must(t, loaded.Load(runOf(model), nil))
		if !slices.Equal(scan(t, loaded, nil, nil, true, 7), model) || loaded.Height() < 2 {
			t.Error("the loaded tree differs")
		}
		if must(t, tree.Remove(runOf(model), nil)); tree.Height() != 1 || tree.Bytes() != nodeSize {
			t.Errorf("an emptied tree has height %d and %d bytes", tree.Height(), tree.Bytes())
		}
	}
}

func TestUniqueInsertSeesAKeyAcrossLeaves(t *testing.T) {
	tree, key := New(cache.Home{}), []byte("key")
	var rows []int64
	for row := range int64(2000) {
		must(t, tree.Insert(key, row, nil))
		rows = append(rows, row)
	}
	if rivals, _ := tree.InsertUnique(key, 5000, rows[1:], nil); !slices.Equal(rivals, rows[:1]) {
		t.Errorf("rivals %v", rivals)
	}
	if rivals, _ := tree.InsertUnique(key, 5000, rows, nil); len(rivals) > 0 {
		t.Errorf("rivals %v among cleared rows", rivals)
	}
}

func TestAscendingKeysFillLeaves(t *testing.T) {
	const entries = 50000
	tree := New(cache.Home{})
	for i := range uint32(entries) {
		must(t, tree.Insert(binary.BigEndian.AppendUint32(nil, i), 0, nil))
	}
	if tree.Bytes() > int64(entries*entrySize*11/10) {
		t.Errorf("%d bytes", tree.Bytes())
	}
}

func TestOneOfConcurrentUniqueInsertsWins(t *testing.T) {
	const keys = 5000
	tree := New(cache.Home{})
	var wins atomic.Int32
	var group sync.WaitGroup
	for row := range int64(4) {
		group.Go(func() {
			for i := range uint32(keys) {
				rivals, err := tree.InsertUnique(binary.BigEndian.AppendUint32(nil, i*2654435761), row, nil, nil)
				if len(rivals) == 0 && err == nil {
					wins.Add(1)
				}
				if i%1000 == 0 {
					if got := scan(t, tree, nil, nil, row%2 == 0, 10); len(got) <= int(i) || !slices.IsSortedFunc(got, comparePairs) {
						t.Errorf("a scan after %d insertions gave %d entries, or out of order", i, len(got))
					}
				}
			}
		})
	}
	if group.Wait(); wins.Load() != keys {
		t.Errorf("%d insertions won", wins.Load())
	}
}

func FuzzNode(f *testing.F) {
	n, p := new(node), newProbe([]byte("a key with a tail"), 7)
	n.insert(0, &p, 3)
	f.Add(n.encode(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := decodeNode(data)
		if err != nil {
			return
		}
		again, err := decodeNode(n.encode(nil))
		if must(t, err); !slices.Equal(again.entries, n.entries) || !bytes.Equal(again.tails, n.tails) {
			t.Error("the node changed")
		}
	})
}
