package event

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func valueOf(serial int64) string { return strconv.FormatInt(serial, 10) + strings.Repeat(".", 500) }

// model is the serial numbers of the events that are due, for each of two constraints.
type model [2][]int64

func TestDeferredEventsFollowSavepointsInMemoryAndOnDisk(t *testing.T) {
	const memory = 64 << 10
	engine, err := storage.Open(storage.Options{Dir: t.TempDir()})
	must(t, err)
	defer func() { must(t, engine.Close()) }()
	q, r := Queue{Deferred: new(Deferred)}, rand.New(rand.NewPCG(1, 2))
	defer q.Deferred.Clear()
	key := &catalog.Reference{Deferrable: true, InitiallyDeferred: true}
	runOf := func(i int) *Run {
		return q.Run(Trigger{Constraint: types.OID(i + 1), Kind: RowWritten}, key, engine, memory)
	}
	var due model
	savepoints, saved := []Savepoint{q.Deferred.Savepoint()}, []model{due}
	for range 600 {
		switch i, step := r.IntN(len(due)), r.IntN(30); {
		case step < 22:
			due[i] = slices.Concat(due[i], addEvents(t, &q, runOf(i), 1+r.IntN(types.BatchSize)))
		case step < 27:
			count := r.IntN(len(due[i]) + 1)
			expectEvents(t, runOf(i), due[i][:count])
			due[i] = due[i][count:]
		case step < 29:
			savepoints, saved = append(savepoints, q.Deferred.Savepoint()), append(saved, due)
		default:
			keep := max(1, len(saved)-r.IntN(2))
			savepoints, saved, due = savepoints[:keep], saved[:keep], saved[keep-1]
			q.Deferred.RollbackTo(savepoints[keep-1])
		}
		if held := q.Deferred.bytes; held > len(due)*(chunkBytes+types.BatchSize*600) {
			t.Fatalf("%d bytes are in memory", held)
		}
	}
	for i, serials := range due {
		expectEvents(t, runOf(i), serials)
	}
	if left := q.Deferred.Due(); len(left) > 0 || !q.Empty() || q.Deferred.usage.Read == 0 {
		t.Errorf("%d runs are due, and %d bytes were read from the file", len(left), q.Deferred.usage.Read)
	}
}

func addEvents(t *testing.T, q *Queue, run *Run, n int) (serials []int64) {
	base, values := q.Number(n), types.NewVectors(1)
	values[0].Reset(types.KindBytes, n)
	for i := range n {
		serials = append(serials, base+int64(i))
		types.Values[string](values[0])[i] = valueOf(serials[i])
	}
	must(t, run.Add(base, values, types.All(n)))
	return serials
}

// expectEvents takes exactly some events from a run.
func expectEvents(t *testing.T, run *Run, serials []int64) {
	for len(serials) > 0 {
		w, err := run.Peek(serials[len(serials)-1]+1, math.MaxInt)
		must(t, err)
		n := int(w.End - w.First)
		if n == 0 || n > len(serials) || !slices.Equal(w.Serials[w.First:w.End], serials[:n]) {
			t.Fatalf("got %d events that are not the first of the %d due", n, len(serials))
		}
		for i, value := range types.Values[string](w.Values[0])[w.First:w.End] {
			if value != valueOf(serials[i]) {
				t.Fatalf("event %d holds %q", serials[i], value)
			}
		}
		run.Advance(n)
		serials = serials[n:]
	}
}
