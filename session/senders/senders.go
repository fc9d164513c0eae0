// Package senders lists an instance's replication connections with how far their clients have come,
// and makes commits wait for those that synchronous_standby_names asks for.
//
// Invariants:
//   - A commit waits here after it is durable and visible, and holds no lock meanwhile.
//   - What enough standbys have once confirmed stays confirmed, whoever then disconnects.
//   - A commit is released only by those reports, or by a reload that names no standby.
//
// This package is internal to pgcalf; its API may change.
package senders

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// State is pg_stat_replication.state.
type State string

// The states.
const (
	Startup   State = "startup"
	Backup    State = "backup"
	Catchup   State = "catchup"
	Streaming State = "streaming"
	Stopping  State = "stopping"
)

// Level is how far a standby has taken a part of the log.
type Level int

// The levels.
const (
	Written Level = iota
	Flushed
	Applied
	levels
)

// Positions has one for each level, or 0 where none is known.
type Positions [levels]wal.LSN

// Status is a row of pg_stat_replication.
type Status struct {
	Process   *activity.Process
	State     State
	Sent      wal.LSN
	Reported  Positions
	Lag       [levels]time.Duration // or 0
	ReplyTime time.Time
	Priority  int
	SyncState string
}

// Registry has the senders of an instance. The zero Registry is ready for use.
type Registry struct {
	synchronous atomic.Bool
	waiting     atomic.Int32

	mu        sync.Mutex
	standbys  *settings.Standbys
	senders   []*Sender
	confirmed Positions
	waiters   [levels][]waiter // by position
	chosen    []*Sender        // scratch space
}

// Sender is one connection's entry.
type Sender struct {
	registry *Registry
	wake     chan struct{}

	// Under the registry's mutex.
	status      Status
	application string
	inRecovery  func() bool // nil until it streams
	lag         lagTracker
}

// Add lists a sender until it leaves.
func (r *Registry) Add(p *activity.Process) *Sender {
	s := &Sender{registry: r, wake: make(chan struct{}, 1), status: Status{Process: p, State: Startup}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.senders = append(r.senders, s)
	return s
}

// Leave takes the sender off the list. The next in priority may have confirmed more than it.
func (s *Sender) Leave() {
	r := s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	r.senders = slices.DeleteFunc(r.senders, func(other *Sender) bool { return other == s })
	r.release()
}

// Wake makes Woken ready.
func (s *Sender) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Woken is ready after Wake, and after a reload.
func (s *Sender) Woken() <-chan struct{} { return s.wake }

// Begin says that the sender starts to stream from a position. It cannot be synchronous while its server is in recovery.
func (s *Sender) Begin(from wal.LSN, inRecovery func() bool) {
	application := s.status.Process.Status().Application
	r := s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	s.status, s.lag = Status{Process: s.status.Process, State: Catchup, Sent: from}, lagTracker{}
	s.application, s.inRecovery = application, inRecovery
}

// Enter changes the sender's state.
func (s *Sender) Enter(state State) {
	r := s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	s.status.State = state
	r.release()
}

// Sent says how far the client has been sent the log.
func (s *Sender) Sent(upTo wal.LSN) {
	now, r := time.Now(), s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if upTo > s.status.Sent {
		s.status.Sent = upTo
		s.lag.add(upTo, now)
	}
}

// Report takes a client's word for how far it has come, and releases the commits that were waiting for that.
func (s *Sender) Report(positions Positions, sent time.Time) {
	now, r := time.Now(), s.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	s.lag.measure(&s.status, positions, now)
	s.status.Reported, s.status.ReplyTime = positions, sent
	r.release()
}

// Awaited reports whether any commit is waiting for a standby.
func (s *Sender) Awaited() bool { return s.registry.waiting.Load() > 0 }

// List returns the senders in the order in which they came.
func (r *Registry) List() (list []Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	chosen := r.choose()
	for _, s := range r.senders {
		status := s.status
		if status.Reported[Flushed] != 0 {
			status.Priority = s.priority()
		}
		switch {
		case status.Priority == 0:
			status.SyncState = "async"
		case !slices.Contains(chosen, s):
			status.SyncState = "potential"
		case r.standbys.Quorum:
			status.SyncState = "quorum"
		default:
			status.SyncState = "sync"
		}
		list = append(list, status)
	}
	return list
}
