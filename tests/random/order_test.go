package random

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"
)

// orderedQuery sorts by all that it gives, starting with a column that an index or a join may have in order.
func (g *generator) orderedQuery() string {
	key, other := g.one("id", "a", "b", "s"), g.one("large", "small")
	from := g.one(
		"large x",
		fmt.Sprintf("large x %s join %s y on x.%s = y.%[3]s and y.id < 60 %s", g.one("inner", "left", "right", "full"), other, key, g.one("", "and x.n > y.n", "and x.b = y.b")),
		fmt.Sprintf("large x where %s exists (select from %s y where x.%s = y.%[3]s %s)", g.one("", "not"), other, key, g.one("", "and y.id < 99 and x.id > y.id * 50")),
		"(select id, a, b, s from large union all select id, a, b, s::text from small union all select id, a, b, s from large where n > 9) x",
		"large x, lateral (select y.id from small y where y.a = x.b order by y.id limit 2) y",
	)
	return fmt.Sprintf("select %s x.%s, x.id %% 5, x.a, x.b from %s order by 1 %s, 2, 3 desc, 4 %s",
		g.one("", "", "distinct"), key, from, g.one("", "desc", "nulls first"), g.one("", "limit 7", "limit 300 offset 40"))
}

func TestEveryPlanGivesTheSameOrder(t *testing.T) {
	reference, conns := connectAll(t)
	rows := func(conn *pgx.Conn, query string) (text string) {
		if err := conn.QueryRow(t.Context(), "select coalesce(md5(string_agg(q::text, ';')), '') from ("+query+") q", pgx.QueryExecModeSimpleProtocol).Scan(&text); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		return text
	}
	for i := range uint64(*queries / 2) {
		query := (&generator{Rand: rand.New(rand.NewPCG(*seed, i))}).orderedQuery()
		want := rows(reference, query)
		for v, conn := range conns {
			if rows(conn, query) != want {
				t.Errorf("query %d: %s; %s: the rows differ", i, variants[v], query)
				break
			}
		}
	}
}
