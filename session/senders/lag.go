package senders

import (
	"sort"
	"time"

	"github.com/pgcalf/pgcalf/storage/wal"
)

// maxSamples bounds the memory for a client that is far behind.
const maxSamples = 8192

// A lagTracker remembers when positions were sent, until the client has passed them.
type lagTracker struct {
	samples  []sample
	caughtUp bool // at the last report
}

type sample struct {
	upTo wal.LSN
	sent time.Time
}

func (t *lagTracker) add(upTo wal.LSN, now time.Time) {
	if len(t.samples) == maxSamples { // Every other one goes, and the lags get coarser.
		for i := range maxSamples / 2 {
			t.samples[i] = t.samples[2*i]
		}
		t.samples = t.samples[:maxSamples/2]
	}
	t.samples = append(t.samples, sample{upTo, now})
}

// measure updates the lags of a status, given the positions that are about to replace its own.
func (t *lagTracker) measure(status *Status, positions Positions, now time.Time) {
	spent := len(t.samples)
	for level, at := range positions {
		if at == 0 {
			continue
		}
		passed := sort.Search(len(t.samples), func(i int) bool { return t.samples[i].upTo > at })
		switch spent = min(spent, passed); {
		case passed > 0 && t.samples[passed-1].upTo > status.Reported[level]:
			status.Lag[level] = now.Sub(t.samples[passed-1].sent)
		case passed < len(t.samples): // It is stuck, or inside one sample.
			status.Lag[level] = now.Sub(t.samples[passed].sent)
		}
	}
	t.samples = t.samples[spent:]
	// As in PostgreSQL, an idle standby's last lags are shown for one report more, and then no longer.
	caughtUp := positions[Applied] >= status.Sent
	if caughtUp && t.caughtUp && positions == status.Reported {
		clear(status.Lag[:])
	}
	t.caughtUp = caughtUp
}
