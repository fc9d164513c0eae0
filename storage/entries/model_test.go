package entries_test

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/hash"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// set is what the two structures have in common.
type set interface {
	Insert(key []byte, row int64, usage *cache.Usage) error
	Load(run []byte, usage *cache.Usage) error
	Remove(run []byte, usage *cache.Usage) error
	Check(ctx context.Context) error
	Bytes() int64
	Blocks() cache.Blocks
	Append(dst []byte, written cache.Written) []byte
}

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

func code(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

// A workload is a structure and the keys that it gets.
type workload struct {
	name   string
	hashed bool
	peak   int // entries
	key    func(r *rand.Rand) string
}

// raggedKey favours equal keys, shared prefixes, zero bytes and lengths around that of a head.
func raggedKey(r *rand.Rand, longest int) string {
	key := make([]byte, r.IntN(12))
	for i := range key {
		key[i] = byte(r.IntN(2) * 255)
	}
	if r.IntN(4) == 0 {
		return string(key) + strings.Repeat("x", r.IntN(longest))
	}
	return string(key)
}

var workloads = []workload{
	{"btree/short", false, 12000, func(r *rand.Rand) string { return raggedKey(r, 1) }},
	{"btree/long", false, 2000, func(r *rand.Rand) string { return raggedKey(r, entries.MaxKeySize-12) }},
	{"btree/prefixed", false, 5000, func(r *rand.Rand) string {
		return strings.Repeat("p", 40*r.IntN(2+r.IntN(30))) + raggedKey(r, 100)
	}},
	{"hash/even", true, 16000, func(r *rand.Rand) string { return code(r.Uint32()) }},
	{"hash/skewed", true, 16000, func(r *rand.Rand) string { return code(r.Uint32()>>r.IntN(64) - uint32(r.IntN(2))) }},
}

func (w workload) open(home cache.Home) set {
	if w.hashed {
		return hash.New(home)
	}
	return btree.New(home)
}

func (w workload) restore(home cache.Home, r *cache.Manifest) set {
	if w.hashed {
		return hash.Restore(home, r)
	}
	return btree.Restore(home, r)
}

func share(s set, home cache.Home) set {
	if table, ok := s.(*hash.Table); ok {
		return table.Share(home)
	}
	return s.(*btree.Tree).Share(home)
}

// scan reads a range, limit entries at a time. A B-tree is read backward if the limit is odd.
func scan(t *testing.T, s set, lower, upper []byte, limit int) (pairs []pair) {
	var fill func(*entries.Batch, *cache.Usage) error
	switch s := s.(type) {
	case *hash.Table:
		fill = new(s.Seek(lower, upper)).Fill
	case *btree.Tree:
		var c btree.Cursor
		s.Seek(&c, lower, upper, limit%2 == 1)
		if fill = c.Fill; limit%2 == 1 {
			defer func() { slices.Reverse(pairs) }()
		}
	}
	for b := new(entries.Batch); b.Room() == 0; {
		b.Reset(limit, true)
		if err := fill(b, nil); err != nil {
			t.Error(err)
		}
		for i, row := range b.Rows {
			pairs = append(pairs, pair{string(b.Keys[i]), row})
		}
	}
	return pairs
}

func runOf(pairs []pair) []byte {
	var run entries.Run
	for _, p := range pairs {
		run.Add([]byte(p.key), p.row)
	}
	return run.Bytes()
}

// smallHome opens the data file, under a cache of a few blocks.
func smallHome(t *testing.T, fs vfs.FS) cache.Home {
	file, err := extent.Open(fs, "data")
	must(t, err)
	return cache.Home{Cache: cache.New(file, 100<<10)}
}

func newDisk(t *testing.T) vfs.FS {
	fs := vfs.NewMemory()
	must(t, extent.Create(fs, "data"))
	return fs
}

func (w workload) compare(t *testing.T, s set, model []pair, r *rand.Rand) {
	t.Helper()
	must(t, s.Check(t.Context()))
	if got := scan(t, s, nil, nil, 100+r.IntN(100)); !slices.Equal(got, model) {
		t.Fatalf("%d entries, want %d", len(got), len(model))
	}
	for range 4 {
		lower, upper := w.key(r), w.key(r)
		if r.IntN(2) == 0 && len(model) > 0 {
			lower = model[r.IntN(len(model))].key
			upper = lower + "\x00"
		}
		want := slices.DeleteFunc(slices.Clone(model), func(p pair) bool { return p.key < lower || p.key >= upper })
		if got := scan(t, s, []byte(lower), []byte(upper), 20+r.IntN(50)); !slices.Equal(got, want) {
			t.Fatalf("from %x to %x: %d entries, want %d", lower, upper, len(got), len(want))
		}
	}
}

// add inserts entries in one of three ways.
func (w workload) add(t *testing.T, s set, model []pair, r *rand.Rand) []pair {
	added := make([]pair, w.peak/6)
	for i := range added {
		added[i] = pair{w.key(r), r.Int64N(1 << (8 + r.IntN(40)))}
	}
	switch r.IntN(3) {
	case 0:
		for _, p := range added {
			must(t, s.Insert([]byte(p.key), p.row, nil))
		}
	case 1:
		slices.SortFunc(added, comparePairs)
		fallthrough
	default:
		must(t, s.Load(runOf(added), nil))
	}
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(model, added)), comparePairs))
}

