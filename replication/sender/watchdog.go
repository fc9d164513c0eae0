package sender

import (
	"sync"
	"sync/atomic"
	"time"
)

// A watchdog minds wal_sender_timeout, even while its stream is stuck in a write.
type watchdog struct {
	began          time.Time
	heard, timeout atomic.Int64 // durations; heard is since it began
	changed, quit  chan struct{}
	running        sync.WaitGroup
}

// watch calls remind when the client has been silent for half the timeout, and giveUp after all of it.
func watch(timeout time.Duration, remind, giveUp func()) *watchdog {
	w := &watchdog{began: time.Now(), changed: make(chan struct{}, 1), quit: make(chan struct{})}
	w.timeout.Store(int64(timeout))
	w.running.Go(func() {
		for {
			var alarm <-chan time.Time
			switch timeout, silent := time.Duration(w.timeout.Load()), time.Since(w.began)-time.Duration(w.heard.Load()); {
			case timeout == 0:
			case silent < timeout/2:
				alarm = time.After(timeout/2 - silent)
			case silent < timeout:
				remind()
				alarm = time.After(timeout - silent)
			default:
				giveUp()
				return
			}
			select {
			case <-alarm:
			case <-w.changed:
			case <-w.quit:
				return
			}
		}
	})
	return w
}

func (w *watchdog) hear() { w.heard.Store(int64(time.Since(w.began))) }

// setTimeout starts the clock again if the timeout is new, since the client has not been reminded by it.
func (w *watchdog) setTimeout(timeout time.Duration) {
	if w.timeout.Load() == int64(timeout) {
		return
	}
	w.hear()
	w.timeout.Store(int64(timeout))
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *watchdog) stop() {
	close(w.quit)
	w.running.Wait()
}
