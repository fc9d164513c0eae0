// Command bench compares pgcalf with PostgreSQL and DuckDB. See README.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A workload comes with its defaults for --scale and --reps, and the group of
// rows whose geometric mean is its headline.
type workload struct {
	run      func(*bench) error
	scale    float64
	reps     int
	headline string
}

var workloads = map[string]workload{
	"tpch":        {tpch, 1, 3, "query time"},
	"oltp":        {oltp, 10, 1, "throughput"},
	"wal":         {wal, 1, 3, "WAL volume"},
	"bloat":       {bloat, 1, 1, "table size"},
	"toast":       {toast, 1, 3, "load and scan time"},
	"index":       {index, 1, 3, "look-up rate"},
	"numeric":     {numeric, 1, 3, "multiplication time"},
	"plpgsql":     {plpgsql, 1, 3, "PL/pgSQL time"},
	"catalog":     {catalog, 1, 1, "DDL time"},
	"replication": {replication, 1, 1, "apply time"},
	"standby":     {standby, 10, 3, "rate of replay"},
	"start":       {start, 1, 5, "time to first query"},
}

type bench struct {
	pgcalf, queries       string
	peers, only           []string
	set, peerSet          []string
	scale                 float64
	reps, seconds, port   int
	timeout               time.Duration
	reuse, serial         bool
	source, cache, tmpDir string

	report  report
	matched map[string]bool // the words of --only that selected a case
	mu      sync.Mutex
	running map[*server]bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		if errors.Is(err, errVerdict) {
			os.Exit(1)
		}
		os.Exit(2)
	}
}

