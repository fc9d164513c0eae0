package ssi

// Read is something that a transaction is taken to have read: a whole relation, some rows, or else
// a range of keys.
type Read struct {
	Relation
	Process           int32 // 0 for a summary
	Whole             bool
	FirstRow, RowsEnd int64 // equal, unless it is rows
}

// Reads lists every read that a write could still conflict with.
func (m *Manager) Reads() (list []Read) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for relation, readers := range m.readers {
		for _, r := range readers {
			list = r.appendTo(list, Read{Relation: relation, Process: r.owner.Process.Load()})
		}
	}
	return list
}

func (r *readSet) appendTo(list []Read, read Read) []Read {
	r.owner.mu.Lock()
	defer r.owner.mu.Unlock()
	if read.Whole = r.whole; r.whole {
		return append(list, read)
	}
	for range r.keys {
		list = append(list, read)
	}
	for _, s := range r.rows {
		read.FirstRow, read.RowsEnd = s.from, s.to
		list = append(list, read)
	}
	return list
}
