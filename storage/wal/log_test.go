package wal

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const firstSegment, secondSegment = "/wal/000000010000000000000000", "/wal/000000010000000000000001"

func reopen(fs vfs.FS, start LSN) (l *Log, records []string, err error) {
	l, err = Open(fs, "/wal", start, 7, func(record []byte) error {
		records = append(records, string(record))
		return nil
	})
	return l, records, err
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// written returns a log with a frame for each record.
func written(t testing.TB, records ...string) (*vfs.Memory, *Log) {
	fs := vfs.NewMemory()
	must(t, errors.Join(Create(fs, "/wal"), fs.SyncDir("/")))
	l, _, err := reopen(fs, 0)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	for _, record := range records {
		must(t, l.Flush(l.Append([]byte(record))))
	}
	return fs, l
}

func wantDamage(t *testing.T, fs vfs.FS, start LSN, file string) {
	t.Helper()
	if _, _, err := reopen(fs, start); !errors.Is(err, wire.ErrMalformed) || !strings.Contains(err.Error(), file) {
		t.Fatalf("got %v, want damage in %s", err, file)
	}
}

func TestEveryFlippedBitIsDamage(t *testing.T) {
	fs, l := written(t, "first", "second", "the last")
	data, _ := vfs.ReadFile(fs, firstSegment)
	for bit := range 8 * l.End() {
		damaged := slices.Clone(data[:200])
		damaged[bit/8] ^= 1 << (bit % 8)
		must(t, vfs.WriteFile(fs, firstSegment, damaged))
		if wantDamage(t, fs, 0, firstSegment); fs.Used() != int64(len(damaged)) {
			t.Fatal("the damaged log was cut")
		}
	}
}

func TestLostSectorBeforeAFrameIsDamage(t *testing.T) {
	fs, _ := written(t, strings.Repeat("x", 3*vfs.SectorSize), "second")
	file, _ := fs.Open(firstSegment)
	must(t, vfs.WriteZeros(file, vfs.SectorSize, vfs.SectorSize))
	wantDamage(t, fs, 0, firstSegment)
}

// The frames begin at each byte near the end of a sector, so that headers are torn too.
func TestTornTailIsCut(t *testing.T) {
	random, torn := rand.New(rand.NewPCG(1, 0)), strings.Repeat("t", 2*vfs.SectorSize)
	for size := vfs.SectorSize - 3*headerSize; size < vfs.SectorSize; size++ {
		first := strings.Repeat("f", size)
		fs, l := written(t, first)
		var crashes []*vfs.Memory
		crashBeforeSyncs := func(fs *vfs.Memory, n int) {
			fs.Intercept(func(op vfs.Op, _ string) error {
				for i := 0; i < n && op == vfs.OpSync; i++ {
					crashes = append(crashes, fs.Crash(random))
				}
				return nil
			})
		}
		crashBeforeSyncs(fs, 8)
		must(t, l.Flush(l.Append([]byte(torn))))
		for i := 0; i < len(crashes); i++ {
			if i < 8 {
				crashBeforeSyncs(crashes[i], 1) // of its recovery
			}
			recovered, got, err := reopen(crashes[i], 0)
			must(t, err)
			crashes[i].Intercept(nil)
			must(t, recovered.Flush(recovered.Append([]byte("next"))))
			_, again, err := reopen(crashes[i].Crash(nil), 0)
			if !slices.Equal(got, []string{first, torn}[:max(len(got), 1)]) || !slices.Equal(again, append(got, "next")) {
				t.Fatalf("replayed %q, and then %q: %v", got, again, err)
			}
		}
	}
}

func TestMissingLastSegmentIsDamage(t *testing.T) {
	const overhead = headerSize + 4 // with the record's length
	for _, end := range []int{segmentSize - headerSize, segmentSize, segmentSize + 100} {
		fs, _ := written(t, strings.Repeat("x", end-overhead), "last")
		must(t, fs.Remove(secondSegment))
		wantDamage(t, fs, 0, secondSegment)
	}
}

func TestCrashWhileCrossingIntoASegment(t *testing.T) {
	fs, l := written(t, strings.Repeat("x", segmentSize-4*vfs.SectorSize))
	start, random, acknowledged := l.End(), rand.New(rand.NewPCG(1, 0)), 0
	fs.Intercept(func(op vfs.Op, name string) error {
		if op == vfs.OpSync || op == vfs.OpSyncDir {
			if _, got, err := reopen(fs.Crash(random), start); err != nil || len(got) < acknowledged {
				t.Errorf("before %s of %s, replayed %d of %d records: %v", op, name, len(got), acknowledged, err)
			}
		}
		return nil
	})
	for ; acknowledged < 4; acknowledged++ {
		must(t, l.Reserve(int64(acknowledged)*segmentSize))
		must(t, l.Flush(l.Append(bytes.Repeat([]byte{'y'}, 3*vfs.SectorSize/2))))
	}
	fs.Intercept(nil)
}

func TestReservedSpaceOutlastsAFullDisk(t *testing.T) {
	fs, l := written(t, "first")
	long := make([]byte, segmentSize)
	must(t, l.Reserve(segmentSize+100))
	fs.SetFree(0)
	if err := l.Reserve(2 * segmentSize); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v", err)
	}
	must(t, l.Flush(l.Append(long)))
	fs.SetFree(1 << 20)
	must(t, l.Reserve(1<<20))
	must(t, l.Close())
	if _, got, err := reopen(fs.Crash(nil), 0); len(got) != 2 || fs.Used() != int64(l.End()) {
		t.Errorf("replayed %d records of a closed log of %d bytes: %v", len(got), fs.Used(), err)
	}
}

