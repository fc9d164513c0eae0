package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestEachIndexRunsOnce(t *testing.T) {
	for goroutines := range 4 {
		calls := make([]int, 100)
		err := For(t.Context(), goroutines, len(calls), func(_ *struct{}, i int) error { calls[i]++; return nil })
		if err != nil || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
			t.Errorf("%d goroutines made calls %v, error %v", goroutines, calls, err)
		}
	}
}

func TestPanicAndCancellationAreErrors(t *testing.T) {
	fail := func(*struct{}, int) error { panic("boom") }
	if err := For(t.Context(), 3, 10, fail); !pgerr.Is(err, pgerr.InternalError) {
		t.Errorf("a panic gave error %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := For(ctx, 3, 10, fail); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave error %v", err)
	}
}
