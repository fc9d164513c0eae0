package executor

import (
	"encoding/binary"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// memoize keeps its input's rows for each set of outer values, which it compares bit by bit: 1.0 is
// not 1.00. New entries go to the young generation, and so does a copy of an old one that is used.
// When the young one has half the budget it becomes the old, and the old is evicted.
//
// A hit is a selection of a generation's rows, however far in, which a nested loop copies at once.
type memoize struct {
	*worker
	node     *plan.Memoize
	counters *explain.Counters
	input    operator
	account  spill.Account

	young, old generation
	key        []byte
	state      memoState
	entry      memoEntry // what is left of a hit, or has been recorded of a miss
	batch      types.Batch
}

type memoState uint8

const (
	replaying memoState = iota
	recording
	bypassing // rows that do not fit
)

type generation struct {
	rows     store
	entries  map[string]memoEntry
	keyBytes int
}

// A memoEntry is a stretch of a generation's rows.
type memoEntry struct{ first, end int }

func (g *generation) add(key []byte, entry memoEntry) {
	const overhead = 64
	if g.entries == nil {
		g.entries = map[string]memoEntry{}
	}
	g.entries[string(key)] = entry
	g.keyBytes += len(key) + overhead
}

func (g *generation) bytes() int { return g.rows.bytes() + g.keyBytes }

func (w *worker) newMemoize(n *plan.Memoize, counters *explain.Counters) *memoize {
	return &memoize{
		worker: w, node: n, counters: counters, input: w.build(n.Input()), account: w.newAccount(counters),
		young: generation{rows: newStore(len(n.Output))},
	}
}

func (m *memoize) open() error {
	m.key = m.key[:0]
	for _, id := range m.node.Keys {
		if v := &m.env.Outer[id]; v.Null {
			m.key = append(m.key, 0)
		} else {
			m.key = append(binary.AppendVarint(binary.AppendUvarint(m.key, uint64(len(v.Str))+1), v.Int), v.Str...)
		}
	}
	var hit bool
	if m.entry, hit = m.young.entries[string(m.key)]; hit || m.revive() {
		m.state = replaying
		m.counters.Cache.Hits++
		return nil
	}
	if 2*m.young.bytes() > m.budget() {
		m.age()
	}
	m.state, m.entry = recording, memoEntry{m.young.rows.rows, m.young.rows.rows}
	m.counters.Cache.Misses++
	return m.input.open()
}

// budget leaves half of the statement's room to operators that would have to spill.
func (m *memoize) budget() int { return min(m.Settings.WorkMem, m.account.Room()) / 2 }

func (m *memoize) age() {
	m.counters.Cache.Evictions += len(m.old.entries)
	m.old, m.young = m.young, generation{rows: newStore(len(m.node.Output))}
}

// revive moves the key's entry, if it is old, to the young generation.
func (m *memoize) revive() bool {
	entry, found := m.old.entries[string(m.key)]
	if !found {
		return false
	}
	delete(m.old.entries, string(m.key))
	m.entry.first, m.batch.Sel = m.young.rows.rows, appendRange(m.batch.Sel[:0], entry.first, entry.end)
	if len(m.batch.Sel) > 0 {
		m.young.rows.keep(&m.space, m.old.rows.columns, m.batch.Sel)
	}
	m.entry.end = m.young.rows.rows
	m.young.add(m.key, m.entry)
	m.fits()
	return true
}

// fits evicts the old generation if need be, and reports whether that was enough.
func (m *memoize) fits() bool {
	budget := m.budget()
	if m.young.bytes()+m.old.bytes() > budget {
		m.counters.Cache.Evictions += len(m.old.entries)
		m.old = generation{}
	}
	bytes := m.young.bytes() + m.old.bytes()
	m.account.Hold(0, bytes)
	m.counters.Memory = max(m.counters.Memory, min(bytes, budget))
	return bytes <= budget
}

func (m *memoize) next(wanted int) (*types.Batch, error) {
	if m.state == replaying {
		return m.replay(wanted)
	}
	batch, err := m.input.next(wanted)
	if err != nil || m.state == bypassing {
		return batch, err
	}
	if batch != nil {
		m.young.rows.keep(&m.space, batch.Columns, batch.Sel)
		m.entry.end = m.young.rows.rows
	}
	switch {
	case !m.fits():
		m.counters.Cache.Overflows++
		m.counters.Cache.Evictions += len(m.young.entries)
		m.state = bypassing
		m.forget()
	case batch == nil || m.node.FirstRow:
		m.young.add(m.key, m.entry)
		m.state, m.entry = replaying, memoEntry{}
	}
	return batch, nil
}

func (m *memoize) replay(wanted int) (*types.Batch, error) {
	end := min(m.entry.end, m.entry.first+wanted)
	if m.entry.first == end {
		return nil, nil
	}
	m.batch = types.Batch{Columns: m.young.rows.columns, Sel: appendRange(m.batch.Sel[:0], m.entry.first, end)}
	m.entry.first = end
	return &m.batch, nil
}

func (m *memoize) forget() {
	m.young.rows.reset()
	m.young, m.old, m.batch.Columns = generation{rows: m.young.rows}, generation{}, nil
	m.account.Release()
}

func (m *memoize) close() {
	m.forget()
	m.input.close()
}
