package binder_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

type resolver struct{ snapshot *catalog.Snapshot }

func (r *resolver) Snapshot() *catalog.Snapshot { return r.snapshot }

func (r *resolver) Relation(name *pg.RangeVar, _ storage.LockMode) (*catalog.Relation, error) {
	return r.snapshot.FindRelation([]string{"public"}, name.Schemaname, name.Relname), nil
}

const (
	tableOID  = catalog.FirstUserOID
	viewOID   = tableOID + 1
	varchar5  = 5 + 4
	sixDigits = (6<<16 | 2) + 4
)

func column(name string, t *types.Type, typmod int32) catalog.Column {
	return catalog.Column{Name: name, Type: t, Typmod: typmod}
}

func view(oid types.OID, name, sql string) *catalog.Relation {
	return &catalog.Relation{
		OID: oid, Schema: catalog.PublicSchemaOID, Name: name, Kind: catalog.KindView, Query: sql,
		Columns: []catalog.Column{column("n", types.Int4, -1)},
	}
}

// newContext has the table t and the view v, besides the given relations.
func newContext(relations ...*catalog.Relation) *binder.Context {
	table := &catalog.Relation{OID: tableOID, Schema: catalog.PublicSchemaOID, Name: "t", Kind: catalog.KindTable, Columns: []catalog.Column{
		column("i", types.Int4, -1), column("b", types.Int8, -1), column("s", types.Varchar, varchar5),
		column("n", types.Numeric, sixDigits), column("d", types.Date, -1), column("f", types.Float8, -1),
	}}
	return &binder.Context{
		Catalog:  &resolver{catalog.Builtin(append(relations, table, view(viewOID, "v", "SELECT i FROM public.t"))...)},
		Registry: expr.NewRegistry(builtin.Families()...),
		Style:    &types.Style{Zone: time.UTC},
	}
}

func bind(c *binder.Context, sql string) (*query.Statement, error) {
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	return binder.Bind(c, parsed[0].Node)
}

