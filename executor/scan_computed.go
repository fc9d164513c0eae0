package executor

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// mostUnwanted is how many rows a look-up may compute in vain and still be worth repeating.
const mostUnwanted = 256

// computedScan reads a system relation. It hands its bounds to the relation as keys. If they do not
// help and the scan starts again, it computes the whole relation once and looks rows up in that.
type computedScan struct {
	scan
	node    *plan.SeqScan
	bounds  []*expr.Program
	sampler *sampler // or nil

	keys   map[int]types.Value
	sought int           // the column that values are for, or -1
	values []types.Value // a look-up is yet to be made for each

	found  []*types.Vector
	rest   []int32 // of found
	given  int
	buffer []int32

	unhelpful bool // the keys of an earlier start were
	whole     []*types.Vector
	indexes   map[int]map[types.Value][]int32 // of whole, by column
}

func (s *computedScan) open() error {
	s.restart()
	s.scans.Started++
	s.keys, s.sought, s.values, s.rest, s.given = map[int]types.Value{}, -1, []types.Value{{}}, nil, 0
	relation, best := s.node.Table.Relation, 0
	for i, bound := range s.node.Bounds {
		value, err := s.scalar(s.bounds[i])
		if err != nil { // The filter raises it, if a row gets that far.
			continue
		}
		if value.Null {
			s.values = nil
			break
		}
		value.Str = strings.Clone(value.Str)
		values := []types.Value{value}
		if bound.Any {
			values = distinctElements(bound.Value.Type().Elem, value)
		} else {
			s.keys[bound.Column] = value
		}
		if rank := seekRank(bound, relation.Keys); rank > best {
			best, s.sought, s.values = rank, bound.Column, values
		}
	}
	return s.sampler.start()
}

// seekRank says how well a bound is likely to single rows out. It is 0 if the bound is only a filter.
func seekRank(bound plan.Bound, keys []int) int {
	switch isKey, correlated := slices.Contains(keys, bound.Column), !logical.ColumnsOf(bound.Value).Empty(); {
	case isKey && correlated && !bound.Any:
		return 5
	case isKey && !bound.Any:
		return 4
	case isKey:
		return 3
	case bound.Any:
		return 0
	case correlated:
		return 2
	}
	return 1
}

func distinctElements(elem *types.Type, array types.Value) []types.Value {
	seen := map[types.Value]bool{}
	return slices.DeleteFunc(types.DecodeArray(elem, array.Str).Elements, func(v types.Value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated || v.Null
	})
}

// lookUp finds the rows in which the sought column has a value, or all if there is no such column.
func (s *computedScan) lookUp(value types.Value) (err error) {
	relation := s.node.Table.Relation
	if s.unhelpful {
		return s.lookUpInWhole(value)
	}
	if s.sought >= 0 {
		s.keys[s.sought] = value
	}
	if s.found, err = s.ComputedRows(relation, s.keys); err != nil {
		return err
	}
	s.buffer = appendRange(s.buffer[:0], 0, s.found[0].Len())
	if s.rest = s.buffer; s.sought >= 0 {
		s.rest = slices.DeleteFunc(s.buffer, func(row int32) bool { return s.found[s.sought].Get(row) != value })
	}
	s.unhelpful = !slices.Contains(relation.Keys, s.sought) || len(s.buffer)-len(s.rest) > mostUnwanted
	return nil
}

func (s *computedScan) lookUpInWhole(value types.Value) (err error) {
	if s.whole == nil {
		if s.whole, err = s.ComputedRows(s.node.Table.Relation, nil); err != nil {
			return err
		}
		s.indexes = map[int]map[types.Value][]int32{}
	}
	index := s.indexes[s.sought]
	if index == nil {
		index = map[types.Value][]int32{}
		for row := range int32(s.whole[0].Len()) {
			var key types.Value
			if s.sought >= 0 {
				key = s.whole[s.sought].Get(row)
			}
			index[key] = append(index[key], row)
		}
		s.indexes[s.sought] = index
	}
	s.found, s.rest = s.whole, index[value]
	return nil
}

func (s *computedScan) next(int) (*types.Batch, error) {
	for {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		switch {
		case len(s.pending) > 0:
			if batch, err := s.filterPending(nil); batch != nil || err != nil {
				return batch, err
			}
		case len(s.rest) > 0:
			rows := s.rest[:min(len(s.rest), types.BatchSize)]
			for i, column := range s.columns {
				s.vectors[i].Gather(s.found[column], rows)
			}
			s.pending = s.sampler.choose(s.given, types.All(len(rows)))
			s.rest, s.given = s.rest[len(rows):], s.given+1
			s.scans.Read += int64(len(s.pending))
		case len(s.values) > 0:
			if err := s.lookUp(s.values[0]); err != nil {
				return nil, err
			}
			s.values = s.values[1:]
		default:
			return nil, nil
		}
	}
}

func (s *computedScan) close() {
	s.scan.close()
	s.keys, s.values, s.found, s.rest, s.whole, s.indexes, s.unhelpful = nil, nil, nil, nil, nil, nil, false
}
