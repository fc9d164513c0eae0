package isolation

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
)

// excludedStays: inserters race for the same nights. No two stays overlap, none is lost, and nobody deadlocks.
func excludedStays(l *load) {
	c := l.connect("")
	c.do("create table stay (id serial, nights int4range, exclude using gist (nights with &&))",
		`create function book(first int, last int) returns int language plpgsql as $$
		 begin insert into stay (nights) values (int4range(first, last)); return 1;
		 exception when exclusion_violation then return 0; end $$`)
	var expected, front atomic.Int64
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		first, booked := int(front.Add(1))+r.IntN(4), 0
		committed := l.transact(c, func(x *txn) bool {
			if last := first + 1 + r.IntN(6); r.IntN(3) == 0 {
				booked = len(x.do("insert into stay (nights) values (int4range(%d, %d)) on conflict do nothing returning id", first, last))
			} else {
				booked = x.number("select book(%d, %d)", first, last)
			}
			return r.IntN(6) > 0
		})
		if committed {
			expected.Add(int64(booked))
		}
		return committed
	})
	c.expect("select count(*), count(*) filter (where nights && before) from (select nights, lag(nights) over (order by nights) as before from stay) s",
		fmt.Sprintf("%d|0", expected.Load()))
}
