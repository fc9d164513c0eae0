package standby

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// reportInterval is how often the primary hears of replay while that is behind.
const reportInterval = time.Millisecond

// replayer is the state of the goroutine that replays.
type replayer struct {
	*Standby
	open    func()          // lets sessions begin
	fetched <-chan struct{} // closed when no more of the log will come

	wanted   wal.LSN // by slots, as the receiver has been told
	delay    time.Duration
	reported time.Time
	tooSoon  time.Time // of the commit that the delay holds back, or zero
	reached  string    // why the target has been reached, or ""
}

// recover replays up to the end of recovery, and then does what is to be done there.
func (s *Standby) recover() error {
	f := &fetcher{Standby: s, follower: s.recovery.Follower()}
	// Replay must not run past a fork that the archive knows of.
	if err := f.chooseTimeline(s.ctx); err != nil {
		return err
	}
	s.logger.Info("recovery has begun", "standby", s.follows, "timeline", s.engine.History().Timeline, "at", wal.FormatLSN(s.recovery.Replayed()))
	ctx, stopFetching := context.WithCancel(s.ctx)
	fetched := make(chan struct{})
	var fetchErr error
	go func() {
		defer close(fetched)
		fetchErr = guarded(func() error { return f.run(ctx) })
	}()
	r := &replayer{Standby: s, open: sync.OnceFunc(func() { close(s.ready) }), fetched: fetched}
	err := guarded(r.run)
	stopFetching()
	<-fetched
	switch _, asked, _ := s.requests(); {
	case err != nil || s.ctx.Err() != nil:
		return cmp.Or(err, s.ctx.Err())
	case r.reached != "":
		return r.actAtTarget()
	case fetchErr != nil:
		return fetchErr
	case s.plan.Target != nil && !asked:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery ended before configured recovery target was reached")
	}
	return s.promote("no recovery target specified")
}

// run returns at the target, or when all has been replayed that will ever come.
func (r *replayer) run() error {
	if r.plan.Target != nil && r.plan.Target.Immediate() {
		r.reached = "reached consistency"
	}
	log, admit := r.engine.Log(), r.admit
	r.patience.caughtUp = time.Now()
	for last, local := false, log.Flushed(); r.reached == ""; {
		paused, promoting, changed := r.requests()
		if paused {
			r.notePaused()
			if err := r.wait(waitevent.RecoveryPause, changed, nil, nil); err != nil {
				return err
			}
			continue
		}
		if r.delay, r.tooSoon = r.instance.Settings().Standby.MinApplyDelay, (time.Time{}); promoting {
			r.delay = 0
		}
		more, err := r.recovery.Replay(r.ctx, admit)
		if err = cmp.Or(err, r.ctx.Err()); err != nil {
			return err
		}
		if wanted := r.engine.Slots().Wanted(); wanted != r.wanted {
			r.update(func() { r.wanted = wanted })
		}
		replayed := r.recovery.Replayed()
		if replayed >= log.Flushed() || time.Since(r.reported) >= reportInterval {
			r.report()
			r.reported = time.Now()
		}
		if r.follows && replayed >= local {
			r.open()
		}
		switch {
		case !r.tooSoon.IsZero():
			r.open()
			err = r.wait(waitevent.RecoveryApplyDelay, changed, nil, time.After(time.Until(r.tooSoon.Add(r.delay))))
		case more:
		case last:
			return nil
		default:
			err = r.wait(waitevent.RecoveryStream, changed, log.Beyond(replayed), nil)
			last, r.patience.caughtUp = isClosed(r.fetched), time.Now()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// admit reports whether a record may be replayed now.
func (r *replayer) admit(p storage.Point) bool {
	if r.reached != "" {
		return false
	}
	verdict, reason := Continue, ""
	if r.plan.Target != nil {
		verdict, reason = r.plan.Target.Judge(p)
	}
	if verdict != StopBefore && r.delay > 0 && p.Kind == storage.PointCommit && time.Since(p.Time) < r.delay {
		r.tooSoon = p.Time
		return false
	}
	if r.reached = reason; verdict != Continue {
		r.recovery.ReachTarget()
	}
	return verdict != StopBefore
}

// wait returns at a change of requests or settings, or at what else it is given. More is nil unless it waits for the log.
func (r *replayer) wait(event waitevent.Event, changed, more <-chan struct{}, due <-chan time.Time) error {
	r.report()
	defer r.process.Waits().Begin(event).End()
	var fetched <-chan struct{}
	if more != nil {
		fetched = r.fetched
	}
	select {
	case <-changed:
	case <-more:
	case <-fetched:
	case <-due:
	case <-r.ctx.Done():
	}
	return r.ctx.Err()
}

func (r *replayer) notePaused() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pause == sysviews.PauseRequested {
		r.pause = sysviews.Paused
		r.logger.Info("recovery has paused", "hint", "Execute pg_wal_replay_resume() to continue.")
	}
}

// report tells the primary of replay.
func (s *Standby) report() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stream != nil {
		s.stream.Report(upstream.Position{Apply: s.recovery.Replayed()})
	}
}

func (r *replayer) actAtTarget() error {
	r.logger.Info("recovery has reached its target", "reason", r.reached)
	action := r.plan.Action
	if action == Pause && !r.instance.Settings().Standby.Hot {
		action = Shutdown
	}
	if action == Shutdown {
		return ErrShutdown
	}
	if action == Pause && r.Pause(true) == nil { // It fails if a promotion has been asked for.
		for paused, _, changed := r.requests(); paused; paused, _, changed = r.requests() {
			r.notePaused()
			r.open()
			if err := r.wait(waitevent.RecoveryPause, changed, nil, nil); err != nil {
				return err
			}
		}
	}
	return r.promote(r.reached)
}