func TestFailedSyncOfTheDirectoryStopsTheLog(t *testing.T) {
	fs, l := written(t, "first")
	fs.Intercept(func(op vfs.Op, _ string) error {
		if op != vfs.OpSyncDir {
			return nil
		}
		fs.Intercept(nil)
		return syscall.EIO
	})
	for _, err := range []error{l.Reserve(segmentSize), l.Reserve(segmentSize), l.Flush(l.Append([]byte("lost")))} {
		if !errors.Is(err, syscall.EIO) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFrameWhoseSyncFailedIsWrittenAgain(t *testing.T) {
	fs, l := written(t, "first")
	fs.Intercept(func(op vfs.Op, _ string) error {
		if op == vfs.OpSync {
			return syscall.EIO
		}
		return nil
	})
	if l.Flush(l.Append([]byte("in doubt"))) == nil {
		t.Fatal("the flush succeeded")
	}
	fs = fs.Kill()
	_, got, err := reopen(fs, 0)
	must(t, err)
	if _, again, err := reopen(fs.Crash(nil), 0); len(got) != 2 || !slices.Equal(again, got) {
		t.Errorf("replayed %q, and after a power cut %q: %v", got, again, err)
	}
}

func TestFramesSpanSegments(t *testing.T) {
	long := strings.Repeat("x", segmentSize)
	fs, l := written(t, "a", long)
	checkpoint, err := l.Cut()
	must(t, err)
	must(t, l.Flush(l.Append([]byte("b"))))
	if _, got, err := reopen(fs, 0); !slices.Equal(got, []string{"a", long, "b"}) {
		t.Fatalf("replayed %d records: %v", len(got), err)
	}
	must(t, l.RemoveBefore(checkpoint))
	if _, got, err := reopen(fs, checkpoint); !slices.Equal(got, []string{"b"}) {
		t.Errorf("replayed %q: %v", got, err)
	}
	for _, start := range []LSN{0, 2*segmentSize - 1, 2*segmentSize + 1} {
		wantDamage(t, fs, start, fmt.Sprintf("/wal/00000001%016X", start/segmentSize))
	}
}

func TestCommitIsOneWriteAndOneSync(t *testing.T) {
	fs, l := written(t, "first")
	before, _ := vfs.ReadFile(fs, firstSegment)
	var calls []vfs.Op
	fs.Intercept(func(op vfs.Op, _ string) error { calls = append(calls, op); return nil })
	must(t, l.Flush(l.Append([]byte("second"))))
	fs.Intercept(nil)
	if after, _ := vfs.ReadFile(fs, firstSegment); len(after) != len(before) || !slices.Equal(calls, []vfs.Op{vfs.OpWrite, vfs.OpSync}) {
		t.Errorf("calls %v took the file from %d to %d bytes", calls, len(before), len(after))
	}
}

func TestStatsCountSinceOpen(t *testing.T) {
	fs, first := written(t, "earlier")
	l, _, err := reopen(fs, 0)
	must(t, err)
	l.Append([]byte("a"))
	flushed := l.Append([]byte("b"))
	must(t, l.Flush(flushed))
	want := Stats{Records: 3, Bytes: int64(l.Append([]byte("c")) - first.End()), Writes: 1, Syncs: 1, Flushed: flushed}
	if got := l.Stats(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFailureIsNeverRetried(t *testing.T) {
	fs, l := written(t, "first")
	fs.Intercept(func(vfs.Op, string) error { fs.Intercept(nil); return syscall.EIO })
	for range 2 {
		if err := l.Flush(l.Append([]byte("lost"))); !errors.Is(err, syscall.EIO) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	fs, l := written(f, "first", "second")
	data, _ := vfs.ReadFile(fs, firstSegment)
	f.Add(data[:l.End()])
	f.Fuzz(func(t *testing.T, data []byte) {
		fs := vfs.NewMemory()
		must(t, vfs.WriteFile(fs, firstSegment, data))
		if _, records, err := reopen(fs, 0); err == nil {
			if _, again, err := reopen(fs, 0); err != nil || !slices.Equal(again, records) {
				t.Errorf("replayed %q, and then %q: %v", records, again, err)
			}
		}
	})
}
