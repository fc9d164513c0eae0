package subscribing

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestRunsOfChangesThatDependOnEachOther(t *testing.T) {
	eachWay(t, func(l *link) {
		l.subscribe("")
		for _, sql := range []string{
			fmt.Sprintf(fill, 1, 3000),
			"update item set n = n + 1, v = nullif(v, 'row 7')",
			"do $$ begin for i in 1..300 loop update item set n = i where id = 1 + i % 3; end loop; end $$",
			"do $$ begin for i in 1..50 loop update item set id = id + 10000 where id = 5 + (i - 1) * 10000; end loop; end $$",
			"update item set id = 0 where id = 1; update item set id = 1 where id = 2; update item set id = 2 where id = 0; update item set id = 0 where id = 1",
			"delete from item where id % 3 = 0; insert into item values (3, 3, 'again'); delete from item where id = 3",
			"truncate item, tally; insert into item values (1, 1, '')",
		} {
			l.pub.run(sql)
			l.same("item")
		}
	})
}

func TestColumnsAreMatchedByName(t *testing.T) {
	for _, binary := range []bool{false, true} {
		t.Run(fmt.Sprint("binary=", binary), func(t *testing.T) {
			eachWay(t, func(l *link) {
				kind := map[bool]string{false: "numeric(6, 1)", true: "int"}[binary]
				l.sub.run("drop table item", "create table item (gone int, serial serial, v text, twice int generated always as (id * 2) stored, n "+kind+", id int primary key, own text default 'mine')",
					"alter table item drop column gone", "create index on item (v)")
				l.pub.run("alter table item alter v set storage external", "insert into item values (1, 1, 'copied')")
				l.subscribe(fmt.Sprint("binary = ", binary))
				l.sub.run("update item set own = 'kept'", "drop index item_v_idx")
				l.catchUp("insert into item values (2, 2, repeat('long', 3000)), (3, null, 'short')", "update item set n = 5, id = id + 10")
				l.sub.expect("select serial, length(v), twice, n::int, id, own from item order by id", "1|6|22|5|11|kept\n2|12000|24|5|12|mine\n3|5|26|5|13|mine")
			})
		})
	}
}

func TestWholeRowsAreFoundByAnyIndex(t *testing.T) {
	for index, used := range map[string]string{"(n desc, own)": "t", "using hash (n)": "t", "(n) where n > 1": "f", "(lower(v))": "f"} {
		t.Run(index, func(t *testing.T) {
			l := ownLink(t)
			l.both("create table loose (n int, v text, price numeric, doc json)", "alter table loose replica identity full")
			l.sub.run("alter table loose add own int", "create index chosen on loose "+index)
			l.subscribe("")
			l.catchUp("insert into loose select g % 5, nullif(g % 7, 0), 1.50, '[]' from generate_series(1, 500) g", "insert into loose values (null, repeat('x', 5000))",
				"update loose set n = n + 1", "delete from loose where ctid in (select ctid from loose where n = 2 limit 30)", "update loose set price = 2 where v is null or n is null")
			const all = "select n, md5(v), price, count(*) from loose group by 1, 2, 3 order by 1, 2, 3"
			l.sub.expect(all, l.pub.run(all))
			l.sub.expect("select idx_scan > 0 from pg_stat_user_indexes where indexrelname = 'chosen'", used)
		})
	}
}

func TestPartitionedTargets(t *testing.T) {
	eachWay(t, func(l *link) {
		l.sub.run("drop table item", "create table item (id int primary key, n int, v text) partition by range (id)",
			"create table low (v text, id int not null, n int)", "alter table item attach partition low for values from (minvalue) to (100)",
			"create table high partition of item default partition by hash (id)",
			"create table even partition of high for values with (modulus 2, remainder 0)", "create table odd partition of high for values with (modulus 2, remainder 1)")
		l.pub.run(fmt.Sprintf(fill, 1, 150))
		l.subscribe("")
		for _, sql := range []string{fmt.Sprintf(fill, 151, 300), "update item set n = n + 1", "update item set id = -id where id % 2 = 0", "delete from item where id % 3 = 0", "truncate item"} {
			l.pub.run(sql)
			l.same("item")
		}
	})
}

func TestPartitionKeyOutsideTheIdentity(t *testing.T) {
	l := ownLink(t)
	l.sub.run("drop table item", "create table item (id int, n int, v text) partition by list (n)",
		"create table zero partition of item (primary key (id)) for values in (0)", "create table rest partition of item (primary key (id)) default")
	l.subscribe("")
	l.pub.run(fmt.Sprintf(fill, 1, 40), "update item set n = (n + 1) % 3", "delete from item where id % 4 = 0")
	l.same("item")
}

func TestOnlyReplicaTriggersFire(t *testing.T) {
	eachWay(t, func(l *link) {
		l.sub.run("create table seen (at serial, what text)", "alter table tally add foreign key (n) references item",
			`create function note() returns trigger language plpgsql as $$ begin
				insert into public.seen (what) values (concat_ws(' ', tg_name, tg_op, old.id, new.id, (select count(*) from public.item))); return null; end $$`,
			"create function shout() returns trigger language plpgsql as $$ begin new.v := upper(new.v); return case when new.id <> 3 then new end; end $$",
			"create trigger plain after insert on item for each row execute function note()",
			"create trigger rows after insert or update or delete on item for each row execute function note()",
			"create trigger whole after insert or truncate on item execute function note()",
			"create trigger shout before insert or update on item for each row execute function shout()",
			"alter table item enable replica trigger rows, enable always trigger whole, enable always trigger shout")
		l.subscribe("copy_data = false")
		l.catchUp(fmt.Sprintf(fill, 1, 3), "insert into tally values (99)", "update item set v = 'new' where id = 1", "delete from item where id = 2")
		l.sub.expect("select id, v from item", "1|NEW")
		l.catchUp("truncate item, tally")
		l.sub.expect("select what from seen order by at", "rows INSERT 1 1\nrows INSERT 2 2\nrows UPDATE 1 1 2\nrows DELETE 2 1\nwhole TRUNCATE 0")
	})
}

