package wal

import (
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const firstSegment = "/wal/000000010000000000000000"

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
	l, _, err := reopen(fs, 0)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	for _, record := range records {
		must(t, l.Flush(l.Append([]byte(record))))
	}
	return fs, l
}

func TestTornTailIsCutButDamageIsNot(t *testing.T) {
	records := []string{"first", "second", "third"}
	fs, l := written(t, records...)
	for at := range int(l.End()) {
		damaged := fs.Crash(nil)
		data, _ := vfs.ReadFile(damaged, firstSegment)
		data[at] ^= 0x10
		must(t, vfs.WriteFile(damaged, firstSegment, data[:200]))
		recovered, got, err := reopen(damaged, 0)
		if at < int(l.End())-headerSize-1-len("third") {
			if !errors.Is(err, wire.ErrMalformed) {
				t.Fatalf("damage at %d: %v", at, err)
			}
			continue
		}
		must(t, err)
		must(t, recovered.Flush(recovered.Append([]byte("3"))))
		if _, again, _ := reopen(damaged, 0); !slices.Equal(got, records[:2]) || !slices.Equal(again, append(got, "3")) {
			t.Fatalf("torn at %d: replayed %q, and then %q", at, got, again)
		}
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
		if _, _, err := reopen(fs, start); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("with no log at %s: %v", FormatLSN(start), err)
		}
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
	fs, l := written(t)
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
