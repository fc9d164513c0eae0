package session

import (
	"context"
	"errors"
	"testing"

	"github.com/pgcalf/pgcalf/planner"
	"github.com/pgcalf/pgcalf/planner/plan"
)

func TestCancelledPlanningOrdersNoJoins(t *testing.T) {
	s := newBank(t)
	check(t, s.Parse("", "select (select max(delta) from history) from account a join account b using (id) order by 1", nil))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := &s.unnamed.frame
	s.refreshFrame(f)
	f.env.Context = ctx
	p, err := planner.Plan(s.prepared[""].checked.Statement, planner.Context{Settings: f.Settings, Stats: s.database.stats, Env: f.Env, Usable: f.usable})
	if _, abandoned := p.Root.(*plan.Values); !abandoned || !errors.Is(err, context.Canceled) {
		t.Errorf("got %T and %v", p.Root, err)
	}
}
