package storage

import (
	"cmp"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// trimInterval is the growth of a log in memory after which what nobody needs of it is removed.
const trimInterval = 256 << 10

// Retention says how much of the log stays for replication.
type Retention struct {
	KeepSize int64 // wal_keep_size
	Slots    slot.Limits
	Archive  bool // nothing is removed until the Unarchived hold is moved
}

// Log returns the log, for reading it and holding it back. It is nil in memory, unless LogInMemory was called.
func (e *Engine) Log() *wal.Log { return e.log }

// Unarchived is the hold that Retention.Archive asks for, or nil.
func (e *Engine) Unarchived() *wal.Hold { return e.unarchived }

// Slots returns the replication slots.
func (e *Engine) Slots() *slot.Store { return &e.slots }

// Redo is where recovery would begin to replay now, or in memory the flushed end of the log.
func (e *Engine) Redo() wal.LSN {
	if e.disk != nil {
		return e.disk.redo.Load()
	}
	return e.LogStats().Flushed
}

// Retain changes the option Retention.
func (e *Engine) Retain(r Retention) {
	if e.log != nil {
		e.keepSize.Store(uint64(r.KeepSize))
		e.log.Keep(r.KeepSize)
		e.slots.Configure(r.Slots)
	}
}

// LogInMemory gives a new engine or fork that has no directory a log for decoding, which is kept only as far back as it is held.
func (e *Engine) LogInMemory(r Retention) error {
	e.logical = true
	return e.attachLog(wal.InMemory(), r)
}

// loadSlots refuses a wal_level that would leave a gap in what a slot decodes.
func (e *Engine) loadSlots(inspect bool) error {
	if err := e.slots.Load(e.disk.fs, e.disk.dir, slotJournal{e}); err != nil {
		return err
	}
	for _, info := range e.slots.List() {
		if !info.Logical() {
			e.TimeCommits()
		} else if !e.logical && !inspect {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `logical replication slot "%s" exists, but wal_level < logical`, info.Name).
				WithHint("Change wal_level to be logical or higher.")
		}
	}
	return nil
}

// attachLog begins the use of a log that has been replayed. Nothing of it has been removed yet.
func (e *Engine) attachLog(log *wal.Log, r Retention) error {
	if e.log = log; r.Archive && e.disk != nil {
		e.unarchived = log.HoldAll()
		e.TimeCommits()
	}
	e.Retain(r)
	return e.slots.Attach(log, e.logger)
}

// trimLog removes the log before a position, as far as nobody needs it.
func (e *Engine) trimLog(before wal.LSN) error {
	end := e.log.End()
	saving := e.slots.Checkpoint(min(before, end-min(end, e.keepSize.Load())))
	return cmp.Or(e.log.RemoveBefore(before), saving)
}

// trimMemory does for a log in memory what checkpoints do for one on disk.
func (e *Engine) trimMemory() {
	flushed := e.log.Flushed()
	if last := e.trimmed.Load(); flushed >= last+trimInterval && e.trimmed.CompareAndSwap(last, flushed) {
		_ = e.trimLog(flushed) // Only files can fail.
	}
}

// slotJournal is an engine's slot.Journal.
type slotJournal struct{ *Engine }

func (j slotJournal) Followed() bool { return j.timesCommits.Load() }

func (j slotJournal) LogSlot(record []byte, flush bool) (end wal.LSN, err error) {
	if end, err = j.appendSlot(record); err != nil {
		return 0, err
	}
	if flush {
		return end, j.flush(end)
	}
	j.log.FlushSoon()
	return end, nil
}

func (e *Engine) appendSlot(record []byte) (end wal.LSN, err error) {
	if err := e.log.Reserve(logMargin/2 + int64(len(record))); err != nil {
		return 0, diskError(err, "could not extend the log")
	}
	if err := e.enter(); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	return e.Database(SharedDatabase).NewTx().log(recordSlot, ref{}, func(dst []byte) []byte { return append(dst, record...) }), nil
}
