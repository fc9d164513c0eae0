package storage

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/ssi"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Options configure an Engine.
type Options struct {
	Dir               string        // "" keeps everything in memory
	FS                vfs.FS        // nil is the operating system's
	Fsync             bool          // as PostgreSQL's fsync
	Logger            *slog.Logger  // nil discards
	MaxLogSize        int64         // the log that recovery may need; 0 is 1 GiB
	CheckpointTimeout time.Duration // the longest that a change waits for a checkpoint; 0 is for ever
	CacheSize         int64         // bytes of blocks kept in memory, with a directory; 0 is 128 MiB
	DeadlockTimeout   time.Duration // 0 is one second
	Inspect           bool          // nothing that it writes will be kept
	Retention         Retention
	Logical           bool // wal_level=logical
	// Recover leaves a directory in recovery, with nothing replayed yet. See Engine.Recovery.
	Recover bool

	exporting bool // see WriteDirectory
}

const defaultCacheSize = 128 << 20

// Engine is an open instance: its databases, and the log, undo, locks and cache that they share.
type Engine struct {
	logger          *slog.Logger
	deadlockTimeout time.Duration
	locks           *lock.Manager
	txns            *txn.Manager[undoRecord]
	serializable    *ssi.Manager
	undoCodec       *undoCodec
	databases       registry[*Database]
	commits         commitQueue
	origins         originProgress
	debt            atomic.Int64 // changes that open transactions would have to undo

	// gate is held for reading by each operation, and for writing to share blocks.
	gate    sync.RWMutex
	failure atomic.Pointer[error]
	closed  atomic.Bool

	files *files // nil in memory, unless forked from a directory
	// Nil in memory, but for the log of LogInMemory. The log is nil during replay too.
	disk  *disk
	cache *cache.Cache
	log   *wal.Log

	systemID   atomic.Uint64 // in memory, once it has been asked for
	slots      slot.Store
	unarchived *wal.Hold
	keepSize   atomic.Uint64
	trimmed    atomic.Uint64 // where a log in memory ended when it was last trimmed

	inRecovery atomic.Bool
	recovery   atomic.Pointer[Recovery] // It ends a little before inRecovery.
	feedback   feedbackList
	// undoKept, unless 0, is where the undo positions begin that a checkpoint under way must write.
	undoKept     atomic.Uint64
	logical      bool
	restarts     restartPoints
	timesCommits atomic.Bool
	commitTime   atomic.Int64 // see LastCommitTime; in microseconds, or 0
}

// Open opens an engine, creating or recovering its directory as needed.
func Open(options Options) (*Engine, error) {
	e := newEngine(cmp.Or(options.Logger, slog.New(slog.DiscardHandler)), cmp.Or(options.DeadlockTimeout, time.Second))
	if e.logical = options.Logical; options.Dir == "" {
		if e.initialize(); options.Logical {
			return e, e.LogInMemory(options.Retention)
		}
		return e, nil
	}
	if err := e.openDirectory(options); err != nil {
		return nil, errors.Join(diskError(err, "could not open data directory %q", options.Dir), e.closeFiles())
	}
	return e, nil
}

func newEngine(logger *slog.Logger, deadlockTimeout time.Duration) *Engine {
	e := &Engine{logger: logger, deadlockTimeout: deadlockTimeout, locks: lock.NewManager(deadlockTimeout)}
	e.serializable = ssi.NewManager(ssi.DefaultLimits())
	e.commits.open, e.undoCodec = map[uint64]*writer{}, &undoCodec{engine: e, open: map[uint64]keptWriter{}}
	return e
}

// initialize gives a new engine its first databases.
func (e *Engine) initialize() {
	e.txns = txn.NewManager(txn.FirstPosition, e.cache, e.undoCodec)
	e.addDatabase(SharedDatabase, nil)
	e.addDatabase(FirstDatabase, nil)
}

