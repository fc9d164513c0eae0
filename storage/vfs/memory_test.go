package vfs

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCrashKeepsWhatWasSynced(t *testing.T) {
	m := NewMemory()
	old := strings.Repeat("o", 2*sectorSize)
	if err := errors.Join(WriteFile(m, "/d/kept", []byte(old)), m.SyncDir("/d"), WriteFile(m, "/d/unnamed", nil)); err != nil {
		t.Fatal(err)
	}
	f, _ := m.Open("/d/kept")
	if _, err := f.WriteAt([]byte(strings.Repeat("n", len(old))), 0); err != nil {
		t.Fatal(err)
	}
	after := m.Crash(nil)
	data, _ := ReadFile(after, "/d/kept")
	if _, err := after.Open("/d/unnamed"); string(data) != old || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("something unsynced survived: %v", err)
	}
	outcomes, random := map[string]bool{}, rand.New(rand.NewPCG(1, 0))
	for range 50 {
		data, _ := ReadFile(m.Crash(random), "/d/kept")
		outcomes[string(data)] = true
	}
	if len(outcomes) != 4 {
		t.Errorf("two unsynced sectors had %d outcomes", len(outcomes))
	}
}
