package aggregate

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// sortedReader computes an ordered-set aggregate for one group after another.
type sortedReader interface {
	// start begins a group of so many rows, which is none only if the result is to be that of no rows.
	start(direct []types.Value, rows int64) error
	// read takes the group's next rows, which follow so many others.
	read(sorted []*types.Vector, sel types.Selection, before int64)
	result() (types.Value, error)
}

// orderedSet is the accumulator of every aggregate that has WITHIN GROUP.
type orderedSet struct {
	reader sortedReader
	kind   types.Kind // of the result
	groups []orderedGroup
	held   int // bytes
	read   int64
	direct []types.Value // of the newest group; those that have equal ones share them
	row    []types.Value
}

type orderedGroup struct {
	rows   int64
	direct []types.Value
	result types.Value
}

func withinGroup(how expr.OrderedSet, newReader func([]*types.Type, []types.Order) sortedReader) *expr.Aggregate {
	how.New = func(sorted []*types.Type, orders []types.Order, result *types.Type) expr.SortedAccumulator {
		return &orderedSet{reader: newReader(sorted, orders), kind: result.Kind}
	}
	return &expr.Aggregate{OrderedSet: &how}
}

func (s *orderedSet) Resize(groups int) {
	if s.groups = resize(s.groups, groups); groups == 0 {
		s.held, s.read = 0, 0
	}
}

func (s *orderedSet) Bytes() int { return bytesOf(s.groups) + s.held }

func (s *orderedSet) Survey(groups []int32, direct []*types.Vector, sel types.Selection) {
	groups = explicit(groups)
	for _, row := range sel {
		group := &s.groups[groups[row]]
		if group.rows++; group.rows == 1 {
			group.direct = s.keepDirect(direct, row)
		}
	}
}

func (s *orderedSet) keepDirect(direct []*types.Vector, row int32) []types.Value {
	s.row = valuesOf(s.row[:0], direct, row)
	if !slices.Equal(s.row, s.direct) {
		s.direct = slices.Clone(s.row)
		for i := range s.direct {
			s.direct[i] = s.keep(s.direct[i])
		}
		s.held += bytesOf(s.direct)
	}
	return s.direct
}

func (s *orderedSet) keep(v types.Value) types.Value {
	v.Str, s.held = strings.Clone(v.Str), s.held+len(v.Str)
	return v
}

func valuesOf(dst []types.Value, vectors []*types.Vector, row int32) []types.Value {
	for _, v := range vectors {
		dst = append(dst, v.Get(row))
	}
	return dst
}

func (s *orderedSet) Update(_ *expr.Env, groups []int32, sorted []*types.Vector, sel types.Selection) error {
	for len(sel) > 0 {
		group := &s.groups[groups[sel[0]]]
		if s.read == 0 {
			if err := s.reader.start(group.direct, group.rows); err != nil {
				return err
			}
		}
		n := min(int64(len(sel)), group.rows-s.read)
		s.reader.read(sorted, sel[:n], s.read)
		if sel, s.read = sel[n:], s.read+n; s.read == group.rows {
			result, err := s.reader.result()
			if err != nil {
				return err
			}
			group.result, s.read = s.keep(result), 0
		}
	}
	return nil
}

func (s *orderedSet) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(s.groups[first:end], s.kind, out, func(group *orderedGroup) (types.Value, error) {
		if group.rows > 0 {
			return group.result, nil
		}
		if err := s.reader.start(nil, 0); err != nil {
			return types.Value{}, err
		}
		return s.reader.result()
	})
}

func (*orderedSet) Merge(*expr.Env, []int32, []*types.Vector, types.Selection) error {
	return errNoPartialResult()
}

func (*orderedSet) Partial(int, int, []*types.Vector) error { return errNoPartialResult() }

func errNoPartialResult() error {
	return pgerr.New(pgerr.InternalError, "an ordered-set aggregate has no partial result")
}
