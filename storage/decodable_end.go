package storage

import (
	"time"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// SetOrigin says where the changes of this and later transactions come from. The position and the time go
// into the record that commits, prepares or aborts one, whether or not the engine is Logical.
func (tx *Tx) SetOrigin(origin logical.Origin) { tx.origin = origin }

// Origin returns what SetOrigin was last given.
func (tx *Tx) Origin() logical.Origin { return tx.origin }

// Hide keeps the transaction, which is housekeeping, from being decoded as an empty one.
func (tx *Tx) Hide() { tx.decodable.hidden = true }

// TimeCommits makes the records that end transactions carry their time from now on, as they do in a Logical engine.
func (e *Engine) TimeCommits() { e.timesCommits.Store(true) }

// LastCommitTime is that of the last commit that had one, be it before the engine was opened, or zero.
func (e *Engine) LastCommitTime() time.Time { return timeOrZero(e.commitTime.Load()) }

func timeOrZero(microseconds int64) time.Time {
	if microseconds == 0 {
		return time.Time{}
	}
	return time.UnixMicro(microseconds)
}

// logEnd logs a commit, a prepare or an abort. For a commit the queue's mutex is held. P is nil but for a prepare.
func (tx *Tx) logEnd(kind recordKind, p *Prepared) wal.LSN {
	end := tx.appendEnd(kind, p)
	if tx.origin.ID != 0 && (kind != recordAbort || tx.decodable.finishing) {
		tx.engine.origins.advance(tx.origin.ID, tx.origin.LSN, end)
	}
	return end
}

func (tx *Tx) appendEnd(kind recordKind, p *Prepared) wal.LSN {
	var body func(dst []byte) []byte
	if p != nil {
		body = p.append
	}
	e := tx.engine
	if e.log == nil || !e.Logical() && tx.origin.ID == 0 && !e.timesCommits.Load() {
		return tx.log(kind, ref{}, body)
	}
	h := tx.header(logical.Commit)
	end := logical.End{
		Time: time.Now(), Decodable: e.Logical(), Wrote: tx.writer.changes > 0 && !tx.decodable.hidden,
		OriginLSN: tx.origin.LSN, OriginTime: tx.origin.Time,
	}
	switch kind {
	case recordCommit:
		e.commitTime.Store(end.Time.UnixMicro())
	case recordPrepare:
		h.Kind, end.Time, end.Name = logical.Prepare, p.Time, p.Name
	case recordAbort:
		if h.Kind = logical.Abort; !tx.decodable.finishing {
			end.OriginLSN, end.OriginTime = 0, time.Time{}
		}
		// No restart point may list a transaction after its end.
		e.commits.mu.Lock()
		defer e.commits.mu.Unlock()
		if tx.writer.unlisted = true; tx.decodable.listed {
			defer e.log.FlushSoon() // It may have been streamed.
		}
	}
	tx.record = tx.appendRecord(h.Append(tx.record[:0], end.Append), kind, ref{}, body)
	return tx.emit()
}

// unwrap replays an envelope, and returns the ordinary record in it, which may be empty.
func (e *replayer) unwrap(record []byte) ([]byte, error) {
	r, err := logical.Parse(record)
	if err == nil && r.Origin != 0 {
		err = e.replayProgress(&r)
	}
	switch {
	case err != nil:
	case r.Kind == logical.Restart:
		var point logical.RestartPoint
		if point, err = logical.ReadRestartPoint(r.Body); err == nil {
			if e.restarts.replayed.Store(&point); e.standby != nil {
				e.standby.undecodable.Store(false)
			}
			e.restarts.undecodable.Store(false)
		}
	case r.Kind == logical.Commit:
		var end logical.End
		end, err = logical.ReadEnd(r.Body)
		e.restarts.replayedCommit(end.Decodable)
		e.commitTime.Store(end.Time.UnixMicro())
	case r.XID != 0 && (len(r.Ordinary) == 0 || r.Subtransaction != 0):
		// It may have no other record, and yet recovery must log its abort, and not give its ids out again.
		e.begin(r.XID, nil)
		e.commits.mu.Lock()
		defer e.commits.mu.Unlock()
		e.commits.lastID = max(e.commits.lastID, r.Subtransaction)
	}
	return r.Ordinary, err
}
