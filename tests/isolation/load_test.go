package isolation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

var (
	seed        = flag.Uint64("seed", 1, "of the random transactions")
	commitsEach = flag.Int("commits", 40, "how many transactions each client of a load commits")
)

const clients = 4

// TestLoads runs clients against each other at random and checks what must hold in any interleaving.
func TestLoads(t *testing.T) {
	for _, w := range []struct {
		name, levels string
		run          func(*load)
	}{
		{"bank", "rc rr ser", bank},
		{"write-skew", "ser", writeSkew},
		{"phantom-booking", "ser", phantomBooking},
		{"list-append", "rc rr ser", listAppend},
		{"upsert", "rc", upsert},
		{"upsert-runs", "rc rr", upsertRuns},
		{"excluded-stays", "rc", excludedStays},
		{"job-queue", "rc", jobQueue},
		{"orphans", "rc rr", orphans},
		{"ddl", "rc", ddlUnderLoad},
		{"concurrently", "rc rr", indexesUnderLoad},
	} {
		for level := range strings.FieldsSeq(w.levels) {
			t.Run(w.name+"/"+level, func(t *testing.T) {
				config := fixture.Pgcalf(t, t.TempDir(), "fsync=off", "deadlock_timeout=10ms", "shared_buffers=128kB")
				runRace(t, config, func(r *race) { w.run(&load{race: r, level: level}) })
			})
		}
	}
}

type load struct {
	*race
	level   string
	commits atomic.Int64
}

func random(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func pick[E any](r *rand.Rand, choices ...E) E { return choices[r.IntN(len(choices))] }

// swarm has each client call f until it has reported enough commits.
func (l *load) swarm(f func(number int, c *client, r *rand.Rand) (committed bool)) {
	var waits []func()
	for number := range clients {
		c, r := l.connect(""), random(number)
		waits = append(waits, l.start(func() {
			for done := 0; done < *commitsEach; {
				if f(number, c, r) {
					done++
				}
			}
		}))
	}
	for _, wait := range waits {
		wait()
	}
}

// A txn is an open transaction. After its first error it sends nothing and returns no rows.
type txn struct {
	conn *client
	err  error
}

func (x *txn) do(format string, args ...any) []string {
	if x.err != nil {
		return nil
	}
	sql := fmt.Sprintf(format, args...)
	rows, _, err := x.conn.try(sql)
	if err != nil {
		x.err = fmt.Errorf("%s: %w", sql, err)
		return nil
	}
	return rows
}

func (x *txn) number(format string, args ...any) int {
	rows := x.do(format, args...)
	if x.err != nil {
		return 0
	}
	n, err := strconv.Atoi(strings.Join(rows, "\n"))
	x.conn.race.check(err, fmt.Sprintf(format, args...))
	return n
}

// transact runs body, commits if it returns true, and reports whether the commit took place. Any error
// fails the case, except a serialization failure above READ COMMITTED and those listed.
func (l *load) transact(c *client, body func(*txn) bool, tolerated ...string) bool {
	x := &txn{conn: c}
	x.do("begin isolation level %s", levelNames[l.level])
	if body(x) {
		if x.do("commit"); x.err == nil {
			l.commits.Add(1)
			return true
		}
	}
	if code := sqlstate(x.err); (code != "40001" || l.level == "rc") && !slices.Contains(tolerated, code) {
		l.check(x.err, "in a transaction")
	}
	c.do("rollback")
	return false
}
