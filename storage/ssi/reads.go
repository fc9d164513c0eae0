package ssi

import "slices"

// Relation names a table or an index.
type Relation struct{ Database, ID uint64 }

// readSet is what a transaction has read of a relation. Its owner's mutex guards the contents.
type readSet struct {
	owner *Txn
	place int // among the relation's readers, under the Manager's mutex

	whole    bool
	rows     spans[int64]
	keys     spans[string]
	scanning []span[string] // where index scans are at work, and cannot yet say how far they will go
}

func (r *readSet) setWhole() { r.whole, r.rows, r.keys = true, nil, nil }

func (r *readSet) addRows(s span[int64]) {
	r.rows = r.rows.with(s, r.owner.manager.limits.Spans, rowsBetween)
}

func (r *readSet) addKeys(s span[string]) {
	r.keys = r.keys.with(s, r.owner.manager.limits.Spans, keysBetween)
}

func (r *readSet) add(other *readSet) {
	if r.whole || other.whole {
		r.setWhole()
		return
	}
	for _, s := range other.rows {
		r.addRows(s)
	}
	for _, s := range other.keys {
		r.addKeys(s)
	}
}

// record changes what the transaction has read of a relation, unless it is not tracked any more.
func (t *Txn) record(relation Relation, change func(*readSet)) {
	if t.safe.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.reads[relation]
	if r == nil {
		t.mu.Unlock()
		t.manager.mu.Lock()
		if t.mu.Lock(); t.open != nil {
			r = t.readSet(relation)
		}
		t.manager.mu.Unlock()
	}
	if r != nil && !r.whole {
		change(r)
	}
}

// readSet finds or adds one. Both mutexes are held.
func (t *Txn) readSet(relation Relation) *readSet {
	r := t.reads[relation]
	if r == nil {
		readers := t.manager.readers
		r = &readSet{owner: t, place: len(readers[relation])}
		if readers[relation] = append(readers[relation], r); t.reads == nil {
			t.reads = map[Relation]*readSet{}
		}
		t.reads[relation] = r
	}
	return r
}

// dropReads forgets what the transaction has read. The Manager's mutex is held.
func (t *Txn) dropReads() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for relation, r := range t.reads {
		readers := t.manager.readers[relation]
		last := len(readers) - 1
		readers[last].place, readers[r.place] = r.place, readers[last]
		if t.manager.readers[relation] = slices.Delete(readers, last, last+1); last == 0 {
			delete(t.manager.readers, relation)
		}
	}
	t.reads = nil
}

// ReadTable records a read of all of a table's rows, those yet to be inserted too.
func (t *Txn) ReadTable(table Relation) { t.record(table, (*readSet).setWhole) }

// ReadRows records a read of some rows.
func (t *Txn) ReadRows(table Relation, rows []int64) {
	t.record(table, func(r *readSet) {
		for _, row := range rows {
			r.addRows(span[int64]{row, row + 1})
		}
	})
}

// KeyScan is a scan of a range of an index. The zero KeyScan records nothing.
type KeyScan struct {
	txn      *Txn
	index    Relation
	keys     span[string]
	backward bool
}

// ScanKeys begins a scan of the keys with lower <= key < upper; a nil bound is open.
func (t *Txn) ScanKeys(index Relation, lower, upper []byte, backward bool) KeyScan {
	if t.safe.Load() {
		return KeyScan{}
	}
	return KeyScan{t, index, keySpan(lower, upper), backward}
}

// Active reports whether some of the range is yet to be recorded.
func (s *KeyScan) Active() bool { return s.txn != nil }

// Step records a step of an active scan. Advance returns the last key that it has read, or nil if it
// has reached the end. While it runs, the whole range counts as read.
func (s *KeyScan) Step(advance func() (last []byte)) {
	s.txn.record(s.index, func(r *readSet) { r.scanning = append(r.scanning, s.keys) })
	last, read := advance(), s.keys
	if last != nil && s.backward {
		read.from = string(clip(last))
	} else if last != nil {
		read.to = string(clip(last)) + "\x00"
	}
	s.txn.record(s.index, func(r *readSet) {
		i := slices.Index(r.scanning, s.keys)
		r.scanning = slices.Delete(r.scanning, i, i+1)
		r.addKeys(read)
	})
	if last == nil {
		*s = KeyScan{}
	}
}

// Inherit makes the readers of a relation that is going away readers of the whole of a table.
func (m *Manager) Inherit(table, from Relation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.readers[from] {
		r.owner.mu.Lock()
		r.owner.readSet(table).setWhole()
		r.owner.mu.Unlock()
	}
}
