package toast

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/storagetest"
	"github.com/pgcalf/pgcalf/types"
)

var builtins = []string{"pglz", "lz4", "zlib", "zstd"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prose(size int) string {
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Fields("the calf of an elephant stays with its herd for years")
	var b strings.Builder
	for b.Len() < size {
		fmt.Fprint(&b, words[random.IntN(len(words))], " ")
	}
	return b.String()[:size]
}

func noise(size int) string {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return string(b)
}

// packInline packs a value without a table.
func packInline(t testing.TB, codecs *Registry, handler string, options Options, value string) (string, error) {
	method, err := codecs.Method(handler, options)
	must(t, err)
	h, err := method.compress(value, new([]byte))
	return h.encode(), err
}

func TestEveryLevelRoundTrips(t *testing.T) {
	store, value := NewStore(nil, NewRegistry()), prose(20_000)
	for handler, levels := range map[string][]string{"lz4": {"1", "2", "12"}, "zlib": {"1", "4", "9"}, "zstd": {"1", "3", "22"}} {
		var sizes []int
		for _, level := range levels {
			packed, err := packInline(t, store.codecs, handler, Options{"level": level}, value)
			must(t, err)
			if got, err := store.Expand(packed); err != nil || got != value || Handler(packed) != handler {
				t.Errorf("%s level %s: error %v", handler, level, err)
			}
			sizes = append(sizes, StoredSize(packed))
		}
		if sizes[2] >= sizes[0] {
			t.Errorf("%s levels %v give sizes %v", handler, levels, sizes)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, handler := range builtins {
		for _, options := range []Options{{"speed": "1"}, {"level": "0"}, {"level": "23"}, {"level": "high"}} {
			if _, err := NewRegistry().Method(handler, options); !pgerr.Is(err, pgerr.InvalidParameterValue) {
				t.Errorf("%s with %v: got error %v", handler, options, err)
			}
		}
	}
}

func TestDamageIsNeverAWrongValue(t *testing.T) {
	store, value := NewStore(nil, NewRegistry()), prose(2500)
	for _, handler := range builtins {
		packed, err := packInline(t, store.codecs, handler, nil, value)
		must(t, err)
		for i := range len(packed) {
			flipped := []byte(packed)
			flipped[i] ^= 1
			for _, damaged := range []string{packed[:i], string(flipped)} {
				got, err := store.Expand(damaged)
				if got != value && !pgerr.Is(err, pgerr.DataCorrupted) && !pgerr.Is(err, pgerr.UndefinedObject) {
					t.Fatalf("%s, damaged at byte %d: got error %v", handler, i, err)
				}
			}
		}
	}
}

func FuzzExpand(f *testing.F) {
	engine, err := storage.Open(storage.Options{})
	must(f, err)
	f.Cleanup(func() { must(f, engine.Close()) })
	store := NewStore(engine.Database(storage.FirstDatabase), NewRegistry())
	for _, handler := range builtins {
		packed, err := packInline(f, store.codecs, handler, nil, prose(300))
		must(f, err)
		f.Add(packed)
	}
	f.Add(header{place: placeChunks, body: pointer{10, storage.CatalogTable, []int64{1, 2}}.encode()}.encode())
	f.Fuzz(func(t *testing.T, packed string) {
		if RawSize(packed) < 1<<20 {
			if value, err := store.Expand(packed); err == nil && len(value) != RawSize(packed) {
				t.Errorf("got %d bytes, not %d", len(value), RawSize(packed))
			}
		}
	})
}

// unruly is pglz with a vice.
type unruly struct {
	pglzCodec
	vice func(out, src []byte) ([]byte, error)
}

func (u unruly) Compress(dst, src []byte, options Options) ([]byte, error) {
	out, _ := u.pglzCodec.Compress(dst, src, options)
	return u.vice(out, src)
}

func TestUnrulyCodecDoesNoHarm(t *testing.T) {
	for name, c := range map[string]struct {
		vice    func(out, src []byte) ([]byte, error)
		refused bool
	}{
		"fails":     {func(_, _ []byte) ([]byte, error) { return nil, errors.New("no") }, true},
		"panics":    {func(out, _ []byte) ([]byte, error) { return out[:cap(out)+1], nil }, true},
		"truncates": {func(out, _ []byte) ([]byte, error) { return out[:len(out)/2], nil }, true},
		"garbles":   {func(out, _ []byte) ([]byte, error) { out[1]++; return out, nil }, true},
		"scribbles": {func(out, src []byte) ([]byte, error) { clear(src); return out, nil }, false},
	} {
		store, value := NewStore(nil, NewRegistry()), prose(5000)
		must(t, store.codecs.Register(name, unruly{vice: c.vice}))
		packed, err := packInline(t, store.codecs, name, nil, value)
		if (err != nil) != c.refused || value != prose(5000) {
			t.Errorf("%s: got error %v", name, err)
		}
		if got, _ := store.Expand(packed); err == nil && got != value {
			t.Errorf("%s: the value changed", name)
		}
	}
}

func TestRegisterRefusesBadNames(t *testing.T) {
	for _, handler := range []string{"", "lz4", strings.Repeat("n", maxHandlerName+1)} {
		if NewRegistry().Register(handler, pglzCodec{}) == nil {
			t.Errorf("accepted %q", handler)
		}
	}
}

func TestPackCopyAndFree(t *testing.T) {
	engine, err := storage.Open(storage.Options{})
	must(t, err)
	defer func() { must(t, engine.Close()) }()
	store, tx := NewStore(engine.Database(storage.FirstDatabase), NewRegistry()), engine.Database(storage.FirstDatabase).NewTx()
	policy := Policy{InlineLimit: Threshold}
	policy.Chunks, err = CreateTable(tx, storage.Logged)
	must(t, err)
	policy.Method, err = store.codecs.Method("lz4", nil)
	must(t, err)

	cases := []struct {
		value, handler string
		inChunks       bool
	}{{strings.Repeat("a", 9000), "lz4", false}, {prose(900_000), "lz4", true}, {noise(2 * chunkSize), "", true}, {noise(Threshold + 1), "", true}}
	var original, copied types.Vector
	original.Reset(types.KindBytes, 0)
	for _, c := range cases {
		original.AppendValue(types.StringValue(c.value))
	}
	rows := types.All(len(cases))
	must(t, store.Pack(t.Context(), tx, policy, &original, rows))
	copied.Gather(&original, rows)
	must(t, store.Pack(t.Context(), tx, policy, &copied, rows))
	for _, packed := range types.Values[string](&original)[1:] {
		must(t, store.Free(t.Context(), tx, packed))
	}
	must(t, tx.Commit(false, nil))
	must(t, storagetest.Vacuum(engine.Database(storage.FirstDatabase).Table(policy.Chunks)))

	for i, c := range cases {
		packed := types.Values[string](&copied)[i]
		if got, err := store.Expand(packed); got != c.value || Handler(packed) != c.handler || InChunks(packed) != c.inChunks {
			t.Errorf("copy %d: %d bytes by %q, error %v", i, len(got), Handler(packed), err)
		}
		if _, err := store.Expand(types.Values[string](&original)[i]); pgerr.Is(err, pgerr.DataCorrupted) != c.inChunks {
			t.Errorf("freed value %d: got error %v", i, err)
		}
	}
}
