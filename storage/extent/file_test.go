package extent

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

func TestExtentsKeepClearOfEachOther(t *testing.T) {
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
		for i := range byte(8) {
			data := make([]byte, random.IntN(5*unit))
			_, _ = rand.NewChaCha8([32]byte{round, i}).Read(data[:len(data)>>(i%2)])
			e, err := f.Write(func(w *Writer) { w.Part(constant(data[:len(data)/2])); w.Part(constant(data)) })
			if err != nil {
				t.Fatal(err)
			}
			used, contents[e] = append(used, e), data
		}
		for _, e := range used {
			if err := f.Read(e, func(r *Reader) error {
				data, err := r.Part(1)
				if !bytes.Equal(data, contents[e]) {
					t.Errorf("round %d: extent %v has changed", round, e)
				}
				return err
			}); err != nil {
				t.Fatal(err)
			}
		}
		used = slices.DeleteFunc(used, func(e Extent) bool {
			gone := random.IntN(2) == 0
			if gone {
				f.Free(e)
			}
			return gone
		})
		if err := f.Shrink(); err != nil {
			t.Fatal(err)
		}
	}
	if size, _ := f.file.Size(); size > 100*unit {
		t.Errorf("the file has grown to %d bytes", size)
	}
}

func constant(data []byte) func([]byte) []byte {
	return func(dst []byte) []byte { return append(dst, data...) }
}

func TestSpaceIsFirstFit(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	var s space
	model, runs := make([]byte, 1<<16), [][2]int{}
	for range 5000 {
		if i := random.IntN(200); i < len(runs) {
			s.free(runs[i][0], runs[i][1])
			clear(model[runs[i][0]:][:runs[i][1]])
			runs = slices.Delete(runs, i, i+1)
			continue
		}
		n := 1 + random.IntN(1<<random.IntN(9))
		got, want := s.allocate(n), bytes.Index(model, make([]byte, n))
		copy(model[want:], bytes.Repeat([]byte{1}, n))
		if runs = append(runs, [2]int{want, n}); got != want || s.end() != bytes.LastIndexByte(model, 1)+1 {
			t.Fatalf("%d units went to %d, want %d; the end is %d", n, got, want, s.end())
		}
	}
}

func FuzzCompression(f *testing.F) {
	f.Add(bytes.Repeat([]byte("calf"), 100))
	f.Fuzz(func(t *testing.T, data []byte) {
		again := make([]byte, len(data))
		_ = decompress(again, data) // It may fail, but not panic.
		stored, directory := new(Writer).encode(func(w *Writer) { w.Part(constant(data)) })
		if err := decompress(again, stored[directory:]); err != nil || !bytes.Equal(again, data) {
			t.Errorf("the data changed: %v", err)
		}
	})
}
