package parallel

import (
	"sync"
	"testing"
)

func TestTurnstileLetsEveryoneThroughAndReopens(t *testing.T) {
	var turnstile Turnstile
	for range 2 {
		var passing sync.WaitGroup
		for range 4 {
			passing.Go(func() {
				for range 20 {
					turnstile.Pass()
				}
			})
		}
		if passing.Wait(); turnstile.out == nil {
			t.Fatal("it did not wait on its pipe")
		}
		if turnstile.Close(); turnstile.out != nil {
			t.Fatal("the pipe is still open")
		}
	}
}
