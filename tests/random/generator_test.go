package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Every table and subquery has the columns a and b (integers), n (numeric) and s (text), with NULLs
// and repeats in each. The large table has several blocks, so that workers really share it.
const schema = `
create table large (id int primary key, a int, b bigint, n numeric(5,1), s text);
create table small (id int primary key, a int, b bigint, n numeric, s varchar(20));
create table tiny (id int primary key, a smallint, b int, n numeric(5,2), s text);
insert into large select g, nullif(g * 7 % 1500, 3), nullif(g % 23, 5), nullif(g % 41, 7) / 2.0, nullif(repeat('x', g % 11), 'x') from generate_series(1, 4500) g;
insert into small select g, nullif(g * 3 % 29, 6), nullif(g % 7, 2), nullif(g % 9, 4), nullif(repeat('x', g % 13), 'xx') from generate_series(1, 40) g;
insert into tiny select g, nullif(g % 4, 3), nullif(g * 2, 4), nullif(g, 1) * 1.5, nullif(repeat('x', g * 2), 'xxxxxx') from generate_series(1, 5) g;
create index on large (a);
create index on large (b desc, a);
create index on large (s);
create index on small (a, b);
create index on small (n);
update large set b = b + 1, a = a + 1 where id % 97 = 0;
delete from large where id % 89 = 0;`

type generator struct {
	*rand.Rand
	aliases int
	// large is set while the large table may still be used. Once is enough, and keeps queries quick.
	large bool
}

func (g *generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("t", g.aliases)
}

func (g *generator) column(scope []string, names ...string) string {
	// Prefer the relations that came last, which are the innermost.
	return scope[max(g.IntN(len(scope)), g.IntN(len(scope)))] + "." + g.one(names...)
}

func (g *generator) integer(scope []string) string {
	column := g.column(scope, "a", "a", "b")
	switch g.IntN(12) {
	case 0:
		return fmt.Sprint("coalesce(", column, ", 1)")
	case 1:
		return fmt.Sprint(column, " % 5")
	case 2:
		return fmt.Sprint(column, " + ", g.column(scope, "b"))
	}
	return column
}

func (g *generator) comparison() string { return g.one("=", "=", "<", "<=", ">", ">=", "<>") }

func (g *generator) condition(scope []string, depth int) string {
	x := g.integer(scope)
	switch g.IntN(8 + 8*min(depth, 1)) {
	case 0, 1:
		return fmt.Sprint(x, " ", g.comparison(), " ", g.IntN(12))
	case 2:
		return fmt.Sprint(x, " ", g.one(g.comparison(), "is distinct from"), " ", g.integer(scope))
	case 3:
		return fmt.Sprint(g.column(scope, "a", "b", "n", "s"), g.one(" is null", " is not null"))
	case 4:
		return fmt.Sprint(x, g.one(" in (", " not in ("), g.IntN(9), ", ", g.IntN(9), g.one(")", ")", ", null)"))
	case 5:
		return fmt.Sprint(g.column(scope, "n"), " ", g.comparison(), " ", g.one("3", "4.5", g.column(scope, "n")))
	case 6:
		return fmt.Sprint(g.column(scope, "s"), " ", g.comparison(), " ", g.one("'xxxx'", "'xxxxxxxx'", g.column(scope, "s")))
	case 7:
		return fmt.Sprint(x, " between ", g.IntN(5), " and ", g.IntN(30))
	case 8, 9, 10:
		return fmt.Sprint(g.one("(", "(", "not ("), g.condition(scope, depth-1), g.one(" and ", " or "), g.condition(scope, depth-1), ")")
	}
	return g.subqueryCondition(scope, x, depth-1)
}

