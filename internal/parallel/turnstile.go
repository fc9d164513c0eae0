package parallel

import (
	"os"
	"runtime"
	"sync"
	"time"
)

// A Turnstile lets goroutines that keep every core busy give way to those that wait for the network.
// runtime.Gosched cannot: the scheduler asks the poller only when nothing is runnable, or every 10 ms.
// So whoever passes waits for the poller too, on a pipe that it has just written to.
//
// The zero Turnstile is ready for use, and has no pipe until someone passes.
type Turnstile struct {
	mu      sync.Mutex
	out, in *os.File
	token   [1]byte
}

// Pass returns once the scheduler has run all that was runnable, and polled. It says how long that took.
func (t *Turnstile) Pass() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	began := time.Now()
	if err := t.awaitPoll(); err != nil { // Without a pipe, only the runnable get their turn.
		t.closePipe()
		runtime.Gosched()
	}
	return time.Since(began)
}

func (t *Turnstile) awaitPoll() (err error) {
	if t.out == nil {
		if t.out, t.in, err = os.Pipe(); err != nil {
			return err
		}
	}
	raw, err := t.out.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	written := false
	if err := raw.Read(func(uintptr) (done bool) {
		if written {
			return true
		}
		_, failure = t.in.Write(t.token[:])
		written = true
		return failure != nil
	}); err != nil {
		return err
	}
	if failure == nil {
		_, failure = t.out.Read(t.token[:])
	}
	return failure
}

// Close gives up the pipe, until someone passes again.
func (t *Turnstile) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closePipe()
}

func (t *Turnstile) closePipe() {
	if t.out != nil {
		_, _ = t.out.Close(), t.in.Close() // Nothing in it is of value.
		t.out, t.in = nil, nil
	}
}
