package decode_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/replication/testdecoding"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// started returns a new instance whose log is whole, and a session of it.
func started(t testing.TB, disk vfs.FS, dir string, values ...string) (*session.Instance, *client) {
	in := open(t, disk, dir, values...)
	c := connect(t, in)
	t.Cleanup(func() {
		c.Close()
		must(t, in.Close())
	})
	return in, c
}

// decodeAll decodes the whole log.
func decodeAll(t testing.TB, in *session.Instance, config decode.Config) decode.Stats {
	d := newDecoder(in, config)
	eachRecord(t, in, 0, func(r wal.Record) bool {
		must(t, d.Decode(t.Context(), r.Start, r.End, r.Data))
		return true
	})
	must(t, d.Close())
	return d.TakeStats()
}

type lines []string

func (l *lines) Write(_ wal.LSN, _ uint32, data []byte) error {
	*l = append(*l, string(data))
	return nil
}

func printer(t testing.TB, out *lines, options ...string) decode.Plugin {
	setup := decode.Setup{Output: out, Style: &types.Style{Zone: time.UTC}, Options: []decode.Option{{Name: "include-xids", Value: "0"}}}
	for _, name := range append(options, "skip-empty-xacts") {
		setup.Options = append(setup.Options, decode.Option{Name: name, Value: "on"})
	}
	plugin, err := testdecoding.New(setup)
	must(t, err)
	return plugin
}

func TestDefaultLevelLogsNoEnvelope(t *testing.T) {
	in, c := started(t, vfs.NewMemory(), "/db", "wal_level=replica")
	must(t, c.run(`begin; create table t (id int primary key); insert into t values (1); savepoint s; update t set id = 2; rollback to s;
		insert into t values (3) on conflict do nothing; truncate t; commit`))
	records := 0
	eachRecord(t, in, 0, func(r wal.Record) bool {
		if records++; logical.Is(r.Data) {
			t.Errorf("record %d has an envelope", records)
		}
		return true
	})
	d, failed := newDecoder(in, decode.Config{}), false
	eachRecord(t, in, 0, func(r wal.Record) bool {
		failed = d.Decode(t.Context(), r.Start, r.End, r.Data) != nil
		return !failed
	})
	if !failed {
		t.Errorf("%d records were decoded as if they held no changes", records)
	}
}

func TestInsertedRowsAreLoggedOnce(t *testing.T) {
	var sizes []wal.LSN
	for _, level := range []string{"replica", "logical"} {
		in, c := started(t, vfs.NewMemory(), "/db", "wal_level="+level)
		must(t, c.run(`create table t (id int, v text); alter table t alter v set storage external;
			insert into t select i, repeat('x', case when i <= 5 then 100000 else 50 end) from generate_series(1, 5000) i`))
		sizes = append(sizes, in.Engine().LSN())
	}
	if sizes[1] > sizes[0]+sizes[0]/100 {
		t.Errorf("the log has %d bytes, against %d at the default level", sizes[1], sizes[0])
	}
}

func TestOrigins(t *testing.T) {
	in, c := started(t, vfs.NewMemory(), "/db")
	must(t, c.run("create table t (id int); insert into t values (1)"))
	c.Backend().Transaction().SetOrigin(logical.Origin{ID: 7, LSN: 99, Time: time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)})
	must(t, c.run("insert into t select 2 from generate_series(1, 1000)"))
	var all, local lines
	decodeAll(t, in, decode.Config{Plugin: printer(t, &all, "include-timestamp"), WorkMem: 1 << 20})
	if last := all[len(all)-1]; len(all) != 1005 || last != "COMMIT (at 2001-02-03 04:05:06+00)" {
		t.Errorf("got %d lines, the last %q", len(all), last)
	}
	stats := decodeAll(t, in, decode.Config{Plugin: printer(t, &local, "only-local"), WorkMem: 1000})
	if want := (lines{"BEGIN", "table public.t: INSERT: id[integer]:1", "COMMIT"}); !slices.Equal(local, want) || stats.SpillCount > 0 {
		t.Errorf("got %q, and %d spills", local, stats.SpillCount)
	}
}

