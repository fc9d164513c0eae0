package pglz

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// samples are the originals of the streams in testdata, which PostgreSQL 16 compressed. Each was
// read from its heap page with pageinspect, and is stored without its eight bytes of header.
func samples() map[string]string {
	var herd []string
	for g := 1; g <= 600; g++ {
		herd = append(herd, fmt.Sprintf("calf %d%s", g*g%97, strings.Repeat("o", g%23)))
	}
	return map[string]string{"herd": strings.Join(herd, " "), "pairs": strings.Repeat("ab", 3000) + "end"}
}

func TestAgainstPostgreSQL(t *testing.T) {
	for name, want := range samples() {
		theirs, err := os.ReadFile("testdata/" + name + ".pglz")
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, len(want))
		if err := Decompress(got, theirs); err != nil || string(got) != want {
			t.Errorf("%s: decompressed to %.40q..., error %v", name, got, err)
		}
		if ours := Compress(nil, got); len(ours) > len(theirs)*3/2 {
			t.Errorf("%s: compressed to %d bytes, PostgreSQL to %d", name, len(ours), len(theirs))
		}
		for _, size := range []int{len(want) - 1, len(want) + 1} {
			if Decompress(make([]byte, size), theirs) == nil {
				t.Errorf("%s: accepted a size of %d", name, size)
			}
		}
		if Decompress(got, theirs[:len(theirs)-1]) == nil {
			t.Errorf("%s: accepted a truncated stream", name)
		}
	}
}

func roundTrip(t *testing.T, original []byte) {
	t.Helper()
	got := make([]byte, len(original))
	if err := Decompress(got, Compress(nil, original)); err != nil || !bytes.Equal(got, original) {
		t.Fatalf("%d bytes did not survive: error %v", len(original), err)
	}
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var b []byte
		for size := random.IntN(1 << random.IntN(19)); len(b) < size; {
			if len(b) == 0 || random.IntN(2) == 0 {
				b = append(b, byte(random.Uint32()))
				continue
			}
			distance := 1 + random.IntN(min(len(b), 1<<random.IntN(14)))
			for range random.IntN(1 << random.IntN(10)) {
				b = append(b, b[len(b)-distance])
			}
		}
		roundTrip(t, b)
	}
}

func FuzzDecompress(f *testing.F) {
	for _, sample := range samples() {
		f.Add(Compress(nil, []byte(sample)), uint16(len(sample)))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) {
		if out := make([]byte, size); Decompress(out, stream) == nil {
			roundTrip(t, out)
		}
		roundTrip(t, stream)
	})
}
