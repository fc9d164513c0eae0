package subscribing

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestStreamedTransactionsInterleave(t *testing.T) {
	for _, mode := range []string{"on", "parallel"} {
		t.Run(mode, func(t *testing.T) {
			eachWay(t, func(l *link) {
				l.subscribe("streaming = " + mode)
				writers := []*node{l.pub.another(), l.pub.another(), l.pub.another()} // one more than get a worker
				for i, w := range writers {
					w.run("begin", fmt.Sprintf(fill, i*10000, i*10000+1999), "savepoint a", fmt.Sprintf(fill, i*10000+2000, i*10000+3999),
						"savepoint b", "update item set v = 'lost'")
				}
				l.same("item")
				writers[0].run("rollback to a", "update item set n = -1 where id % 2 = 0", "savepoint c", "delete from item", "rollback to c")
				writers[2].run("rollback to b", "commit")
				writers[1].run("rollback")
				l.same("item")
				writers[0].run("commit")
				l.same("item")
			})
		})
	}
}

func TestALongStreamSpills(t *testing.T) {
	l := ownLink(t)
	l.subscribe("streaming = on")
	l.catchUp("insert into item select g, 0, repeat(g::text, 300) from generate_series(10000, 24999) g")
	l.sub.expect("select count(*) from item where v = repeat(id::text, 300)", "15000")
}

func TestADeadlockWithAParallelWorkerIsFoundAndNotRepeated(t *testing.T) {
	l := ownLink(t)
	l.sub.run("create unique index on item (v)")
	l.subscribe("streaming = parallel")
	long := l.pub.another()
	long.run("begin", fmt.Sprintf(fill, 1, 5000))
	l.catchUp()
	l.sub.await("select count(*) from pg_stat_activity where backend_type = 'logical replication parallel worker' and wait_event_type = 'Lock'", "1")
	l.catchUp("insert into item values (0, 0, 'row 1')")
	l.sub.awaitLog("deadlock detected")
	long.run("rollback")
	l.same("item")
}

func TestPreparedTransactions(t *testing.T) {
	for _, mode := range []string{"off", "on", "parallel"} {
		t.Run(mode, func(t *testing.T) {
			eachWay(t, func(l *link) {
				l.subscribe("two_phase, streaming = " + mode)
				l.sub.await("select subtwophasestate from pg_subscription where subname = '"+l.name+"'", "e")
				const count = "select count(*) from pg_prepared_xacts where database = current_database()"
				for _, end := range []string{"rollback", "commit"} {
					l.catchUp("begin", fmt.Sprintf(fill, 1, 3000), "prepare transaction '"+l.name+"'")
					if l.sub.disk != nil {
						l.sub.losePower(nil)
					}
					l.same("item")
					l.sub.expect(count, "1")
					l.catchUp(end + " prepared '" + l.name + "'")
					if l.sub.disk != nil {
						l.sub.losePower(nil)
					}
					l.same("item")
					l.sub.expect(count, "0")
				}
			})
		})
	}
}

func TestTablesAreHandedOverUnderLoad(t *testing.T) {
	eachWay(t, func(l *link) {
		l.pub.run(fmt.Sprintf(fill, 1, 3000))
		stop := l.keepWriting()
		l.subscribe("streaming = parallel")
		stop()
		l.same("item", "tally")
	})
}

func TestEachTransactionIsAppliedOnceAcrossPowerCuts(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l, random := ownLink(t), rand.New(rand.NewPCG(seed, 0))
			l.pub.run(fmt.Sprintf(fill, 1, 2000))
			stop := l.keepWriting()
			l.start("")
			cut := func(victim *node) {
				if random.IntN(3) == 0 {
					victim.run("checkpoint")
				}
				if victim.losePower(random); victim == l.pub {
					stop()
					stop = l.keepWriting()
				}
			}
			for _, states := range []string{"dfsr", "fsr", "sr", "r"} {
				l.sub.await("select strpos('"+states+"', srsubstate::text) > 0 from pg_subscription_rel where srrelid = 'tally'::regclass", "t")
				cut([]*node{l.sub, l.sub, l.pub}[random.IntN(3)])
			}
			l.awaitCopies()
			for _, victim := range []*node{l.sub, l.pub, l.sub} {
				l.catchUp()
				cut(victim)
			}
			stop()
			l.same("item", "tally", "beat")
		})
	}
}

func TestTwoServersSubscribeToEachOther(t *testing.T) {
	eachWay(t, func(l *link) {
		back := &link{t: l.t, pub: l.sub, sub: l.pub, name: l.name + "_back", beats: 1000}
		l.subscribe("origin = none, copy_data = false")
		back.subscribe("origin = none, copy_data = false, streaming = parallel")
		for _, way := range []*link{l, back} {
			way.catchUp("insert into tally select generate_series(1, 3000)")
		}
		l.same("tally")
		back.same("tally")
		l.pub.expect("select count(*) from tally", "6000")
	})
}

func TestASynchronousPublisherWaitsForTheFlush(t *testing.T) {
	l := ownLink(t)
	l.subscribe("")
	l.pub.run("alter system set synchronous_standby_names = "+l.name, "select pg_reload_conf()")
	l.pub.await("select sync_state from pg_stat_replication", "sync")
	l.pub.run("create table unpublished (n int)")
	for n := range 20 {
		l.pub.run(fmt.Sprintf(tick, n))
	}
	l.pub.stop()
	l.sub.losePower(nil)
	l.sub.expect("select count(*) from tally", "20")
	l.pub.open()
}
