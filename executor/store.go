package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/types"
)

// A store keeps any number of rows, each column in one vector.
type store struct {
	columns []*types.Vector
	rows    int
	text    int // the bytes of the strings that keep took
}

func newStore(columns int) store { return store{columns: types.NewVectors(columns)} }

func (s *store) add(columns []*types.Vector, rows []int32) {
	for i, v := range s.columns {
		if s.rows == 0 {
			v.Gather(columns[i], rows)
		} else {
			v.Append(columns[i], rows)
		}
	}
	s.rows += len(rows)
}

// keep is add for rows that outlast their batch. Under a budget it copies their strings, each of
// which might otherwise keep a whole block in memory.
func (s *store) keep(space *spill.Space, columns []*types.Vector, rows []int32) {
	const long = 8 << 10 // Such a string has its memory to itself, and many rows may share it.
	first, copies := s.rows, space.Bounded()
	s.add(columns, rows)
	for _, v := range s.columns {
		if v.Kind.Fixed() {
			continue
		}
		values := types.Values[string](v)
		for row := first; row < s.rows; row++ {
			if v.IsNull(int32(row)) {
				values[row] = ""
			} else if s.text += len(values[row]); copies && len(values[row]) < long {
				values[row] = v.Arena.Clone(values[row])
			}
		}
	}
}

// reset forgets the rows, and lets go of the memory if there is much.
func (s *store) reset() {
	if s.isLarge() {
		s.columns = types.NewVectors(len(s.columns))
	}
	s.rows, s.text = 0, 0
}

func (s *store) isLarge() bool { return s.rows > types.BatchSize || s.text > spill.BatchBytes/16 }

func (s *store) bytes() int {
	bytes := s.text
	for _, v := range s.columns {
		bytes += s.rows*v.Kind.Width() + len(v.Nulls)
	}
	return bytes
}

// eachBatch gives the numbers of all the rows, a batch at a time.
func (s *store) eachBatch(consume func(columns []*types.Vector, rows []int32) error) error {
	var rows []int32
	for first := 0; first < s.rows; first += types.BatchSize {
		rows = appendRange(rows[:0], first, min(first+types.BatchSize, s.rows))
		if err := consume(s.columns, rows); err != nil {
			return err
		}
	}
	return nil
}

// A storeReader copies rows of a store into a batch.
type storeReader struct {
	batch types.Batch
	rows  []int32
	read  int // by next
}

func (r *storeReader) gather(s *store, rows []int32) *types.Batch {
	if r.batch.Columns == nil {
		r.batch.Columns = types.NewVectors(len(s.columns))
	}
	for i, v := range s.columns {
		r.batch.Columns[i].Gather(v, rows)
	}
	r.batch.Sel = types.All(len(rows))
	return &r.batch
}

// next returns the store's next rows, or nil at its end.
func (r *storeReader) next(s *store, wanted int) *types.Batch {
	end := min(s.rows, r.read+wanted)
	if r.read >= end {
		return nil
	}
	r.rows, r.read = appendRange(r.rows[:0], r.read, end), end
	return r.gather(s, r.rows)
}

func appendRange(rows []int32, first, end int) []int32 {
	rows = slices.Grow(rows, end-first)
	for row := first; row < end; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}
