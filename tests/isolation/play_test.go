package isolation

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

var (
	recordURL = flag.String("record", "", "write the schedules' outcomes from the PostgreSQL 16 at this `URL`")
	verifyURL = flag.String("verify", "", "check the schedules against the PostgreSQL 16 at this `URL`")
)

const (
	blocks = "blocks"
	resume = "..."

	// A step blocks if it is silent for blockTime and answers only once released. A step expected to
	// answer gets answerTime, so a slow machine does not pass for a lock.
	blockTime       = 200 * time.Millisecond
	recordBlockTime = 600 * time.Millisecond
	answerTime      = 5 * time.Second
)

func TestSchedules(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	fixture.Must(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			fixture.Must(t, err)
			lines := strings.Split(string(text), "\n")
			schedules, err := parseSchedules(lines)
			fixture.Must(t, err)
			for _, s := range schedules {
				for _, level := range s.levels {
					t.Run(s.name+"/"+level, func(t *testing.T) { s.test(t, level) })
				}
			}
			if *recordURL != "" && !t.Failed() {
				fixture.Must(t, os.WriteFile(path, recorded(lines, schedules), 0o644))
			}
		})
	}
}

func (s *schedule) test(t *testing.T, level string) {
	play := func(r *race) { s.play(r, level) }
	if url := cmp.Or(*recordURL, *verifyURL); url != "" {
		runRace(t, fixture.Postgres(t, url), play)
		return
	}
	synctest.Test(t, func(t *testing.T) { runRace(t, fixture.Pgcalf(t, "", "max_prepared_transactions=10"), play) })
}

type player struct {
	conn    *client
	answer  chan string // non-nil while a statement is in flight
	victim  bool        // it was aborted, as the schedule allows
	excused bool        // PostgreSQL had aborted it by this step, so there is no outcome to compare with
}

func (s *player) send(sql string) {
	answer := make(chan string, 1)
	s.answer = answer
	s.conn.race.start(func() {
		rows, tag, err := s.conn.try(sql)
		switch {
		case sqlstate(err) != "":
			answer <- "ERROR " + sqlstate(err)
		case err != nil:
			answer <- "ERROR " + err.Error()
		case len(rows) > 0:
			answer <- "(" + strings.Join(rows, ") (") + ")"
		default:
			answer <- tag
		}
	})
}

func (s *player) receive(patience time.Duration) string {
	select {
	case outcome := <-s.answer:
		s.answer = nil
		return outcome
	case <-time.After(patience):
		return blocks
	}
}

func (s *schedule) play(t *race, level string) {
	t.connect("").do(s.setup...)
	players := map[string]*player{}
	for _, st := range s.steps {
		if players[st.player] == nil {
			players[st.player] = &player{conn: t.connect(st.player)}
		}
	}
	abort := "ERROR " + s.victimCode
	needsVictim := *recordURL == "" && slices.ContainsFunc(s.steps, func(st *step) bool { return st.want[level] == abort })
	victims, racing := 0, false

	for i, st := range s.steps {
		me, want := players[st.player], st.want[level]
		where := fmt.Sprintf("line %d: %s: %s", st.line, st.player, st.sql)
		if me.victim {
			continue
		}
		if (st.sql == resume) != (me.answer != nil) {
			if st.sql != resume {
				t.Fatalf("%s: the client is still blocked", where)
			}
			if *recordURL != "" { // It blocks at other levels only.
				st.want[level] = "-"
			}
			continue
		}
		if st.sql == "begin" {
			me.send("begin isolation level " + levelNames[level])
		} else if st.sql != resume {
			me.send(st.sql)
		}
		if st.detached {
			racing = true
			continue
		}

		patience := answerTime
		if *recordURL != "" && st.sql != resume {
			patience = recordBlockTime
		} else if want == blocks {
			patience = blockTime
		}
		got := me.receive(patience)
		mayAbort := needsVictim && slices.Contains(s.victims, st.player)
		me.excused = me.excused || mayAbort && want == abort
		switch {
		case *recordURL != "":
			st.want[level] = got
		case mayAbort && got == abort:
			me.victim = true
			victims++
			me.conn.do("rollback")
		case me.excused && got != blocks && got != "ROLLBACK" && !strings.HasPrefix(got, "ERROR"):
		case got != want:
			t.Fatalf("%s: got %s, want %s", where, got, want)
		}

		// Whoever is not about to resume must still be waiting.
		for name, other := range players {
			if other != me && other.answer != nil && !racing && !s.resumesNext(i, name) {
				if got := other.receive(blockTime / 4); got != blocks {
					t.Fatalf("%s: %s stopped waiting too early, with %s", where, name, got)
				}
			}
		}
	}
	if needsVictim && victims != 1 {
		t.Fatalf("%d of the clients %v failed with %s, want exactly one", victims, s.victims, s.victimCode)
	}
}

func (s *schedule) resumesNext(after int, player string) bool {
	for _, st := range s.steps[after+1:] {
		if st.sql != resume || st.player == player {
			return st.sql == resume
		}
	}
	return false
}
