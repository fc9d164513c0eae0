package types

import (
	"encoding/hex"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestBinaryForms(t *testing.T) {
	for _, c := range []struct {
		typ          *Type
		text, binary string // as PostgreSQL's send functions give it
	}{
		{Bool, "t", "01"},
		{Int2, "-2", "fffe"},
		{Int4, "-2147483648", "80000000"},
		{Int8, "258", "0000000000000102"},
		{Oid, "4294967295", "ffffffff"},
		{Float4, "1.5", "3fc00000"},
		{Float8, "NaN", "7ff8000000000000"},
		{Numeric, "0.00", "0000000000000002"},
		{Numeric, "-12345.678", "0003000140000003000109291a7c"},
		{Numeric, "0.00001", "0001fffe0000000503e8"},
		{Numeric, "100000000", "00010002000000000001"},
		{Numeric, "Infinity", "00000000d0000020"},
		{Char, "", "00"},
		{Name, "é", "c3a9"},
		{Bytea, `\x00ff`, "00ff"},
	} {
		sent := AppendBinary(nil, testStyle, c.typ, vectorOf(c.typ.Kind, mustParse(t, c.typ, c.text)), 0)
		if got := hex.EncodeToString(sent); got != c.binary {
			t.Errorf("%s %s is sent as %s, want %s", c.typ, c.text, got, c.binary)
		}
		v, err := c.typ.IO.Receive(testStyle, string(sent), NoTypmod)
		if err != nil || string(c.typ.IO.Format(testStyle, nil, v)) != c.text {
			t.Errorf("%s %s is received as %+v, %v", c.typ, c.text, v, err)
		}
	}
}

func TestValidateText(t *testing.T) {
	for text, bad := range map[string]string{"a\x00": "0x00", "\uFFFD\xff": "0xff", "é\xe2\x28\xa1z": "0xe2 0x28 0xa1", "\xf0\x9f": "0xf0 0x9f", "\xc3(": "0xc3 0x28"} {
		if err := ValidateText(text); err == nil || pgerr.From(err).Message != `invalid byte sequence for encoding "UTF8": `+bad {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestTypmods(t *testing.T) {
	for _, c := range []struct {
		typ    *Type
		mods   []int32
		typmod int32
		name   string
	}{
		{Numeric, []int32{15, 2}, 983046, "numeric(15,2)"},
		{Numeric, []int32{3, -2}, 198658, "numeric(3,-2)"},
		{Varchar.Array, []int32{5}, 9, "character varying(5)[]"},
		{Bpchar, nil, -1, "bpchar"},
		{Timestamptz, []int32{3}, 3, "timestamp(3) with time zone"},
		{Interval, []int32{7176, 2}, 470286338, "interval day to second(2)"},
	} {
		typmod, err := EncodeTypmod(c.typ, c.mods)
		if name := FormatType(c.typ, typmod); err != nil || typmod != c.typmod || name != c.name {
			t.Errorf("%s: got %d, %s, %v", c.name, typmod, name, err)
		}
	}
}

func TestParseColumnReadsNumericsAsParseDoes(t *testing.T) {
	for _, bounds := range [][2]int32{{5, 2}, {18, 0}, {18, 18}, {2, 3}, {3, -1}} {
		typmod := bounds[0]<<16 | bounds[1]&0x7ff + typmodOffset
		for _, text := range []string{"0", "-0", "7.", ".5", "-.5", "1.5", "-999.99", "999.995", "1000", "0001.5", "1.2.3", "-", "", "--1", "1e2", "999999999999999999", "18446744073709551617"} {
			var out Vector
			want, refusal := Numeric.IO.Parse(testStyle, text, typmod)
			_, err := ParseColumn(testStyle, Numeric, typmod, []string{text}, nil, &out)
			if (err == nil) != (refusal == nil) || err == nil && out.Get(0) != want {
				t.Errorf("%q as numeric%v: got error %v, want %v, or another value", text, bounds, err, refusal)
			}
		}
	}
}

func TestParseColumn(t *testing.T) {
	const numeric52 = 5<<16 | 2 + typmodOffset
	var out Vector
	if _, err := ParseColumn(testStyle, Numeric, numeric52, []string{"1.005", "junk", "NaN", "-7"}, []bool{false, true, false, false}, &out); err != nil {
		t.Fatal(err)
	}
	if out.Kind != KindScaled || !out.IsNull(1) {
		t.Errorf("kind %d, NULLs %v", out.Kind, out.Nulls)
	}
	for row, want := range map[int32]string{0: "1.01", 2: "NaN", 3: "-7.00"} {
		if got := AppendText(nil, testStyle, Numeric, &out, row); string(got) != want {
			t.Errorf("row %d is %s, want %s", row, got, want)
		}
	}
	if row, err := ParseColumn(testStyle, Int2, NoTypmod, []string{"1", "32768"}, nil, &out); row != 1 || !pgerr.Is(err, pgerr.NumericValueOutOfRange) {
		t.Errorf("row %d: %v", row, err)
	}
}

// FuzzIO checks that whatever a type accepts, as text or as binary, it can write and read again.
func FuzzIO(f *testing.F) {
	for _, seed := range []string{"", "t", " -0x1F ", "1_000", "1e23", "-inf", `\x00 ff`, `a\\\001`, "\x00\x00\x00\x01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, typ := range []*Type{Bool, Int2, Int4, Int8, Oid, Float4, Float8, Numeric, Text, Bpchar, Name, Char, Bytea} {
			check := func(v Value, err error) {
				if err != nil {
					return
				}
				if text := string(typ.IO.Format(testStyle, nil, v)); CompareValues(typ, mustParse(t, typ, text), v) != 0 {
					t.Errorf("%s: %q is written as %q", typ, input, text)
				}
			}
			check(typ.IO.Receive(testStyle, input, NoTypmod))
			if ValidateText(input) == nil {
				check(typ.IO.Parse(testStyle, input, NoTypmod))
			}
		}
	})
}
