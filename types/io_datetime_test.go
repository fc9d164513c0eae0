package types

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

func TestDatetimeBinaryFormsAgreeWithPgx(t *testing.T) {
	style, driver := &Style{Zone: time.FixedZone("east", 2*3600)}, pgtype.NewMap()
	instant := time.Date(1969, 7, 20, 20, 17, 40, 250_000_000, time.UTC)
	for _, c := range []struct {
		typ   *Type
		value any
		text  string
	}{
		{Date, instant, "1969-07-20"},
		{Date, pgtype.Date{InfinityModifier: pgtype.NegativeInfinity, Valid: true}, "-infinity"},
		{Time, pgtype.Time{Microseconds: 3_600_000_001, Valid: true}, "01:00:00.000001"},
		{Timestamp, instant, "1969-07-20 20:17:40.25"},
		{Timestamptz, instant, "1969-07-20 22:17:40.25+02"},
		{Timestamptz, pgtype.Timestamptz{InfinityModifier: pgtype.Infinity, Valid: true}, "infinity"},
		{Interval, pgtype.Interval{Months: 14, Days: -3, Microseconds: 5_000_000, Valid: true}, "1 year 2 mons -3 days +00:00:05"},
	} {
		wire, err := driver.Encode(uint32(c.typ.OID), pgtype.BinaryFormatCode, c.value, nil)
		if err != nil {
			t.Fatal(err)
		}
		v, err := c.typ.IO.Receive(style, string(wire), NoTypmod)
		if err != nil {
			t.Fatal(err)
		}
		if text, sent := c.typ.IO.Format(style, nil, v), c.typ.IO.Send(nil, v); string(text) != c.text || string(sent) != string(wire) {
			t.Errorf("%s %q (%x) came back as %q (%x)", c.typ, c.text, wire, text, sent)
		}
	}
}
