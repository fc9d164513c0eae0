// Package standby runs a recovery that goes on: that of a standby, which follows a primary until it is
// promoted, and that of a backup, which ends with its archive or at a target.
//
// One goroutine fetches the log, from the archive for as long as that has more and then from the
// primary, and another replays what has been flushed. Storage does the replay and finds the readers in its
// way; this package decides how long to wait for them.
//
// Invariants:
//   - The log is never added to before its last bytes have been found the same at the source, and until
//     then nothing is reported as received.
//   - The timeline changes only at a fork that the log has reached and replay has not passed.
//   - A promotion makes the new timeline durable, then removes the signal files, and only then allows
//     writes. So a crash never leaves a primary on the old timeline.
//
// This package is internal to pgcalf; its API may change.
package standby

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// ErrShutdown is the error of Open or Await when recovery has reached a target whose action is Shutdown.
var ErrShutdown = pgerr.New(pgerr.CannotConnectNow, "shutdown at recovery target")

// Open is session.Open, and if the directory has a signal file begins its recovery. It then returns once a
// standby has replayed the log that it has, and any other recovery once it has ended or paused.
// Otherwise the Standby is nil.
func Open(config session.Config, planFor func(*session.Instance) (Plan, error)) (*session.Instance, *Standby, error) {
	var names []string
	if config.Dir != "" {
		names, _ = cmp.Or[vfs.FS](config.FS, vfs.OS{}).List(config.Dir) // Opening it will tell what is wrong.
	}
	follows := slices.Contains(names, SignalFile)
	config.Recover = follows || slices.Contains(names, RecoverySignalFile)
	in, err := session.Open(config)
	if err != nil || !config.Recover {
		return in, nil, err
	}
	var s *Standby
	plan, err := planFor(in)
	if err == nil {
		s, err = start(in, plan, follows)
	}
	if err != nil {
		if closing := in.Close(); closing != nil && errors.Is(err, ErrShutdown) {
			err = closing
		}
		return nil, nil, err
	}
	return in, s, nil
}

// Standby is an instance's recovery.
type Standby struct {
	instance *session.Instance
	engine   *storage.Engine
	recovery *storage.Recovery
	plan     Plan
	logger   *slog.Logger
	fs       vfs.FS
	dir      string
	follows  bool // it waits for more of the log, however long
	process  *activity.Process

	ctx      context.Context
	stop     context.CancelCauseFunc
	ready    chan struct{} // closed when sessions may begin
	done     chan struct{} // closed when recovery has ended, with err
	err      error
	patience patience

	mu          sync.Mutex
	changed     chan struct{} // closed and replaced at a reload, a request to pause, go on or promote, and a new need of a slot
	pause       string
	promoting   bool
	fromArchive bool // the last of the log came from there
	streamed    wal.LSN
	receiver    sysviews.ReceiverStatus
	stream      *upstream.Stream // that wants to hear of replay, or nil
}

func start(in *session.Instance, plan Plan, follows bool) (*Standby, error) {
	config := in.Config()
	s := &Standby{
		instance: in, engine: in.Engine(), recovery: in.Engine().Recovery(), plan: plan, logger: config.Logger,
		fs: cmp.Or[vfs.FS](config.FS, vfs.OS{}), dir: config.Dir, follows: follows,
		ready: make(chan struct{}), done: make(chan struct{}), changed: make(chan struct{}), pause: sysviews.NotPaused,
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.process = in.Processes().Add(&activity.Process{Kind: activity.Startup, Cancel: func(error) {}, Terminate: func(error) {}})
	s.recovery.Attach(host{in, s}, lock.Process{PID: s.process.PID, Waits: s.process.Waits()})
	if in.SetRecovery(s); !config.Settings.Standby.Hot {
		in.Refuse(pgerr.New(pgerr.CannotConnectNow, "the database system is not accepting connections").WithDetail("Hot standby mode is disabled."))
	}
	go s.run()
	select {
	case <-s.ready:
	case <-s.done:
		if s.err != nil {
			s.Close()
			return nil, s.err
		}
	}
	return s, nil
}

func (s *Standby) run() {
	defer close(s.done)
	defer s.process.Leave()
	switch s.err = guarded(s.recover); {
	case s.err == nil:
	case s.ctx.Err() != nil:
		s.err = context.Cause(s.ctx)
	case errors.Is(s.err, ErrShutdown):
		s.logger.Info("shutdown at recovery target")
		s.instance.Refuse(ErrShutdown)
	default:
		s.logger.Error("recovery has failed", "error", s.err)
		s.instance.Refuse(pgerr.New(pgerr.CannotConnectNow, "recovery has failed: %s", pgerr.From(s.err).Message))
	}
}

// guarded turns a panic into an error.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerr.FromPanic(cause)
		}
	}()
	return work()
}