// Close makes a checkpoint and closes the files. Transactions that are still open can only fail,
// and the next Open rolls them back.
func (e *Engine) Close() (err error) {
	e.gate.Lock()
	again := e.closed.Swap(true)
	e.gate.Unlock()
	if again {
		return nil
	}
	if e.disk != nil {
		e.disk.background.Wait()
		err = e.checkpoint(true)
	}
	for _, d := range e.databases.all() {
		d.release()
	}
	if cause := e.closeFiles(); cause != nil {
		err = errors.Join(err, diskError(cause, "could not close the data directory"))
	}
	return err
}

// Verify reads from disk every block that is there, and reports each that is damaged.
func (e *Engine) Verify(report func(damage error)) {
	for _, d := range e.databases.all() {
		e.gate.Lock()
		share := d.share(e, d.id)
		e.gate.Unlock()
		share.namer.Store(d.namer.Load())
		for _, r := range share.relations.all() {
			r.verify(report)
		}
		share.release()
	}
}

// flush returns once the log, if there is one, is durable up to a position.
func (e *Engine) flush(upTo wal.LSN) error {
	if e.log == nil {
		return nil
	}
	if err := e.log.Flush(upTo); err != nil {
		return e.stop(err)
	}
	return nil
}

// LSN is the end of the log, or 0 if there is none. In recovery it is the end of what has been replayed.
func (e *Engine) LSN() uint64 {
	if e.log == nil {
		return 0
	}
	if r := e.Recovery(); r != nil {
		return r.Replayed()
	}
	return e.log.End()
}

// Logical reports whether the log has what decoding needs.
func (e *Engine) Logical() bool { return e.logical }

// InRecovery reports whether the engine only replays a log that comes from elsewhere.
func (e *Engine) InRecovery() bool { return e.inRecovery.Load() }

// History is that of the engine's timeline.
func (e *Engine) History() *wal.History {
	if e.log == nil {
		return &wal.History{Timeline: wal.FirstTimeline}
	}
	return e.log.History()
}

// check fails once the engine has stopped or closed.
func (e *Engine) check() error {
	if e.closed.Load() {
		return pgerr.New(pgerr.AdminShutdown, "the database is closed")
	}
	return e.failed()
}

func (e *Engine) failed() error {
	if cause := e.failure.Load(); cause != nil {
		return diskError(*cause, "the database has stopped").WithHint("Open it again to recover the committed transactions.")
	}
	return nil
}

// stop makes every later call fail, because memory and disk may no longer agree.
func (e *Engine) stop(cause error) error {
	if e.failure.CompareAndSwap(nil, &cause) {
		e.logger.Error("the database has stopped", "cause", cause)
	}
	return e.failed()
}

// enter begins an operation, which a deferred leave ends.
func (e *Engine) enter() error {
	e.gate.RLock()
	err := e.check()
	if err != nil {
		e.gate.RUnlock()
	}
	return err
}

func (e *Engine) leave(err *error) {
	e.stopOnPanic(recover(), err)
	if e.log == nil {
		e.gate.RUnlock()
		return
	}
	if e.disk != nil {
		e.scheduleCheckpoint()
	} else {
		e.trimMemory()
	}
	e.gate.RUnlock()
	if cause := e.log.Throttle(); cause != nil {
		*err = e.stop(cause)
	}
}

func (e *Engine) stopOnPanic(cause any, err *error) {
	if cause != nil {
		e.logger.Error("panic in storage", "cause", cause, "stack", string(debug.Stack()))
		*err = e.stop(pgerr.New(pgerr.InternalError, "panic in storage: %v", cause))
	}
}

func diskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// diskError gives a cause its SQLSTATE.
func diskError(cause error, format string, args ...any) *pgerr.Error {
	code, text, detail, hint := pgerr.IOError, cause.Error(), "", ""
	switch known, ok := errors.AsType[*pgerr.Error](cause); {
	case ok:
		code, text, detail, hint = known.Code, known.Message, known.Detail, known.Hint
	case errors.Is(cause, wire.ErrMalformed):
		code = pgerr.DataCorrupted
	case diskFull(cause):
		code, hint = pgerr.DiskFull, "Check free disk space."
	}
	return pgerr.New(code, "%s: %s", fmt.Sprintf(format, args...), text).WithDetail("%s", detail).WithHint("%s", hint)
}