func TestChangesAreAppliedAsTheTablesOwner(t *testing.T) {
	l := ownLink(t)
	l.sub.run("create role hand", "alter table item add who name default current_user, owner to hand")
	l.pub.run(fmt.Sprintf(fill, 1, 1))
	l.subscribe("")
	l.catchUp(fmt.Sprintf(fill, 2, 2))
	l.alter("set (run_as_owner)")
	l.catchUp(fmt.Sprintf(fill, 3, 3))
	l.sub.expect("select who from item order by id", "hand\nhand\npostgres")

	l.alter("set (run_as_owner = false)")
	l.sub.run("revoke insert on item from hand")
	l.pub.run(fmt.Sprintf(fill, 4, 4))
	l.sub.awaitLog("permission denied for table item")
	l.sub.run("alter table item enable row level security, force row level security", "grant insert on item to hand")
	l.sub.awaitLog(`user "hand" cannot replicate into relation with row-level security enabled`)
	l.sub.run("alter table item disable row level security")
	l.catchUp()
	l.sub.expect("select count(*) from item", "4")
}

func TestConflictsAreLoggedAndCanBeSkipped(t *testing.T) {
	for _, streaming := range []string{"off", "on", "parallel"} {
		t.Run(streaming, func(t *testing.T) {
			l := ownLink(t)
			l.pub.run(fmt.Sprintf(fill, -1, 0))
			l.subscribe("disable_on_error, streaming = " + streaming)
			l.sub.run("delete from item", "insert into item values (2500, 0, 'local')")
			l.catchUp("delete from item where id = 0")
			l.sub.awaitLog(`conflict detected on relation "public.item": conflict=delete_missing`)

			l.pub.run(fmt.Sprintf(fill, 1, 5000), "insert into item values (9999, 0, 'later')")
			l.sub.await("select subenabled from pg_subscription", "f")
			l.sub.awaitLog("Key (id)=(2500) already exists.")
			l.sub.expect("select apply_error_count > 0, sync_error_count from pg_stat_subscription_stats", "t|0")
			found := regexp.MustCompile(`INSERT\\" for replication target relation \\"public.item\\" in transaction \d+, finished at (\w+/\w+)`).FindStringSubmatch(l.sub.log.String())
			if found == nil {
				t.Fatal("the log does not say where the transaction finished")
			}
			l.alter("skip (lsn = '" + found[1] + "')")
			l.alter("enable")
			l.catchUp()
			l.sub.expect("select v from item order by id", "local\nlater")
			l.sub.expect("select subskiplsn from pg_subscription", "0/0")
		})
	}
}

func TestTablesThatDoNotMatchWaitToBeMended(t *testing.T) {
	l := ownLink(t)
	l.subscribe("")
	for _, c := range []struct{ spoil, change, logged, mend string }{
		{"alter table item drop v", fmt.Sprintf(fill, 1, 3), `"public.item" is missing replicated column: "v"`, "alter table item add v text"},
		{"alter table item drop constraint item_pkey", "delete from item where id = 1", "has neither REPLICA IDENTITY index nor PRIMARY KEY", "alter table item add primary key (id)"},
		{"alter table item alter n type smallint", "update item set n = 99999", `column "n" in transaction`, "alter table item alter n type int"},
		{"alter table item rename to other", "delete from item where id = 2", `relation "public.item" does not exist`, "alter table other rename to item"},
	} {
		l.sub.run(c.spoil)
		l.pub.run(c.change)
		l.sub.awaitLog(c.logged)
		l.sub.run(c.mend)
		l.same("item")
	}
}

func TestAChangeWaitsForALocalWriter(t *testing.T) {
	l := ownLink(t)
	l.sub.run("alter table item add own int", "create index on item (own)")
	l.pub.run(fmt.Sprintf(fill, 1, 5))
	l.subscribe("")
	local := l.sub.another()
	local.run("begin", "update item set own = 1 where id = 3", "delete from item where id = 4")
	l.pub.run("update item set v = 'remote'")
	l.sub.await("select count(*) from pg_stat_activity where backend_type = 'logical replication worker' and wait_event_type = 'Lock'", "1")
	local.run("commit")
	l.catchUp()
	l.sub.expect("select id, own from item where v = 'remote' order by id", strings.Join([]string{"1|", "2|", "3|1", "5|"}, "\n"))
}

func TestATableThatInheritsIsLeftAlone(t *testing.T) {
	l := ownLink(t)
	l.sub.run("create table heir () inherits (item)", "insert into heir values (1, 0, 'local'), (2, 0, 'local')")
	l.subscribe("")
	l.catchUp(fmt.Sprintf(fill, 1, 2), "update item set v = 'remote'", "delete from item where id = 1")
	l.sub.expect("select id, v from only item", "2|remote")
	l.catchUp("truncate item")
	l.sub.expect("select id, v from item order by id", "1|local\n2|local")
}
