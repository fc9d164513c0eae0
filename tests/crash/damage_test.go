package crash

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

const (
	manifestFile = directory + "/pgcalf.manifest"
	dataFile     = directory + "/pgcalf.data"
	firstSegment = directory + "/pg_wal/000000010000000000000000"
)

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// stored runs scripts on a new disk. It returns the disk before and after the shutdown, and the state.
func stored(t *testing.T, scripts ...string) (crashed, closed *vfs.Memory, want state) {
	closed = vfs.NewMemory()
	in, err := open(closed, nil)
	must(t, err)
	for _, script := range scripts {
		must(t, inSession(in, settings.Database, func(c *client) error { return c.run("%s", script) }))
	}
	want, err = observe(in, 0)
	crashed = closed.Crash(nil)
	must(t, errors.Join(err, in.Close()))
	return crashed, closed, want
}

var sample = []string{
	"create table w0_t " + columnList + "; create index w0_btree on w0_t (k); create index w0_hash on w0_t using hash (k)",
	"insert into w0_t select i, i % 7, i, md5(i::text) from generate_series(1, 500) i",
	"update w0_t set body = (select string_agg(md5(i::text), '') from generate_series(1, 500) i) where id = 1",
}

// flips calls f with copies of a disk, in each of which one bit of a file is flipped: one in each so
// many bytes, but for the zeros that fill the space between data.
func flips(t *testing.T, disk *vfs.Memory, name string, stride int, f func(damaged *vfs.Memory, at int)) {
	data, err := vfs.ReadFile(disk, name)
	must(t, err)
	random := rand.New(rand.NewPCG(*seed, 0))
	for start := 0; start < len(data); start += stride {
		used := len(bytes.TrimRight(data[start:min(start+stride, len(data))], "\x00"))
		if used == 0 {
			continue
		}
		at, damaged := start+random.IntN(used), disk.Kill()
		file, err := damaged.Open(name)
		must(t, err)
		_, err = file.WriteAt([]byte{data[at] ^ 1<<random.IntN(8)}, int64(at))
		must(t, err)
		f(damaged, at)
	}
}

func isDamageOf(err error, name string) bool {
	return pgerr.Is(err, pgerr.DataCorrupted) && strings.Contains(err.Error(), name[len(directory)+1:])
}

func TestFlippedBitInTheLogOrTheManifestIsRefused(t *testing.T) {
	t.Parallel()
	crashed, closed, _ := stored(t, sample...)
	for name, c := range map[string]struct {
		disk   *vfs.Memory
		stride int
	}{firstSegment: {crashed, 1000}, manifestFile: {closed, 5}} {
		flips(t, c.disk, name, c.stride, func(damaged *vfs.Memory, at int) {
			if _, err := open(damaged, nil); !isDamageOf(err, name) {
				t.Fatalf("byte %d of %s: %v", at, name, err)
			}
		})
	}
}

func TestFlippedBitInABlockIsNeverRead(t *testing.T) {
	t.Parallel()
	_, disk, want := stored(t, sample...)
	var reports strings.Builder
	flips(t, disk, dataFile, 1024, func(damaged *vfs.Memory, at int) {
		in, err := open(damaged, nil)
		if err == nil {
			found, failure := observe(in, 0)
			if d := want.difference(found); !isDamageOf(failure, dataFile) && d != "" {
				t.Fatalf("byte %d: %s: %v", at, d, failure)
			}
			err = verify(in)
			must(t, in.Close())
		}
		if !isDamageOf(err, dataFile) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("byte %d: want one problem, got %v", at, err)
		}
		reports.WriteString(err.Error())
	})
	for _, name := range []string{"catalog", `"w0_t"`, `"w0_t_pkey"`, `"w0_btree"`, `"w0_hash"`, "TOAST"} {
		if !strings.Contains(reports.String(), name) {
			t.Errorf("no report names %s", name)
		}
	}
}

func TestLostFileIsRefused(t *testing.T) {
	t.Parallel()
	crashed, closed, _ := stored(t, sample...)
	for _, c := range []struct {
		disk *vfs.Memory
		lost []string
	}{
		{crashed, []string{firstSegment}}, {crashed, []string{manifestFile}}, {crashed, []string{dataFile}},
		{closed, []string{firstSegment}}, {closed, []string{manifestFile, firstSegment}},
	} {
		disk := c.disk.Kill()
		for _, name := range c.lost {
			must(t, disk.Remove(name))
		}
		for range 2 { // the first attempt must not have made it look new
			if _, err := open(disk, nil); !isDamageOf(err, c.lost[0]) {
				t.Errorf("without %v: %v", c.lost, err)
			}
		}
	}
}
