package executor

import (
	"bytes"
	"sort"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// incrementalSort orders rows that come in the order of their leading keys. It sorts all the complete
// groups of an input batch together, so small groups cost no more than large ones.
type incrementalSort struct {
	*sortOperator
	leading sortFields

	batch      *types.Batch
	rest       types.Selection // of batch: its last group, which the next batch may continue
	group, key []byte          // leading keys: of that group, and of any row
	ended      bool
}

func (w *worker) newIncrementalSort(n *plan.Sort, counters *explain.Counters) *incrementalSort {
	s := w.newSort(n, counters)
	return &incrementalSort{sortOperator: s, leading: s.keys.fields[:n.Presorted]}
}

func (s *incrementalSort) open() error {
	s.batch, s.rest, s.ended = nil, nil, false
	if err := s.sortOperator.open(); err != nil {
		return err
	}
	return s.input.open()
}

func (s *incrementalSort) next(wanted int) (*types.Batch, error) {
	for {
		if s.sorted {
			batch, err := s.sorter.next(wanted)
			if batch != nil {
				s.bound -= int64(len(batch.Sel))
			}
			if batch != nil || err != nil {
				return batch, err
			}
		}
		if s.sorted = false; s.ended || s.bound <= 0 {
			return nil, nil
		}
		if err := s.collect(wanted); err != nil {
			return nil, err
		}
		if !s.isEmpty() {
			if err := s.seal(); err != nil {
				return nil, err
			}
		}
	}
}

// collect gives the sorter rows up to the end of some group.
func (s *incrementalSort) collect(wanted int) (err error) {
	for wanted = max(wanted, firstMergeBatch); ; wanted = min(2*wanted, types.BatchSize) {
		if err := s.addRows(s.rest); err != nil {
			return err
		}
		if s.batch, err = s.input.next(wanted); s.batch == nil || err != nil {
			s.rest, s.ended = nil, true
			return err
		}
		sel := s.batch.Sel
		if _, err := s.keys.eval(s.batch.Columns, sel); err != nil {
			return err
		}
		continues := s.isEmpty() || s.inGroup(sel[0])
		s.group = s.leading.append(s.group[:0], s.keys.values, sel[len(sel)-1])
		complete := sort.Search(len(sel), func(i int) bool { return s.inGroup(sel[i]) })
		if s.rest = sel[complete:]; complete > 0 || !continues {
			return s.addRows(sel[:complete])
		}
	}
}

func (s *incrementalSort) inGroup(row int32) bool {
	s.key = s.leading.append(s.key[:0], s.keys.values, row)
	return bytes.Equal(s.key, s.group)
}

func (s *incrementalSort) addRows(sel types.Selection) error {
	if len(sel) == 0 {
		return nil
	}
	return s.add(s.keys.values, s.payload.pick(s.batch.Columns), sel)
}
