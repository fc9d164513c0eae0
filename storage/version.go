package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// unseen stands for the slot of a row that a snapshot does not see.
const unseen = -1

// patch is an old value that a snapshot sees in place of the block's. The cell stays valid as long
// as the snapshot does.
type patch struct {
	row      int32
	previous int32 // one more than the place of the row's patch before, or 0
	cell     *block.Cell
}

// walk is a row on the way down its chain of undo records.
type walk struct {
	position txn.Position
	row      int32
	patch    int32 // one more than the place of its last patch, or 0
	exists   bool
}

// versions finds what snap sees of some rows, which it numbers by their places in slots. It replaces
// the slots of those that it does not see by unseen, and returns the patches of the rest, if not only
// theirs, and the number of changes that it went back past. Walks and patches are empty scratch space.
//
// The rows go down their chains abreast, so those that one statement changed meet its record
// together, and it is loaded once however little of the undo log the cache can hold.
func (e *Engine) versions(snap *Snapshot, b *block.Block, slots []int32, walks []walk, patches []patch) (_ []walk, _ []patch, passed int, err error) {
	for row, slot := range slots {
		state := b.State(slot)
		exists := state == block.Live || state == block.Dead && snap.IgnoresVisibility()
		if position := b.Undo(slot); !snap.Settled(position) {
			walks = append(walks, walk{position: position, row: int32(row), exists: exists})
		} else if !exists {
			slots[row] = unseen
		}
	}
	var u *undoRecord
	var reported *writer // the last that a serializable reader has reported
	for at := txn.Position(0); len(walks) > 0; {
		going := walks[:0]
		for _, w := range walks {
			if w.position != at {
				if u, err = e.undoAt(w.position); err != nil {
					return nil, nil, 0, err
				}
				if at = w.position; snap.Serial != nil && u.writer != reported && !snap.Sees(&u.writer.Writer, u.command) {
					if err := snap.Serial.Passed(u.writer.id); err != nil {
						return nil, nil, 0, err
					}
					reported = u.writer
				}
			}
			switch seen := snap.Sees(&u.writer.Writer, u.command); {
			case seen && w.exists:
			case seen || u.change == inserted:
				slots[w.row] = unseen
			default:
				passed++
				if patches = w.pass(u, slots[w.row], patches); !snap.Settled(w.position) {
					going = append(going, w)
				}
			}
		}
		walks = going
	}
	return walks, patches, passed, nil
}

// pass takes the row back to before a change. It keeps one patch for each column, so that a long chain
// does not hold all of its undo in memory.
func (w *walk) pass(u *undoRecord, slot int32, patches []patch) []patch {
	i, newer := u.indexOf(slot), w.patch
	cells := rowCells(u.cells, i, len(u.slots))
	for j := range cells {
		same := newer
		for same != 0 && patches[same-1].cell.Column != cells[j].Column {
			same = patches[same-1].previous
		}
		if same != 0 {
			patches[same-1].cell = &cells[j]
		} else {
			patches = append(patches, patch{w.row, w.patch, &cells[j]})
			w.patch = int32(len(patches))
		}
	}
	w.exists, w.position = true, u.older[i].position
	return patches
}

func applyPatches(patches []patch, column int, out *types.Vector) {
	for _, p := range patches {
		if int(p.cell.Column) == column && p.row != unseen {
			p.cell.Store(out, p.row)
		}
	}
}
