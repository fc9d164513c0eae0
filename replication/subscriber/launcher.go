package subscriber

import (
	"context"
	"sync"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
)

// Launcher is an instance's ddl.Subscriber.
type Launcher struct {
	instance  *session.Instance
	inherited map[types.OID]bool

	mu          sync.Mutex
	supervisors map[types.OID]*supervisor
	workers     int
	closed      bool
	running     sync.WaitGroup
}

// Attach has an instance run its subscriptions. Those that a fork already has never start, since they
// would take the original's changes.
func Attach(instance *session.Instance, isFork bool) {
	l := &Launcher{instance: instance}
	if isFork {
		for sub := range instance.SharedCatalog().Subscriptions() {
			if l.inherited == nil {
				l.inherited = map[types.OID]bool{}
			}
			l.inherited[sub.OID] = true
		}
	}
	instance.Subscribe(l)
}

// Inherited reports whether the instance is a fork of one that had the subscription.
func (l *Launcher) Inherited(subscription types.OID) bool { return l.inherited[subscription] }

// Review starts and stops workers to match the catalog, without waiting.
func (l *Launcher) Review() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.supervisors {
		signal(s.wake)
	}
	for sub := range l.instance.SharedCatalog().Subscriptions() {
		if l.closed || !sub.Enabled || l.inherited[sub.OID] || l.supervisors[sub.OID] != nil {
			continue
		}
		if l.supervisors == nil {
			l.supervisors = map[types.OID]*supervisor{}
		}
		s := newSupervisor(l, sub.OID)
		l.supervisors[sub.OID] = s
		l.running.Go(func() {
			s.run()
			l.mu.Lock()
			delete(l.supervisors, s.oid)
			l.mu.Unlock()
			close(s.ended)
			l.Review() // It may have been enabled again, or the drop that stopped it may fail.
		})
	}
}

// Stop ends the workers of a subscription that the caller has locked.
func (l *Launcher) Stop(subscription types.OID) {
	l.mu.Lock()
	s := l.supervisors[subscription]
	l.mu.Unlock()
	if s != nil {
		s.stop(errDismissed)
		<-s.ended
	}
}

// Close ends every worker, and waits for them.
func (l *Launcher) Close() {
	l.mu.Lock()
	l.closed = true
	for _, s := range l.supervisors {
		s.stop(activity.Terminated())
	}
	l.mu.Unlock()
	l.running.Wait()
}

// takePlace counts a worker against max_logical_replication_workers, unless there is no room.
func (l *Launcher) takePlace() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers >= l.instance.Settings().Replication.MaxLogicalWorkers {
		return false
	}
	l.workers++
	return true
}

func (l *Launcher) givePlaceBack() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.workers--
	for _, s := range l.supervisors {
		if s.starved.Swap(false) {
			signal(s.wake)
		}
	}
}

// signal wakes whoever waits on a channel with room for one, now or next.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// turn is a mutex whose wait can be cancelled, and which is fair.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	default:
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turn) give() { <-t }
