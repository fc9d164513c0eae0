package storage

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func (f *fixture) load(batches int) (ids []RowID) {
	rows := accounts(types.BatchSize)
	for i := range rows {
		rows[i].note = types.StringValue("a note of about thirty letters")
	}
	batch := vectorsOf(rows...)
	f.commit(func(tx *Tx) {
		for range batches {
			var err error
			ids, err = f.table.Insert(tx, batch, types.All(len(rows)), ids)
			f.ok(err)
		}
	})
	return ids
}

func BenchmarkInsertMillionRows(b *testing.B) {
	for b.Loop() {
		openWith(b, nil, Options{Dir: b.TempDir(), Fsync: true}).load(500)
	}
}

func BenchmarkFetchScatteredBatch(b *testing.B) {
	f := open(b, nil)
	ids := f.load(2000)
	rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	snap, out, found := statement(f.NewTx()), types.NewVectors(3), []int32(nil)
	for i := 0; b.Loop(); i = (i + types.BatchSize) % len(ids) {
		found, _ = f.table.Fetch(snap, ids[i:][:types.BatchSize], allColumns, out, found[:0], nil)
	}
}

func BenchmarkBuildMillionEntries(b *testing.B) {
	for b.Loop() {
		f, key := open(b, nil), make([]byte, 4)
		f.ok(f.index.Build(f.NewTx(), 1, func(yield func([]byte, RowID) bool) {
			for i := int64(0); i < 1e6 && yield(append(key[:0], 1, byte(i>>16), byte(i>>8), byte(i)), i); {
				i++
			}
		}))
	}
}

func BenchmarkDurableCommitsOnOneRow(b *testing.B) {
	const clients = 256
	f := openWith(b, nil, Options{Dir: b.TempDir(), Fsync: true})
	id := f.seed(account(1, 0))[0]
	var group sync.WaitGroup
	b.ResetTimer()
	for client := range clients {
		group.Go(func() {
			tx := f.NewTx()
			for i := client; i < b.N; i += clients {
				_, _, err := f.add(tx, statement(tx), id, 1)
				f.ok(err)
				f.ok(tx.Commit(true, nil))
			}
		})
	}
	group.Wait()
}
