package ssi

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
)

func failure(reason string) error {
	return pgerr.New(pgerr.TRSerializationFailure, "could not serialize access due to read/write dependencies among transactions").
		WithDetail("Reason code: Canceled on %s.", reason).WithHint("The transaction might succeed if retried.")
}

func pivotFailure(during string) error {
	return failure("identification as a pivot, during " + during)
}

// Inserted follows the insertion of rows.
func (t *Txn) Inserted(table Relation) error {
	return t.wroteWhere(table, func(*readSet) bool { return false })
}

// WroteRows follows a change of rows[i] for each i of sel.
func (t *Txn) WroteRows(table Relation, rows []int64, sel []int32) error {
	return t.wroteWhere(table, func(r *readSet) bool {
		return len(r.rows) > 0 && slices.ContainsFunc(sel, func(i int32) bool { return r.rows.has(rows[i]) })
	})
}

// WroteKey follows the insertion of an index entry.
func (t *Txn) WroteKey(index Relation, key []byte) error {
	prefix := string(clip(key))
	return t.wroteWhere(index, func(r *readSet) bool {
		return r.keys.has(prefix) || slices.ContainsFunc(r.scanning, func(s span[string]) bool { return s.has(prefix) })
	})
}

// WroteAll follows the removal of all that a relation holds.
func (t *Txn) WroteAll(relation Relation) error {
	return t.wroteWhere(relation, func(*readSet) bool { return true })
}

func (t *Txn) wroteWhere(relation Relation, meets func(*readSet) bool) error {
	if t.isDoomed() {
		return pivotFailure("conflict in checking")
	}
	t.wrote = true
	readers := t.newReaders(relation, meets)
	if len(readers) == 0 {
		return nil
	}
	t.manager.mu.Lock()
	defer t.manager.mu.Unlock()
	for _, reader := range readers {
		if reader.isDoomed() || reader.open == nil && reader.committed == 0 {
			continue
		}
		if t.firstOut <= reader.reach {
			return pivotFailure("write")
		}
		link(reader, t)
	}
	return nil
}

// newReaders returns those who have read what t wrote, unless t knows of them or started after their end.
func (t *Txn) newReaders(relation Relation, meets func(*readSet) bool) (readers []*Txn) {
	t.manager.mu.RLock()
	defer t.manager.mu.RUnlock()
	for _, r := range t.manager.readers[relation] {
		reader := r.owner
		if reader == t || reader.committed != 0 && (reader.committed < t.start || reader.reach <= t.committedIn) || t.in[reader] {
			continue
		}
		if reader.mu.Lock(); r.whole || meets(r) {
			readers = append(readers, reader)
		}
		reader.mu.Unlock()
	}
	return readers
}

// MayRead fails if the transaction is doomed, so that it wastes no more work.
func (t *Txn) MayRead() error {
	if t.isDoomed() {
		return pivotFailure("conflict out checking")
	}
	return nil
}

// Passed follows a read that did not see a change by the transaction with an id.
func (t *Txn) Passed(id uint64) error {
	if t.safe.Load() {
		return nil
	}
	m := t.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	switch writer := m.writer(id, t); {
	case writer == nil || writer == t || t.open == nil || writer.isDoomed() || writer.in[t]:
	case writer.firstOut > t.reach && (writer.prepared == 0 || t.reachIn() < writer.prepared):
		link(t, writer)
	case writer.prepared == 0:
		m.doom(writer)
	default:
		return failure(fmt.Sprintf("conflict out to pivot %d, during read", id))
	}
	return nil
}

// link notes a conflict, of which one end at least is open.
func link(reader, writer *Txn) {
	if writer.prepared != 0 {
		reader.firstOut = min(reader.firstOut, writer.prepared)
	}
	if reader.committed != 0 {
		writer.committedIn = max(writer.committedIn, reader.reach)
	} else if writer.committed == 0 {
		writer.in, reader.out = writer.in.with(reader), reader.out.with(writer)
	}
}

// reachIn is the furthest reach of those with a conflict to t.
func (t *Txn) reachIn() moment {
	reach := t.committedIn
	for reader := range t.in {
		if !reader.isDoomed() {
			reach = max(reach, reader.reach)
		}
	}
	return reach
}

// Prepare is the last check before a commit, after which the transaction cannot fail. It dooms the
// pivots for which it would be the first to commit, since they can succeed when they try again.
func (t *Txn) Prepare() error {
	if t.safe.Load() {
		return nil
	}
	m := t.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if t.prepared != 0 {
		return nil
	}
	if t.isDoomed() {
		return pivotFailure("commit attempt")
	}
	now := m.tick()
	// In the order of their starts, because dooming one may spare another.
	readers := t.in.sorted()
	isPivot := func(reader *Txn) bool { return !reader.isDoomed() && now <= reader.reachIn() }
	if slices.ContainsFunc(readers, func(reader *Txn) bool { return reader.prepared != 0 && isPivot(reader) }) {
		return failure("commit attempt with conflict in from prepared pivot")
	}
	for _, reader := range readers {
		if reader.firstOut = min(reader.firstOut, now); isPivot(reader) {
			m.doom(reader)
		}
	}
	t.prepared = now
	return nil
}
