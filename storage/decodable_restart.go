package storage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// restartInterval is how much log lies between restart points, at most, while decodable changes are made.
const restartInterval = 8 << 20

// restartPoints are the places in the log after which every table is described again.
type restartPoints struct {
	// mu is held for reading from looking at a description until the change that names it is in the log. It
	// comes after the latches and before the commit queue.
	mu           sync.RWMutex
	count        uint32
	descriptions atomic.Uint32 // since the last
	end          wal.LSN       // of the last
	next         atomic.Uint64 // where another is due

	replayed    atomic.Pointer[logical.RestartPoint] // the last that replay has met
	undecodable atomic.Bool                          // the last commit that it has met was made below wal_level=logical
}

func (r *restartPoints) replayedCommit(decodable bool) {
	if r.undecodable.Store(!decodable); !decodable {
		r.replayed.Store(nil)
	}
}

// logRestartPoint logs one, in an operation, if it is still wanted when its turn has come.
func (e *Engine) logRestartPoint(wanted func() bool) (point logical.RestartPoint) {
	r, q := &e.restarts, &e.commits
	r.mu.Lock()
	defer r.mu.Unlock()
	if !wanted() {
		return point
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, w := range q.open {
		if !w.unlisted {
			point.Open = append(point.Open, id)
		}
	}
	slices.Sort(point.Open)
	point.From = e.log.FrameStart()
	h := logical.Header{Kind: logical.Restart}
	r.end = e.log.Append(h.Append(nil, point.Append))
	r.count++
	r.descriptions.Store(0)
	r.next.Store(r.end + restartInterval)
	return point
}

// restartAfterCheckpoint lets slots give up the log that a checkpoint has made needless.
func (e *Engine) restartAfterCheckpoint() {
	if e.Logical() && !e.InRecovery() && e.enter() == nil {
		defer e.gate.RUnlock()
		e.logRestartPoint(func() bool { return e.log.End() != e.restarts.end })
	}
}

// LogRestartPoint logs a place from which slots can begin, those of standbys too. The engine is Logical.
func (tx *Tx) LogRestartPoint() (point logical.RestartPoint, end wal.LSN, err error) {
	e := tx.engine
	end, err = tx.logAlone(0, func() wal.LSN {
		defer e.log.FlushSoon()
		point = e.logRestartPoint(func() bool { return true })
		return e.log.End()
	})
	return point, end, err
}

// ConsistentPoint is where a new logical slot begins.
type ConsistentPoint struct {
	Restart, Confirmed wal.LSN
	// Snapshot sees exactly the commits before Confirmed. It is valid as the transaction's others are.
	Snapshot Snapshot
}

// ConsistentPoint finds one, and for that waits for the transactions that have made decodable changes. The
// transaction has not written, and its slot already keeps the log from the last checkpoint on.
func (tx *Tx) ConsistentPoint(ctx context.Context) (p ConsistentPoint, err error) {
	var point logical.RestartPoint
	if r := tx.engine.Recovery(); r != nil {
		point, err = r.awaitRestartPoint(ctx)
	} else {
		point, _, err = tx.LogRestartPoint()
		for i := 0; i < len(point.Open) && err == nil; i++ {
			err = tx.awaitEnd(ctx, point.Open[i])
		}
	}
	if err != nil {
		return p, err
	}
	err = tx.engine.atInstant(tx.engine.LSN, func(end wal.LSN) { p = ConsistentPoint{point.From, end, tx.Snapshot()} })
	return p, err
}

// awaitEnd returns once a transaction's commit or abort is in the log.
func (tx *Tx) awaitEnd(ctx context.Context, id uint64) error {
	for q := &tx.engine.commits; ; {
		q.mu.Lock()
		w := q.open[id]
		if w == nil {
			q.mu.Unlock()
			return nil
		}
		owner, epoch := w.locks, w.locks.Epoch()
		q.mu.Unlock()
		if err := tx.locks.WaitFor(ctx, owner, epoch); err != nil {
			return err
		}
		if err := tx.engine.check(); err != nil {
			return err
		}
	}
}
