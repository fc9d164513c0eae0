package session

import (
	"fmt"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/types"
)

func TestALoopOfSimpleExpressionsDoesNotAllocate(t *testing.T) {
	s := newBank(t)
	check(t, s.Query(`create function spin(n int) returns bigint language plpgsql as $$
		declare total bigint := 0; a int[] := '{1,2}'; r account;
		begin
			for i in 1..n loop
				a[i % 2 + 1] := abs(i); r.balance := a[1];
				if i > 3 and r.balance is not null then total := total + r.balance * 2; end if;
			end loop;
			return total;
		end $$`))
	allocations := func(n int) float64 {
		return testing.AllocsPerRun(3, func() { check(t, s.Query(fmt.Sprintf("select spin(%d)", n))) })
	}
	if few, many := allocations(10), allocations(5000); many > few+100 {
		t.Errorf("10 turns allocate %v times, and 5000 turns %v times", few, many)
	}
}

func TestATriggerFunctionSeesAndChangesItsRow(t *testing.T) {
	s := newBank(t)
	check(t, s.Query(`create function audit() returns trigger language plpgsql as $$
		begin
			if tg_op = 'DELETE' then return new; end if;
			new.balance := new.balance - old.balance + tg_argv[0]::int + length(tg_table_name);
			return new;
		end $$`))
	path := s.settings.SearchPath
	fire := func(operation string, newRow, oldRow []types.Value) (returned bool) {
		h := s.spareFrame().caller.enterHost(nil, true)
		defer h.leave()
		returned, err := s.procedural.runtime.Fire(h, &plpgsql.Trigger{
			Function: s.Catalog().FindFunctions(path, "", "audit").Found[0], Table: s.Catalog().FindRelation(path, "", "account"),
			Operation: operation, Args: []string{"100"},
		}, newRow, oldRow, newRow)
		check(t, err)
		return returned
	}
	row := func(balance int64) []types.Value { return []types.Value{types.IntValue(1), types.IntValue(balance)} }
	if changed := row(30); !fire("UPDATE", changed, row(10)) || changed[1].Int != 127 {
		t.Errorf("the row became %v", changed)
	}
	if fire("DELETE", nil, row(10)) {
		t.Error("NEW was not NULL")
	}
}

func TestAnErrorInABodyHasItsPosition(t *testing.T) {
	s := newBank(t)
	if e := pgerr.From(s.Query("do 'begin selec; end'")); e.Position != len("do 'begin ")+1 {
		t.Errorf("a syntax error is at %d", e.Position)
	}
	s.Abort()
	e := pgerr.From(s.Query("do 'declare n int; begin n := 1 + missing; end'"))
	if e.Position != 0 || e.InternalQuery != "n := 1 + missing" || e.InternalPosition != len("n := 1 + ")+1 {
		t.Errorf("an unknown name is at %d, and at %d in %q", e.Position, e.InternalPosition, e.InternalQuery)
	}
}
