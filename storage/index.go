package storage

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Index is a set of (key, row id), in a B-tree or a hash table. The keys of the latter are what
// HashKey makes. Its methods may be called concurrently.
type Index struct {
	relation
	structure structure
	// built is what Build saw, or nil. It is not stored: no snapshot outlives the process.
	built    atomic.Pointer[Snapshot]
	keyLocks atomic.Pointer[keyLocks]
}

// Entry is a key and its row.
type Entry struct {
	Key     []byte
	Payload int // how many of the key's last bytes are verbatim values: see keyLocks
	Row     RowID
}

// UniquePart is the key without its payload.
func (e Entry) UniquePart() []byte { return e.Key[:len(e.Key)-e.Payload] }

// Bytes is the size of the blocks, before compression.
func (x *Index) Bytes() int64 { return x.structure.Bytes() }

// Usable reports whether the index has an entry for every row that snap sees. It is false only
// for a snapshot older than Build, which happens under REPEATABLE READ.
func (x *Index) Usable(snap *Snapshot) bool {
	built := x.built.Load()
	return built == nil || snap.Covers(built)
}

func checkKey(key []byte) error {
	if len(key) > MaxKeySize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "index row requires %d bytes, maximum size is %d", len(key), MaxKeySize)
	}
	return nil
}

// Insert adds an entry. With unique set it adds nothing and reports a duplicate if another row of
// that table has the key, waiting for any open transaction on which that depends. Pass nil for a
// key that has a NULL, and for a hash index.
func (x *Index) Insert(ctx context.Context, tx *Tx, e Entry, unique *Table) (duplicate bool, err error) {
	if duplicate, err = x.add(ctx, tx, e, unique, true); err != nil {
		return false, err
	}
	return duplicate, x.wroteKey(tx, e.Key)
}

// TryInsert is Insert with a unique key, except that it gives up where that would wait.
func (x *Index) TryInsert(ctx context.Context, tx *Tx, e Entry, unique *Table) (added bool, err error) {
	if blocked, err := x.add(ctx, tx, e, unique, false); blocked || err != nil {
		return false, err
	}
	return true, x.wroteKey(tx, e.Key)
}

func (x *Index) add(ctx context.Context, tx *Tx, e Entry, unique *Table, wait bool) (duplicate bool, err error) {
	if err := checkKey(e.Key); err != nil {
		return false, err
	}
	if unique != nil && !tx.pin.Held() {
		tx.Snapshot() // so that the slots of the entries that it meets are not reused
	}
	var cleared []RowID
	for {
		rivals, keys, err := x.insert(tx, e, unique != nil, cleared)
		if err == nil && len(rivals) > 0 {
			duplicate, err = x.anyLive(ctx, tx, unique, keys, rivals, wait)
		}
		if err != nil || duplicate || len(rivals) == 0 {
			return duplicate, err
		}
		cleared = append(cleared, rivals...)
		slices.Sort(cleared)
	}
}

func (x *Index) insert(tx *Tx, e Entry, unique bool, cleared []RowID) (rivals []RowID, keys [][]byte, err error) {
	if err := x.enter(tx); err != nil {
		return nil, nil, err
	}
	defer x.engine.leave(&err)
	switch {
	case !unique:
		err = x.structure.Insert(e.Key, e.Row, &tx.usage.Blocks)
	case e.Payload > 0:
		rivals, keys, err = x.insertCovering(tx, e, cleared)
	default:
		rivals, err = x.structure.(*btree.Tree).InsertUnique(e.Key, e.Row, cleared, &tx.usage.Blocks)
		for range rivals {
			keys = append(keys, e.Key)
		}
	}
	// Nothing can remove the entry before its transaction ends, so the record's place among
	// others does not matter and it needs no latch.
	if err == nil && len(rivals) == 0 && x.engine.log != nil {
		tx.run.Reset()
		tx.run.Add(e.Key, e.Row)
		tx.logRun(recordIndexInsert, x, &tx.run)
	}
	return rivals, keys, err
}

// anyLive reports whether the row of any of some entries stands in the way of a new one. It removes the
// entries of those that nobody can see, which would otherwise pile up under a row that often moves.
func (x *Index) anyLive(ctx context.Context, tx *Tx, t *Table, keys [][]byte, rows []RowID, wait bool) (bool, error) {
	w := write{table: t, tx: tx, snap: tx.Snapshot()}
	horizon := x.engine.txns.Horizon()
	tx.run.Reset()
	for i, row := range rows {
		s, err := w.latchedStatus(row)
		for err == nil && s.holder != nil {
			if !wait {
				return true, nil
			}
			if err = tx.locks.WaitFor(ctx, s.holder, s.epoch); err == nil {
				s, err = w.latchedStatus(row)
			}
		}
		if err != nil || s.live {
			return s.live, err
		}
		if s.position < horizon {
			tx.run.Add(keys[i], row)
		}
	}
	return false, x.remove(tx, t, &tx.run)
}

// Prune removes those of some entries whose rows nobody can see any more, so that later scans need
// not pass them, and returns their number. The caller holds a snapshot that is older than its reading
// of the entries, which keeps their slots from being reused.
func (x *Index) Prune(t *Table, keys [][]byte, rows []RowID) (removed int, err error) {
	// A reader should not wait for the checkpoint as writers do.
	if x.engine.InRecovery() || x.engine.logIsOverlong() {
		return 0, nil
	}
	// Pruning is not undone, so this transaction only carries its record.
	tx, horizon := x.database.NewTx(), x.engine.txns.Horizon()
	w := write{table: t, tx: tx, snap: AnyVersion()}
	for i, row := range rows {
		s, err := w.latchedStatus(row)
		if err != nil {
			return 0, err
		}
		if !s.live && s.position < horizon {
			tx.run.Add(keys[i], row)
		}
	}
	return tx.run.Len(), x.remove(tx, t, &tx.run)
}

// remove deletes the entries of rows that nobody can see.
func (x *Index) remove(tx *Tx, t *Table, run *entries.Run) (err error) {
	if run.Len() == 0 {
		return nil
	}
	defer x.repay(x.borrow(len(run.Bytes())))
	if err := x.enter(tx); err != nil {
		return err
	}
	defer x.engine.leave(&err)
	// The record comes first, because a vacuum that misses the entries may log their slots' release.
	x.log(tx, recordIndexPrune, func(dst []byte) []byte { return append(wire.Append(dst, t.id), run.Bytes()...) })
	return x.structure.Remove(run.Bytes(), &tx.usage.Blocks)
}
