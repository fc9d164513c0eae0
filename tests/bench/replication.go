package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A pair is a publisher and a subscriber of the same make.
type pair struct {
	from, to *server
	beats    int
}

const (
	pairTables = `CREATE TABLE beat (n int PRIMARY KEY);
CREATE TABLE item (id int PRIMARY KEY, n bigint, price numeric(12, 2), at timestamp, label text)`
	fillItem = "INSERT INTO item SELECT g, g %% 1000, g / 100.0, '2024-01-01', 'item number ' || g FROM generate_series(1, %d) g"
	sumItem  = "SELECT count(*) || ' ' || coalesce(sum(n), 0) || ' ' || coalesce(sum(price), 0) FROM item"
	fillBulk = "INSERT INTO %s SELECT g, g %% 1000 FROM generate_series(1, %d) g"
)

func replication(b *bench) error {
	publishers, subscribers, pairs := b.servers(), b.servers(), map[*server]*pair{}
	for i, s := range publishers {
		p := &pair{from: s, to: subscribers[i]}
		p.to.dir, p.to.logSuffix = p.to.dir+"-subscriber", "-subscriber"
		p.from.settings = append(p.from.settings, "wal_level=logical")
		p.to.settings = append(p.to.settings, "wal_retrieve_retry_interval=10ms")
		pairs[s], s.broken = p, p.setUp()
	}
	measure := func(name string, run func(*pair) (sample, error), metrics ...metric) {
		b.measure(publishers, benchCase{name: name, metrics: metrics, run: func(s *server) (sample, error) { return run(pairs[s]) }})
	}
	rows, applyTime := b.scaled(500_000), metric{unit: "ms", group: "apply time"}
	fill := fmt.Sprintf(fillItem, rows)
	measure("apply/tpcb", func(p *pair) (sample, error) { return p.applyTransactions(b.scaled(50_000)) }, applyTime)
	measure("apply/insert", func(p *pair) (sample, error) { return p.applyStatement("", fill) }, applyTime)
	measure("apply/update", func(p *pair) (sample, error) { return p.applyStatement(fill, "UPDATE item SET n = n + 1") }, applyTime)
	measure("apply/delete", func(p *pair) (sample, error) { return p.applyStatement(fill, "DELETE FROM item") }, applyTime)
	measure("streaming", func(p *pair) (sample, error) { return p.compareStreaming(2 * rows) },
		metric{name: "on", unit: "ms"}, metric{name: "parallel", unit: "ms"},
		metric{name: "sooner, from BEGIN", unit: "x", group: "gain of parallel apply", higher: true},
		metric{name: "sooner, from COMMIT", unit: "x", higher: true})
	measure("synchronous", func(p *pair) (sample, error) { return p.shareKept(b.scaled(10_000_000)) },
		metric{name: "alone", unit: "tps", higher: true}, metric{name: "beside the load", unit: "tps", higher: true},
		metric{name: "share kept", unit: "%", group: "share of pgbench's rate", higher: true})
	measure("decoding", func(p *pair) (sample, error) { return p.from.decodeLarge(b.scaled(10_000_000)) },
		metric{name: "time", unit: "ms"}, metric{name: "memory added", unit: "MB", group: "memory of decoding"})
	return nil
}

func (p *pair) connInfo(options string) string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=postgres dbname=postgres sslmode=disable %s", p.from.port, options)
}

func (p *pair) setUp() error {
	for _, s := range []*server{p.from, p.to} {
		if err := s.start(); err != nil {
			return err
		}
		if _, err := s.pgbench(10*s.b.timeout, "on", "-i", "-q", "-s", strconv.Itoa(s.b.scaled(10))); err != nil {
			return err
		}
		if _, err := s.exec("SET client_min_messages = warning", pairTables); err != nil {
			return err
		}
	}
	if _, err := p.from.exec("CREATE PUBLICATION bench FOR TABLE beat, item, pgbench_accounts, pgbench_branches, pgbench_tellers, pgbench_history"); err != nil {
		return err
	}
	_, err := p.to.exec("CREATE SUBSCRIPTION bench CONNECTION '" + p.connInfo("") + "' PUBLICATION bench WITH (copy_data = false, streaming = parallel)")
	return errors.Join(err, p.catchUp())
}

