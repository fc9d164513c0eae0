package storage

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// entriesOf returns the key that an index has for each row.
func (f *fixture) entriesOf(id RelID) map[RowID]string {
	f.ok(f.Index(id).Verify(f.ctx))
	found := map[RowID]string{}
	var cursor Cursor
	for f.Index(id).Seek(&cursor, nil, nil, false); ; {
		rows, keys, err := cursor.Next(types.BatchSize, true)
		if f.ok(err); len(rows) == 0 {
			return found
		}
		for i, row := range rows {
			found[row] = string(keys[i])
		}
	}
}

// hashedKey gives every third row the same key.
func hashedKey(row RowID) []byte { return HashKey(keyOf(row*min(row%3, 1)), 0) }

func TestHashKeyNeverChanges(t *testing.T) {
	// XXH64 of nothing is ef46db3751d8e999, and of "a" d24ec4f1a98c6e5b.
	if empty, a := HashKey(nil, 0), HashKey([]byte("-a"), 1); string(empty) != "\xef\x46\xdb\x37" || string(a) != "-\xd2\x4e\xc4\xf1" {
		t.Errorf("got %x and %x", empty, a)
	}
}

func TestHashIndexSurvivesCrashesAndIsForked(t *testing.T) {
	f, random, model := open(t, vfs.NewMemory()), rand.New(rand.NewPCG(1, 1)), map[RowID]string{}
	var id RelID
	next := RowID(20000)
	f.commit(func(tx *Tx) {
		var err error
		id, err = tx.CreateIndex(Hash, Logged)
		f.ok(err)
		for row := range next {
			model[row] = string(hashedKey(row))
		}
		f.ok(f.Index(id).Build(tx, 2, func(yield func([]byte, RowID) bool) {
			for _, row := range slices.SortedFunc(maps.Keys(model), func(a, b RowID) int { return cmp.Or(cmp.Compare(model[a], model[b]), cmp.Compare(a, b)) }) {
				yield([]byte(model[row]), row)
			}
		}))
	})
	for round := range 6 {
		fork, forked := f.fork(), maps.Clone(model)
		f.commit(func(tx *Tx) {
			for end := next + 1500; next < end; next++ {
				_, err := f.Index(id).Insert(f.ctx, tx, Entry{Key: hashedKey(next), Row: next}, nil)
				f.ok(err)
				model[next] = string(hashedKey(next))
			}
			if round%2 == 1 {
				f.ok(f.Checkpoint())
			}
			var doomed entries.Run
			for row := next - 1500 - RowID(round)*6000; row < next; row++ {
				if key, ok := model[row]; ok && random.IntN(6) < round {
					doomed.Add([]byte(key), row)
					delete(model, row)
				}
			}
			f.ok(f.Index(id).remove(tx, f.Table(CatalogTable), &doomed))
			f.insert(tx, account(int64(round), 0)) // so that the commit is flushed
		})
		if !maps.Equal(fork.entriesOf(id), forked) {
			t.Fatalf("round %d: the fork has changed", round)
		}
		if f = open(t, f.fs.Crash(random)); !maps.Equal(f.entriesOf(id), model) {
			t.Fatalf("round %d: the index differs after a crash", round)
		}
	}
}

func TestPruneRemovesOnlyWhatNobodySees(t *testing.T) {
	f := open(t, vfs.NewMemory())
	ids := f.seed(account(0, 0), account(1, 0), account(2, 0), account(3, 0))
	f.commit(func(tx *Tx) { f.delete(tx, ids[0]) })
	reader, writer := f.NewTx(), f.NewTx()
	statement(reader)
	f.commit(func(tx *Tx) { f.delete(tx, ids[1]) })
	f.delete(writer, ids[2])
	removed, err := f.index.Prune(f.table, [][]byte{keyOf(0), keyOf(1), keyOf(2), keyOf(3)}, ids)
	if f.ok(err); removed != 1 || !slices.Equal(slices.Sorted(maps.Keys(f.entriesOf(testIndex))), ids[1:]) {
		t.Errorf("removed %d, and left %v", removed, f.entriesOf(testIndex))
	}
	f.ok(cmp.Or(reader.Commit(true, nil), writer.Commit(true, nil)))
	// Vacuum does not meet the pruned entry, and recovery must not bring it back to the slot's next row.
	f.vacuum()
	f.seed(account(10, 0), account(11, 0), account(12, 0))
	after := f.crash()
	after.commit(func(tx *Tx) {
		if rows := after.scanIndex(statement(tx)); len(rows) != 4 {
			t.Errorf("found %v", rows)
		}
	})
}

func TestParallelBuildStopsWhenItCannotStore(t *testing.T) {
	f := open(t, nil)
	f.commit(func(tx *Tx) {
		id, err := tx.CreateIndex(Hash, Logged)
		f.ok(err)
		endless := func(yield func([]byte, RowID) bool) {
			for row := RowID(0); yield([]byte("not a hash code"), row); row++ {
			}
		}
		if err := f.Index(id).Build(tx, 2, endless); err == nil {
			t.Error("the build succeeded")
		}
	})
}
