package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// noRow stands for a row that a partition or a frame lacks.
const noRow = -1

// A fetcher takes a value from another row for each row of a batch.
type fetcher struct {
	*window
	column int
	from   pageCursor
	rows   []int
	places []int32
}

func (w *window) newFetcher(e expr.Expr) fetcher {
	return fetcher{window: w, column: w.input.keep(nil, e), from: w.input.newCursor()}
}

func (f *fetcher) reset() {}

// fetch resets out to the values of f.rows.
func (f *fetcher) fetch(out *types.Vector) error {
	out.Resize(0)
	for rest := f.rows; len(rest) > 0; rest = rest[len(f.places):] {
		first := rest[0]
		if first == noRow {
			first = f.first // Any row can hold the place of a NULL.
		}
		if err := f.from.seek(first); err != nil {
			return err
		}
		f.places = f.places[:0]
		for _, row := range rest {
			if row == noRow {
				row = first
			} else if !f.from.holds(row) {
				break
			}
			f.places = append(f.places, f.from.place(row))
		}
		out.Append(f.from.page.columns[f.column], f.places)
	}
	for i, row := range f.rows {
		if row == noRow {
			out.SetNull(int32(i))
		}
	}
	return nil
}

// shift is lag or lead.
type shift struct {
	fetcher
	direction int
	offset    *integerArg // nil for 1
	steady    bool        // all rows have the same offset
	reach     edge

	defaultColumn int
	defaults      []*types.Vector // empty if there is none
	outside       []int32
}

func (w *window) newShift(call *query.WindowCall, steady bool) *shift {
	s := &shift{fetcher: w.newFetcher(call.Args[0]), direction: 1, steady: steady, reach: edge{window: w, ahead: w.input.newCursor()}}
	if call.Func.Window == expr.Lag {
		s.direction = -1
	}
	if len(call.Args) > 1 {
		s.offset = w.newIntegerArg(call.Args[1])
	}
	if len(call.Args) > 2 {
		s.defaultColumn, s.defaults = w.input.keep(nil, call.Args[2]), types.NewVectors(1)
	}
	return s
}

func (s *shift) compute(out *types.Vector) (oldest int, err error) {
	var offsets *types.Vector
	if s.offset != nil {
		if offsets, err = s.offset.ofBatch(); err != nil {
			return 0, err
		}
	}
	s.rows, s.outside = resized(s.rows, s.size()), s.outside[:0]
	distance := s.direction
	for i, start := range s.partitionStarts {
		row := s.reach.enter(i)
		if s.rows[i] = noRow; offsets != nil {
			if offsets.IsNull(int32(i)) {
				continue
			}
			distance = s.direction * int(types.Values[int32](offsets)[i])
		}
		if other := row + distance; other >= start && (other <= row || s.reach.reaches(row, other)) {
			s.rows[i] = other
		} else {
			s.outside = append(s.outside, int32(i))
		}
	}
	if err := s.fetch(out); err != nil {
		return 0, err
	}
	if len(s.defaults) > 0 && len(s.outside) > 0 {
		if err := s.cursor.read(s.defaultColumn, s.first, s.end, s.defaults); err != nil {
			return 0, err
		}
		out.Merge(s.defaults[0], s.outside)
	}
	if s.steady {
		return max(s.partitionStart, s.end+distance), nil
	}
	return s.partitionStart, nil
}

// frameValue is first_value, last_value or nth_value.
type frameValue struct {
	fetcher
	which expr.WindowFunc
	n     *integerArg
}

func (w *window) newFrameValue(call *query.WindowCall) *frameValue {
	v := &frameValue{fetcher: w.newFetcher(call.Args[0]), which: call.Func.Window}
	if v.which == expr.NthValue {
		v.n = w.newIntegerArg(call.Args[1])
	}
	return v
}

func (v *frameValue) compute(out *types.Vector) (oldest int, err error) {
	var n *types.Vector
	if v.n != nil {
		if n, err = v.n.ofBatch(); err != nil {
			return 0, err
		}
	}
	v.rows = resized(v.rows, v.size())
	for i := range v.rows {
		switch {
		case v.which == expr.FirstValue:
			v.rows[i] = v.frame.nth(i, 0)
		case v.which == expr.LastValue:
			v.rows[i] = v.frame.last(i)
		case n.IsNull(int32(i)):
			v.rows[i] = noRow
		case types.Values[int32](n)[i] <= 0:
			return 0, pgerr.New(pgerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		default:
			v.rows[i] = v.frame.nth(i, int(types.Values[int32](n)[i])-1)
		}
	}
	return v.frame.oldest(), v.fetch(out)
}
