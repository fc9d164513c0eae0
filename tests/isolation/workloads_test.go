package isolation

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const accounts, opening = 12, 1000

// A ledger is the net effect of the committed transfers on each account.
type ledger [accounts]atomic.Int64

func (g *ledger) open(c *client) {
	c.do("create table account (id int primary key, balance int, memo text)")
	for id := range accounts {
		c.dof("insert into account values (%d, %d, '')", id, opening)
	}
}

// transfer takes the lower account first, so a deadlock is the server's own doing.
func (g *ledger) transfer(l *load, c *client, r *rand.Rand, tolerated ...string) bool {
	from := r.IntN(accounts - 1)
	to, amount := from+1+r.IntN(accounts-1-from), r.IntN(100)-50
	committed := l.transact(c, func(x *txn) bool {
		for i, id := range []int{from, to} {
			change := amount * (2*i - 1)
			balance := fmt.Sprintf("balance + %d", change)
			if l.level != "rc" { // The snapshot levels must protect arithmetic done by the client too.
				balance = strconv.Itoa(x.number("select balance from account where id = %d", id) + change)
			}
			x.do("update account set balance = %s, memo = '%s' where id = %d", balance, strings.Repeat(pick(r, "a", "b"), r.IntN(400)), id)
		}
		return r.IntN(8) > 0
	}, tolerated...)
	if committed {
		g[from].Add(int64(-amount))
		g[to].Add(int64(amount))
	}
	return committed
}

func (g *ledger) verify(c *client) {
	var want []string
	for id := range g {
		want = append(want, fmt.Sprintf("%d|%d", id, opening+g[id].Load()))
	}
	c.race.sameRows("final balances", c.do("select id, balance from account order by id"), want)
}

var allMoney = fmt.Sprintf("%d|%d", accounts, accounts*opening)

func bank(l *load) {
	var g ledger
	scanner, indexer, slow := l.connect(""), l.connect(""), l.connect("")
	g.open(scanner)
	scanner.do("create index on account (balance)")
	indexer.do("set enable_seqscan = off")
	stopScans := l.repeat(func() {
		scanner.expect("select count(*), sum(balance) from account", allMoney)
		indexer.expect("select count(*), sum(balance) from account where balance > -100000000", allMoney)
	})
	stopSnapshots := l.repeat(func() {
		slow.do("begin isolation level repeatable read")
		for _, row := range slow.do("select id, balance, memo from account") {
			id, _, _ := strings.Cut(row, "|")
			time.Sleep(2 * time.Millisecond)
			slow.expect("select id, balance, memo from account where id = "+id, row)
		}
		slow.expect("select count(*), sum(balance) from account", allMoney)
		slow.do("commit")
	})
	l.swarm(func(_ int, c *client, r *rand.Rand) bool { return g.transfer(l, c, r) })
	stopScans()
	stopSnapshots()
	g.verify(scanner)
}

// writeSkew: a keeper leaves only after seeing that another stays, so no pen is ever unattended.
func writeSkew(l *load) {
	l.connect("").do("create table keeper (id int primary key, pen int, present boolean)",
		"insert into keeper values (0, 0, true), (1, 0, true), (2, 1, true), (3, 1, true)")
	l.swarm(func(me int, c *client, r *rand.Rand) bool {
		var present int
		committed := l.transact(c, func(x *txn) bool {
			present = x.number("select count(*) from keeper where pen = %d and present", me/2)
			time.Sleep(time.Duration(r.IntN(1000)) * time.Microsecond)
			x.do("update keeper set present = %t where id = %d", present < 2, me)
			return true
		})
		if committed && present == 0 {
			l.Fatalf("both keepers of pen %d left", me/2)
		}
		return committed
	})
}

// phantomBooking: a slot is booked only after it was seen to be free, so none is booked twice.
func phantomBooking(l *load) {
	c := l.connect("")
	c.do("create table booking (slot int, client int)", "create index on booking (slot)")
	var next atomic.Int64
	l.swarm(func(me int, c *client, r *rand.Rand) bool {
		slot := next.Add(1) / clients
		return l.transact(c, func(x *txn) bool {
			x.do("set local enable_seqscan = %s", pick(r, "on", "off"))
			if x.number("select count(*) from booking where slot = %d", slot) == 0 {
				time.Sleep(time.Duration(r.IntN(1000)) * time.Microsecond)
				x.do("insert into booking values (%d, %d)", slot, me)
			}
			return true
		})
	})
	c.expect("select slot, count(*) from booking group by slot having count(*) > 1", "")
}

