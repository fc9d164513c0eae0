package storage

import (
	"context"
)

// Rival is a row that has a key of a unique index, or will if an open transaction ends one way.
type Rival struct {
	Row   RowID
	State RivalState

	status rowStatus
}

// RivalState says how the newest change of a Rival stands to a snapshot.
type RivalState uint8

// The states.
const (
	NoRival      RivalState = iota
	RivalSeen               // the snapshot sees it
	RivalUnseen             // it was committed since
	RivalOwn                // it is the transaction's own, from a command that the snapshot does not see
	RivalWritten            // another open transaction has inserted or updated the row
	RivalRemoved            // another open transaction has deleted or moved it
)

// InDoubt reports whether the rival depends on another open transaction.
func (r *Rival) InDoubt() bool { return r.State >= RivalWritten }

// Await waits for the transaction of a rival that is in doubt to end, or to roll back in part.
func (r *Rival) Await(ctx context.Context, tx *Tx) error {
	tx.leaveQueue()
	return tx.locks.WaitFor(ctx, r.status.holder, r.status.epoch)
}

// FindRival looks for the row of t that would keep Insert from adding a key. It does not wait, and
// is no read to a serializable transaction. The cursor is scratch space.
func (x *Index) FindRival(tx *Tx, snap *Snapshot, t *Table, key []byte, c *Cursor) (Rival, error) {
	const entriesAtOnce = 16
	w := write{table: t, tx: tx, snap: *snap}
	tx.record = pastPayloads(tx.record[:0], key)
	c.Usage = &tx.usage.Blocks
	for x.Seek(c, key, tx.record, false); ; {
		rows, _, err := c.Next(entriesAtOnce, false)
		if err != nil {
			return Rival{}, err
		}
		for _, row := range rows {
			if s, err := w.latchedStatus(row); err != nil || s.live || s.holder != nil {
				return Rival{row, s.asRival(), s}, err
			}
		}
		if len(rows) < entriesAtOnce {
			return Rival{}, nil
		}
	}
}

func (s *rowStatus) asRival() RivalState {
	switch {
	case !s.live:
		return RivalRemoved
	case s.holder != nil:
		return RivalWritten
	case !s.unseen:
		return RivalSeen
	case s.own:
		return RivalOwn
	}
	return RivalUnseen
}
