package storage

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// leaveOpen makes every kind of change in a transaction that stays open.
func (f *fixture) leaveOpen() {
	ids, tx := f.seed(accounts(4)...), f.NewTx()
	f.commit(func(tx *Tx) { f.delete(tx, ids[3]) })
	f.vacuum()
	f.update(tx, ids[0], row{0, types.Null(), types.StringValue("note")})
	f.move(tx, ids[1], account(9, 9))
	f.delete(tx, ids[2])
	f.ok(tx.Drop(testIndex))
}

// FuzzReplay requires that whatever records replay accepts leave an engine that can roll back and read.
func FuzzReplay(fuzz *testing.F) {
	f := open(fuzz, vfs.NewMemory())
	f.leaveOpen()
	f.seed(account(10, 0))
	var records []byte
	log, err := wal.Open(f.fs.Crash(nil), "/db/"+logDirectory, 0, f.disk.salt, func(record []byte) error {
		records = wire.AppendBytes(records, record)
		return nil
	})
	f.ok(err)
	f.ok(log.Close())
	fuzz.Add(records)
	fuzz.Fuzz(func(t *testing.T, records []byte) {
		e, _ := Open(Options{})
		replayer := replayer{Engine: e}
		for r := wire.NewReader(records); r.Len() > 0; {
			if replayer.replay(r.Bytes()) != nil {
				break
			}
		}
		if _, err := e.rollBackUnfinished(); err != nil {
			t.Fatal(err)
		}
		d := e.Database(FirstDatabase)
		if d == nil {
			return
		}
		for _, r := range d.relations.all() {
			table, ok := r.(*Table)
			if !ok {
				continue
			}
			var view View
			live := 0
			for block := range table.Blocks() {
				if err := table.Read(statement(d.NewTx()), block, nil, nil, &view); err != nil {
					t.Fatal(err)
				}
				live += len(view.Visible)
			}
			if int64(live) != table.LiveRows() {
				t.Errorf("%d rows are visible, and %d counted", live, table.LiveRows())
			}
		}
	})
}

func FuzzManifest(fuzz *testing.F) {
	f := open(fuzz, vfs.NewMemory())
	f.leaveOpen()
	f.ok(f.Close())
	data, _ := vfs.ReadFile(f.fs, "/db/"+manifestFile)
	body, err := manifestBody(data)
	f.ok(err)
	fuzz.Add(body)
	fuzz.Fuzz(func(t *testing.T, body []byte) {
		data, err := extent.Open(f.fs, "/db/"+dataFile)
		if err != nil {
			t.Fatal(err)
		}
		e := newEngine(nil, 0)
		e.disk, e.cache = &disk{files: new(files), fs: f.fs}, cache.New(data, 1<<20)
		redo, err := e.restore(body)
		if err != nil {
			return
		}
		if _, err := manifestBody(e.describe(redo).encode()); err != nil {
			t.Error(err)
		}
	})
}