// remove deletes most of a range, and some entries that do not exist.
func (w workload) remove(t *testing.T, s set, model []pair, r *rand.Rand) (kept []pair) {
	doomed, from := []pair{{w.key(r), entries.MaxRow}}, r.IntN(len(model)+1)-len(model)/4
	for i, p := range model {
		if i >= from && i < from+len(model)/2 && r.IntN(8) > 0 {
			doomed = append(doomed, p)
		} else {
			kept = append(kept, p)
		}
	}
	if doomed = append(doomed, doomed[len(doomed)-1]); r.IntN(4) == 0 {
		slices.Reverse(doomed)
	}
	must(t, s.Remove(runOf(doomed), nil))
	return kept
}

func TestAgainstSortedSlice(t *testing.T) {
	for seed, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			r, fs := rand.New(rand.NewPCG(uint64(seed), 0)), newDisk(t)
			home := smallHome(t, fs)
			s := w.open(home)
			empty := s.Bytes()
			var model []pair
			for round := range 24 {
				older, olderModel := share(s, cache.Home{}), model
				if round%12 < 6 {
					model = w.add(t, s, model, r)
				} else {
					model = w.remove(t, s, model, r)
				}
				if round%4 == 0 {
					w.compare(t, older, w.add(t, older, olderModel, r), r)
				}
				if older.Blocks().Release(); round%5 == 4 {
					saved := share(s, home)
					must(t, saved.Blocks().Flush())
					home = smallHome(t, fs)
					manifest := cache.NewManifest(wire.NewReader(saved.Append(nil, cache.Written{})), home.Cache)
					s = w.restore(home, manifest)
					must(t, manifest.Close())
				}
				w.compare(t, s, model, r)
			}
			if must(t, s.Remove(runOf(model), nil)); s.Bytes() > empty+entries.MaxKeySize || len(scan(t, s, nil, nil, 2)) > 0 {
				t.Errorf("%d bytes are left, of %d at first", s.Bytes(), empty)
			}
		})
	}
}

// Each goroutine owns some row ids, and must always find exactly its own entries.
func TestConcurrentChangesAndScans(t *testing.T) {
	const goroutines = 4
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			s := w.open(smallHome(t, newDisk(t)))
			var group sync.WaitGroup
			for owner := range int64(goroutines) {
				group.Go(func() {
					r, own := rand.New(rand.NewPCG(uint64(owner), 1)), map[pair]bool{}
					for i := range int64(w.peak / 8) {
						p := pair{w.key(r), i*goroutines + owner}
						err := s.Insert([]byte(p.key), p.row, nil)
						if own[p] = true; err == nil && i%int64(w.peak/32) == 0 {
							err = checkAndHalve(t, s, own, func(p pair) bool { return p.row%goroutines != owner })
						}
						if err != nil {
							t.Error(err)
						}
					}
				})
			}
			group.Wait()
		})
	}
}

func checkAndHalve(t *testing.T, s set, own map[pair]bool, foreign func(pair) bool) error {
	want := slices.SortedFunc(maps.Keys(own), comparePairs)
	if got := slices.DeleteFunc(scan(t, s, nil, nil, 50+len(own)%2), foreign); !slices.Equal(got, want) {
		t.Errorf("%d entries, want %d", len(got), len(want))
	}
	for _, p := range want[:len(want)/2] {
		delete(own, p)
	}
	return cmp.Or(s.Remove(runOf(want[:len(want)/2]), nil), s.Check(t.Context()))
}

// blocksRead is how many blocks a whole scan touches.
func blocksRead(t *testing.T, s set) int64 {
	var usage cache.Usage
	var b entries.Batch
	b.Reset(1<<30, false)
	if table, ok := s.(*hash.Table); ok {
		must(t, new(table.Seek(nil, nil)).Fill(&b, &usage))
	} else {
		var c btree.Cursor
		s.(*btree.Tree).Seek(&c, nil, nil, false)
		must(t, c.Fill(&b, &usage))
	}
	return usage.Hits
}

// A queue that leaves one entry in fifty behind would keep every block that it has ever filled.
func TestSparseBlocksAreMerged(t *testing.T) {
	for _, w := range []workload{{name: "btree"}, {name: "hash", hashed: true}} {
		s, compact := w.open(cache.Home{}), w.open(cache.Home{})
		for round := range uint32(20) {
			var added, doomed []pair
			for i := round * 10000; i < (round+1)*10000; i++ {
				if added = append(added, pair{code(i * 21000), 1}); i%50 != 0 {
					doomed = append(doomed, added[len(added)-1])
				}
			}
			must(t, cmp.Or(s.Load(runOf(added), nil), s.Remove(runOf(doomed), nil)))
		}
		must(t, compact.Load(runOf(scan(t, s, nil, nil, 100)), nil))
		if blocks, least := blocksRead(t, s), blocksRead(t, compact); blocks > 4*least || s.Bytes() > compact.Bytes()*11/10 {
			t.Errorf("%s: %d blocks and %d bytes, where %d and %d would do", w.name, blocks, s.Bytes(), least, compact.Bytes())
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(runOf([]pair{{"four", 7}, {"fout", 1 << 40}}))
	f.Fuzz(func(t *testing.T, run []byte) {
		for _, s := range []set{btree.New(cache.Home{}), hash.New(cache.Home{})} {
			if s.Load(run, nil) == nil {
				must(t, cmp.Or(s.Check(t.Context()), s.Remove(run, nil)))
				if left := scan(t, s, nil, nil, 2); len(left) > 0 {
					t.Errorf("%v are left", left)
				}
			}
		}
	})
}