func mustBind(t *testing.T, c *binder.Context, sql string) *query.Statement {
	t.Helper()
	stmt, err := bind(c, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return stmt
}

func TestParameterTypes(t *testing.T) {
	c := newContext()
	c.InferParams = true
	for sql, want := range map[string]string{
		"SELECT $1": "[text]",
		"SELECT * FROM t WHERE b = $1 AND s = $2 LIMIT $3":    "[bigint text bigint]",
		"SELECT i = ANY ($1), n IN ($2, $3) FROM t":           "[integer[] numeric numeric]",
		"SELECT $1 BETWEEN d AND d + 1 FROM t":                "[date]",
		"SELECT $1 UNION SELECT 1.5":                          "[numeric]",
		"SELECT $1 IN (SELECT b FROM t)":                      "[bigint]",
		"SELECT (i, d) > ($1, $2) FROM t":                     "[integer date]",
		"INSERT INTO t (s, n) VALUES ($1, $2), ($3, DEFAULT)": "[character varying numeric character varying]",
		"INSERT INTO t (d) SELECT $1":                         "[date]",
		"UPDATE t SET f = $1 WHERE i = $2":                    "[double precision integer]",
		"SELECT $2::int":                                      "42P18",
		"SELECT $1 IS NULL":                                   "42P18",
		"SELECT $1 IS NULL OR i = $1 FROM t":                  "42P08",
		"SELECT $1, $1 + 1":                                   "42P08",
		"SELECT $1 + $2":                                      "42725",
		"SELECT $0":                                           "42P02",
	} {
		var got string
		if stmt, err := bind(c, sql); err != nil {
			got = string(pgerr.From(err).Code)
		} else {
			got = fmt.Sprint(stmt.Params)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestResultColumns(t *testing.T) {
	stmt := mustBind(t, newContext(), `SELECT x.s, s::varchar, coalesce(x.n, x.n), coalesce(x.n, 1), (SELECT s), v.n FROM (SELECT * FROM t) x, v`)
	want := []query.ResultColumn{
		{Typed: expr.Typed{Typ: types.Varchar, Mod: varchar5}, Name: "s", Table: tableOID, Attnum: 3},
		{Typed: expr.Of(types.Varchar), Name: "s"},
		{Typed: expr.Typed{Typ: types.Numeric, Mod: sixDigits}, Name: "coalesce"},
		{Typed: expr.Of(types.Numeric), Name: "coalesce"},
		{Typed: expr.Typed{Typ: types.Varchar, Mod: varchar5}, Name: "s"},
		{Typed: expr.Of(types.Int4), Name: "n", Table: viewOID, Attnum: 1},
	}
	for i, got := range stmt.Result {
		if got != want[i] {
			t.Errorf("column %d: got %+v, want %+v", i+1, got, want[i])
		}
	}
}

func TestErrorPositions(t *testing.T) {
	c := newContext()
	for _, marked := range []string{
		"SELECT i, ^j FROM t",
		"SELECT i FROM t WHERE ^i + 1",
		"SELECT i ^+ true FROM t",
		"SELECT i + ^'x' FROM t",
		"SELECT d^::int FROM t",
		"SELECT b + ^i FROM t GROUP BY b",
		"SELECT max(1 + ^min(i)) FROM t",
		"SELECT 1 UNION SELECT ^true",
		"INSERT INTO t (d) VALUES (^1)",
		"INSERT INTO t (d) SELECT ^i FROM t",
	} {
		_, err := bind(c, strings.Replace(marked, "^", "", 1))
		if err == nil || pgerr.From(err).Position != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %#v", marked, err)
		}
	}
}

func TestLift(t *testing.T) {
	c := newContext()
	c.Lift = true
	for sql, want := range map[string]string{
		"SELECT 1 FROM t WHERE b = -2 AND 'x' <> s ORDER BY 1 LIMIT 3":    "-2 bigint; 'x' text; ",
		"SELECT i FROM t WHERE d BETWEEN '2020-01-01' AND 'today'":        "'2020-01-01' date; ",
		"SELECT i FROM t WHERE i < 1.5 AND f = 2":                         "1.5 numeric; 2 integer; ",
		"SELECT i FROM t WHERE i = 1 OR i + 2 = 3":                        "",
		"SELECT (SELECT i FROM t WHERE i = 1) BETWEEN 2 AND 3":            "",
		"INSERT INTO t (i, s, n) VALUES (1.5, 'a', 2) , (NULL, 007, 1+1)": "1.5 numeric; 'a' character varying(5); 2 numeric(6,2); 007 integer; ",
		"UPDATE t SET b = 4 , i = i + 5 WHERE i = 6":                      "6 integer; 4 bigint; 5 integer; ",
	} {
		var got string
		for _, literal := range mustBind(t, c, sql).Literals {
			text := strings.TrimRight(strings.Fields(sql[literal.Location:])[0], ",)")
			got += text + " " + types.FormatType(literal.Typ, literal.Mod) + "; "
		}
		if got != want {
			t.Errorf("%s: lifted %q, want %q", sql, got, want)
		}
	}
	if !mustBind(t, c, "INSERT INTO t (d) VALUES ('Today')").Transient || mustBind(t, c, "SELECT 'now', date '2020-01-01'").Transient {
		t.Error("only a date or time that reads the clock makes a statement transient")
	}
}

func TestRefusalsNameTheFeature(t *testing.T) {
	c := newContext()
	for sql, feature := range map[string]string{
		"SELECT cmin FROM t":   "cmin",
		"SELECT NULL::polygon": "polygon",
	} {
		if _, err := bind(c, sql); !pgerr.Is(err, pgerr.FeatureNotSupported) || !strings.Contains(err.Error(), feature) {
			t.Errorf("%s: got %v, want 0A000 naming %s", sql, err, feature)
		}
	}
}

func TestLimits(t *testing.T) {
	// Each of wide0 and deep0 reads the next, twice or once, down to v.
	var views []*catalog.Relation
	chain := func(name, format string, length int) {
		for i := range length {
			next := fmt.Sprint(name, i+1)
			if i == length-1 {
				next = "v"
			}
			views = append(views, view(viewOID+1+types.OID(len(views)), fmt.Sprint(name, i), fmt.Sprintf(format, next)))
		}
	}
	chain("wide", "SELECT x.n FROM %[1]s x, %[1]s y", 40)
	chain("deep", "SELECT n FROM %s", 2100)
	c, ctes := newContext(views...), "WITH c0 AS (SELECT 1)"
	for i := range 2100 {
		ctes += fmt.Sprintf(", c%d AS (TABLE c%d)", i+1, i)
	}
	for sql, want := range map[string]pgerr.Code{
		"SELECT " + strings.Repeat("(", 60) + "true" + strings.Repeat(" BETWEEN false AND true)", 60): pgerr.StatementTooComplex,
		"TABLE wide0":                            pgerr.StatementTooComplex,
		ctes + " SELECT":                         pgerr.StatementTooComplex,
		"TABLE deep0":                            pgerr.StatementTooComplex,
		"SELECT 1" + strings.Repeat(", 1", 1664): pgerr.TooManyColumns,
	} {
		if _, err := bind(c, sql); !pgerr.Is(err, want) {
			t.Errorf("%.40s: got %v, want %s", sql, err, want)
		}
	}
}

func TestCancellation(t *testing.T) {
	c, stop := newContext(), errors.New("stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stop)
	c.Context = ctx
	if _, err := bind(c, "SELECT 0 IN (1"+strings.Repeat(", 1", 2000)+")"); !errors.Is(err, stop) {
		t.Errorf("got %v, want the cause of the cancellation", err)
	}
}

// The text of a query must bind to a query with the same result and the same text.
func TestPrintRoundTrip(t *testing.T) {
	c := newContext()
	for _, sql := range []string{
		"SELECT * FROM t a NATURAL FULL JOIN t b, v WHERE a.i BETWEEN 1 AND 2.5",
		"SELECT * FROM (t JOIN (v CROSS JOIN (SELECT 1, 1) z) USING (n)) j(x)",
		"SELECT 1, i + 1, (SELECT b), count(DISTINCT s) FROM t GROUP BY 1, 2, 3 ORDER BY 3, 1 DESC, sum(f)",
		"SELECT DISTINCT ON (i + 1) -b AS i FROM t ORDER BY t.i + 1, t.i NULLS FIRST OFFSET 1",
		"SELECT (SELECT max(t.i) + min(u.i) FROM t u), (array_agg(i ORDER BY d))[1] FROM t",
		"SELECT (i, b) < ALL (SELECT 1, 2), (i, b) = (SELECT 1, 2), s LIKE ANY (SELECT 'a'), ARRAY(TABLE v) FROM t",
		"WITH t(a) AS MATERIALIZED (SELECT 1, 2) SELECT * FROM t, t u, public.t w(z), LATERAL (SELECT t.a) l",
		"(SELECT i FROM t ORDER BY b LIMIT 1) UNION (VALUES (1.5) EXCEPT ALL SELECT NULL) INTERSECT TABLE v ORDER BY 1",
		"VALUES (1, 'a'), (2, NULL) ORDER BY -column1",
		"SELECT generate_series(1, g), * FROM ROWS FROM (generate_series(1, 2), abs(1)) WITH ORDINALITY r(g), coalesce(1) c",
		"SELECT FROM t GROUP BY ()",
	} {
		first := mustBind(t, c, sql)
		text := query.Print(c.Catalog.Snapshot(), first)
		second := mustBind(t, c, text)
		if again := query.Print(c.Catalog.Snapshot(), second); again != text || fmt.Sprint(second.Result) != fmt.Sprint(first.Result) {
			t.Errorf("%s\nprints as\n%s\nand then as\n%s", sql, text, again)
		}
	}
}

func TestRelationsStopAtViews(t *testing.T) {
	relations := query.Relations(mustBind(t, newContext(), "SELECT (SELECT n FROM v) FROM v"))
	if len(relations) != 1 || relations[0].OID != viewOID {
		t.Errorf("got %v, want only the view", relations)
	}
}

// Whatever parses must bind or be refused, and a query that binds must print as one that does.
func FuzzBind(f *testing.F) {
	f.Add("SELECT i + 1, count(*) FROM t JOIN v USING (n) WHERE (i, b) < (1, 2) GROUP BY 1 ORDER BY 2 LIMIT 3")
	f.Add("WITH w AS (VALUES (1, 'a')) SELECT (ARRAY[1])[1:], column1 IN (TABLE v) FROM w UNION SELECT NULL, true")
	f.Add("UPDATE t SET (i, s) = (DEFAULT, 'a') FROM generate_series(1, 2) g WHERE g BETWEEN i AND b RETURNING *")
	c := newContext()
	f.Fuzz(func(t *testing.T, sql string) {
		parsed, err := parser.Parse(sql)
		if err != nil || len(parsed) != 1 || strings.Contains(strings.ToLower(sql), "reg") { // no catalog names objects here
			return
		}
		if stmt, err := binder.Bind(c, parsed[0].Node); err == nil && parsed[0].Node.GetSelectStmt() != nil {
			mustBind(t, c, query.Print(c.Catalog.Snapshot(), stmt))
		}
	})
}
