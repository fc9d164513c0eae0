package access

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// fill adds rows with scattered ids and bodies, behind the back of the fixture's index.
func (f *fixture) fill(batches int) {
	columns := vectors(types.IntValue(0), types.IntValue(0), types.StringValue("x"))
	for batch := range int32(batches) {
		for _, v := range columns {
			v.Reset(v.Kind, types.BatchSize)
		}
		for _, row := range types.All(types.BatchSize) {
			id := int64(int32(uint32(batch*types.BatchSize+row) * 2654435761))
			columns[idColumn].Set(row, types.IntValue(id))
			columns[countColumn].Set(row, types.IntValue(id%7))
			columns[bodyColumn].Set(row, types.StringValue(fmt.Sprintf("a/path/that/all/share/%x/and/a/name", id)))
		}
		_, err := f.Database.Table(f.table.Storage).Insert(f.Tx, columns, types.All(types.BatchSize), nil)
		must(f.t, err)
	}
	f.commit()
}

func (f *fixture) build(column int, method storage.Method, unique bool) (index *catalog.Relation, err error) {
	index = &catalog.Relation{Name: "built", Index: &catalog.Index{
		Table: f.table.OID, Hashed: method == storage.Hash, Unique: unique, Keys: []catalog.IndexKey{{Column: column}},
	}}
	index.Storage, err = f.Tx.CreateIndex(method, storage.Logged)
	must(f.t, err)
	return index, BuildIndex(f.Context, f.table, index)
}

func BenchmarkBuildIndex(b *testing.B) {
	f := newFixtureWith(b, storage.Options{Dir: b.TempDir(), CacheSize: 1 << 30})
	f.fill(256)
	for _, column := range []int{idColumn, bodyColumn} {
		for method, name := range []string{storage.BTree: "btree", storage.Hash: "hash"} {
			b.Run(f.table.Columns[column].Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					index, err := f.build(column, storage.Method(method), false)
					must(b, errors.Join(err, f.Tx.Drop(index.Storage)))
					f.commit()
				}
			})
		}
	}
}

func TestBuildsSpillAndAgreeWithTheTable(t *testing.T) {
	fs, spilled := vfs.NewMemory(), atomic.Bool{}
	f := newFixtureWith(t, storage.Options{Dir: "db", FS: fs, CacheSize: 1 << 20})
	f.fill(24)
	fs.Intercept(func(_ vfs.Op, name string) error {
		if strings.Contains(name, "pgsql_tmp") {
			spilled.Store(true)
		}
		return nil
	})
	f.Settings = new(*f.Settings)
	f.Settings.MaintenanceWorkMem = 1 << 20
	for i, column := range []int{idColumn, countColumn, bodyColumn} {
		for _, method := range []storage.Method{storage.BTree, storage.Hash} {
			f.Settings.MaxParallelMaintenanceWorkers = i
			index, err := f.build(column, method, false)
			if must(t, err); !spilled.Swap(false) {
				t.Errorf("the build of column %d did not spill", column)
			}
			must(t, VerifyIndex(f.Context, index))
			spilled.Store(false)
		}
	}
	if _, err := f.build(countColumn, storage.BTree, true); !pgerr.Is(err, pgerr.UniqueViolation) {
		t.Errorf("a unique index of duplicates: %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	f.Env.Context = ctx
	fs.Intercept(func(op vfs.Op, name string) error {
		if op == vfs.OpRead && strings.Contains(name, "pgsql_tmp") {
			cancel()
		}
		return nil
	})
	if _, err := f.build(idColumn, storage.BTree, false); !errors.Is(err, context.Canceled) {
		t.Errorf("a build that was cancelled while it merged: %v", err)
	}
	if left, err := fs.List("db/pgsql_tmp"); len(left) > 0 || err != nil {
		t.Errorf("files left: %v, %v", left, err)
	}
}
