package crash

import (
	"errors"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the first history")
	histories = flag.Uint64("histories", 2, "how many histories each test runs")
	lives     = flag.Int("lives", 4, "how many times a history opens its directory")
	steps     = flag.Int("steps", 24, "how many transactions each worker runs in a life")
	images    = flag.Int("images", 9, "how many crashes of a running instance are checked in a life")
)

func runHistories(t *testing.T, f fault) {
	recovered := 0
	for s := *seed; s < *seed+*histories; s++ {
		h := newHistory(s, f)
		if err := h.run(vfs.NewMemory(), *lives); err != nil {
			t.Errorf("seed %d: %v", s, err)
		}
		recovered += h.recovered
	}
	t.Logf("checked %d recoveries", recovered)
}

type noFault struct{}

func (noFault) begin(*history)                      {}
func (noFault) call(*history, vfs.Op, string) error { return nil }
func (noFault) excuses(error) bool                  { return false }
func (noFault) end(*history)                        {}

func TestCrashes(t *testing.T) {
	t.Parallel()
	runHistories(t, noFault{})
}

// failingCall fails one call of each life: first it picks a kind of call, and then one of as many
// as a life has been seen to make.
type failingCall struct {
	noFault
	most, calls map[string]int
	kind        string
	nth         int
	failed      bool
	failures    int
}

func (f *failingCall) begin(h *history) {
	if f.calls, f.failed = map[string]int{}, false; len(f.most) > 0 {
		f.kind = pick(h.random, slices.Sorted(maps.Keys(f.most)))
		f.nth = 1 + h.random.IntN(1+h.random.IntN(f.most[f.kind]))
	}
}

func (f *failingCall) call(_ *history, op vfs.Op, name string) error {
	kind := kindOf(op, name)
	f.calls[kind]++
	if f.most[kind] = max(f.most[kind], f.calls[kind]); kind != f.kind || f.calls[kind] != f.nth {
		return nil
	}
	f.failed = true
	f.failures++
	return syscall.EIO
}

func (f *failingCall) excuses(err error) bool { return f.failed && pgerr.Is(err, pgerr.IOError) }

func TestFailingCalls(t *testing.T) {
	t.Parallel()
	f := &failingCall{most: map[string]int{}}
	if runHistories(t, f); f.failures == 0 {
		t.Error("no call failed")
	}
}

// The commit has removed storage that the catalog, which it never published, still names.
func TestStatementsAfterAFailedCommitOfDDL(t *testing.T) {
	t.Parallel()
	_, disk, _ := stored(t, sample...)
	in, err := open(disk, nil)
	must(t, err)
	must(t, inSession(in, settings.Database, func(c *client) error {
		disk.Intercept(func(op vfs.Op, _ string) error { return map[vfs.Op]error{vfs.OpSync: syscall.EIO}[op] })
		for _, sql := range []string{"truncate w0_t", "table w0_t", "update w0_t set n = 1 where id = 1", "vacuum w0_t"} {
			if err := c.run("%s", sql); !stopped(err) {
				t.Errorf("got %v", err)
			}
		}
		return nil
	}))
	if err := in.Close(); !stopped(err) {
		t.Errorf("got %v", err)
	}
}

// fullDisk fills the disk at some call in the first half of each life, and makes room for the second.
type fullDisk struct {
	countdown, refusals int
	full                bool
}

func (f *fullDisk) begin(h *history) {
	f.end(h)
	f.countdown = 1 + h.random.IntN(1+h.random.IntN(20**steps))
}

func (f *fullDisk) call(h *history, _ vfs.Op, _ string) error {
	if f.countdown--; f.countdown == 0 {
		f.full = true
		h.disk.SetFree(pick(h.random, []int64{0, 0, 10 << 10, 100 << 10}))
	}
	return nil
}

func (f *fullDisk) excuses(err error) bool {
	f.refusals++
	// Recovery, which has to log its rollbacks, may find that its room has been taken.
	return f.full && pgerr.Is(err, pgerr.DiskFull) && (!stopped(err) || strings.HasPrefix(err.Error(), "could not open"))
}

func (f *fullDisk) end(h *history) {
	f.countdown, f.full = 0, false
	h.disk.SetFree(-1)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	f := new(fullDisk)
	if runHistories(t, f); f.refusals == 0 {
		t.Error("the disk never refused a statement")
	}
}

func TestRollbackAndRecoveryNeedNoRoom(t *testing.T) {
	t.Parallel()
	_, disk, want := stored(t, sample...)
	in, err := open(disk, nil)
	must(t, err)
	var crashed *vfs.Memory
	must(t, inSession(in, settings.Database, func(c *client) error {
		// To undo so many changes takes more than the log's margin.
		err := c.run(`begin; create table w0_moved (id int primary key); insert into w0_moved select generate_series(1, 120000);
			update w0_moved set id = -id; update w0_t set n = 0; savepoint s`)
		must(t, err)
		for disk.SetFree(0); err == nil; {
			err = c.run("update w0_t set body = (select string_agg(md5(random()::text), '') from generate_series(1, 50)) where id < 100")
		}
		if crashed = disk.Crash(nil); !pgerr.Is(err, pgerr.DiskFull) || stopped(err) {
			t.Fatal(err)
		}
		return c.run("rollback")
	}))
	recovered, err := open(crashed, nil)
	must(t, err)
	for _, in := range []*session.Instance{in, recovered} {
		found, err := observe(in, 0)
		must(t, err)
		if d := want.difference(found); d != "" {
			t.Error(d)
		}
		if err := in.Close(); err != nil && !pgerr.Is(err, pgerr.DiskFull) {
			t.Error(err)
		}
	}
}

// withoutSync is a disk on which some syncs are taken out: those of a directory, or of a file that
// was created, or that was opened. The log's segments count as one file.
type withoutSync struct {
	*vfs.Memory
	kind string
}

func (fs withoutSync) choose(op vfs.Op, name string) vfs.FS {
	if kindOf(op, name) == fs.kind {
		return vfs.WithoutSync(fs.Memory)
	}
	return fs.Memory
}

func (fs withoutSync) Create(name string) (vfs.File, error) {
	return fs.choose(vfs.OpCreate, name).Create(name)
}

func (fs withoutSync) Open(name string) (vfs.File, error) {
	return fs.choose(vfs.OpOpen, name).Open(name)
}

func (fs withoutSync) SyncDir(dir string) error { return fs.choose(vfs.OpSyncDir, dir).SyncDir(dir) }

func TestEverySyncIsMissed(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{
		kindOf(vfs.OpOpen, firstSegment), kindOf(vfs.OpOpen, dataFile),
		kindOf(vfs.OpCreate, dataFile), kindOf(vfs.OpCreate, manifestFile+".new"),
		kindOf(vfs.OpSyncDir, filepath.Dir(firstSegment)), kindOf(vfs.OpSyncDir, directory),
		kindOf(vfs.OpSyncDir, filepath.Dir(directory)), kindOf(vfs.OpSyncDir, "/"),
	} {
		t.Run(kind, func(t *testing.T) {
			for s := range uint64(20) {
				h := newHistory(*seed+s, noFault{})
				h.mount = func(disk *vfs.Memory) vfs.FS { return withoutSync{disk, kind} }
				err := h.run(vfs.NewMemory(), 1)
				if errors.Is(err, errRecovery) {
					t.Logf("%.300v", err)
					return
				}
				must(t, err)
			}
			t.Error("every history passed without it")
		})
	}
}
