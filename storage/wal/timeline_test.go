package wal

import (
	"reflect"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

func TestASegmentBelongsToItsLastTimeline(t *testing.T) {
	h, err := ParseHistory(4, []byte("1\t0/1000100\tfirst\n\n# none\n3\t0/3000000\tsecond\n"))
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[LSN]string{
		0xFFFFFF: "000000010000000000000000", 0x1000000: "000000030000000000000001",
		0x2FFFFFF: "000000030000000000000002", 0x3000000: "000000040000000000000003",
	} {
		if got := h.FileName(at); got != want {
			t.Errorf("%s is in %s, want %s", FormatLSN(at), got, want)
		}
	}
}

func FuzzHistory(f *testing.F) {
	f.Add([]byte("1\t0/1000100\tfirst\n3\t1/0\t\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if h, err := ParseHistory(5, text); err == nil {
			if again, err := ParseHistory(5, h.Text()); err != nil || !reflect.DeepEqual(h, again) {
				t.Errorf("%q was read back as %v, %v", h.Text(), again, err)
			}
		}
	})
}

// A copy takes any bytes, and keeps only what it finds again after a restart.
func FuzzFollower(f *testing.F) {
	frame := append(make([]byte, headerSize), 1, 7)
	seal(frame, 0, 1)
	f.Add(append(frame, 1, 0, 9), uint8(5))
	f.Fuzz(func(t *testing.T, data []byte, cut uint8) {
		disk, first := vfs.NewMemory(), &History{Timeline: FirstTimeline}
		follower, err := Follow(disk, "/log", 0, 1, first)
		if err != nil {
			t.Fatal(err)
		}
		if n := min(int(cut), len(data)); follower.Add(0, data[:n]) == nil {
			_ = follower.Add(LSN(n), data[n:]) // Most are refused.
		}
		if err := follower.Flush(); err != nil {
			t.Fatal(err)
		}
		again, err := Follow(disk.Crash(nil), "/log", 0, 1, first)
		if err != nil || again.Position() != follower.Log().Flushed() {
			t.Errorf("after a restart: %v", err)
		}
	})
}
