package storage

// Exclusively runs do while no other call for the index and the same group of keys does. Those who search
// for conflicts and add an entry so cannot miss each other, and the loser has no entry for the winner to
// wait for. do must not wait for a transaction. The index must not be a unique one.
func (x *Index) Exclusively(group []byte, do func() error) error {
	mu := x.keyLock(group)
	mu.Lock()
	defer mu.Unlock()
	return do()
}

// RivalAt returns a row as the Rival of a key that its entry conflicts with. The caller took snap before it read the entry.
func (t *Table) RivalAt(tx *Tx, snap *Snapshot, row RowID) (Rival, error) {
	w := write{table: t, tx: tx, snap: *snap}
	s, err := w.latchedStatus(row)
	if err != nil || !s.live && s.holder == nil {
		return Rival{}, err
	}
	return Rival{row, s.asRival(), s}, nil
}
