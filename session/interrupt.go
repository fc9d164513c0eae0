package session

import (
	"context"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
)

// An interrupter stops a session's statements. They all share one context until it is cancelled, so
// that a statement with no timeout allocates nothing.
type interrupter struct {
	parent context.Context
	ctx    context.Context
	timer  *time.Timer // of statement_timeout

	mu     sync.Mutex // other goroutines read the fields below
	cancel context.CancelCauseFunc
	busy   bool
}

// begin starts work that can be interrupted.
func (i *interrupter) begin() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.busy = true; i.ctx == nil || i.ctx.Err() != nil {
		i.ctx, i.cancel = context.WithCancelCause(i.parent)
	}
}

// limit restarts the statement's clock. A timeout of 0 stops it.
func (i *interrupter) limit(timeout time.Duration) {
	if i.timer != nil && !i.timer.Stop() {
		i.cancel(nil) // It may still be on its way, and must not hit the next statement.
		i.begin()
	}
	if i.timer = nil; timeout > 0 {
		cancel := i.cancel
		i.timer = time.AfterFunc(timeout, func() { cancel(activity.Canceled("statement timeout")) })
	}
}

func (i *interrupter) end() {
	i.limit(0)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.busy = false
}

// interrupt stops the work in progress. It does nothing to an idle session.
func (i *interrupter) interrupt(cause error) { i.tryInterrupt(cause) }

// tryInterrupt reports whether there was any.
func (i *interrupter) tryInterrupt(cause error) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.busy {
		i.cancel(cause)
	}
	return i.busy
}

func (i *interrupter) close() {
	if i.cancel != nil {
		i.cancel(nil)
	}
}
