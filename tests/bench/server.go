package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// commonSettings go to pgcalf and to PostgreSQL.
var commonSettings = []string{
	"shared_buffers=4GB", "work_mem=256MB", "maintenance_work_mem=1GB", "max_wal_size=8GB",
	"max_connections=700", "fsync=on", "synchronous_commit=on",
}

// peerSettings go to PostgreSQL alone; pgcalf runs with its own defaults. They
// were tried on TPC-H at scale 1: JIT gained nothing, a lower random_page_cost
// chose worse joins, and the leader process needs a core of its own.
var peerSettings = []string{
	"random_page_cost=2", "effective_cache_size=16GB", "jit=off", "checkpoint_timeout=30min",
	"max_locks_per_transaction=256", "min_dynamic_shared_memory=1GB",
	fmt.Sprint("max_parallel_workers_per_gather=", runtime.NumCPU()-1),
	fmt.Sprint("max_parallel_maintenance_workers=", runtime.NumCPU()-1),
	fmt.Sprint("max_parallel_workers=", max(8, runtime.NumCPU())),
	fmt.Sprint("max_worker_processes=", 8+runtime.NumCPU()),
}

var interrupted atomic.Bool

// A server is pgcalf, PostgreSQL or DuckDB, running as a child process.
type server struct {
	b         *bench
	name      string
	dir       string // empty: memory only
	logSuffix string // tells a subscriber from its publisher
	settings  []string
	broken    error // why it cannot take part any more

	mu     sync.Mutex // guards starting and stopping
	cmd    *exec.Cmd
	exited chan struct{}
	port   int
	conn   *pgconn.PgConn

	duckIn  io.WriteCloser
	duckOut *json.Decoder
}

func (s *server) isPgcalf() bool { return s.name == "pgcalf" }
func (s *server) isDuck() bool   { return s.name == "duckdb" }

// servers returns the peers and then pgcalf, tuned but not started. The first
// gives the reference answers, so DuckDB comes after PostgreSQL.
func (b *bench) servers(extraForPeers ...string) []*server {
	var list []*server
	for _, name := range slices.Backward(slices.Sorted(slices.Values(b.peers))) {
		list = append(list, &server{b: b, name: name, dir: filepath.Join(b.tmpDir, name),
			settings: slices.Concat(commonSettings, peerSettings, extraForPeers, b.peerSet)})
	}
	if b.pgcalf != "" {
		list = append(list, &server{b: b, name: "pgcalf", dir: filepath.Join(b.tmpDir, "pgcalf"),
			settings: slices.Concat(commonSettings, b.set)})
	}
	return list
}

// startServers starts every server on an empty data directory.
func (b *bench) startServers(extraForPeers ...string) []*server {
	list := b.servers(extraForPeers...)
	for _, s := range list {
		s.broken = s.start()
	}
	return list
}

func (b *bench) peerScript() string { return filepath.Join(b.source, "peer") }

func (b *bench) peerBin(name string) (string, error) {
	cmd := exec.Command(b.peerScript(), "bin", name)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("installing %s: %w", name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (b *bench) freePort() (int, error) {
	for port := b.port; port < b.port+10; port++ {
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, l.Close()
		}
	}
	return 0, fmt.Errorf("ports %d to %d are taken; try --port", b.port, b.port+9)
}

func (s *server) logPath() string { return filepath.Join(s.b.cache, s.name+s.logSuffix+".log") }

// start returns once the server has answered a query.
func (s *server) start() error {
	if err := s.spawn(); err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * s.b.timeout); ; time.Sleep(time.Millisecond) {
		_, err := s.query("SELECT 1")
		switch {
		case err == nil:
			return nil
		case !s.alive():
			_ = s.stopWithin(0)
			return fmt.Errorf("exited while starting; see %s", s.logPath())
		case time.Now().After(deadline):
			_ = s.stopWithin(time.Second)
			return fmt.Errorf("did not start: %w", err)
		}
	}
}

func (s *server) spawn() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if interrupted.Load() {
		return errors.New("interrupted")
	}
	cmd, err := s.command()
	if err != nil {
		return err
	}
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if s.exited == nil { // A restart keeps the log of the crash.
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(s.logPath(), flags, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stderr = log
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }() // stopWithin reads the status.
	s.cmd, s.exited, s.conn = cmd, exited, nil
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	s.b.running[s] = true
	return nil
}

func (s *server) command() (cmd *exec.Cmd, err error) {
	if s.isDuck() {
		return s.duckCommand()
	}
	if s.port, err = s.b.freePort(); err != nil {
		return nil, err
	}
	port := strconv.Itoa(s.port)
	switch {
	case !s.isPgcalf():
		cmd = exec.Command(s.b.peerScript(), "exec", s.name, s.dir, port)
	case s.dir == "":
		cmd = exec.Command(s.b.pgcalf, "serve", "-p", port)
	default:
		cmd = exec.Command(s.b.pgcalf, "serve", "-D", s.dir, "-p", port)
	}
	for _, setting := range s.settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	return cmd, nil
}

func (s *server) alive() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.exited != nil
	}
}

// stop ends the server. One that has died or has to be killed fails the run.
func (s *server) stop() {
	if err := s.stopWithin(max(s.b.timeout, 10*time.Second)); err != nil && !interrupted.Load() {
		s.b.report.fail(s, "stopping", err)
	}
}

func (s *server) restart() error {
	s.stop()
	return s.start()
}

func (s *server) stopWithin(patience time.Duration) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.alive() {
		pid := s.cmd.Process.Pid
		if s.isPgcalf() {
			s.b.report.PeakRSSMB = max(s.b.report.PeakRSSMB, peakRSS(pid))
		}
		if s.isDuck() {
			s.duckIn.Close()
		} else {
			_ = s.cmd.Process.Signal(syscall.SIGINT)
		}
		if interrupted.Load() { // A start-up script may have swallowed the signal.
			patience = min(patience, 5*time.Second)
		}
		select {
		case <-s.exited:
		case <-time.After(patience):
			for _, p := range processTree(pid) {
				_ = syscall.Kill(p, syscall.SIGKILL)
			}
			<-s.exited
		}
	}
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	if s.b.running[s] && !s.cmd.ProcessState.Success() {
		err = fmt.Errorf("did not stop cleanly on SIGINT (%v); see %s", s.cmd.ProcessState, s.logPath())
	}
	delete(s.b.running, s)
	return err
}

// recoverFrom restarts a server that crashed, or that timed out and may still be
// burning CPU, so that one failure does not spoil the cases after it.
func (s *server) recoverFrom(err error) {
	if s.conn != nil {
		s.conn.Conn().Close()
		s.conn = nil
	}
	time.Sleep(100 * time.Millisecond) // Let a crashing process finish.
	if s.broken == nil && (!s.alive() || errors.Is(err, context.DeadlineExceeded)) {
		progress("restarting %s; see %s", s.name, s.logPath())
		_ = s.stopWithin(5 * time.Second)
		s.broken = s.start()
	}
}
