package server

import "testing"

func TestSuspendedPortalCallsFunctionsAsTheUserWhoFetches(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("C:SELECT_9000 C:CREATE_FUNCTION C:SET C:SET C:SET C:SET C:BEGIN Z:T", query(`create table t as select generate_series(1, 9000) id;
		create function whose(int) returns name language plpgsql stable parallel safe as 'begin return current_user; end';
		set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0; set max_parallel_workers_per_gather = 2; begin`))
	c.expect("1 2 D:postgres s Z:T", parse("", "select whose(id) from t"), bind("p", ""), execute("p", 1), syncFrame)
	c.expect("C:SET Z:T", query("set session role pg_monitor"))
	c.expect("D:pg_monitor D:pg_monitor s Z:T", execute("p", 2), syncFrame)
}
