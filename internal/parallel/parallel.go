// Package parallel spreads a loop over goroutines, none of which outlives the call.
//
// This package is internal to pgcalf; its API may change.
package parallel

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
)

// For calls do for each i from 0 up to n, on at most the given number of goroutines, the caller's
// included. Each has a State of its own. An error, a panic or the end of ctx stops them all.
func For[State any](ctx context.Context, goroutines, n int, do func(state *State, i int) error) error {
	var next atomic.Int64
	work := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = pgerr.FromPanic(cause)
			}
			next.Store(int64(n))
		}()
		var state State
		for err == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				break
			}
			if err = context.Cause(ctx); err == nil {
				err = do(&state, i)
			}
		}
		return err
	}
	errs := make([]error, max(min(goroutines, n), 1))
	var others sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		others.Go(func() { errs[i] = work() })
	}
	errs[0] = work()
	others.Wait()
	return cmp.Or(errs...)
}