// await asks until a query gives a value.
func (s *server) await(sql string, want any) error {
	for deadline := time.Now().Add(10 * s.b.timeout); ; time.Sleep(5 * time.Millisecond) {
		if got, err := s.value(sql); err != nil || got == fmt.Sprint(want) {
			return err
		} else if time.Now().After(deadline) {
			return fmt.Errorf("%.60s stays %s: %w", sql, got, context.DeadlineExceeded)
		}
	}
}

func (p *pair) beat() string {
	p.beats++
	return fmt.Sprintf("INSERT INTO beat VALUES (%d)", p.beats)
}

func (p *pair) awaitBeat() error {
	return p.to.await(fmt.Sprintf("SELECT count(*) FROM beat WHERE n = %d", p.beats), 1)
}

// catchUp runs statements on the publisher, and returns once all that it has committed is visible on the subscriber.
func (p *pair) catchUp(statements ...string) error {
	if _, err := p.from.exec(append(statements, p.beat())...); err != nil {
		return err
	}
	return p.awaitBeat()
}

func (p *pair) agree(queries ...string) error {
	for _, sql := range queries {
		want, err := p.from.value(sql)
		if err = errors.Join(err, p.to.expect(sql, want)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pair) agreeOnBooks() error {
	return p.agree("SELECT count(*) FROM pgbench_history", sumOfAccounts, "SELECT sum(bbalance) FROM pgbench_branches")
}

// alter changes the subscription while it is disabled, and leaves it so.
func (p *pair) alter(clauses ...string) error {
	for _, clause := range append([]string{"DISABLE"}, clauses...) {
		if _, err := p.to.exec("ALTER SUBSCRIPTION bench " + clause); err != nil {
			return err
		}
	}
	return p.from.await("SELECT count(*) FROM pg_replication_slots WHERE active", 0)
}

func (p *pair) enable() error {
	_, err := p.to.exec("ALTER SUBSCRIPTION bench ENABLE")
	return err
}

// applyBacklog times the subscriber as it works off what was written while it was disabled.
func (p *pair) applyBacklog(write func() error) (sample, error) {
	if err := errors.Join(p.alter(), write()); err != nil {
		return sample{}, err
	}
	if _, err := p.from.exec(p.beat()); err != nil {
		return sample{}, err
	}
	begin := time.Now()
	err := errors.Join(p.enable(), p.awaitBeat())
	return values(msSince(begin)), err
}

func (p *pair) applyTransactions(n int) (sample, error) {
	const clients = 4
	got, err := p.applyBacklog(func() error {
		_, err := p.from.pgbench(10*p.from.b.timeout, "off", append(clientArgs("prepared", clients), "-t", strconv.Itoa(max(1, n/clients)))...)
		return err
	})
	return got, errors.Join(err, p.agreeOnBooks())
}

func (p *pair) applyStatement(before, timed string) (sample, error) {
	if err := p.catchUp("TRUNCATE item", before); err != nil {
		return sample{}, err
	}
	got, err := p.applyBacklog(func() error { _, err := p.from.exec(timed); return err })
	return got, errors.Join(err, p.agree(sumItem))
}

func (p *pair) compareStreaming(rows int) (sample, error) {
	var whole, lag [2]float64
	for i, mode := range []string{"on", "parallel"} {
		if err := errors.Join(p.alter("SET (streaming = "+mode+")", "CONNECTION '"+p.connInfo("options=-clogical_decoding_work_mem=4MB")+"'"),
			p.enable(), p.catchUp("TRUNCATE item")); err != nil {
			return sample{}, err
		}
		begin := time.Now()
		written, err := p.from.exec("BEGIN", fmt.Sprintf(fillItem, rows), p.beat())
		if err == nil {
			_, err = p.from.exec("COMMIT")
		}
		if err == nil {
			err = p.awaitBeat()
		}
		whole[i] = msSince(begin)
		if lag[i] = whole[i] - written; errors.Join(err, p.agree(sumItem)) != nil {
			return sample{}, errors.Join(err, p.agree(sumItem))
		}
	}
	return values(whole[0], whole[1], whole[0]/whole[1], lag[0]/lag[1]), errors.Join(p.alter("CONNECTION '"+p.connInfo("")+"'"), p.enable())
}

// rateDuring is how many transactions of pgbench commit in a second while something runs.
func (p *pair) rateDuring(work func() error) (tps float64, err error) {
	const count = "SELECT count(*) FROM pgbench_history"
	before, err := p.from.number(count)
	begin := time.Now()
	if err = errors.Join(err, work()); err != nil {
		return 0, err
	}
	after, err := p.from.number(count)
	return (after - before) / time.Since(begin).Seconds(), err
}

// shareKept runs pgbench, with the subscriber as its synchronous standby, first alone and then beside one
// large insert into a table that is not published. That lasts until its own commit has been acknowledged.
func (p *pair) shareKept(rows int) (_ sample, err error) {
	s := p.from
	if err := errors.Join(p.alter("SET (synchronous_commit = local)"), p.enable(), p.catchUp("DROP TABLE IF EXISTS unpublished",
		"CREATE TABLE unpublished (id int, n int)", "ALTER SYSTEM SET synchronous_standby_names = 'bench'", "SELECT pg_reload_conf()"),
		s.await("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'", 1)); err != nil {
		return sample{}, err
	}
	for _, each := range []*server{p.from, p.to} { // What earlier cases left to do would lower the rate alone, and so raise the share.
		if _, err := each.exec("VACUUM ANALYZE", "CHECKPOINT"); err != nil {
			return sample{}, err
		}
	}
	ended := make(chan error, 1)
	go func() {
		_, err := s.pgbench(20*s.b.timeout, "on", append(clientArgs("prepared", 8), "-T", "3600")...)
		ended <- err
	}()
	time.Sleep(time.Second)
	alone, errAlone := p.rateDuring(func() error { time.Sleep(time.Duration(s.b.seconds) * time.Second); return nil })
	beside, errBeside := p.rateDuring(func() error { _, err := s.exec(fmt.Sprintf(fillBulk, "unpublished", rows)); return err })
	if len(ended) > 0 {
		err = fmt.Errorf("pgbench ended early: %w", <-ended)
	} else if _, err = s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'pgbench'"); err == nil {
		<-ended //nolint:errcheck // It fails for having been terminated.
	}
	return values(alone, beside, 100*beside/alone), errors.Join(err, errAlone, errBeside,
		p.catchUp("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()", "DROP TABLE unpublished"), p.agreeOnBooks(),
		p.alter("SET (synchronous_commit = off)"), p.enable())
}

// decodeLarge has a server that has just started decode one transaction, without streaming, under the default
// logical_decoding_work_mem. It may come back on another port, so this case is the last.
func (s *server) decodeLarge(rows int) (sample, error) {
	if _, err := s.exec("DROP TABLE IF EXISTS large", "DROP PUBLICATION IF EXISTS large", "CREATE TABLE large (id int, n int)", "CREATE PUBLICATION large FOR TABLE large",
		"SELECT pg_create_logical_replication_slot('large', 'pgoutput')", fmt.Sprintf(fillBulk, "large", rows), "CHECKPOINT"); err != nil {
		return sample{}, err
	}
	if err := s.restart(); err != nil {
		return sample{}, err
	}
	before, peak, begin := memoryMB(s.cmd.Process.Pid), s.watchMemory(100*time.Millisecond), time.Now()
	got, err := s.countDecoded("large")
	ms, added := msSince(begin), max(peak()-before, 1)
	if err == nil && got != rows {
		err = fmt.Errorf("wrong answer: %d rows were decoded, want %d", got, rows)
	}
	err = errors.Join(err, s.await("SELECT active FROM pg_replication_slots WHERE slot_name = 'large'", "f"))
	_, errDrop := s.exec("SELECT pg_drop_replication_slot('large')")
	return values(ms, added), errors.Join(err, errDrop)
}

// countDecoded counts the insertions of the first transaction of a slot, whose publication has its name.
func (s *server) countDecoded(name string) (rows int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*s.b.timeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, fmt.Sprintf("host=127.0.0.1 port=%d user=postgres dbname=postgres sslmode=disable replication=database options=-cwal_sender_timeout=0", s.port))
	if err != nil {
		return 0, err
	}
	defer conn.Conn().Close()
	defer context.AfterFunc(ctx, func() { conn.Conn().Close() })()
	conn.Frontend().Send(&pgproto3.Query{String: fmt.Sprintf("START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%[1]s')", name)})
	for err = conn.Frontend().Flush(); err == nil; {
		const header = 25
		var message pgproto3.BackendMessage
		message, err = conn.Frontend().Receive()
		switch m := message.(type) {
		case *pgproto3.ErrorResponse:
			return 0, pgconn.ErrorResponseToPgError(m)
		case *pgproto3.CopyData:
			if len(m.Data) > header && m.Data[header] == 'I' {
				rows++
			} else if len(m.Data) > header && m.Data[header] == 'C' {
				return rows, nil
			}
		}
	}
	return 0, errors.Join(ctx.Err(), err)
}
