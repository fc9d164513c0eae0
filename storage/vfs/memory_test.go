package vfs

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
)

func TestCrashKeepsWhatWasSynced(t *testing.T) {
	m := NewMemory()
	old := strings.Repeat("o", 2*SectorSize)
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

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func TestFileIsLostWithItsDirectory(t *testing.T) {
	m := NewMemory()
	must(t, errors.Join(m.MakeDir("/a/b"), WriteFile(m, "/a/b/f", nil)))
	for _, dir := range []string{"/a/b", "/a", "/"} {
		if _, err := m.Crash(nil).Open("/a/b/f"); err == nil {
			t.Errorf("the file survives before %s is synced", dir)
		}
		must(t, m.SyncDir(dir))
	}
	_, err := m.Crash(nil).Open("/a/b/f")
	must(t, err)
}

func TestKillLeavesWritesUnsynced(t *testing.T) {
	m := NewMemory()
	must(t, errors.Join(WriteFile(m, "/f", []byte("old")), m.SyncDir("/"), WriteFile(WithoutSync(m), "/f", []byte("newer"))))
	cached, _ := ReadFile(m.Kill(), "/f")
	if durable, _ := ReadFile(m.Kill().Crash(nil), "/f"); string(cached) != "newer" || string(durable) != "old" {
		t.Errorf("%q in the cache and %q on the disk", cached, durable)
	}
}

func TestRetriedSyncWritesNothing(t *testing.T) {
	m := NewMemory()
	must(t, errors.Join(WriteFile(m, "/f", []byte("old")), m.SyncDir("/")))
	f, _ := m.Open("/f")
	_, err := f.WriteAt([]byte("new"), 0)
	must(t, err)
	m.Intercept(func(Op, string) error { m.Intercept(nil); return syscall.EIO })
	failed, retried := f.Sync(), f.Sync()
	if data, _ := ReadFile(m.Crash(nil), "/f"); failed == nil || retried != nil || string(data) != "old" {
		t.Errorf("%q is on the disk after %v and %v", data, failed, retried)
	}
}

func TestAllocatedSpaceOutlastsAFullDisk(t *testing.T) {
	m := NewMemory()
	f, _ := m.Create("/f")
	must(t, f.Allocate(0, 2*SectorSize))
	m.SetFree(0)
	if n, err := f.WriteAt(make([]byte, 3*SectorSize), 0); n != 2*SectorSize || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("wrote %d bytes: %v", n, err)
	}
	must(t, f.Truncate(SectorSize))
	must(t, WriteFile(m, "/g", make([]byte, SectorSize)))
}

func TestAllocateTakesRealSpace(t *testing.T) {
	f, err := OS{}.Create(t.TempDir() + "/f")
	must(t, err)
	defer f.Close()
	must(t, errors.Join(f.Allocate(0, 1<<20), f.Sync()))
	info, err := f.(osFile).Stat()
	must(t, err)
	if blocks := info.Sys().(*syscall.Stat_t).Blocks; blocks*512 < 1<<20 {
		t.Errorf("the file has %d blocks", blocks)
	}
}
