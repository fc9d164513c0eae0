package executor

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/internal/parallel"
)

// Workers shares out the parallel workers of an instance, and its cores.
type Workers struct {
	busy  atomic.Int64
	teams atomic.Int64 // the Gathers that are running, other than those inside another
	// crowdedUntil is until when, in Unix nanoseconds, participants take turns with other statements. It may be 0.
	crowdedUntil atomic.Int64
	turnstile    parallel.Turnstile
}

// NewWorkers returns a count of none.
func NewWorkers() *Workers { return new(Workers) }

// reserve takes as many of the wanted workers as are free, up to one team's equal share of the limit.
func (w *Workers) reserve(wanted, limit int) int {
	teams := max(1, int(w.teams.Load()))
	wanted = min(wanted, (limit+teams-1)/teams)
	for {
		busy := w.busy.Load()
		granted := min(wanted, limit-int(busy))
		if granted <= 0 || w.busy.CompareAndSwap(busy, busy+int64(granted)) {
			return max(granted, 0)
		}
	}
}

func (w *Workers) release() { w.busy.Add(-1) }

func (w *Workers) addTeam() { w.teams.Add(1) }

func (w *Workers) removeTeam() {
	if w.teams.Add(-1) == 0 {
		w.turnstile.Close()
	}
}

// Announce says that a client's message has come. The parallel queries that are running then take
// turns with others for a while. One that has the instance to itself never does.
func (w *Workers) Announce(now time.Time) {
	const crowdedFor = time.Second
	if w.teams.Load() > 0 && w.crowdedUntil.Load() < now.Add(crowdedFor/2).UnixNano() {
		w.crowdedUntil.Store(now.Add(crowdedFor).UnixNano())
	}
}

// A participant's turn grows with the cores, so that all together give way at about the same rate.
const turnPerCore, longestTurn = 125 * time.Microsecond, 5 * time.Millisecond

// A pacer ends one participant's turns.
type pacer struct {
	*Workers
	due time.Time
}

func (p *pacer) yield() {
	until := p.crowdedUntil.Load()
	if until == 0 {
		return
	}
	now := time.Now()
	if now.Before(p.due) {
		return
	}
	if now.UnixNano() > until {
		p.crowdedUntil.CompareAndSwap(until, 0)
		return
	}
	cores := runtime.GOMAXPROCS(0)
	turn := time.Duration(cores) * turnPerCore
	if int(p.busy.Load()+p.teams.Load()) >= cores {
		turn = max(turn, p.turnstile.Pass()/2) // It has waited long if the others never give way.
	}
	p.due = time.Now().Add(min(turn, longestTurn))
}
