package storage

import (
	"sync"

	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Feedback keeps what a standby's snapshots need. They are known by a position: each of them sees the
// commits before it. Its methods may be called concurrently.
//
// A pin stands for the end of the log when it was taken. It gives way to the next once the standby is past that one's.
type Feedback struct {
	engine *Engine

	// Under the mutex of the engine's list.
	needed     wal.LSN
	held, next *txn.Pin
	nextAt     wal.LSN
}

// feedbackList has those that need something.
type feedbackList struct {
	mu  sync.Mutex
	all map[*Feedback]struct{}
}

// NewFeedback returns a Feedback that keeps nothing yet.
func (e *Engine) NewFeedback() *Feedback {
	return &Feedback{engine: e, held: new(txn.Pin), next: new(txn.Pin)}
}

// Set says what the standby needs now, which with 0 is nothing.
func (f *Feedback) Set(needed wal.LSN) {
	e, l := f.engine, &f.engine.feedback
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.needed = needed; needed == 0 {
		delete(l.all, f)
		e.txns.Release(f.held)
		e.txns.Release(f.next)
		return
	}
	if l.all == nil {
		l.all = map[*Feedback]struct{}{}
	}
	if l.all[f] = struct{}{}; e.InRecovery() { // Needed passes it on.
		return
	}
	if f.advance(); !f.next.Held() {
		e.txns.Snapshot(f.next)
		f.nextAt = e.LSN()
		e.log.FlushSoon()
		f.advance()
	}
}

func (f *Feedback) advance() {
	if f.next.Held() && f.needed >= f.nextAt {
		f.engine.txns.Release(f.held)
		f.held, f.next = f.next, f.held
	}
}

// Close ends it.
func (f *Feedback) Close() { f.Set(0) }

// Needed is the feedback of this standby and of those that follow it. It is as fresh as its calls are frequent.
func (r *Recovery) Needed() wal.LSN {
	needed, l := r.neededHere(), &r.engine.feedback
	l.mu.Lock()
	defer l.mu.Unlock()
	for f := range l.all {
		needed = min(needed, f.needed)
	}
	return needed
}

func (r *Recovery) neededHere() wal.LSN {
	txns := r.engine.txns
	r.mu.Lock()
	defer r.mu.Unlock()
	if txns.Outlived(r.mark.ticket) {
		r.needed, r.mark.at = r.mark.at, r.Replayed()
		if r.mark.ticket = txns.Now(); txns.Outlived(r.mark.ticket) {
			r.needed = r.mark.at
		}
	}
	return r.needed
}
