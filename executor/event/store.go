package event

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A store is a list of runs, with their memory and their temporary file.
type store struct {
	runs  []*Run // in the order of their triggers
	bytes int

	open    bool
	space   spill.Space
	account spill.Account
	usage   spill.Usage

	// What is small is used again, so that a write of one row allocates nothing.
	spareRuns    []*Run
	spareVectors []*types.Vector
}

const maxSpares, maxSpareBytes = 32, 4 << 10

func (s *store) run(trigger Trigger, engine *storage.Engine, memory int) *Run {
	i, found := slices.BinarySearchFunc(s.runs, trigger, (*Run).compare)
	if found {
		return s.runs[i]
	}
	if !s.open {
		s.space.Open(engine, memory)
		s.open, s.account = true, s.space.Account(&s.usage)
	}
	r := takeSpare(&s.spareRuns)
	r.Trigger, r.store = trigger, s
	s.runs = slices.Insert(s.runs, i, r)
	return r
}

func takeSpare[T any](spares *[]*T) *T {
	last := len(*spares) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*spares)[last]
	*spares = (*spares)[:last]
	return spare
}

func (s *store) newColumns(width int) []*types.Vector {
	columns := make([]*types.Vector, width)
	for i := range columns {
		columns[i] = takeSpare(&s.spareVectors)
		columns[i].Reset(types.KindInt64, 0)
	}
	return columns
}

func (s *store) evictIfOver(c *chunk) (err error) {
	if s.account.Hold(chunkRows, s.bytes) {
		return nil
	}
	rows := make([]int32, c.rows)
	for i := range rows {
		rows[i] = int32(i)
	}
	writer := s.account.NewWriter()
	if err := writer.Add(c.columns, rows); err != nil {
		return err
	}
	if c.tape, err = writer.Finish(); err == nil {
		s.bytes -= c.bytes
		c.width, c.columns, c.bytes = len(c.columns), nil, 0
	}
	return err
}

func (s *store) load(c *chunk) ([]*types.Vector, error) {
	columns, reader := types.NewVectors(c.width), s.account.NewReader(c.width)
	for reader.Open(c.tape); !reader.Done(); {
		batch, err := reader.Next()
		if err != nil {
			return nil, err
		}
		for i, v := range columns {
			v.Append(batch.Columns[i], batch.Sel)
		}
	}
	return columns, nil
}

func (s *store) free(c *chunk) {
	s.bytes -= c.bytes
	if s.space.Free(&c.tape); c.bytes <= maxSpareBytes && len(s.spareVectors) < maxSpares {
		s.spareVectors = append(s.spareVectors, c.columns...)
	}
}

// discard frees runs that are no longer in the list.
func (s *store) discard(runs []*Run) {
	for _, r := range runs {
		if r.truncate(0); len(s.spareRuns) < maxSpares {
			s.spareRuns = append(s.spareRuns, r)
		}
	}
	clear(runs)
}

func (s *store) clear() {
	if s.open {
		s.discard(s.runs)
		s.space.Close()
		s.runs, s.bytes, s.open = s.runs[:0], 0, false
	}
}
