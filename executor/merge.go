package executor

import (
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/types"
)

// A merger interleaves sorted streams. Of equal rows, those of an earlier stream come first.
type merger struct {
	streams    []stream
	tournament spill.Tournament
	pool       store // the rows chosen for the next batch, a stream's together
	chosen     []choice
	loaded     int // bytes of strings, while choosing them
	rows       []int32
	reader     storeReader
}

type stream struct {
	next  func() (*types.Batch, error)
	keys  *sortKeys // nil if the last column has them encoded
	batch *types.Batch
	// The rows of batch before pooled are in the pool or given, and those before at are chosen.
	pooled, at int
	key        []byte // of the row at at
	places     []int32
}

// A choice is the nth row that a stream gives to the next batch.
type choice struct{ stream, nth int32 }

// newMerger reads from each stream in turn. The merger gives their first columns.
func newMerger(streams []stream, columns int) (*merger, error) {
	m := &merger{streams: streams, tournament: spill.NewTournament(len(streams)), pool: newStore(columns)}
	for i := range streams {
		if err := m.enter(i); err != nil {
			return nil, err
		}
	}
	m.tournament.Start()
	return m, nil
}

// enter puts a stream's next row in the tournament.
func (m *merger) enter(i int) error {
	s := &m.streams[i]
	if s.batch == nil || s.at == len(s.batch.Sel) {
		if err := m.load(s); s.batch == nil || err != nil {
			m.tournament.End(i)
			return err
		}
	}
	if row := s.batch.Sel[s.at]; s.keys == nil {
		s.key = append(s.key[:0], types.Values[string](s.batch.Columns[len(s.batch.Columns)-1])[row]...)
	} else {
		s.key = s.keys.fields.append(s.key[:0], s.keys.values, row)
	}
	m.tournament.Enter(i, s.key, uint64(i))
	return nil
}

func (m *merger) load(s *stream) (err error) {
	m.addToPool(s)
	s.pooled, s.at = 0, 0
	if s.batch, err = s.next(); s.batch == nil || err != nil {
		return err
	}
	if m.loaded += spill.StringBytes(s.batch.Columns, s.batch.Sel); s.keys != nil {
		_, err = s.keys.eval(s.batch.Columns, s.batch.Sel)
	}
	return err
}

func (m *merger) addToPool(s *stream) {
	if s.at > s.pooled {
		s.places = appendRange(s.places, m.pool.rows, m.pool.rows+s.at-s.pooled)
		m.pool.add(s.batch.Columns, s.batch.Sel[s.pooled:s.at])
		s.pooled = s.at
	}
}

func (m *merger) next(wanted int) (*types.Batch, error) {
	m.pool.reset()
	for m.chosen, m.loaded = m.chosen[:0], 0; len(m.chosen) < wanted && m.loaded < spill.BatchBytes; {
		i, key, _ := m.tournament.Winner()
		if key == nil {
			break
		}
		s := &m.streams[i]
		m.chosen = append(m.chosen, choice{int32(i), int32(len(s.places) + s.at - s.pooled)})
		s.at++
		if err := m.enter(i); err != nil {
			return nil, err
		}
		m.tournament.Replay()
	}
	if len(m.chosen) == 0 {
		return nil, nil
	}
	m.rows = m.rows[:0]
	for _, c := range m.chosen {
		s := &m.streams[c.stream]
		m.addToPool(s)
		m.rows = append(m.rows, s.places[c.nth])
	}
	for _, c := range m.chosen {
		m.streams[c.stream].places = m.streams[c.stream].places[:0]
	}
	return m.reader.gather(&m.pool, m.rows), nil
}
