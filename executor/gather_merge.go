package executor

import (
	"bytes"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// layout is the columns that participants pass up: to merge rows, the leader needs their keys too.
func (g *gather) layout() []expr.ColumnID {
	layout := slices.Clone(g.node.Output)
	for _, key := range g.node.Keys {
		if !slices.Contains(layout, key.Column) {
			layout = append(layout, key.Column)
		}
	}
	return layout
}

// A merger interleaves sorted streams.
type merger struct {
	streams []*stream // that have a row
	pool    store     // the rows chosen for the next batch, a stream's together
	chosen  []choice
	rows    []int32
	reader  storeReader
}

type stream struct {
	next  func() (*types.Batch, error)
	keys  sortKeys
	batch *types.Batch
	// The rows of batch before pooled are in the pool or given, and those before at are chosen.
	pooled, at int
	key        []byte // of the row at at
	places     []int32
}

// A choice is the nth row that a stream gives to the next batch.
type choice struct {
	from *stream
	nth  int
}

func (g *gather) nextMerged(wanted int) (*types.Batch, error) {
	if g.merger == nil {
		if err := g.startMerging(); err != nil {
			return nil, err
		}
	}
	return g.merger.next(wanted)
}

func (g *gather) startMerging() error {
	g.merger = &merger{pool: newStore(len(g.node.Output))}
	var sources []func() (*types.Batch, error)
	if g.leader != nil { // First, so that it does its share before it waits for the others.
		sources = append(sources, func() (*types.Batch, error) { return g.leader.next(types.BatchSize) })
	}
	for _, q := range g.queues {
		sources = append(sources, func() (*types.Batch, error) { return q.receive(g.own) })
	}
	for _, next := range sources {
		if err := g.merger.enter(&stream{next: next, keys: g.newColumnSortKeys(g.node.Keys, g.layout())}); err != nil {
			return err
		}
	}
	return nil
}

// enter puts a stream in its place by its next row, if it has one.
func (m *merger) enter(s *stream) (err error) {
	if s.batch == nil || s.at == len(s.batch.Sel) {
		if s.batch != nil {
			m.addToPool(s)
		}
		if s.batch, err = s.next(); s.batch == nil || err != nil {
			return err
		}
		s.pooled, s.at = 0, 0
		if _, err := s.keys.eval(s.batch.Columns, s.batch.Sel); err != nil {
			return err
		}
	}
	s.key = s.keys.append(s.key[:0], s.batch.Sel[s.at])
	// The streams are in descending order, so that the next to give a row is last.
	place := len(m.streams)
	for place > 0 && bytes.Compare(m.streams[place-1].key, s.key) < 0 {
		place--
	}
	m.streams = slices.Insert(m.streams, place, s)
	return nil
}

func (m *merger) addToPool(s *stream) {
	rows := s.batch.Sel[s.pooled:s.at]
	if len(rows) > 0 {
		s.places = appendRange(s.places, m.pool.rows, m.pool.rows+len(rows))
		m.pool.add(s.batch.Columns, rows)
	}
	s.pooled = s.at
}

func (m *merger) next(wanted int) (*types.Batch, error) {
	m.pool.reset()
	for _, s := range m.streams {
		s.places = s.places[:0]
	}
	for m.chosen = m.chosen[:0]; len(m.chosen) < wanted && len(m.streams) > 0; {
		s := m.streams[len(m.streams)-1]
		m.streams = m.streams[:len(m.streams)-1]
		m.chosen = append(m.chosen, choice{s, len(s.places) + s.at - s.pooled})
		s.at++
		if err := m.enter(s); err != nil {
			return nil, err
		}
	}
	if len(m.chosen) == 0 {
		return nil, nil
	}
	for _, s := range m.streams {
		m.addToPool(s)
	}
	m.rows = m.rows[:0]
	for _, c := range m.chosen {
		m.rows = append(m.rows, c.from.places[c.nth])
	}
	return m.reader.gather(&m.pool, m.rows), nil
}
