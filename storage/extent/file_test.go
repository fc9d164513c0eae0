package extent

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

func TestWritersKeepClearOfExtentsInUse(t *testing.T) {
	fs, random := vfs.NewMemory(), rand.New(rand.NewPCG(1, 0))
	if err := Create(fs, "/data"); err != nil {
		t.Fatal(err)
	}
	f, err := Open(fs, "/data")
	if err != nil {
		t.Fatal(err)
	}
	var used []Extent
	contents := map[Extent][]byte{}
	for round := range byte(40) {
		w := f.NewWriter(used)
		for i := range byte(8) {
			data := make([]byte, random.IntN(5*alignment))
			_, _ = rand.NewChaCha8([32]byte{round, i}).Read(data[:len(data)>>(i%2)])
			e, err := w.Write(data)
			if err != nil {
				t.Fatal(err)
			}
			used, contents[e] = append(used, e), data
		}
		for _, e := range used {
			if data, err := f.Load(e); err != nil || !bytes.Equal(data, contents[e]) {
				t.Fatalf("round %d: extent %v: %v", round, e, err)
			}
		}
		used = slices.DeleteFunc(used, func(Extent) bool { return random.IntN(2) == 0 })
		if err := f.Shrink(used); err != nil {
			t.Fatal(err)
		}
	}
	if size, _ := f.file.Size(); size > 100*alignment {
		t.Errorf("the file has grown to %d bytes", size)
	}
}

func FuzzCompression(f *testing.F) {
	f.Add(slices.Clone(new(Writer).compress(bytes.Repeat([]byte("calf"), 100))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := decompress(data); err == nil {
			data = decoded
		}
		if again, err := decompress(new(Writer).compress(data)); err != nil || !bytes.Equal(again, data) {
			t.Errorf("the data changed: %v", err)
		}
	})
}
