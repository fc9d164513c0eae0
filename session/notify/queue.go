// Package notify carries NOTIFY's messages between the sessions of one database.
//
// Invariants:
//   - Transactions that notify or change what they listen to commit one at a time, so every listener
//     gets its notifications in commit order. No other transaction touches the Queue.
//   - A committer never waits for a listener. When the queue has no room for its notifications, the
//     listeners that are furthest behind are evicted.
//   - A notification is kept once, however many listeners have yet to take it.
//
// This package is internal to pgcalf; its API may change.
package notify

import (
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Capacity is the most bytes of notifications that a database keeps, and that a transaction may send.
const Capacity = 128 << 20

// Notification is one message on a channel.
type Notification struct {
	Channel, Payload string
	Sender           int32
}

func (n *Notification) size() int {
	const overhead = 64
	return overhead + len(n.Channel) + len(n.Payload)
}

func errFull() *pgerr.Error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")
}

// Queue is the notifications that are committed and not yet delivered. The zero Queue is empty.
type Queue struct {
	committing sync.Mutex // comes before mu

	mu        sync.Mutex
	listeners map[string]map[*Endpoint]struct{} // by channel
	used      int
	posted    uint64
}

type entry struct {
	Notification
	number  uint64
	waiting int // the inboxes that have it
}

// Usage is the fraction of the queue that is taken.
func (q *Queue) Usage() float64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return float64(q.used) / Capacity
}

func (q *Queue) post(n Notification) {
	for len(q.listeners[n.Channel]) > 0 && q.used+n.size() > Capacity {
		slowest := q.furthestBehind()
		slowest.leave()
		slowest.evict(errFull().WithDetail("This session was the furthest behind in taking its notifications."))
	}
	listeners := q.listeners[n.Channel]
	if len(listeners) == 0 {
		return
	}
	q.posted++
	q.used += n.size()
	posted := &entry{n, q.posted, len(listeners)}
	for listener := range listeners {
		listener.inbox = append(listener.inbox, posted)
		select {
		case listener.arrived <- struct{}{}:
		default:
		}
	}
}

// furthestBehind returns a listener that has the oldest entry. The queue must not be empty.
func (q *Queue) furthestBehind() (slowest *Endpoint) {
	for _, listeners := range q.listeners {
		for l := range listeners {
			if len(l.inbox) > 0 && (slowest == nil || l.inbox[0].number < slowest.inbox[0].number) {
				slowest = l
			}
		}
	}
	return slowest
}

func (q *Queue) release(e *entry) {
	if e.waiting--; e.waiting == 0 {
		q.used -= e.size()
	}
}
