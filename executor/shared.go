package executor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// sharedRows is the result of a CTE or an uncorrelated subquery, which the first goroutine to need
// it computes for all.
type sharedRows struct {
	mu     sync.Mutex
	result atomic.Pointer[queryResult]
}

// A queryResult never changes once it is shared.
type queryResult struct {
	rows   spool
	value  types.Value   // of a subquery that gives one
	hashed *hashedRows   // of an ANY that has keys
	params []types.Value // that a CTE was computed for
}

// get returns the result, computing it if need be. A failure is not remembered, since it may be
// the cancelling of one Gather only. Waiting ends on cancellation because computing does.
func (s *sharedRows) get(compute func() (*queryResult, error)) (result *queryResult, err error) {
	if result = s.result.Load(); result != nil {
		return result, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if result = s.result.Load(); result == nil {
		if result, err = compute(); err == nil {
			s.result.Store(result)
		}
	}
	return result, err
}

// alone runs a query's operators, which only this goroutine has, and stops their workers.
func (w *worker) alone(body plan.Body, run func(*projection) error) error {
	results := w.results(body)
	defer results.close()
	return run(results)
}

func (w *worker) collect(body plan.Body, counters *explain.Counters) (*queryResult, error) {
	result := &queryResult{rows: w.newSpool(counters, len(body.Result))}
	err := w.alone(body, func(results *projection) error {
		return drain(results, func(batch *types.Batch) error { return result.rows.add(batch.Columns, batch.Sel) })
	})
	if err != nil {
		result.rows.reset()
		return nil, err
	}
	return result, result.rows.finish()
}

type cteScan struct {
	*worker
	cte      *plan.CTE
	scan     spoolScan
	counters *explain.Counters
}

func (s *cteScan) open() error {
	s.scan.spool = nil
	return nil
}

func (s *cteScan) close() { s.scan.close() }

func (s *cteScan) next(wanted int) (*types.Batch, error) {
	if s.scan.spool == nil {
		result, err := s.rows()
		if err != nil {
			return nil, err
		}
		s.scan.start(&result.rows)
	}
	return s.scan.next(wanted)
}

func (s *cteScan) rows() (*queryResult, error) {
	params := make([]types.Value, len(s.cte.Params))
	for i, id := range s.cte.Params {
		params[i] = s.env.Outer[id]
	}
	// Only the leader reads a CTE that has parameters.
	shared := &s.ctes[s.cte.Index]
	if old := shared.result.Load(); old != nil && !slices.Equal(old.params, params) {
		shared.result.Store(nil)
		old.rows.reset()
	}
	return shared.get(func() (*queryResult, error) {
		result, err := s.computeCTE(s.cte, s.counters)
		if err == nil {
			result.params = params
		}
		return result, err
	})
}
