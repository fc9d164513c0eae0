package isolation

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
)

// upsertRuns: batches of upserts in key order, beside deletes, lose no count and never fail. Each row
// has two unique keys and large values, and moves with every update.
func upsertRuns(l *load) {
	c := l.connect("")
	c.do("create table gauge (id int, alias int unique, hits int, memo text, primary key (id))", "create index on gauge (hits)",
		"alter table gauge alter memo set storage external")
	var expected, front atomic.Int64
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		first, change := int(front.Add(1))+r.IntN(8), 0
		rows := fmt.Sprintf("insert into gauge select i, -i, 1, repeat('x', 3000) from generate_series(%d, %d) i", first, first+r.IntN(20))
		committed := l.transact(c, func(x *txn) bool {
			switch r.IntN(4) {
			case 0:
				change = -x.number("with gone as (delete from gauge where id = %d returning hits) select coalesce(sum(hits), 0) from gone", first)
			case 1:
				change = len(x.do("%s on conflict do nothing returning id", rows))
			default:
				change = len(x.do("%s on conflict (id) do update set hits = gauge.hits + 1, memo = excluded.memo returning id", rows))
			}
			return r.IntN(6) > 0
		})
		if committed {
			expected.Add(int64(change))
		}
		return committed
	})
	c.expect("select count(*) - count(distinct id), sum(hits), min(length(memo)) from gauge", fmt.Sprintf("0|%d|3000", expected.Load()))
}
