package storage

import "github.com/pgcalf/pgcalf/types"

const (
	// logMargin is the room that the log keeps for operations under way, and for commits.
	logMargin = 1 << 20
	// undoRecordSize is the most that undoing a change logs.
	undoRecordSize = 16
	// A writer adds to the engine's debt once for this many changes; the margin covers the rest.
	debtStep = 64
	// smallRecord is the size of which the margin covers one for each writer.
	smallRecord = 8 << 10
	// cellOverhead is the most that a record spends on a value, besides the bytes of a string.
	cellOverhead = 12
)

// prepare makes room for a change, in the cache and in the log. On a full disk it is what fails, so
// that a change never fails halfway, nor a commit or a rollback at all.
func (tx *Tx) prepare() error {
	e := tx.engine
	if e.log == nil || e.disk == nil {
		return nil
	}
	if err := e.check(); err != nil {
		return err
	}
	if e.InRecovery() {
		return errInRecovery()
	}
	e.awaitCheckpoint(tx)
	if err := e.cache.MakeRoom(&tx.usage.Blocks); err != nil {
		return diskError(err, "could not write a block")
	}
	if err := e.log.Reserve(logMargin + e.debt.Load()*undoRecordSize); err != nil {
		e.checkpointSoon() // which may remove segments
		return diskError(err, "could not extend the log")
	}
	return nil
}

// enter begins an operation that takes room, which a deferred Engine.leave ends.
func (tx *Tx) enter() error {
	if err := tx.prepare(); err != nil {
		return err
	}
	return tx.engine.enter()
}

// owe notes a change that a rollback would have to log.
func (e *Engine) owe(w *writer) {
	if w.changes++; w.changes%debtStep == 0 {
		e.debt.Add(debtStep)
	}
}

// settle forgets what a writer that has ended owed.
func (e *Engine) settle(w *writer) {
	if w.changes >= debtStep {
		e.debt.Add(-w.changes / debtStep * debtStep)
	}
}

// borrow makes prepare keep room for a record of so many bytes, until the result is repaid.
func (r *relation) borrow(bytes int) (loan int64) {
	if bytes > smallRecord && r.logs() {
		loan = int64(bytes / undoRecordSize)
		r.engine.debt.Add(loan)
	}
	return loan
}

func (r *relation) repay(loan int64) {
	if loan > 0 {
		r.engine.debt.Add(-loan)
	}
}

func (r *relation) logs() bool { return r.engine.log != nil && r.persistence == Logged }

// logSize is the most that logging the selected rows takes, and the most for one of them.
func (t *Table) logSize(values []*types.Vector, sel types.Selection) (all, one int) {
	if !t.logs() {
		return 0, 0
	}
	for _, v := range values {
		longest := 0
		if !v.Kind.Fixed() {
			texts := types.Values[string](v)
			for _, row := range sel {
				all, longest = all+len(texts[row]), max(longest, len(texts[row]))
			}
		}
		all, one = all+cellOverhead*len(sel), one+cellOverhead+longest
	}
	return all, one
}
