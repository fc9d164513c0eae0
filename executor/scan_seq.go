package executor

import (
	"math"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// seqScan reads the blocks of a table. The copies of a partial scan claim them as they go.
type seqScan struct {
	scan
	node    *plan.SeqScan
	bounds  []*expr.Program
	ranges  []storage.Range
	sampler *sampler // or nil

	table   *storage.Table
	blocks  int
	claimed *atomic.Int64
	own     atomic.Int64
	view    storage.View
	compact types.Batch
}

func (s *seqScan) open() error {
	s.restart()
	s.scans.Started++
	s.table = s.Database.Table(s.node.Table.Relation.Storage)
	s.blocks, s.view.Usage = s.table.BeginScan(&s.Snapshot), s.usage
	s.own.Store(0)
	s.claimed = sharedState(s.worker, s.node, &s.own)
	s.ranges = s.ranges[:0]
	for i, bound := range s.node.Bounds {
		// The filter raises any error again, if a row gets that far.
		if value, err := s.scalar(s.bounds[i]); err == nil && !value.Null {
			r := storage.Range{Column: bound.Column, Min: value.Int, Max: value.Int}
			switch bound.Op {
			case expr.Lt, expr.Le:
				r.Min = math.MinInt64
			case expr.Gt, expr.Ge:
				r.Max = math.MaxInt64
			}
			s.ranges = append(s.ranges, r)
		}
	}
	return s.sampler.start()
}

func (s *seqScan) next(int) (*types.Batch, error) {
	for {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		if len(s.pending) == 0 {
			if s.block = int(s.claimed.Add(1) - 1); s.block >= s.blocks {
				return nil, nil
			}
			if err := s.table.Read(&s.Snapshot, s.block, s.columns, s.ranges, &s.view); err != nil {
				return nil, err
			}
			s.pending = s.sampler.choose(s.block, s.view.Visible)
			s.scans.Read += int64(len(s.pending))
			continue
		}
		batch, err := s.filterPending(&s.view)
		if err != nil {
			return nil, err
		}
		if batch != nil {
			return s.compacted(batch), nil
		}
	}
}

// compacted copies a few scattered rows together. That meets all their cache misses at once, and
// lets what follows run its dense loops.
func (s *seqScan) compacted(batch *types.Batch) *types.Batch {
	const sparse = 6
	if len(batch.Sel)*sparse > types.Span(batch.Sel) || types.Span(batch.Sel) < types.BatchSize/8 {
		return batch
	}
	if s.compact.Columns == nil {
		s.compact.Columns = types.NewVectors(len(batch.Columns))
	}
	for i, v := range batch.Columns {
		s.compact.Columns[i].Gather(v, batch.Sel)
	}
	s.compact.Sel = types.All(len(batch.Sel))
	return &s.compact
}
