package decode_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/replication/testdecoding"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

var histories = flag.Int("histories", 4, "how many random histories to run")

const (
	writers  = 3
	slotName = "model"
	columns  = "(id int primary key, n numeric(9,2), v text)"
)

// writer runs random transactions. In the shared table it keeps to its own keys, so that only DDL makes it wait.
type writer struct {
	*rand.Rand
	*client
	number int
	serial *atomic.Int64
	// rewrites allows TRUNCATE and rewrites, after which an older snapshot finds the table empty.
	rewrites *atomic.Bool
}

func (w *writer) value() string {
	switch w.IntN(8) {
	case 0:
		return fmt.Sprintf("(select string_agg(md5((i + %d)::text), '') from generate_series(1, %d) i)", w.Uint32()/4, 100+w.IntN(2)*2500)
	case 1:
		return fmt.Sprintf("repeat('%d', 2000)", w.Uint32())
	case 2:
		return "null"
	}
	return fmt.Sprintf("'v%d'", w.Uint32())
}

func (w *writer) statement() string {
	own := fmt.Sprint("own", w.number)
	table, base := []string{own, "shared", "ignored"}[w.IntN(5)/2], w.number*1000
	low := base + w.IntN(40)
	some := fmt.Sprintf("id between %d and %d", low, low+w.IntN(6))
	choices := 18
	if w.rewrites.Load() {
		choices = 20
	}
	switch w.IntN(choices) {
	case 0, 1, 2:
		return fmt.Sprintf("insert into %s (id, n, v) select i, 1, %s from generate_series(%d, %d) i on conflict do nothing", table, w.value(), low, low+w.IntN(4))
	case 3:
		return fmt.Sprintf("insert into %s (id, v) select i, repeat('x', 60) from generate_series(%d, %d) i on conflict do nothing", table, base+100, base+400)
	case 4, 5:
		return fmt.Sprintf("insert into %s (id, v) values (%d, %s) on conflict (id) do update set v = excluded.v", table, low, w.value())
	case 6, 7, 8:
		return fmt.Sprintf("update %s set n = %d.25 where %s", table, w.IntN(1000), some)
	case 9, 10:
		return fmt.Sprintf("update %s set v = %s where %s", table, w.value(), some)
	case 11, 12:
		return fmt.Sprintf("update %s set id = %d where id = %d and not exists (select from %[1]s where id = %[2]d)", table, base+w.IntN(40), low)
	case 13, 14:
		return fmt.Sprintf("delete from %s where %s", table, some)
	case 15:
		return fmt.Sprintf("delete from %s where id between %d and %d", table, base+100, base+400)
	case 16:
		return fmt.Sprintf("alter table %s replica identity %s", own, []string{"full", "default"}[w.IntN(2)])
	case 17:
		return fmt.Sprintf("alter table %s drop column if exists extra; alter table %[1]s add column extra text", own)
	case 18:
		return fmt.Sprintf("alter table %s alter n type numeric(%d,2)", own, 9+w.IntN(2)*11)
	}
	return []string{"truncate " + own, "select pg_logical_emit_message(false, 'noise', 'x')"}[w.IntN(2)]
}

// transaction writes a row of the ledger and a message, which must then arrive together.
func (w *writer) transaction() error {
	serial := w.serial.Add(1)
	err := w.run("begin; insert into ledger values (%d); select pg_logical_emit_message(true, 'messages', '%[1]d')", serial)
	for depth, left := 0, w.IntN(12); left > 0 && err == nil; left-- {
		switch choice := w.IntN(10); {
		case choice < 2:
			depth++
			err = w.run("savepoint s%d", depth)
		case choice < 4 && depth > 0:
			depth = 1 + w.IntN(depth)
			err = w.run("rollback to s%d", depth)
		case choice == 4 && depth > 0:
			depth = w.IntN(depth)
			err = w.run("release s%d", depth+1)
		case choice == 5:
			err = w.run(`savepoint brief; select pg_logical_emit_message(true, 'messages', repeat('x', 5000)); %s;
				rollback to brief; release brief`, w.statement())
		default:
			err = w.run("%s", w.statement())
		}
	}
	end := []string{"commit", "commit", "commit", "rollback"}[w.IntN(4)]
	switch {
	case err != nil:
		return err
	case w.IntN(4) == 0:
		return cmp.Or(w.run("prepare transaction 'p%d'", serial), w.run("%s prepared 'p%d'", end, serial))
	case w.IntN(12) == 0:
		return cmp.Or(w.run("%s", end), w.run("checkpoint"), w.run("vacuum shared"))
	}
	return w.run("%s", end)
}

// history is the lives of a directory, and a replica of it.
type history struct {
	*testing.T
	*rand.Rand
	in       *session.Instance
	replica  *replica
	twoPhase bool
	serial   atomic.Int64
	copied   atomic.Bool
	done     chan struct{} // gets a value for each transaction
}

