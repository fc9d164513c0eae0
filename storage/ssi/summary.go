package ssi

// writer returns the serializable transaction with an id, whose write a reader did not see, or nil.
func (m *Manager) writer(id uint64, reader *Txn) *Txn {
	if t := m.writers[id]; t != nil {
		return t
	}
	if old := m.oldWriter; old != nil && id <= old.id && reader.start < old.committed {
		return old
	}
	return nil
}

// trim forgets the committed transactions that no open one overlaps, and summarises the oldest of
// the rest down to the limits.
func (m *Manager) trim() {
	oldest := never
	if first := m.open.Front(); first != nil {
		oldest = first.Value.(*Txn).start
	}
	for len(m.committed) > 0 && m.committed[0].committed < oldest {
		m.forgetFirst()
	}
	if m.oldReader != nil && m.oldReader.committed < oldest {
		m.oldReader.dropReads()
		m.oldReader = nil
	}
	if m.oldWriter != nil && m.oldWriter.committed < oldest {
		m.oldWriter = nil
	}
	for ; len(m.committed)-m.summarised > m.limits.Readers; m.summarised++ {
		m.summariseReads(m.committed[m.summarised])
	}
	for len(m.committed) > m.limits.Committed {
		m.summariseWrites(m.committed[0])
		m.forgetFirst()
	}
}

func (m *Manager) forgetFirst() {
	t := m.committed[0]
	t.dropReads()
	delete(m.writers, t.id)
	m.committed[0] = nil
	m.committed, m.summarised = m.committed[1:], max(m.summarised-1, 0)
}

func (m *Manager) summariseReads(t *Txn) {
	if m.oldReader == nil {
		m.oldReader = &Txn{manager: m}
	}
	old := m.oldReader
	old.committed, old.reach = t.committed, max(old.reach, t.reach)
	old.mu.Lock()
	for relation, r := range t.reads {
		old.readSet(relation).add(r)
	}
	old.mu.Unlock()
	t.dropReads()
}

func (m *Manager) summariseWrites(t *Txn) {
	if !t.wrote {
		return
	}
	if m.oldWriter == nil {
		m.oldWriter = &Txn{prepared: never, firstOut: never}
	}
	old := m.oldWriter
	old.id, old.committed = max(old.id, t.id), t.committed
	old.prepared, old.firstOut = min(old.prepared, t.prepared), min(old.firstOut, t.firstOut)
}
