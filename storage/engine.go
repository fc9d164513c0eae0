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
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// Options configure an Engine.
type Options struct {
	Dir               string        // "" keeps everything in memory
	FS                vfs.FS        // nil is the operating system's
	Fsync             bool          // as PostgreSQL's fsync
	Logger            *slog.Logger  // nil discards
	MaxLogSize        int64         // log bytes between checkpoints; 0 is 1 GiB
	CheckpointTimeout time.Duration // the longest that a change waits for a checkpoint; 0 is for ever
	CacheSize         int64         // bytes of blocks kept in memory, with a directory; 0 is 128 MiB
	DeadlockTimeout   time.Duration // 0 is one second
}

// Engine is an open database.
type Engine struct {
	logger    *slog.Logger
	locks     *lock.Manager
	txns      *txn.Manager[undoRecord]
	relations relations
	commits   commitQueue

	// gate is held for reading by each operation, and for writing by a checkpoint's instant.
	gate    sync.RWMutex
	failure atomic.Pointer[error]
	closed  atomic.Bool

	disk *disk    // nil in memory
	log  *wal.Log // nil in memory and during replay
}

// Open opens a database, creating or recovering its directory as needed.
func Open(options Options) (*Engine, error) {
	e := &Engine{
		logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		locks:  lock.NewManager(cmp.Or(options.DeadlockTimeout, time.Second)),
		txns:   txn.NewManager[undoRecord](),
	}
	e.relations.tables, e.relations.indexes = map[RelID]*Table{}, map[RelID]*Index{}
	e.commits.open = map[uint64]*writer{}
	e.addTable(CatalogTable, []Column{{Kind: types.KindInt64}, {Kind: types.KindBytes}})
	if options.Dir == "" {
		return e, nil
	}
	if err := e.openDirectory(options); err != nil {
		return nil, errors.Join(diskError(err, "could not open data directory %q", options.Dir), e.closeFiles())
	}
	return e, nil
}

// Close makes a checkpoint and closes the files. Transactions that are still open can only fail,
// and the next Open rolls them back.
func (e *Engine) Close() error {
	e.gate.Lock()
	again := e.closed.Swap(true)
	e.gate.Unlock()
	if again || e.disk == nil {
		return nil
	}
	e.disk.background.Wait()
	return errors.Join(e.checkpoint(), e.closeFiles())
}

// LSN is the end of the log, or 0 in memory.
func (e *Engine) LSN() uint64 {
	if e.log == nil {
		return 0
	}
	return e.log.End()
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
	e.checkpointIfDue()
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

// diskError gives a cause its SQLSTATE.
func diskError(cause error, format string, args ...any) *pgerr.Error {
	code, text := pgerr.IOError, cause.Error()
	switch known, ok := errors.AsType[*pgerr.Error](cause); {
	case ok:
		code, text = known.Code, known.Message
	case errors.Is(cause, wire.ErrMalformed):
		code = pgerr.DataCorrupted
	case errors.Is(cause, syscall.ENOSPC):
		code = pgerr.DiskFull
	}
	return pgerr.New(code, "%s: %s", fmt.Sprintf(format, args...), text)
}
