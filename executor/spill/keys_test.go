package spill

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

func openSpace(t testing.TB, limit int) (*Space, *vfs.Memory) {
	fs := vfs.NewMemory()
	engine, err := storage.Open(storage.Options{Dir: "db", FS: fs})
	if err != nil {
		t.Fatal(err)
	}
	space := new(Space)
	space.Open(engine, limit)
	t.Cleanup(func() {
		space.Close()
		if left, err := fs.List("db/pgsql_tmp"); len(left) > 0 || err != nil {
			t.Errorf("files left: %v, %v", left, err)
		}
		_ = engine.Close()
	})
	return space, fs
}

func randomKey(r *rand.Rand) []byte {
	key := types.AppendValueKey(nil, types.Int8, types.Value{Int: r.Int64N(1 << r.IntN(62)), Null: r.IntN(9) == 0}, types.Order{})
	return types.AppendValueKey(key, types.Text, types.Value{Str: "abcdefghijklmnopqrst"[:r.IntN(20)], Null: r.IntN(3) == 0}, types.Order{})
}

func TestKeySorterOrdersByKeyAndRow(t *testing.T) {
	type entry struct {
		key []byte
		row uint64
	}
	for _, c := range []struct {
		entries, limit int
		spills         bool
	}{{0, 1 << 10, false}, {20000, 1 << 30, false}, {30000, 1 << 10, true}, {150000, 1 << 10, true}} {
		space, _ := openSpace(t, c.limit)
		r, sorter := rand.New(rand.NewPCG(1, 1)), NewKeySorter(t.Context(), space, 3, 100)
		writers := []*KeyWriter{sorter.NewWriter(), sorter.NewWriter(), sorter.NewWriter()}
		var want []entry
		for row := range uint64(c.entries) {
			want = append(want, entry{randomKey(r), row})
			if err := writers[r.IntN(3)].Add(want[row].key, row); err != nil {
				t.Fatal(err)
			}
		}
		slices.SortFunc(want, func(a, b entry) int { return cmp.Or(bytes.Compare(a.key, b.key), cmp.Compare(a.row, b.row)) })
		err := sorter.Each(func(key []byte, row uint64) error {
			if !bytes.Equal(key, want[0].key) || row != want[0].row {
				t.Fatalf("%+v: got %x of row %d, want %x", c, key, row, want[0])
			}
			want = want[1:]
			return nil
		})
		if usage := sorter.Usage(); err != nil || len(want) > 0 || (usage.Written > 0) != c.spills || usage.Read != usage.Written {
			t.Errorf("%+v: error %v, %d entries missing, usage %+v", c, err, len(want), usage)
		}
	}
}

func TestKeySetFindsItsKeysOnly(t *testing.T) {
	space, _ := openSpace(t, 64<<10)
	r, sorter, account := rand.New(rand.NewPCG(1, 1)), NewKeySorter(t.Context(), space, 1, 0), space.Account(new(Usage))
	out, model, keys := sorter.NewWriter(), map[string]bool{}, make([][]byte, 30000)
	for i := range keys {
		if keys[i] = randomKey(r); keys[i][0] > 0x80 && r.IntN(2) == 0 {
			model[string(keys[i])] = true
			if err := out.Add(keys[i], 0); err != nil {
				t.Fatal(err)
			}
		}
	}
	set, err := account.NewKeySet(sorter)
	if err != nil {
		t.Fatal(err)
	}
	found := make([]bool, len(keys))
	if err := set.Find(&account, keys, func(i int) { found[i] = true }); err != nil {
		t.Fatal(err)
	}
	for i, key := range keys {
		if found[i] != model[string(key)] {
			t.Fatalf("%x: found is %v", key, found[i])
		}
	}
}
