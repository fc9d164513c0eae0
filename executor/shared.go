package executor

import (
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
	value  types.Value // of a subquery that gives one
	hashed *hashedRows // of an ANY that has keys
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