// write starts the writers, and returns what stops them.
func (h *history) write() (stop func()) {
	var group sync.WaitGroup
	stopping := make(chan struct{})
	for i := range writers {
		w := &writer{Rand: rand.New(rand.NewPCG(h.Uint64(), 0)), client: connect(h, h.in), number: i, serial: &h.serial, rewrites: &h.copied}
		group.Go(func() {
			defer w.Close()
			for {
				if err := w.transaction(); err != nil {
					h.Error(err)
				}
				select {
				case h.done <- struct{}{}:
				case <-stopping:
					return
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		close(stopping)
		group.Wait()
	})
}

func (h *history) await(transactions int) {
	for range transactions {
		<-h.done
	}
}

func (h *history) read(c *client) map[string]map[string]row {
	tables := map[string]map[string]row{}
	for name, query := range map[string]string{
		"ledger": "select id from ledger", "messages": "select id from ledger", "shared": "select id, n, v from shared",
		"own0": "select id, n, v from own0", "own1": "select id, n, v from own1", "own2": "select id, n, v from own2",
	} {
		must(h, c.run("%s", query))
		tables[name] = map[string]row{}
		for _, values := range c.rows {
			r := row{}
			for i, value := range values {
				if value != null {
					r[[]string{"id", "n", "v"}[i]] = value
				}
			}
			tables[name][r["id"]] = r
		}
	}
	return tables
}

// subscribe makes the slot and copies the tables as its snapshot has them.
func (h *history) subscribe() {
	c := connect(h, h.in)
	defer c.Close()
	wanted := slot.State{Name: slotName, Plugin: testdecoding.Name, Progress: slot.Progress{TwoPhase: h.twoPhase}}
	state, snapshot, err := c.CreateLogicalSlot(h.Context(), wanted, session.ExportSnapshot)
	must(h, err)
	defer c.DropSlotSnapshot()
	h.await(3)
	copier := connect(h, h.in)
	defer copier.Close()
	must(h, copier.run("begin isolation level repeatable read; set transaction snapshot '%s'", snapshot))
	h.replica.tables, h.replica.confirmed = h.read(copier), state.Confirmed
	h.copied.Store(true)
}

// consume decodes up to the end of the log, or with luck stops anywhere, as a connection may.
func (h *history) consume(luck int) {
	s, err := h.in.Engine().Slots().Acquire(slotName, slot.Holder{PID: 1})
	must(h, err)
	defer s.Release()
	state, r := s.State(), h.replica
	r.streaming, r.current = h.IntN(2) == 0, nil
	clear(r.pending)
	d := newDecoder(h.in, decode.Config{Plugin: r, Start: r.confirmed, TwoPhase: h.twoPhase, TwoPhaseAt: state.TwoPhaseAt, WorkMem: 1 << (6 + h.IntN(11))})
	eachRecord(h, h.in, state.Restart, func(record wal.Record) bool {
		must(h, d.Decode(h.Context(), record.Start, record.End, record.Data))
		return luck == 0 || record.End < r.confirmed || h.IntN(luck) > 0
	})
	must(h, d.Close())
	r.counts["spill"] += int(d.TakeStats().SpillCount)
	if restart := d.RestartLSN(r.confirmed); restart > state.Restart {
		state.Restart = restart
		r.counts["restart"]++
	}
	state.Confirmed = r.confirmed
	must(h, s.Advance(state.Progress))
}

// compare follows a recovery. It first ends the prepared transactions, whose locks might keep it from reading.
func (h *history) compare() {
	c := connect(h, h.in)
	defer c.Close()
	h.consume(0)
	for _, p := range h.in.Engine().PreparedTransactions() {
		must(h, c.run("%s prepared '%s'", []string{"commit", "rollback"}[h.IntN(2)], p.Name))
	}
	h.consume(0)
	for name, want := range h.read(c) {
		got := h.replica.tables[name]
		for id, r := range want {
			if !maps.Equal(r, got[id]) {
				h.Fatalf("row %s of %s is %.60v, but %.60v in the replica", id, name, r, got[id])
			}
		}
		if len(got) != len(want) {
			h.Fatalf("%s has %d rows, but %d in the replica", name, len(want), len(got))
		}
	}
}

// live runs the instance until a crash, and returns the disk that it leaves.
func (h *history) live(disk *vfs.Memory, first bool) *vfs.Memory {
	h.in = open(h, disk, "/db", "max_wal_size=2MB")
	defer func() { must(h, h.in.Close()) }()
	c := connect(h, h.in)
	defer c.Close()
	if first {
		for _, table := range []string{"ledger", "shared", "ignored", "own0", "own1", "own2"} {
			must(h, c.run("create table %s %s", table, columns))
		}
	} else {
		h.compare()
	}
	stop := h.write()
	defer stop()
	if first {
		h.await(10)
		h.subscribe()
	}
	for range 6 {
		h.await(h.IntN(16))
		h.consume(1000)
	}
	return disk.Crash(h.Rand)
}

// TestModel checks that a slot's snapshot and its decoded changes add up to the tables, through crashes.
func TestModel(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{T: t, Rand: rand.New(rand.NewPCG(seed, 9)), replica: newReplica(), twoPhase: seed%2 == 1, done: make(chan struct{})}
			h.replica.counts, h.replica.unwanted = counts, "ignored"
			disk := vfs.NewMemory()
			for life := range 3 {
				disk = h.live(disk, life == 0)
			}
			h.in = open(t, disk, "/db")
			defer func() { must(t, h.in.Close()) }()
			if h.compare(); h.replica.tables["ignored"] != nil {
				t.Error("an unwanted table was decoded")
			}
		})
	}
	for _, event := range []string{"commit", "commit prepared", "block", "spill", "subtransaction abort", "unchanged", "restart"} {
		if counts[event] == 0 {
			t.Errorf("no history had a %s", event)
		}
	}
	t.Log(counts)
}
