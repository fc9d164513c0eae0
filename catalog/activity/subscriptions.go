package activity

import (
	"slices"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/types"
)

// SubscriptionWorker is the kind of process that applies a subscription's changes or copies its tables.
const SubscriptionWorker ProcessKind = "logical replication worker"

// ParallelApplyWorker is the kind that applies one transaction while it is still in progress.
const ParallelApplyWorker ProcessKind = "logical replication parallel worker"

// Subscriptions is what the workers of an instance's subscriptions tell. The zero Subscriptions is ready for use.
type Subscriptions struct {
	mu      sync.Mutex
	workers []*Subscribing
	errors  map[types.OID]SubscriptionErrors
}

// Subscribing is one worker.
type Subscribing struct {
	Subscription   types.OID
	Table          types.OID // that it copies, or 0
	PID, LeaderPID int32
	Reception
}

// Reception is what a worker last heard from the publisher.
type Reception struct {
	Received, LatestEnd       uint64
	Sent, Arrived, LatestTime time.Time
}

// SubscriptionErrors counts the failures of a subscription's workers.
type SubscriptionErrors struct {
	Apply, Sync int64
	Reset       time.Time
}

// Add lists a worker until leave is called.
func (s *Subscriptions) Add(w *Subscribing) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers = append(s.workers, w)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.workers = slices.DeleteFunc(s.workers, func(other *Subscribing) bool { return other == w })
	}
}

// Publish says what a listed worker has heard.
func (s *Subscriptions) Publish(w *Subscribing, r Reception) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Reception = r
}

// Workers lists those of a subscription.
func (s *Subscriptions) Workers(subscription types.OID) (workers []Subscribing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.workers {
		if w.Subscription == subscription {
			workers = append(workers, *w)
		}
	}
	return workers
}

// Errors returns a subscription's counts.
func (s *Subscriptions) Errors(subscription types.OID) SubscriptionErrors {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.errors[subscription]
}

// ChangeErrors counts or resets.
func (s *Subscriptions) ChangeErrors(subscription types.OID, change func(*SubscriptionErrors)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.errors == nil {
		s.errors = map[types.OID]SubscriptionErrors{}
	}
	counts := s.errors[subscription]
	change(&counts)
	s.errors[subscription] = counts
}