func (g *generator) subqueryCondition(outer []string, x string, depth int) string {
	large := g.large
	g.large = false
	from, own := g.from(nil, depth)
	g.large = large
	where := g.condition(own, depth)
	if g.IntN(4) > 0 {
		where += " and " + g.one(g.link(outer, own), g.link(outer, own), g.condition(slices.Concat(own, outer), depth))
	}
	rest := " from " + from + " where " + where + ")"
	switch g.IntN(3) {
	case 0:
		return g.one("exists", "not exists") + " (select" + rest
	case 1:
		return x + g.one(" in", " in", " not in", " < any", " >= all") + " (select " + g.integer(own) + rest
	}
	return fmt.Sprint(x, " ", g.comparison(), " (select ", g.one("count", "max", "sum"), "(", g.integer(own), ")", g.one("", " - 1"), rest)
}

func (g *generator) link(left, right []string) string {
	if g.IntN(5) == 0 {
		name := g.one("n", "s")
		return g.column(left, name) + " = " + g.column(right, name)
	}
	return g.integer(left) + " = " + g.integer(right)
}

// from returns a FROM item, which may read the relations to its left, and the aliases in it.
func (g *generator) from(left []string, depth int) (sql string, scope []string) {
	switch alias, kind := g.alias(), g.IntN(2+4*min(depth, 1)); {
	case kind < 2:
		table := g.one("small", "tiny")
		if g.large && g.IntN(2) == 0 {
			table, g.large = "large", false
		}
		return table + " " + alias, []string{alias}
	case kind == 2 && len(left) > 0:
		return "lateral (" + g.query(left, depth-1) + ") " + alias, []string{alias}
	case kind == 2:
		return "(" + g.query(nil, depth-1) + ") " + alias, []string{alias}
	}
	kind := g.one("inner", "inner", "left", "left", "right", "full")
	first, scope := g.from(nil, depth-1)
	var lateral []string
	if (kind == "inner" || kind == "left") && g.IntN(3) == 0 {
		lateral, g.large = scope, false
	}
	second, more := g.from(lateral, depth-1)
	on := g.link(scope, more)
	if scope = slices.Concat(scope, more); g.IntN(2) == 0 {
		on += " and " + g.condition(scope, g.IntN(depth))
	}
	return fmt.Sprintf("(%s %s join %s on %s)", first, kind, second, on), scope
}

func (g *generator) query(outer []string, depth int) string {
	if depth > 0 && g.IntN(8) == 0 {
		return fmt.Sprintf("(%s) %s%s (%s)", g.query(outer, depth-1), g.one("union", "intersect", "except"), g.one("", " all"), g.query(outer, depth-1))
	}
	from, own := g.from(nil, depth)
	scope := slices.Concat(outer, own)
	var conditions []string
	for range g.IntN(3) {
		conditions = append(conditions, g.condition(scope, depth))
	}
	if len(outer) > 0 {
		conditions = append(conditions, g.link(outer, own))
	}
	rest := " from " + from + " where " + strings.Join(append(conditions, "true"), " and ")
	a, b, n, s := g.integer(own), g.one(g.integer(own), g.integer(own), "2"), g.column(own, "n"), g.column(own, "s")
	columns := fmt.Sprintf("%s as a, %s as b, %s as n, %s as s", a, b, n, s)
	switch g.IntN(11) {
	case 0:
		return fmt.Sprintf("select %s as a, count(%s%s) as b, sum(%s) as n, max(%s) as s%s group by 1", a, g.one("", "distinct "), b, n, s, rest)
	case 1:
		return fmt.Sprintf("select min(%s) as a, count(*) as b, max(%s) as n, min(%s) as s%s", a, n, s, rest)
	case 2:
		return "select distinct " + columns + rest
	case 3:
		return fmt.Sprintf("select %s%s order by 1%s, 2, 3, 4 limit %d offset %d", columns, rest, g.one("", " desc"), g.IntN(20), g.IntN(3))
	case 4:
		return "select distinct on (1) " + columns + rest + " order by 1, 2 desc, 3, 4"
	case 5, 6:
		return g.windowQuery(own, a, b, n, s, rest)
	case 7:
		return g.groupingSetsQuery(a, b, n, s, rest)
	}
	return "select " + columns + rest
}
