package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// tidScan reads the rows that a condition on ctid names, each once and in the table's order.
type tidScan struct {
	scan
	node       *plan.TidScan
	value      *expr.Program
	rows, rest []storage.RowID
}

func (s *tidScan) open() error {
	s.restart()
	s.rows, s.rest = s.rows[:0], nil
	value, err := s.scalar(s.value)
	if err != nil {
		return err
	}
	values := []types.Value{value}
	if s.node.Bound.Any && !value.Null {
		values = types.DecodeArray(types.Tid, value.Str).Elements
	}
	for _, tid := range values {
		if _, slot := storage.SplitRowID(tid.Int); !tid.Null && slot < types.BatchSize { // No block has more rows.
			s.rows = append(s.rows, tid.Int)
		}
	}
	slices.Sort(s.rows)
	s.rest = slices.Compact(s.rows)
	return nil
}

func (s *tidScan) next(int) (*types.Batch, error) {
	for len(s.pending)+len(s.rest) > 0 {
		err := s.env.Interrupted()
		if n := min(len(s.rest), types.BatchSize); len(s.pending) == 0 && err == nil {
			err, s.rest = s.fetch(s.Database.Table(s.node.Table.Relation.Storage), &s.Snapshot, s.rest[:n]), s.rest[n:]
		}
		if err != nil {
			return nil, err
		}
		if batch, err := s.filterPending(nil); batch != nil || err != nil {
			return batch, err
		}
	}
	return nil, nil
}