// Close ends recovery where it is, unless s is nil. The instance is closed afterwards.
func (s *Standby) Close() {
	if s != nil {
		s.stop(pgerr.New(pgerr.AdminShutdown, "the database is closed"))
		<-s.done
	}
}

// Await waits for the end of recovery, unless s is nil, and fails if that was no promotion.
func (s *Standby) Await(ctx context.Context) error {
	if s == nil {
		return nil
	}
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// update changes what the mutex guards, and wakes all who wait for a change.
func (s *Standby) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// requests returns what has been asked for, and a channel that is closed when that or the settings change.
func (s *Standby) requests() (pause, promote bool, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pause != sysviews.NotPaused, s.promoting, s.changed
}

// Reloaded follows a change of the settings.
func (s *Standby) Reloaded() { s.update(func() {}) }

// Pause is pg_wal_replay_pause or pg_wal_replay_resume.
func (s *Standby) Pause(paused bool) (err error) {
	s.update(func() {
		function := "pg_wal_replay_resume"
		if paused {
			function = "pg_wal_replay_pause"
		}
		switch {
		case s.promoting:
			err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "standby promotion is ongoing").
				WithHint("%s() cannot be executed after promotion is triggered.", function)
		case !paused:
			s.pause = sysviews.NotPaused
		case s.pause == sysviews.NotPaused:
			s.pause = sysviews.PauseRequested
		}
	})
	return err
}

// Promote asks for the promotion, which goes on even if the context ends the wait for it.
func (s *Standby) Promote(ctx context.Context) error {
	if s == nil || !s.engine.InRecovery() {
		return sysviews.ErrNotInRecovery()
	}
	s.update(func() { s.promoting, s.pause = true, sysviews.NotPaused })
	return s.Await(ctx)
}

// Status says how far recovery has come.
func (s *Standby) Status() sysviews.RecoveryStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sysviews.RecoveryStatus{Streamed: s.streamed, Replayed: s.recovery.Replayed(), LastCommit: s.recovery.LastCommit(), Pause: s.pause, Receiver: s.receiver}
}

// promote ends recovery, when nothing more is fetched.
func (s *Standby) promote(reason string) error {
	s.update(func() { s.promoting, s.pause = true, sysviews.NotPaused })
	newest, err := s.newestArchived(s.ctx)
	if err != nil {
		return err
	}
	timeline := max(newest, s.engine.History().Timeline) + 1
	oldest := s.engine.History().FileName(s.engine.Redo())
	if err := s.recovery.Promote(s.ctx, timeline, reason, s.removeSignals); err != nil {
		return err
	}
	s.logger.Info("recovery is complete", "timeline", timeline, "at", wal.FormatLSN(s.recovery.Replayed()))
	if s.instance.Promoted(); s.plan.Archive != nil {
		s.plan.Archive.Ended(s.ctx, oldest)
	}
	return nil
}

func (s *Standby) removeSignals() error {
	for _, name := range []string{SignalFile, RecoverySignalFile} {
		if err := s.fs.Remove(filepath.Join(s.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.fs.SyncDir(s.dir)
}
