package storage

import (
	"github.com/pgcalf/pgcalf/types"
)

// entryOverhead is about what a node keeps for an entry besides its key.
const entryOverhead = 16

// sweep removes the entries of the doomed rows, and calls pace after each batch of entries.
func (x *Index) sweep(tx *Tx, t *Table, doomed func(RowID) bool, pace func(VacuumStep) error) error {
	cursor := Cursor{Usage: &tx.usage.Blocks}
	for x.Seek(&cursor, nil, nil, false); ; {
		rows, keys, err := cursor.Next(types.BatchSize, true)
		if err != nil || len(rows) == 0 {
			return err
		}
		var step VacuumStep
		tx.run.Reset()
		for i, row := range rows {
			if step.Bytes += int64(len(keys[i]) + entryOverhead); doomed(row) {
				tx.run.Add(keys[i], row)
			}
		}
		if err := x.remove(tx, t, &tx.run); err != nil {
			return err
		}
		step.Changed = tx.run.Len() > 0
		if err := pace(step); err != nil {
			return err
		}
	}
}
