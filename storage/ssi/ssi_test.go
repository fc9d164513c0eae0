package ssi

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

var table, index = Relation{1, 1}, Relation{1, 2}

func begin(m *Manager, id uint64) *Txn {
	t := m.Begin(id == 0, func() {})
	if id != 0 {
		t.Identify(id)
	}
	return t
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error) {
	t.Helper()
	if !pgerr.Is(err, pgerr.TRSerializationFailure) {
		t.Fatalf("got %v, want a serialization failure", err)
	}
}

func commit(t *testing.T, txn *Txn) {
	t.Helper()
	must(t, txn.Prepare())
	txn.Commit()
}

func write(txn *Txn, row int64) error { return txn.WroteRows(table, []int64{row}, []int32{0}) }

func TestSpansGrowCoarserAndLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{1, 2, 7, 1000} {
		var set spans[int64]
		added := map[int64]bool{}
		for range 300 {
			row := random.Int64N(2000)
			set, added[row] = set.with(span[int64]{row, row + 1}, limit, rowsBetween), true
			for row := range int64(2000) {
				if has := set.has(row); added[row] && !has || limit == 1000 && has != added[row] || len(set) > limit {
					t.Fatalf("limit %d: %d spans, and row %d is held: %v", limit, len(set), row, has)
				}
			}
		}
	}
}

func TestLongKeysStayInTheirSpan(t *testing.T) {
	for _, length := range []int{keyPrefix - 2, keyPrefix - 1, keyPrefix, keyPrefix + 1} {
		key := func(last byte) []byte { return append(bytes.Repeat([]byte{0xff}, length), last) }
		for _, s := range []span[string]{keySpan(key(1), key(3)), keySpan(nil, key(3)), keySpan(key(2), nil)} {
			if !s.has(string(clip(key(2)))) {
				t.Errorf("a key of %d bytes is outside %q", length+1, s)
			}
		}
	}
}

func TestKeysCountAsFarAsTheScanWent(t *testing.T) {
	m := NewManager(DefaultLimits())
	reader, during, beyond, within := begin(m, 1), begin(m, 2), begin(m, 3), begin(m, 4)
	scan := reader.ScanKeys(index, []byte("b"), []byte("y"), false)
	scan.Step(func() []byte {
		must(t, during.WroteKey(index, []byte("x")))
		return []byte("d")
	})
	must(t, beyond.WroteKey(index, []byte("e")))
	must(t, within.WroteKey(index, []byte("d")))
	if !reader.out[during] || reader.out[beyond] || !reader.out[within] {
		t.Errorf("conflicts: during %v, beyond %v, within %v", reader.out[during], reader.out[beyond], reader.out[within])
	}
}

func TestALongTransactionKeepsBoundedStateAndItsConflicts(t *testing.T) {
	limits := Limits{Spans: 8, Readers: 4, Committed: 16}
	m := NewManager(limits)
	long := begin(m, 1)
	for id := uint64(2); id < 1000; id++ {
		short := begin(m, id)
		short.ReadRows(table, []int64{int64(2 * id)})
		must(t, write(short, 0))
		commit(t, short)
	}
	if len(m.writers) > limits.Committed+1 || len(m.readers[table]) > limits.Readers+1 || len(m.oldReader.reads[table].rows) > limits.Spans {
		t.Errorf("%d writers and %d readers are kept", len(m.writers), len(m.readers[table]))
	}
	must(t, long.Passed(2))
	must(t, write(long, 5000))
	mustFail(t, write(long, 4))
	if long.Abort(); len(m.writers)+len(m.readers)+len(m.committed)+m.open.Len()+m.mayWrite != 0 || m.oldReader != nil || m.oldWriter != nil {
		t.Errorf("an idle manager holds %+v", m)
	}
}

func TestAnImporterKeepsASnapshotFromBeingSafe(t *testing.T) {
	m := NewManager(DefaultLimits())
	exporter, out := begin(m, 1), begin(m, 2)
	must(t, write(out, 1))
	commit(t, out)
	reader := begin(m, 0)
	importer := m.Join(exporter, false)
	commit(t, exporter)
	must(t, importer.Passed(2))
	must(t, write(importer, 2))
	commit(t, importer)
	if <-reader.Decided(); reader.Safe() {
		t.Error("the snapshot is called safe")
	}
	if m.Join(exporter, false) != nil {
		t.Error("joined a transaction that has ended")
	}
}

func TestReadingPastARecoveredTransactionFails(t *testing.T) {
	m := NewManager(DefaultLimits())
	recovered := m.Recover(7)
	reader, writer := begin(m, 0), begin(m, 8)
	must(t, write(writer, 1))
	commit(t, writer)
	mustFail(t, reader.Passed(7))
	commit(t, recovered)
	mustFail(t, reader.Passed(7))
}
