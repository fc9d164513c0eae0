package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A process is a server that can be killed. Each start gives it another port.
type process struct {
	t       *testing.T
	dir     string
	command *exec.Cmd
	url     string
}

func (p *process) start() {
	p.command = exec.CommandContext(p.t.Context(), os.Args[0], "serve", "-D", p.dir, "-p", "0", "-c", "synchronous_standby_names=*",
		"-c", "wal_retrieve_retry_interval=10ms", "-c", "wal_keep_size=1GB", "-c", "max_wal_size=2MB", "-c", "checkpoint_timeout=30s")
	p.command.Env, p.command.Stderr = append(os.Environ(), asCommand+"=1"), p.t.Output()
	stdout, err := p.command.StdoutPipe()
	must(p.t, err)
	must(p.t, p.command.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(p.t, err)
	p.url = strings.TrimSpace(line)
}

func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait() // It was killed.
}

func (p *process) run(statements ...string) {
	p.t.Helper()
	conn, err := pgx.Connect(p.t.Context(), p.url)
	must(p.t, err)
	for _, statement := range statements {
		_, err := conn.Exec(p.t.Context(), statement)
		must(p.t, err)
	}
	must(p.t, conn.Close(p.t.Context()))
}

func (p *process) follow(primary *process) {
	address, err := url.Parse(primary.url)
	must(p.t, err)
	p.run(fmt.Sprintf("ALTER SYSTEM SET primary_conninfo = 'host=%s port=%s user=postgres sslmode=disable'", address.Hostname(), address.Port()), "SELECT pg_reload_conf()")
}

func (p *process) newStandby() *process {
	standby := &process{t: p.t, dir: filepath.Join(p.t.TempDir(), "data")}
	if status := run(p.t.Context(), []string{"backup", p.url, standby.dir}, p.t.Output(), p.t.Output()); status != 0 {
		p.t.Fatal("the backup failed")
	}
	must(p.t, os.WriteFile(filepath.Join(standby.dir, "standby.signal"), nil, 0o600))
	standby.start()
	p.t.Cleanup(standby.kill)
	standby.follow(p)
	return standby
}

// keepUsing calls work again and again, and connects anew after each failure.
func keepUsing(ctx context.Context, address *atomic.Pointer[string], work func(*pgx.Conn) error) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if conn, err := pgx.Connect(ctx, *address.Load()); err == nil {
			for work(conn) == nil {
			}
			_ = conn.Close(ctx)
		}
	}
}

// books is whether the balances add up, and are what the transfers have made them.
const books = `SELECT sum(balance) = 0 AND sum(balance) FILTER (WHERE id >= 50) = (SELECT coalesce(sum(amount), 0) FROM transfer) FROM account`

func TestNoAcknowledgedCommitIsLostInTwentyKills(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 0))
	primary := &process{t: t, dir: t.TempDir()}
	primary.start()
	t.Cleanup(primary.kill)
	primary.run("SET synchronous_commit = local", `CREATE TABLE account (id int PRIMARY KEY, balance int);
		CREATE TABLE transfer (id bigint PRIMARY KEY, amount int); INSERT INTO account SELECT generate_series(0, 99), 0`)
	standby := primary.newStandby()

	var writeTo, readFrom atomic.Pointer[string]
	announce := func() {
		writeTo.Store(new(primary.url))
		readFrom.Store(new(standby.url))
	}
	announce()
	var mu sync.Mutex
	var acknowledged []int64
	var lastID, commits, reads atomic.Int64
	var load sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	for range 4 {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		load.Go(func() {
			keepUsing(ctx, &writeTo, func(conn *pgx.Conn) error {
				id, amount := lastID.Add(1), own.IntN(100)
				_, err := conn.Exec(ctx, fmt.Sprintf(`UPDATE account SET balance = balance - %[1]d WHERE id = %[2]d; INSERT INTO transfer VALUES (%[4]d, %[1]d);
					UPDATE account SET balance = balance + %[1]d WHERE id = %[3]d`, amount, own.IntN(50), 50+own.IntN(50), id))
				if err == nil {
					mu.Lock()
					defer mu.Unlock()
					acknowledged = append(acknowledged, id)
					commits.Add(1)
				}
				return err
			})
		})
	}
	load.Go(func() {
		keepUsing(ctx, &readFrom, func(conn *pgx.Conn) (err error) {
			var right bool
			if err = conn.QueryRow(ctx, books).Scan(&right); err == nil && reads.Add(1) > 0 && !right {
				t.Error("the standby showed balances that do not add up")
			}
			return err
		})
	})
	verify := func() {
		mu.Lock()
		ids := acknowledged
		mu.Unlock()
		conn, err := pgx.Connect(ctx, primary.url)
		must(t, err)
		var found int
		var right bool
		must(t, conn.QueryRow(ctx, "SELECT count(*), ("+books+") FROM transfer JOIN unnest($1::bigint[]) id USING (id)", ids).Scan(&found, &right))
		must(t, conn.Close(ctx))
		if found != len(ids) || !right {
			t.Fatalf("%d of %d acknowledged commits are there; the balances add up: %t", found, len(ids), right)
		}
	}
	for kill := range 20 {
		moreCommits, moreReads := commits.Load()+20+random.Int64N(200), reads.Load()+5
		for deadline := time.Now().Add(time.Minute); commits.Load() < moreCommits || reads.Load() < moreReads; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the load has stalled")
			}
		}
		switch choice := random.IntN(4); {
		case choice == 0 || kill == 19:
			primary.kill()
			standby.run("SELECT pg_promote()")
			primary, standby = standby, standby.newStandby()
		case choice == 1:
			primary.kill()
			primary.start()
			standby.follow(primary)
		default:
			standby.kill()
			standby.start()
		}
		announce()
		verify()
	}
	t.Logf("%d commits, %d reads", commits.Load(), reads.Load())
}
