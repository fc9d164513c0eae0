package main

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

// stores sends value in binary to a column of sqlType. It must read back as text, and in binary as itself.
func stores[V any](t *T, conn *pgx.Conn, sqlType string, value V, text string) {
	table := fmt.Sprint("stored_", time.Now().UnixNano())
	t.Exec("CREATE TABLE " + table + " (v " + sqlType + ")")
	oid := Must(conn.Prepare(t, "", "INSERT INTO "+table+" VALUES ($1)")).ParamOIDs[0]
	encoded := Must(conn.TypeMap().Encode(oid, pgx.BinaryFormatCode, value, []byte{}))
	OK(conn.PgConn().ExecPrepared(t, "", [][]byte{encoded}, []int16{pgx.BinaryFormatCode}, nil).Read().Err)
	t.Want("SELECT v FROM "+table, text)
	Equal(one[V](t, conn, "SELECT v FROM "+table, pgx.QueryResultFormats{pgx.BinaryFormatCode}), value)
}

func pgxTypeSteps(p *Plan) {
	binary := func(name string, run func(*T, *pgx.Conn)) {
		p.Step("binary "+name, func(t *T) { run(t, t.Connect()) })
	}
	id := [16]byte{0: 0xa0, 7: 0x42, 15: 0x01}
	const idText = "a0000000-0000-0042-0000-000000000001"
	instant := time.Date(1999, 12, 31, 23, 59, 59, 123456000, time.UTC)

	binary("bool and integers", func(t *T, c *pgx.Conn) {
		stores(t, c, "bool", true, "t")
		stores(t, c, "int2", int16(math.MinInt16), "-32768")
		stores(t, c, "int4", int32(math.MaxInt32), "2147483647")
		stores(t, c, "int8", int64(math.MinInt64), "-9223372036854775808")
		stores(t, c, "int8", pgtype.Int8{}, "NULL")
	})
	binary("floats", func(t *T, c *pgx.Conn) {
		stores(t, c, "float4", float32(0.1), "0.1")
		stores(t, c, "float8", 1e15, "1e+15")
		stores(t, c, "float8", 1.0/3, "0.3333333333333333")
		stores(t, c, "float8", math.Inf(-1), "-Infinity")
	})
	binary("numeric", func(t *T, c *pgx.Conn) {
		huge, _ := new(big.Int).SetString("-123456789012345678901234567890123456789012345", 10)
		stores(t, c, "numeric", pgtype.Numeric{Int: huge, Exp: -5, Valid: true}, "-1234567890123456789012345678901234567890.12345")
		stores(t, c, "numeric", pgtype.Numeric{Int: big.NewInt(7), Exp: -9, Valid: true}, "0.000000007")
		stores(t, c, "numeric(12,2)", 10000.5, "10000.50")
		stores(t, c, "numeric", pgtype.Numeric{NaN: true, Valid: true}, "NaN")
	})
	binary("text and bytea", func(t *T, c *pgx.Conn) {
		stores(t, c, "text", "", "")
		stores(t, c, "varchar(4)", "kälb", "kälb")
		stores(t, c, "char(3)", "a  ", "a  ")
		stores(t, c, "bytea", []byte{0, '\\', 0xfe}, `\x005cfe`)
	})
	binary("dates and times", func(t *T, c *pgx.Conn) {
		stores(t, c, "date", time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC), "1969-07-20")
		stores(t, c, "time", pgtype.Time{Microseconds: 3723000004, Valid: true}, "01:02:03.000004")
		stores(t, c, "timestamp", instant, "1999-12-31 23:59:59.123456")
		stores(t, c, "timestamptz", instant.Local(), "1999-12-31 23:59:59.123456+00")
		stores(t, c, "timestamptz", time.Time{}.Local(), "0001-01-01 00:00:00+00")
		stores(t, c, "timestamptz", pgtype.Timestamptz{InfinityModifier: pgtype.Infinity, Valid: true}, "infinity")
	})
	binary("interval", func(t *T, c *pgx.Conn) {
		stores(t, c, "interval", 36*time.Hour+time.Millisecond, "36:00:00.001")
		stores(t, c, "interval", pgtype.Interval{Months: 14, Days: -3, Microseconds: 1e6, Valid: true}, "1 year 2 mons -3 days +00:00:01")
	})
	binary("uuid", func(t *T, c *pgx.Conn) { stores(t, c, "uuid", id, idText) })
	binary("json and jsonb", func(t *T, c *pgx.Conn) {
		document := map[string]any{"long": []any{1.5, nil, "é"}, "z": true}
		stores(t, c, "json", document, `{"long":[1.5,null,"é"],"z":true}`)
		stores(t, c, "jsonb", document, `{"z": true, "long": [1.5, null, "é"]}`)
	})
	binary("inet and cidr", func(t *T, c *pgx.Conn) {
		stores(t, c, "inet", netip.MustParseAddr("192.0.2.7"), "192.0.2.7")
		stores(t, c, "cidr", netip.MustParsePrefix("2001:db8::/32"), "2001:db8::/32")
	})
	binary("arrays", func(t *T, c *pgx.Conn) {
		stores(t, c, "int8[]", []int64{}, "{}")
		stores(t, c, "int4[]", [][]int32{{1, 2}, {3, 4}}, "{{1,2},{3,4}}")
		stores(t, c, "text[]", []*string{new("a b"), nil, new("NULL"), new(`"`), new("")}, `{"a b",NULL,"NULL","\"",""}`)
		stores(t, c, "uuid[]", [][16]byte{id}, "{"+idText+"}")
		stores(t, c, "timestamp[]", []time.Time{instant}, `{"1999-12-31 23:59:59.123456"}`)
	})
	binary("ranges", func(t *T, c *pgx.Conn) {
		stores(t, c, "int4range", pgtype.Range[int32]{Lower: 1, Upper: 5, LowerType: pgtype.Inclusive, UpperType: pgtype.Exclusive, Valid: true}, "[1,5)")
		stores(t, c, "tsrange", pgtype.Range[time.Time]{Lower: instant, LowerType: pgtype.Exclusive, UpperType: pgtype.Unbounded, Valid: true}, `("1999-12-31 23:59:59.123456",)`)
	})
	binary("anonymous record", func(t *T, c *pgx.Conn) {
		Equal(one[any](t, c, "SELECT ROW(1, 'a'::text, NULL::bool)"), any([]any{int32(1), "a", nil}))
	})
	binary("enum through LoadType", func(t *T, c *pgx.Conn) {
		t.Exec("CREATE TYPE mood AS ENUM ('calm', 'wild')")
		for _, name := range []string{"mood", "_mood"} {
			c.TypeMap().RegisterType(Must(c.LoadType(t, name)))
		}
		stores(t, c, "mood", "wild", "wild")
		stores(t, c, "mood[]", []string{"wild", "calm"}, "{wild,calm}")
	})
	binary("composite through LoadTypes", func(t *T, c *pgx.Conn) {
		t.Exec("CREATE TYPE ration AS (feed text, grams int)")
		c.TypeMap().RegisterTypes(Must(c.LoadTypes(t, []string{"ration", "_ration"})))
		type ration struct {
			Feed  string
			Grams int32
		}
		stores(t, c, "ration[]", []ration{{"oat mash", 250}}, `{"(\"oat mash\",250)"}`)
	})
}