func run() error {
	b := &bench{
		source:  os.Getenv("PGCALF_BENCH_SOURCE"),
		cache:   filepath.Join(os.TempDir(), "pgcalf-bench"),
		matched: map[string]bool{},
		running: map[*server]bool{},
	}
	appendTo := func(list *[]string) func(string) error {
		return func(s string) error { *list = append(*list, s); return nil }
	}
	flag.StringVar(&b.pgcalf, "pgcalf", "", "the pgcalf `program`; without it only the peers run")
	flag.Float64Var(&b.scale, "scale", 0, "data size: TPC-H or pgbench scale factor, elsewhere a multiplier")
	flag.IntVar(&b.reps, "reps", 0, "timed runs per case and server")
	flag.IntVar(&b.seconds, "seconds", 2, "oltp, standby: measured length of one pgbench run")
	// Below the ephemeral ports: there, a client that polls a starting server can connect to itself and take the port.
	flag.IntVar(&b.port, "port", 25420, "first of the ten ports to choose from")
	flag.DurationVar(&b.timeout, "timeout", time.Minute, "limit for one query; loading may take ten times as long")
	flag.StringVar(&b.queries, "queries", "", "tpch: run the *.sql files of this `folder` instead")
	flag.BoolVar(&b.serial, "serial", true, "tpch: also run without parallel workers")
	flag.BoolVar(&b.reuse, "reuse", false, "tpch: use the data pgcalf loaded last time")
	flag.Func("set", "extra pgcalf setting, `name=value` (repeatable)", appendTo(&b.set))
	flag.Func("peer-set", "extra PostgreSQL setting, `name=value` (repeatable)", appendTo(&b.peerSet))
	only := flag.String("only", "", "run the cases whose name contains one of these comma-separated `words`")
	peers := flag.String("peers", "pg18,duckdb", "pg18, pg16, duckdb (tpch only); the first gives the headline")
	jsonFile := flag.String("json", "", "also write the results to this `file`")
	headline := flag.String("headline", "", "take the headline from this `group` (a geomean line) instead")
	minRatio := flag.Float64("min", 0, "exit with status 1 if the headline ratio is below this")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: run %s [options]\n", strings.Join(slices.Sorted(maps.Keys(workloads)), "|"))
		flag.PrintDefaults()
	}
	if len(os.Args) < 2 || workloads[os.Args[1]].run == nil {
		flag.Usage()
		os.Exit(2)
	}
	name := os.Args[1]
	w := workloads[name]
	_ = flag.CommandLine.Parse(os.Args[2:]) // It exits on an error.
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case b.seconds < 1:
		return errors.New("--seconds must be at least 1")
	case b.source == "":
		return errors.New("start me with the run script")
	case *minRatio > 0 && b.pgcalf == "":
		return errors.New("--min needs --pgcalf")
	}
	if b.pgcalf != "" {
		if _, err := exec.LookPath(b.pgcalf); err != nil {
			return err
		}
	}
	if b.scale <= 0 {
		b.scale = w.scale
	}
	if b.reps <= 0 {
		b.reps = w.reps
	}
	b.only = strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })
	for p := range strings.SplitSeq(*peers, ",") {
		if p != "pg18" && p != "pg16" && p != "duckdb" {
			return fmt.Errorf("unknown peer %q", p)
		}
		if (p != "duckdb" || name == "tpch") && !slices.Contains(b.peers, p) {
			b.peers = append(b.peers, p)
		}
	}
	if len(b.peers) == 0 {
		return errors.New("this workload needs a PostgreSQL peer")
	}
	// Nothing in the environment may redirect or retune a connection.
	for _, kv := range os.Environ() {
		if k, _, _ := strings.Cut(kv, "="); strings.HasPrefix(k, "PG") && !strings.HasPrefix(k, "PGCALF") {
			os.Unsetenv(k)
		}
	}

	lock, err := b.claimCache()
	if err != nil {
		return err
	}
	defer lock.Close()
	defer b.cleanUp()
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		<-interrupt
		interrupted.Store(true)
		b.cleanUp()
		os.Exit(130)
	}()

	for _, p := range b.peers { // Installing is not to be timed.
		if p != "duckdb" {
			if _, err := b.peerBin(p); err != nil {
				return err
			}
		}
	}
	b.report = report{Workload: name, Options: os.Args[2:], Scale: b.scale, Reps: b.reps, Peers: b.peers,
		HeadlineGroup: cmp.Or(*headline, w.headline), withPgcalf: b.pgcalf != ""}
	b.report.printHeader()
	begin, foreign := time.Now(), foreignCPU()
	if err := w.run(b); err != nil {
		return err
	}
	b.cleanUp()
	b.report.ForeignCores = max(0, (foreignCPU()-foreign).Seconds()/time.Since(begin).Seconds())
	for _, word := range b.only {
		if !b.matched[word] {
			return fmt.Errorf("--only %s matches no case", word)
		}
	}
	return b.report.finish(*minRatio, *jsonFile)
}

// claimCache waits until no other benchmark is running, and makes an empty
// folder for this run's files.
func (b *bench) claimCache() (*os.File, error) {
	lock, err := os.Create(filepath.Join(b.cache, "lock"))
	if err != nil {
		return nil, err
	}
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		progress("waiting for another benchmark to finish")
		if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
			return nil, err
		}
	}
	b.tmpDir = filepath.Join(b.cache, "run")
	return lock, errors.Join(os.RemoveAll(b.tmpDir), os.Mkdir(b.tmpDir, 0o755))
}

func (b *bench) cleanUp() {
	b.mu.Lock()
	servers := slices.Collect(maps.Keys(b.running))
	b.mu.Unlock()
	for _, s := range servers {
		s.stop()
	}
	os.RemoveAll(b.tmpDir)
}

// wants reports whether --only selects the case.
func (b *bench) wants(name string) bool {
	wanted := len(b.only) == 0
	for _, word := range b.only {
		if strings.Contains(name, word) {
			wanted, b.matched[word] = true, true
		}
	}
	return wanted
}

// scaled applies --scale to a row count.
func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.scale)) }

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "# "+format+"\n", args...) }
