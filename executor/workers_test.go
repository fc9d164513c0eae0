package executor

import (
	"testing"
	"time"
)

func TestTeamsGetEqualSharesOfTheWorkers(t *testing.T) {
	w := NewWorkers()
	for i, want := range []int{3, 3, 2, 0} {
		w.addTeam()
		if got := w.reserve(3, 8); got != want {
			t.Errorf("team %d got %d workers, want %d", i, got, want)
		}
	}
	for range 8 {
		w.release()
	}
	if got := w.reserve(8, 8); got != 2 {
		t.Errorf("one of four teams got %d of 8 free workers", got)
	}
}

func TestOnlyAnotherStatementMakesParticipantsTakeTurns(t *testing.T) {
	w := NewWorkers()
	p := pacer{Workers: w}
	w.Announce(time.Now())
	w.addTeam()
	defer w.removeTeam()
	if p.yield(); !p.due.IsZero() {
		t.Error("a lone query takes turns")
	}
	w.Announce(time.Now().Add(time.Hour))
	if p.yield(); p.due.IsZero() {
		t.Error("a query takes no turns with another")
	}
}
