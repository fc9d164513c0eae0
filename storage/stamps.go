package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// Stamp is the system columns of a version of a row: the low halves of the ids of the transaction
// that wrote it, and of the one that replaced or deleted it, or else locks it. Xmax may be 0.
type Stamp struct{ Xmin, Xmax uint32 }

// Stamp returns the stamp of the version of a row that snap sees. With AnyVersion that is the newest.
func (t *Table) Stamp(snap *Snapshot, row RowID) (Stamp, error) {
	var one [1]Stamp
	_, err := t.Stamps(snap, []RowID{row}, types.All(1), one[:0])
	return one[0], err
}

// Stamps appends the Stamp of rows[i] for each i of sel.
func (t *Table) Stamps(snap *Snapshot, rows []RowID, sel types.Selection, stamps []Stamp) (_ []Stamp, err error) {
	for w := (write{table: t}); len(sel) > 0 && err == nil; {
		err = w.latched(rows[sel[0]], false, func(p *tableBlock, b *block.Block, _ int32) error {
			for ; len(sel) > 0; sel = sel[1:] {
				number, slot := SplitRowID(rows[sel[0]])
				if number != p.Number() {
					break
				}
				stamp, err := t.engine.stamp(snap, b, slot)
				if err != nil {
					return err
				}
				if stamp.Xmax == 0 {
					stamp.Xmax = p.lockedBy(slot)
				}
				stamps = append(stamps, stamp)
			}
			return nil
		})
	}
	return stamps, err
}

func (e *Engine) stamp(snap *Snapshot, b *block.Block, slot int32) (Stamp, error) {
	stamp := Stamp{Xmin: b.Xmin(slot)}
	for position := b.Undo(slot); !snap.Settled(position); {
		u, err := e.undoAt(position)
		if err != nil || u.change == inserted || snap.Sees(&u.writer.Writer, u.command) {
			return stamp, err
		}
		before := u.older[u.indexOf(slot)]
		stamp, position = Stamp{before.xmin, uint32(u.writer.id)}, before.position
	}
	return stamp, nil
}

func (p *tableBlock) lockedBy(slot int32) uint32 {
	for _, l := range p.locks {
		if l.has(slot) {
			l.locker.mu.Lock()
			defer l.locker.mu.Unlock()
			return uint32(l.locker.xid)
		}
	}
	return 0
}

// olderVersion is what a slot had before a change, besides its values.
type olderVersion struct {
	position txn.Position
	xmin     uint32
}

// NextTransactionID is the id that the next transaction to write will get.
func (e *Engine) NextTransactionID() uint64 {
	e.commits.mu.Lock()
	defer e.commits.mu.Unlock()
	return e.commits.lastID + 1
}
