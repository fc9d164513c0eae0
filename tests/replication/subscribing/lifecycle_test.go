package subscribing

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf"
)

func TestPublicationsComeAndGo(t *testing.T) {
	eachWay(t, func(l *link) {
		l.pub.run("create publication "+l.name+" for table beat", "create publication odd for table item (id, n) where (id % 2 = 1)",
			"create publication low for table item (id, n) where (id < 3)", fmt.Sprintf(fill, 1, 6))
		l.subscribe("")
		l.alter("add publication odd, low")
		l.awaitCopies()
		l.catchUp(fmt.Sprintf(fill, 7, 8))
		const kept = "1|\n2|\n3|\n5|\n7|"
		l.sub.expect("select id, v from item order by id", kept)
		l.alter("drop publication odd, low")
		l.catchUp(fmt.Sprintf(fill, 9, 9), "alter publication "+l.name+" add table tally", "insert into tally values (1)")
		l.sub.expect("select id, v from item order by id", kept)
		l.alter("refresh publication with (copy_data = false)")
		l.sub.expect("select srrelid::regclass::text from pg_subscription_rel order by 1", "beat\ntally")
		l.sub.run("drop table tally")
		l.sub.expect("select srrelid::regclass from pg_subscription_rel", "beat")
	})
}

func TestADisabledSubscriptionKeepsItsPlace(t *testing.T) {
	l := ownLink(t)
	l.subscribe("")
	l.alter("disable")
	l.pub.run(fmt.Sprintf(fill, 1, 3))
	l.sub.await("select pid from pg_stat_subscription", "")
	l.sub.expect("select count(*) from item", "0")
	l.alter("enable")
	l.same("item")
	l.sub.expect("select pg_terminate_backend(pid) from pg_stat_subscription where received_lsn is not null", "t")
	l.catchUp()
	l.sub.expect("select apply_error_count from pg_stat_subscription_stats", "0")
	l.sub.expect("select remote_lsn > '0/0' from pg_replication_origin_status", "t")
	l.sub.run("create database other")
	other := &node{t: t, address: l.sub.address, database: "other"}
	other.conn = other.connect()
	other.fails("drop database postgres (force)", "55006")
}

func TestCopiesThatFailLeaveNoSlot(t *testing.T) {
	l := ownLink(t)
	l.both("insert into item values (1)")
	l.pub.run("create publication " + l.name + " for table beat, item")
	l.start("")
	l.sub.await("select sync_error_count > 1 from pg_stat_subscription_stats", "t")
	l.catchUp("alter publication " + l.name + " drop table item")
	l.alter("refresh publication")
	l.awaitCopies()
	l.sub.await("select count(*) from pg_replication_origin", "1")
	l.pub.expect("select slot_name from pg_replication_slots", l.name)

	l.pub.run("alter publication " + l.name + " add table item")
	l.alter("refresh publication")
	l.sub.await("select count(*) from pg_replication_origin", "2")
	l.sub.run("drop subscription " + l.name)
	l.sub.expect("select count(*) from pg_replication_origin", "0")
}

func TestADropThatFailsLetsTheWorkersGoOn(t *testing.T) {
	l := ownLink(t)
	l.subscribe("")
	l.pub.stop()
	l.sub.fails("drop subscription "+l.name, "08006")
	l.pub.open()
	l.catchUp()
}

func TestCopiesKeepToTheirLimit(t *testing.T) {
	l := ownLink(t, "max_sync_workers_per_subscription=2")
	blocker := l.sub.another()
	blocker.run("begin", "lock table beat, item, tally in share mode")
	l.start("")
	l.sub.await("select count(*) from pg_locks where not granted", "2")
	l.sub.expect("select count(relid), count(distinct relid) from pg_stat_subscription", "2|2")
	blocker.run("commit")
	l.awaitCopies()
}

func TestAnOrdinaryRoleNeedsItsOwnPassword(t *testing.T) {
	l := ownLink(t, "log_statement=all", "log_min_duration_statement=0")
	l.pub.run("create role feed login replication password 'clover'", "grant select on beat to feed", "create publication "+l.name+" for table beat")
	l.sub.run("create extension pg_stat_statements", "create role hand login in role pg_create_subscription", "create role reader in role pg_read_all_data, pg_read_all_stats",
		"grant create on database postgres to hand", "alter table beat owner to hand", "set role hand")
	create := func(more string) string {
		return fmt.Sprintf("create subscription %s connection '%s %s' publication %[1]s", l.name, l.pub.connInfo(), more)
	}
	l.sub.fails(create("user=feed"), "2F003")
	l.sub.fails(create("password=clover"), "2F003") // The publisher asks postgres for none.
	l.sub.fails(create("user=feed password=clover passfile=pgpass"), "42501")
	l.sub.fails(create("user=feed password=clover2"), "08006")
	l.sub.fails(create("user=feed password=big clover"), "42601")
	l.sub.run(create("user=feed password=clover"))
	watcher := l.sub.another()
	shown := watcher.run("set role reader", "select query from pg_stat_activity union all select query from pg_stat_statements union all select subconninfo from pg_subscription")
	l.awaitCopies()
	l.catchUp()
	l.sub.run("drop subscription " + l.name)
	if all := shown + l.sub.log.String(); strings.Contains(all, "clover") || !strings.Contains(shown, "create subscription") {
		t.Errorf("the password shows, or the statement does not:\n%s", all)
	}
}

func TestAForkLeavesTheOriginalsSubscriptionAlone(t *testing.T) {
	t.Parallel()
	serve := func(db *pgcalf.DB, err error) (*pgcalf.DB, *node) {
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		url, err := db.Listen("127.0.0.1:0")
		must(t, err)
		_, address, _ := strings.Cut(url, "@")
		address, _, _ = strings.Cut(address, "/")
		n := &node{t: t, address: address, database: "postgres"}
		n.conn = n.connect()
		return db, n
	}
	quiet := pgcalf.Logger(slog.New(slog.DiscardHandler))
	_, pub := serve(pgcalf.Open("", quiet, pgcalf.Set("wal_level", "logical")))
	db, sub := serve(pgcalf.Open("", quiet))
	l := newLink(t, pub, sub)
	l.subscribe("")
	_, fork := serve(db.Fork())
	l.catchUp(fmt.Sprintf(fill, 1, 3))
	fork.expect("select pid, (select count(*) from item) from pg_stat_subscription", "|0")
	fork.run("drop subscription " + l.name)
	l.catchUp()

	fork.run(fmt.Sprintf("create subscription own connection '%s' publication %s", pub.connInfo(), l.name))
	fork.await("select count(*) from item", "3")
	fork.run("drop subscription own")
}
