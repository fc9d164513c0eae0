package storage

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// model runs a random history of interleaved transactions against the engine and against maps.
type model struct {
	*fixture
	random    *rand.Rand
	committed map[RowID]row
	sessions  [3]modelSession
	lastKey   int64
	copies    []modelCopy
}

type modelSession struct {
	tx         *Tx
	changes    map[RowID]*row // nil for a deleted row
	savepoints []modelSavepoint
	held       []heldSnapshot
}

type modelSavepoint struct {
	Savepoint
	changes map[RowID]*row
}

// modelCopy is a fork, which must keep its rows whatever its origin does.
type modelCopy struct {
	*fixture
	rows map[RowID]row
}

type heldSnapshot struct {
	*Snapshot
	rows map[RowID]row
}

func (m *model) use(f *fixture) {
	m.fixture = f
	for i := range m.sessions {
		m.sessions[i] = modelSession{tx: f.NewTx(), changes: map[RowID]*row{}}
	}
}

func (m *model) visibleTo(s *modelSession) map[RowID]row {
	rows := maps.Clone(m.committed)
	for id, r := range s.changes {
		if delete(rows, id); r != nil {
			rows[id] = *r
		}
	}
	return rows
}

func (m *model) randomRow(key int64) row {
	if key == 0 {
		m.lastKey++
		key = m.lastKey
	}
	r := account(key, int64(m.random.Int32())-1<<30)
	if m.random.IntN(5) == 0 {
		r.balance = types.Null()
	}
	if n := []int{-1, 0, 1, 3, 3, 200, 2000, 12000}[m.random.IntN(8)]; n >= 0 {
		r.note = types.StringValue(strings.Repeat("ab", n) + fmt.Sprint(m.random.IntN(3)) + strings.Repeat("c", n))
	}
	return r
}

// unlocked picks some rows that the session can change without waiting.
func (m *model) unlocked(s *modelSession, rows map[RowID]row) []RowID {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(id RowID) bool {
		return m.random.IntN(4) != 0 || slices.ContainsFunc(m.sessions[:], func(other modelSession) bool {
			_, changed := other.changes[id]
			return changed && other.tx != s.tx
		})
	})
	if m.random.IntN(2) == 0 {
		m.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		ids = ids[:min(len(ids), 2)]
	}
	return ids
}

func (m *model) write(s *modelSession) {
	visible := m.visibleTo(s)
	ids := m.unlocked(s, visible)
	rows := make([]row, len(ids))
	switch m.random.IntN(5) {
	case 0:
		rows = make([]row, 1+m.random.IntN(20))
		for i := range rows {
			rows[i] = m.randomRow(0)
		}
		s.tx.NextCommand()
		ids = m.insert(s.tx, rows...)
	case 1:
		m.delete(s.tx, ids...)
		for _, id := range ids {
			s.changes[id] = nil
		}
		return
	case 2:
		for i, id := range ids {
			rows[i] = m.randomRow(visible[id].key * m.random.Int64N(2))
			ids[i], s.changes[id] = m.move(s.tx, id, rows[i]), nil
		}
	default:
		for i, id := range ids {
			rows[i] = m.randomRow(visible[id].key)
		}
		_, stop, err := m.table.Update(m.ctx, s.tx, statement(s.tx), ids, allColumns[1:], vectorsOf(rows...)[1:], types.All(len(ids)))
		m.noConflict(stop, err)
	}
	for i, id := range ids {
		s.changes[id] = &rows[i]
	}
}

func (m *model) step() {
	s := &m.sessions[m.random.IntN(len(m.sessions))]
	switch n := m.random.IntN(100); {
	case n < 45:
		m.write(s)
	case n < 55:
		s.held = append(s.held, heldSnapshot{statement(s.tx), m.visibleTo(s)})
	case n < 67:
		for _, held := range s.held {
			m.wantRows(held.Snapshot, held.rows)
		}
	case n < 71:
		s.savepoints = append(s.savepoints, modelSavepoint{s.tx.Savepoint(), maps.Clone(s.changes)})
	case n < 75 && len(s.savepoints) > 0:
		i := m.random.IntN(len(s.savepoints))
		m.ok(s.tx.RollbackTo(s.savepoints[i].Savepoint))
		s.changes, s.savepoints, s.held = maps.Clone(s.savepoints[i].changes), s.savepoints[:i+1], nil
	case n < 87:
		m.committed = m.visibleTo(s)
		m.ok(s.tx.Commit(true, nil))
		*s = modelSession{tx: s.tx, changes: map[RowID]*row{}}
	case n < 90:
		m.ok(s.tx.Rollback())
		*s = modelSession{tx: s.tx, changes: map[RowID]*row{}}
	case n < 93:
		m.vacuum()
	case n < 95:
		m.copy()
	case n < 98:
		m.ok(m.Checkpoint())
	case m.fs != nil:
		m.restart()
	}
}

// copy checks and closes the oldest of a few forks, and makes another and changes it.
func (m *model) copy() {
	if len(m.copies) > 2 {
		m.copies[0].wantCommitted(m.copies[0].rows)
		m.ok(m.copies[0].Close())
		m.copies = m.copies[1:]
	}
	c := &model{random: m.random, committed: m.committed, lastKey: m.lastKey}
	c.use(m.fork())
	s := &c.sessions[0]
	for range 3 {
		c.write(s)
	}
	m.ok(s.tx.Commit(true, nil))
	m.copies = append(m.copies, modelCopy{c.fixture, c.visibleTo(s)})
}

func (m *model) restart() {
	if m.random.IntN(3) == 0 {
		m.ok(m.Close())
	}
	m.use(open(m.TB, m.fs.Crash(m.random)))
	if m.table.LiveRows() != int64(len(m.committed)) {
		m.Fatalf("%d live rows after a restart, want %d", m.table.LiveRows(), len(m.committed))
	}
	if m.random.IntN(2) == 0 { // or else leave the blocks to be loaded by writers
		m.wantCommitted(m.committed)
	}
}

func TestRandomHistories(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var fs *vfs.Memory
			if seed%4 != 0 {
				fs = vfs.NewMemory()
			}
			m := &model{random: rand.New(rand.NewPCG(seed, 0)), committed: map[RowID]row{}}
			m.use(open(t, fs))
			for range 400 {
				m.step()
			}
			for _, s := range m.sessions {
				m.ok(s.tx.Rollback())
			}
			m.vacuum()
			m.wantCommitted(m.committed)
			for _, c := range m.copies {
				c.wantCommitted(c.rows)
			}
			if dead, undo := m.table.DeadRows(), m.txns.Undo.End()-m.txns.Undo.Start(); dead != 0 || undo != 0 {
				t.Errorf("%d dead rows and %d undo records are left", dead, undo)
			}
		})
	}
}
