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
}

// Share lets other goroutines call AcquireFor, until Unshare has been called as many times. They may
// be using any lock meanwhile, so a rollback to a savepoint releases none.
func (o *Owner) Share() {
	if o.shared == nil {
		o.shared = new(sharing)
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
	_, err := o.acquire(ctx, request{tag, mode}, true)
	return err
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
