package notify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const maxPayload = 7999

// Endpoint is one session's end of a queue. Its methods are for one goroutine at a time.
type Endpoint struct {
	queue *Queue
	pid   int32
	evict func(cause error)

	// What the open transaction has done.
	changes []change
	outbox  []Notification
	sent    map[Notification]struct{}
	size    int

	arrived chan struct{} // nil until the first LISTEN

	// The queue's mutex guards the rest.
	channels map[string]int // each with its place among the session's LISTENs
	listens  int
	inbox    []*entry
}

// A change is a LISTEN or an UNLISTEN.
type change struct {
	channel string
	listen  bool
}

// Endpoint returns the end for a session. Evict must end that session, and not wait for it.
func (q *Queue) Endpoint(pid int32, evict func(cause error)) *Endpoint {
	return &Endpoint{queue: q, pid: pid, evict: evict}
}

// Listen starts listening to a channel when the transaction commits.
func (e *Endpoint) Listen(channel string) { e.changes = append(e.changes, change{channel, true}) }

// Unlisten stops listening to a channel, or with "" to all, when the transaction commits.
func (e *Endpoint) Unlisten(channel string) {
	if e.arrived != nil || len(e.changes) > 0 {
		e.changes = append(e.changes, change{channel, false})
	}
}

// Notify sends a notification when the transaction commits, unless it has sent the same already.
func (e *Endpoint) Notify(channel, payload string) error {
	n := Notification{channel, payload, e.pid}
	switch _, repeated := e.sent[n]; {
	case channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > types.MaxNameSize:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(payload) > maxPayload:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	case repeated:
		return nil
	case e.size+n.size() > Capacity:
		return errFull()
	case e.sent == nil:
		e.sent = map[Notification]struct{}{}
	}
	n.Channel, n.Payload = strings.Clone(channel), strings.Clone(payload) // They may point into a block.
	e.outbox, e.sent[n], e.size = append(e.outbox, n), struct{}{}, e.size+n.size()
	return nil
}

// Savepoint is a place in a transaction. The zero Savepoint is its start.
type Savepoint struct{ changes, outbox int }

// Savepoint returns the present place.
func (e *Endpoint) Savepoint() Savepoint { return Savepoint{len(e.changes), len(e.outbox)} }

// Pending reports whether the transaction has anything to commit.
func (e *Endpoint) Pending() bool { return e.Savepoint() != Savepoint{} }

// RollbackTo forgets what was done since a savepoint.
func (e *Endpoint) RollbackTo(point Savepoint) {
	if point == (Savepoint{}) {
		e.changes, e.outbox, e.sent, e.size = nil, nil, nil, 0
		return
	}
	for _, n := range e.outbox[point.outbox:] {
		delete(e.sent, n)
		e.size -= n.size()
	}
	e.changes, e.outbox = e.changes[:point.changes], slices.Delete(e.outbox, point.outbox, len(e.outbox))
}

// Commit calls commit, and if that succeeds makes the transaction's commands take effect.
func (e *Endpoint) Commit(commit func() error) error {
	if !e.Pending() {
		return commit()
	}
	q := e.queue
	q.committing.Lock()
	defer q.committing.Unlock()
	if err := commit(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, c := range e.changes {
		if c.listen {
			e.listen(c.channel)
		} else {
			e.unlisten(c.channel)
		}
	}
	e.dropUnwanted()
	for _, n := range e.outbox {
		q.post(n)
	}
	e.RollbackTo(Savepoint{})
	return nil
}

func (e *Endpoint) listen(channel string) {
	q := e.queue
	if q.listeners == nil {
		q.listeners = map[string]map[*Endpoint]struct{}{}
	}
	if q.listeners[channel] == nil {
		q.listeners[channel] = map[*Endpoint]struct{}{}
	}
	if e.arrived == nil {
		e.arrived, e.channels = make(chan struct{}, 1), map[string]int{}
	}
	e.listens++
	q.listeners[channel][e], e.channels[channel] = struct{}{}, cmp.Or(e.channels[channel], e.listens)
}

func (e *Endpoint) unlisten(channel string) {
	if channel == "" {
		for channel := range e.channels {
			e.unlisten(channel)
		}
		return
	}
	listeners := e.queue.listeners
	delete(e.channels, channel)
	if delete(listeners[channel], e); len(listeners[channel]) == 0 {
		delete(listeners, channel)
	}
}

// dropUnwanted forgets the notifications of the channels that are no longer listened to.
func (e *Endpoint) dropUnwanted() {
	e.inbox = slices.DeleteFunc(e.inbox, func(waiting *entry) bool {
		_, wanted := e.channels[waiting.Channel]
		if !wanted {
			e.queue.release(waiting)
		}
		return !wanted
	})
}

func (e *Endpoint) leave() {
	e.unlisten("")
	e.dropUnwanted()
}

// Close stops listening, at once.
func (e *Endpoint) Close() {
	if e.arrived != nil {
		e.queue.mu.Lock()
		defer e.queue.mu.Unlock()
		e.leave()
	}
}

// Channels lists those that are listened to, the oldest first.
func (e *Endpoint) Channels() []string {
	e.queue.mu.Lock()
	defer e.queue.mu.Unlock()
	return slices.SortedFunc(maps.Keys(e.channels), func(a, b string) int { return e.channels[a] - e.channels[b] })
}

// Arrived gets a value after a notification has come. It is nil if the session has never listened.
func (e *Endpoint) Arrived() <-chan struct{} { return e.arrived }

// Deliver gives send the notifications that have come so far. They count against the queue until then.
func (e *Endpoint) Deliver(send func(Notification) error) error {
	next, behind := e.take()
	for left := behind; next != nil; left-- {
		if err := send(next.Notification); err != nil || left == 0 {
			return err
		}
		next, _ = e.take()
	}
	return nil
}

// take removes the inbox's first entry, if it has any, and counts those behind that.
func (e *Endpoint) take() (first *entry, behind int) {
	e.queue.mu.Lock()
	defer e.queue.mu.Unlock()
	if len(e.inbox) == 0 {
		return nil, 0
	}
	first, e.inbox[0] = e.inbox[0], nil
	if e.inbox = e.inbox[1:]; len(e.inbox) == 0 {
		e.inbox = nil
	}
	e.queue.release(first)
	return first, len(e.inbox)
}
