package archive

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

const (
	// pace keeps the archiver from waking at every commit.
	pace = 50 * time.Millisecond
	// The wait after a failure doubles from the first to the last.
	firstRetry, lastRetry = time.Second, time.Minute
	// closingTime is how long Close lets the archiver work.
	closingTime = 30 * time.Second
)

// Stats are pg_stat_archiver.
type Stats struct {
	Archived, Failed Tally
}

// Tally counts files, and names the last.
type Tally struct {
	Count int64
	Last  string
	At    time.Time
}

// Archiver archives an engine's log. A nil Archiver is one that is off.
type Archiver struct {
	engine *storage.Engine
	fs     vfs.FS
	dir    string
	logger *slog.Logger

	kill             context.CancelFunc
	reconfigured     chan struct{}
	closing, stopped chan struct{}

	// Of its goroutine.
	seen   *wal.History // by the last pass that left nothing
	failed bool
	own    ownLog

	mu       sync.Mutex
	values   settings.Archive
	stats    Stats
	done     wal.LSN       // all before it is
	advanced chan struct{} // closed when that moves
}

// Start returns nil unless the engine holds its log for an archiver. The file system may be nil.
func Start(engine *storage.Engine, fs vfs.FS, dir string, values settings.Archive, logger *slog.Logger) *Archiver {
	if engine.Unarchived() == nil {
		return nil
	}
	ctx, kill := context.WithCancel(context.Background())
	a := &Archiver{
		engine: engine, fs: cmp.Or[vfs.FS](fs, vfs.OS{}), dir: dir, logger: logger, values: values, kill: kill,
		reconfigured: make(chan struct{}, 1), closing: make(chan struct{}), stopped: make(chan struct{}), advanced: make(chan struct{}),
	}
	if err := a.findOwn(); err != nil {
		logger.Warn("could not note where this server's own log ends", "error", err)
	}
	go a.run(ctx)
	return a
}

// Configure follows a reload.
func (a *Archiver) Configure(values settings.Archive) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.values = values
	select {
	case a.reconfigured <- struct{}{}:
	default:
	}
}

func (a *Archiver) settings() settings.Archive {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.values
}

// Active reports whether segments are archived now. With archive_mode=on a standby's are not.
func (a *Archiver) Active() bool {
	return a != nil && (!a.engine.InRecovery() || a.settings().Mode == "always")
}

// Stats returns the counts since they were reset.
func (a *Archiver) Stats() Stats {
	if a == nil {
		return Stats{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.stats
}

// ResetStats starts the counts again.
func (a *Archiver) ResetStats() {
	if a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.stats = Stats{}
	}
}

// Await returns once the log before a position has been archived.
func (a *Archiver) Await(ctx context.Context, upTo wal.LSN) error {
	for {
		a.mu.Lock()
		done, advanced := a.done, a.advanced
		a.mu.Unlock()
		if done >= upTo {
			return nil
		}
		select {
		case <-advanced:
		case <-a.stopped:
			return pgerr.New(pgerr.AdminShutdown, "the archiver has stopped")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Close ends the segment and makes one more attempt to archive it.
func (a *Archiver) Close() {
	if a == nil {
		return
	}
	defer a.kill()
	defer time.AfterFunc(closingTime, a.kill).Stop()
	close(a.closing)
	<-a.stopped
}

func (a *Archiver) run(ctx context.Context) {
	defer close(a.stopped)
	defer func() {
		if cause := recover(); cause != nil {
			a.logger.Error("the archiver has stopped", "error", pgerr.FromPanic(cause))
		}
	}()
	log, retry := a.engine.Log(), firstRetry
	var begun time.Time // when the current segment was first seen to have something
	for open := true; open && log.Err() == nil; {
		flushed, timeout := log.Flushed(), a.settings().Timeout
		written, limit := log.Beyond(flushed), time.Duration(0)
		if err := a.pass(ctx); err != nil {
			a.logger.Warn("could not archive the log", "error", err)
			written, limit, retry = nil, retry, min(2*retry, lastRetry)
		} else {
			retry = firstRetry
		}
		switch {
		case a.engine.InRecovery():
			if a.engine.LSN() < flushed { // Replay goes on without a flush.
				limit = cmp.Or(limit, firstRetry)
			}
		case flushed%wal.SegmentSize == 0 || timeout == 0:
			begun = time.Time{}
		case begun.IsZero():
			begun, limit = time.Now(), min(cmp.Or(limit, timeout), timeout)
		case time.Since(begun) >= timeout:
			begun = time.Time{}
			a.endSegment()
		default:
			limit = min(cmp.Or(limit, timeout), max(timeout-time.Since(begun), pace))
		}
		open = a.wait(written, limit) && a.wait(nil, pace)
	}
	if !a.engine.InRecovery() && a.settings().Command != "" && !a.failed {
		a.endSegment()
	}
	if err := a.pass(ctx); err != nil {
		a.logger.Warn("could not archive the log", "error", err)
	}
}

// wait reports whether the archiver goes on. A limit of zero is none.
func (a *Archiver) wait(written <-chan struct{}, limit time.Duration) bool {
	var expired <-chan time.Time
	if limit > 0 {
		expired = time.After(limit)
	}
	select {
	case <-a.closing:
		return false
	case <-a.reconfigured:
	case <-written:
	case <-expired:
	}
	return true
}

func (a *Archiver) endSegment() {
	if _, err := a.engine.SwitchLog(); err != nil {
		a.logger.Warn("could not end the log's segment", "error", err)
	}
}

// pass deals with each file that is not done.
func (a *Archiver) pass(ctx context.Context) error {
	// What a standby has not replayed may be cut off at its promotion.
	upTo := wal.SegmentStart(min(a.engine.LSN(), a.engine.Log().Flushed()))
	active, history := a.Active(), a.engine.History()
	if err := a.markWriting(); err != nil || upTo == a.done && history == a.seen {
		return err
	}
	names, err := a.pending(history, upTo)
	for _, name := range names {
		timeline, start, segment := wal.ParseSegmentName(name)
		recovered := segment && timeline != history.Timeline && a.settings().Mode != "always"
		wanted := active && !recovered || a.own.has(name)
		if err == nil && wanted {
			err = a.archive(ctx, name)
		}
		if err == nil && (wanted || segment) {
			err = a.markDone(name)
		}
		if err == nil && segment {
			a.advance(start + wal.SegmentSize)
		}
	}
	if a.failed = err != nil; !a.failed {
		if a.advance(upTo); active || len(names) == 0 { // A history may be left for after the promotion.
			a.seen = history
		}
	}
	return err
}

func (a *Archiver) archive(ctx context.Context, name string) error {
	command := Command{"archive_command", a.settings().Command}
	if command.Text == "" {
		return errors.New("archive_mode is enabled, yet archive_command is not set")
	}
	err := command.Run(ctx, a.dir, Placeholders{'f': name, 'p': path.Join(storage.LogDirectory, name)})
	a.mu.Lock()
	defer a.mu.Unlock()
	tally := &a.stats.Archived
	if err != nil {
		tally = &a.stats.Failed
	}
	*tally = Tally{tally.Count + 1, name, time.Now()}
	return err
}

func (a *Archiver) advance(done wal.LSN) {
	_ = a.engine.Unarchived().Move(done) // If that has been removed, it stays where it is.
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.advanced)
	a.done, a.advanced = done, make(chan struct{})
}