func upsert(l *load) {
	c := l.connect("")
	c.do("create table counter (id int primary key, hits int)")
	var next atomic.Int64
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		return l.transact(c, func(x *txn) bool {
			x.do("insert into counter values (%d, 1) on conflict (id) do update set hits = counter.hits + 1", next.Add(1)/clients)
			return r.IntN(4) > 0
		})
	})
	c.expect("select count(*) - count(distinct id), sum(hits) from counter", fmt.Sprintf("0|%d", l.commits.Load()))
}

// jobQueue: every job is done exactly once, although some takers give up.
func jobQueue(l *load) {
	c, jobs := l.connect(""), clients**commitsEach
	c.do("create table job (id int primary key)", "create table done (id int)")
	c.dof("insert into job select * from generate_series(1, %d)", jobs)
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		return l.transact(c, func(x *txn) bool {
			for _, id := range x.do("select id from job order by id limit 1 for update skip locked") {
				x.do("insert into done values (%s)", id)
				x.do("delete from job where id = %s", id)
				return r.IntN(5) > 0
			}
			return false
		})
	})
	c.expect("select count(*), count(distinct id) from done", fmt.Sprintf("%d|%d", jobs, jobs))
	c.expect("select count(*) from job", "0")
}

func orphans(l *load) {
	const query = "select child.parent from child left join parent on parent.id = child.parent where parent.id is null"
	c := l.connect("")
	c.do("create table parent (id int primary key)", "create table child (parent int references parent)")
	stop := l.repeat(func() { c.expect(query, "") })
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		return l.transact(c, func(x *txn) bool {
			x.do(pick(r, "insert into parent values (%d)", "delete from parent where id = %d",
				"insert into child values (%d)", "delete from child where parent = %d"), r.IntN(2))
			time.Sleep(time.Duration(r.IntN(500)) * time.Microsecond)
			return r.IntN(8) > 0
		}, "23503", "23505", "40P01")
	})
	stop()
	c.expect(query, "")
}

// ddlUnderLoad changes a table's shape, and even its identity, under transfers and a reader.
func ddlUnderLoad(l *load) {
	var g ledger
	reader, designer, r := l.connect(""), l.connect(""), random(clients)
	g.open(reader)
	stopReader := l.repeat(func() { reader.expect("select count(*), sum(balance) from account", allMoney) })
	stopDesigner := l.repeat(func() {
		for _, change := range pick(r,
			[]string{"alter table account add column extra int default 7", "alter table account drop column extra"},
			[]string{"create index by_balance on account (balance)", "drop index by_balance"},
			[]string{"alter table account alter column balance type bigint", "alter table account alter column balance type int"},
			[]string{"alter table account add constraint sane check (id >= 0)", "alter table account drop constraint sane"},
			[]string{`lock table account; create table successor (id int primary key, balance int, memo text);
				insert into successor select id, balance, memo from account;
				drop table account; alter table successor rename to account`},
		) {
			if r.IntN(3) == 0 {
				designer.do("begin", change, "rollback")
			}
			designer.do("begin", change, "commit")
			time.Sleep(5 * time.Millisecond)
		}
	})
	l.swarm(func(_ int, c *client, r *rand.Rand) bool { return g.transfer(l, c, r) })
	stopDesigner()
	stopReader()
	g.verify(reader)
}

// indexesUnderLoad builds, rebuilds and drops indexes beside transfers that change their keys.
func indexesUnderLoad(l *load) {
	var g ledger
	designer, reader, r := l.connect(""), l.connect(""), random(clients)
	g.open(designer)
	reader.do("set enable_seqscan = off")
	stopReader := l.repeat(func() {
		reader.do("begin isolation level " + levelNames[l.level])
		for range 3 {
			reader.expect("select count(*), sum(balance) from account where balance > -100000000", allMoney)
			reader.expect("select count(*), sum(balance) from account where id >= 0", allMoney)
		}
		reader.do("commit")
	})
	stopDesigner := l.repeat(func() {
		designer.do(pick(r, "create unique index concurrently extra on account (balance, id)", "create index concurrently extra on account (balance)"),
			pick(r, "reindex table concurrently account", "vacuum account"), "drop index concurrently extra")
	})
	l.swarm(func(_ int, c *client, r *rand.Rand) bool { return g.transfer(l, c, r) })
	stopDesigner()
	stopReader()
	g.verify(reader)
}
