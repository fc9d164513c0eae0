package random

import "fmt"

// windowQuery has results that do not depend on the order of peers.
func (g *generator) windowQuery(own []string, a, b, n, s, rest string) string {
	partition := g.one("", "partition by "+g.integer(own), "partition by "+g.column(own, "n", "s"))
	direction := g.one("", " desc") + g.one("", " nulls first", " nulls last")
	if g.IntN(3) == 0 {
		// Rows that tie on every value can trade places unseen.
		order := fmt.Sprintf("order by %s%s, (%s) + 0, %s, %s", a, direction, b, n, s)
		value := g.one("lag("+b+")", "lead("+b+", 3, 0)", "lag("+b+", ("+a+")::int % 4 - 1)", "first_value("+b+")", "last_value("+b+")", "nth_value("+b+", 3)")
		partition = g.one("", "partition by "+s)
		return fmt.Sprintf("select %s over w as a, %s over w as b, sum(%s) over w as n, %s as s%s window w as (%s %s %s)",
			value, g.one("row_number()", "ntile(7)"), n, s, rest, partition, order, g.frame("rows", g.one("", " exclude current row")))
	}
	order := "order by " + g.one(a, n) + direction
	frame := g.frame(g.one("range", "groups"), g.one("", "", " exclude current row", " exclude group", " exclude ties"))
	number := g.one("rank()", "dense_rank()", "count(*)", "sum("+b+")", "min("+b+")", "count("+s+") filter (where "+g.condition(own, 0)+")")
	return fmt.Sprintf("select %s as a, (%s over f)::bigint as b, %s(%s) over f as n, max(%s) over %s as s%s window w as (%s), f as (w %s %s)",
		a, number, g.one("sum", "avg", "max"), n, s, g.one("w", "f", "()"), rest, partition, order, frame)
}

func (g *generator) frame(unit, exclusion string) string {
	offset := func() string { return g.one("0", "1", "2", "5", "40", "300") }
	bounds := []string{"unbounded preceding", offset() + " preceding", "current row", offset() + " following"}
	start := g.IntN(len(bounds))
	ends := []string{offset() + " preceding", "current row", offset() + " following", "unbounded following"}
	return fmt.Sprintf("%s between %s and %s%s", unit, bounds[start], g.one(ends[max(start-1, 0):]...), exclusion)
}

func (g *generator) groupingSetsQuery(a, b, n, s, rest string) string {
	sets := g.one("rollup (1, 4)", "cube (1, 4)", "1, rollup (4)", "grouping sets ((), 1, 4, ())", "grouping sets ((1, 4), 4)")
	number := g.one("count(*)", "count(distinct "+b+")", "min("+b+")", "grouping("+s+", "+a+")")
	return fmt.Sprintf("select %s as a, %s as b, sum(%s) as n, %s as s%s group by %s", a, number, n, s, rest, sets)
}
