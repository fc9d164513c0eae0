package storage

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Progress is how far a replication origin has been applied. The zero Progress is not at all.
type Progress struct {
	Remote wal.LSN
	Local  wal.LSN // the end of the record that says so
}

// originProgress changes only inside the gate and together with a record, so a checkpoint and the log after it agree.
type originProgress struct {
	mu   sync.Mutex
	byID map[logical.OriginID]Progress
}

// put is called under the mutex.
func (o *originProgress) put(id logical.OriginID, p Progress) {
	switch {
	case p.Remote == 0:
		delete(o.byID, id)
	case o.byID == nil:
		o.byID = map[logical.OriginID]Progress{id: p}
	default:
		o.byID[id] = p
	}
}

// advance follows the end of a transaction. It never goes back.
func (o *originProgress) advance(id logical.OriginID, remote, local wal.LSN) {
	if id == 0 || remote == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	was := o.byID[id]
	o.put(id, Progress{max(was.Remote, remote), max(was.Local, local)})
}

func (o *originProgress) all() map[logical.OriginID]Progress {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.byID)
}

// OriginProgress returns that of an origin, which may not be durable yet.
func (e *Engine) OriginProgress(id logical.OriginID) Progress {
	e.origins.mu.Lock()
	defer e.origins.mu.Unlock()
	return e.origins.byID[id]
}

// FlushOrigin returns once an origin's progress is durable.
func (e *Engine) FlushOrigin(id logical.OriginID) error { return e.flush(e.OriginProgress(id).Local) }

// SetOriginProgress moves an origin to any position, or with 0 forgets it. A rollback does not undo that.
func (tx *Tx) SetOriginProgress(id logical.OriginID, remote wal.LSN) (err error) {
	if err := tx.enter(); err != nil {
		return err
	}
	e, p := tx.engine, Progress{Remote: remote}
	defer e.leave(&err)
	e.origins.mu.Lock()
	defer e.origins.mu.Unlock()
	if e.log != nil && remote != e.origins.byID[id].Remote {
		h := logical.Header{Kind: logical.Progress, Origin: id}
		tx.record = h.Append(tx.record[:0], func(dst []byte) []byte { return wire.Append(dst, remote) })
		tx.emit()
		e.log.FlushSoon()
	}
	p.Local = e.LSN()
	e.origins.put(id, p)
	return nil
}

// replayProgress takes what an envelope says of its origin.
func (e *replayer) replayProgress(r *logical.Record) error {
	switch r.Kind {
	case logical.Commit, logical.Prepare, logical.Abort:
		end, err := logical.ReadEnd(r.Body)
		if err == nil {
			e.origins.advance(r.Origin, end.OriginLSN, e.LSN())
		}
		return err
	case logical.Progress:
		body := wire.NewReader(r.Body)
		e.origins.mu.Lock()
		defer e.origins.mu.Unlock()
		e.origins.put(r.Origin, Progress{body.Uint(), e.LSN()})
		return body.Close()
	}
	return nil
}

// appendOrigins appends each origin's id and progress.
func appendOrigins(dst []byte, origins map[logical.OriginID]Progress) []byte {
	for _, id := range slices.Sorted(maps.Keys(origins)) {
		dst = wire.Append(wire.Append(wire.Append(dst, id), origins[id].Remote), origins[id].Local)
	}
	return dst
}

func (o *originProgress) restore(r *wire.Reader) {
	for r.Len() > 0 && r.Err() == nil {
		o.put(logical.OriginID(r.Int(math.MaxUint16)), Progress{r.Uint(), r.Uint()})
	}
}
