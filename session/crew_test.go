package session_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func withWorkers(t *testing.T) (a, b conn) {
	a, b = twoSessions(t)
	a.do(`create table source as select g id from generate_series(1, 6000) g; create table side (id int); create table target (id int);
		create function peek(n int) returns int language plpgsql stable parallel safe as $$ begin perform from source where false; return n; end $$;
		set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0; set max_parallel_workers_per_gather = 2`)
	return a, b
}

func TestATriggerGivesUpItsLocksWhileWorkersRun(t *testing.T) {
	a, b := withWorkers(t)
	a.do(`create function attempt() returns trigger language plpgsql as $$ begin
			if new.id = 1 then
				begin lock side; perform pg_advisory_xact_lock(7); raise 'undone'; exception when raise_exception then null; end;
			end if;
			return new;
		end $$;
		create trigger attempt before insert on target for each row execute function attempt()`)
	a.do(`begin; insert into target select peek(id) from source`)
	b.do(`begin; lock side nowait`)
	b.expect("1", `select pg_try_advisory_xact_lock(7)::int`)
}

func TestAWorkersErrorHasOnlyItsOwnContext(t *testing.T) {
	a, _ := withWorkers(t)
	a.do(`create function nap(n int) returns int language plpgsql parallel safe as $$ begin if n = 1 then perform pg_sleep(600); end if; return n; end $$`)
	for range 5 { // Only the last block fails, and the leader mostly takes the first.
		_, err := a.Exec(t.Context(), `select sum(1 / (nap(id) - 6000)) from source`)
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "22012" || e.Where != "" {
			t.Fatalf("got %#v", err)
		}
	}
}

func TestTheLeaderChecksTheDomainsOfAColumnDefinitionList(t *testing.T) {
	a, _ := withWorkers(t)
	a.do(`create function noted(n int) returns bool language plpgsql as $$ begin if n % 1000 = 0 then insert into side values (n); end if; return true; end $$;
		create domain seen as int check (noted(value))`)
	a.expect("6000", `select count(n) from source, jsonb_to_record(jsonb_build_object('n', id)) r (n seen)`)
	a.expect("6", `select count(*) from side`)
}

func TestAWorkerSetsUpNoOrigin(t *testing.T) {
	a, b := withWorkers(t)
	a.do(`select pg_replication_origin_create('far');
		create function adopt(n int) returns int language plpgsql parallel safe as $$ begin
			if n = 1 then perform pg_replication_origin_session_setup('far'); end if;
			return n;
		end $$`)
	a.expect("25000", `select sum(adopt(id)) from source`)
	b.do(`select pg_replication_origin_session_setup('far')`)
}
