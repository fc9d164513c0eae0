package lock

import (
	"context"
	"sync"
)

// sharing is the turns that an owner's goroutine takes with the workers of its statement. Since they all
// wait as one owner, they never wait for each other, and the search for deadlocks needs to know nothing of them.
type sharing struct {
	sync.Mutex
	groups int
	lent   map[request]bool // what workers have asked for
}

// Share lets other goroutines call AcquireFor, until Unshare has been called as many times. A rollback
// to a savepoint meanwhile spares the locks that they have asked for, which they may still be using.
func (o *Owner) Share() {
	if o.shared == nil {
		o.shared = &sharing{lent: map[request]bool{}}
	}
	o.shared.groups++
}

// Unshare follows the end of the goroutines that Share was for.
func (o *Owner) Unshare() {
	if o.shared.groups--; o.shared.groups == 0 {
		o.shared = nil
	}
}

// AcquireFor is Acquire on a worker's goroutine.
func (o *Owner) AcquireFor(ctx context.Context, worker *Owner, tag Tag, mode Mode) error {
	defer o.takeTurn().end()
	defer o.process.Store(o.process.Swap(worker.process.Load()))
	r := request{tag, mode}
	if o.shared != nil {
		o.shared.lent[r] = true
	}
	_, err := o.acquire(ctx, r, true)
	return err
}

// pastLent moves a mark beyond the locks that workers have asked for. Notes cannot change places, so
// it passes the weak locks that were noted before theirs too.
func (o *Owner) pastLent(mark Mark) Mark {
	for i := mark.notes; i < len(o.notes); i++ {
		if o.shared.lent[o.notes[i].request] {
			mark.notes = i + 1
		}
	}
	for i := mark.held; i < len(o.held); i++ {
		if o.shared.lent[o.held[i]] {
			o.held[mark.held], o.held[i] = o.held[i], o.held[mark.held]
			mark.held++
		}
	}
	return mark
}

func (o *Owner) takeTurn() *sharing {
	if o.shared != nil {
		o.shared.Lock()
	}
	return o.shared
}

func (s *sharing) end() {
	if s != nil {
		s.Unlock()
	}
}
