package vfs

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOverlayActsAsItsBaseWouldButLeavesIt(t *testing.T) {
	random, original := rand.New(rand.NewPCG(1, 0)), bytes.Repeat([]byte("base."), pageSize)
	for range 50 {
		base := NewMemory()
		must(t, errors.Join(WriteFile(base, "/a", original), WriteFile(base, "/b", original)))
		systems := []FS{base.Kill(), NewOverlay(base)}
		base.Intercept(func(op Op, name string) error {
			if op != OpOpen && op != OpList && op != OpRead {
				t.Fatalf("%s of the base's %s", op, name)
			}
			return nil
		})
		for step := range byte(20) {
			action, names := random.IntN(12), random.Perm(3)
			name, other := "/"+string(rune('a'+names[0])), "/"+string(rune('a'+names[1]))
			offset, data := random.Int64N(6*pageSize), bytes.Repeat([]byte{step + 1}, 1+random.IntN(2*pageSize))
			var contents [2][]byte
			var lists [2][]string
			for i, fs := range systems {
				switch file, err := fs.Open(name); {
				case err != nil || action == 0:
					must(t, WriteFile(fs, name, data))
				case action == 1:
					must(t, fs.Remove(name))
				case action == 2:
					must(t, fs.Rename(name, other))
				case action < 6:
					must(t, file.Truncate(offset))
				default:
					_, err = file.WriteAt(data, offset)
					must(t, err)
				}
				lists[i], _ = fs.List("/")
				for _, name := range lists[i] {
					data, err := ReadFile(fs, "/"+name)
					must(t, err)
					contents[i] = append(contents[i], data...)
				}
			}
			if !slices.Equal(lists[0], lists[1]) || !bytes.Equal(contents[0], contents[1]) {
				t.Fatalf("after action %d the overlay has %d bytes in %v, want %d in %v", action, len(contents[1]), lists[1], len(contents[0]), lists[0])
			}
		}
	}
}