// counter reads no value, and notes the most memory that is in use.
type counter struct {
	*replica
	rows, batches int
	heap          uint64
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (c *counter) Change(_ *decode.Transaction, changes *decode.Changes) error {
	if c.rows, c.batches = c.rows+len(changes.Rows), c.batches+1; c.heap > 0 && c.batches%16 == 1 {
		c.heap = max(c.heap, liveHeap())
	}
	return nil
}

func TestLargeTransactionsStayOutOfMemory(t *testing.T) {
	const rows, workMem, allowed = 16_000, 1 << 20, 16 << 20
	in, c := started(t, nil, t.TempDir(), "fsync=off", "shared_buffers=4MB", "autovacuum=off")
	must(t, c.run("create table t (part int, v text); alter table t alter v set storage external, replica identity full"))
	must(t, c.run("begin"))
	const parts = 16
	for part := range parts {
		must(t, c.run(`insert into t select %d, repeat('x', case when i = 1 then 500000 else 1000 end) from generate_series(1, %d) i;
			delete from t where part = %[1]d`, part, rows/parts))
	}
	must(t, c.run("commit"))
	for _, streaming := range []bool{false, true} {
		before := liveHeap()
		plugin := &counter{replica: newReplica(), heap: before}
		plugin.streaming = streaming
		stats := decodeAll(t, in, decode.Config{Plugin: plugin, WorkMem: workMem})
		if plugin.rows != 2*rows || plugin.heap-before > allowed || stats.SpillTxns == 0 && !streaming || (stats.StreamTxns == 1) != streaming {
			t.Errorf("streaming %t: %d rows in %d MB, %+v", streaming, plugin.rows, (plugin.heap-before)>>20, stats)
		}
	}
	plugin := &counter{replica: newReplica()}
	plugin.unwanted = "t"
	if stats := decodeAll(t, in, decode.Config{Plugin: plugin, WorkMem: workMem}); plugin.rows > 0 || stats.SpillBytes+stats.TotalBytes > 0 {
		t.Errorf("of an unwanted table: %d rows, %+v", plugin.rows, stats)
	}
}

func TestRestartWaitsForOpenTransactions(t *testing.T) {
	in, c := started(t, vfs.NewMemory(), "/db", "wal_keep_size=1GB")
	long := connect(t, in)
	defer long.Close()
	must(t, c.run("create table t (id int)"))
	began := in.Engine().LSN()
	must(t, long.run("begin; insert into t values (1)"))
	restartAt := func(confirmed wal.LSN) wal.LSN {
		d := newDecoder(in, decode.Config{})
		eachRecord(t, in, 0, func(r wal.Record) bool { return d.Decode(t.Context(), r.Start, r.End, r.Data) == nil })
		return d.RestartLSN(confirmed)
	}
	must(t, c.run("checkpoint"))
	open := in.Engine().LSN()
	if at := restartAt(open); at > began {
		t.Errorf("a slot would restart at %d, after a transaction that is open since %d", at, began)
	}
	must(t, long.run("commit"))
	if at := restartAt(open); at > began {
		t.Errorf("a slot would restart at %d before the commit is confirmed", at)
	}
	if at := restartAt(in.Engine().LSN()); at != in.Engine().Redo() {
		t.Errorf("a slot would restart at %d, not at the checkpoint", at)
	}
}

// FuzzDecode gives the decoder a log of any bytes. A plugin that reads no value must see no panic.
func FuzzDecode(f *testing.F) {
	for _, sql := range []string{
		"insert into t values (1, 'a', '(a,{1})', 'x'), (2, null, null, null); update t set id = 3 where id = 1; delete from t; truncate t",
		"alter table t replica identity full; insert into t (id, v) values (1, repeat('x', 3000)); update t set e = 'a'; delete from t",
		"alter table t alter v set storage external; insert into t (id, v) values (1, repeat('x', 2001)) on conflict do nothing; update t set id = 2",
		"begin; savepoint s; select pg_logical_emit_message(true, 'p', 'c'); rollback to s; insert into t (id) values (1); prepare transaction 'g'",
	} {
		in, c := started(f, vfs.NewMemory(), "/db")
		must(f, c.run("create type e as enum ('a'); create type p as (e e, n int[]); create table t (id int primary key, e e, p p, v text); %s", sql))
		var log []byte
		eachRecord(f, in, 0, func(r wal.Record) bool {
			if logical.Is(r.Data) {
				log = wire.AppendBytes(log, r.Data)
			}
			return true
		})
		f.Add(log, true)
		f.Add(log, false)
	}
	in, _ := started(f, vfs.NewMemory(), "/db")
	f.Fuzz(func(t *testing.T, log []byte, streaming bool) {
		silent := &counter{replica: newReplica()}
		silent.streaming = streaming
		for _, plugin := range []decode.Plugin{silent, printer(t, new(lines))} {
			d := newDecoder(in, decode.Config{Plugin: plugin, TwoPhase: true, WorkMem: 100})
			var err error
			for r := wire.NewReader(log); r.Len() > 0 && err == nil; {
				start, record := len(log)-r.Len(), r.Bytes()
				err = d.Decode(context.Background(), wal.LSN(start), wal.LSN(len(log)-r.Len()), record)
			}
			if must(t, d.Close()); err != nil && plugin == silent && strings.Contains(pgerr.From(err).Detail, "runtime error") {
				t.Fatal(err, pgerr.From(err).Detail)
			}
		}
	})
}
