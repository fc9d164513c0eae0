package types

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"testing"
)

var testStyle = &Style{ExtraFloatDigits: 1}

// ladders lists values of each type in ascending order. Those of one rung are equal.
var ladders = map[*Type][][]string{
	Bool:   {{"f"}, {"t"}},
	Int2:   {{"-32768"}, {"-120"}, {"-119"}, {"-1"}, {"0"}, {"118"}, {"119"}, {"255"}, {"256"}, {"32767"}},
	Int4:   {{"-2147483648"}, {"-65537"}, {"-65536"}, {"0"}, {"65535"}, {"65536"}, {"2147483647"}},
	Int8:   {{"-9223372036854775808"}, {"-4294967297"}, {"-257"}, {"-256"}, {"7"}, {"9223372036854775807"}},
	Oid:    {{"0"}, {"2147483648"}, {"4294967295", "-1"}},
	Float4: {{"-inf"}, {"-1.5"}, {"0", "-0"}, {"1e-45"}, {"inf"}, {"NaN"}},
	Float8: {{"-inf"}, {"-1e300"}, {"-5e-324"}, {"0", "-0"}, {"2"}, {"inf"}, {"NaN"}},
	Numeric: {
		{"-inf"}, {"-1e50"}, {"-10.01"}, {"-10", "-10.000"}, {"-0.001"}, {"0", "-0.00"}, {"1e-60"}, {"0.1"},
		{"1", "1.0", "1.000000000000000000000000000000000000000000000000"}, {"1.001"}, {"1.01"}, {"100"}, {"inf"}, {"NaN"},
	},
	Text:       {{""}, {"\x01"}, {"\x01\x01"}, {"\x02"}, {"A"}, {"a"}, {"a "}, {"ab"}, {"é"}},
	Bpchar:     {{"", "  "}, {"a", "a  "}, {"a\t"}, {"a b"}},
	Bytea:      {{`\x`}, {`\x00`}, {`\x0000`}, {`\x0001`}, {`\x01`}, {`\x0100`}, {`\x02`}, {`\xff`}, {`\xff00`}},
	Char:       {{""}, {"a"}, {`\377`}},
	Interval:   {{"-1 day"}, {"0"}, {"1 day", "24 hours"}, {"1 mon", "30 days"}},
	Int4.Array: {{"{}"}, {"{-1}"}, {"{0}"}, {"{0,0}"}, {"{0,NULL}"}, {"{1}"}},
}

func mustParse(t testing.TB, typ *Type, text string) Value {
	t.Helper()
	v, err := typ.IO.Parse(testStyle, text, NoTypmod)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func vectorOf(kind Kind, values ...Value) *Vector {
	v := new(Vector)
	v.Reset(kind, 0)
	for _, value := range values {
		v.AppendValue(value)
	}
	return v
}

type rankedValue struct {
	Value
	rank int
}

func ladder(t *testing.T, typ *Type) (values []rankedValue) {
	for rank, rung := range ladders[typ] {
		for _, text := range rung {
			values = append(values, rankedValue{mustParse(t, typ, text), rank})
		}
	}
	return values
}

func TestComparisonAndCanonicalFormAgree(t *testing.T) {
	for typ := range ladders {
		canonical := func(v Value) Value { return Canonical(typ, vectorOf(typ.Kind, v), All(1), new(Vector)).Get(0) }
		for _, a := range ladder(t, typ) {
			for _, b := range ladder(t, typ) {
				want := cmp.Compare(a.rank, b.rank)
				if got := CompareValues(typ, a.Value, b.Value); got != want {
					t.Errorf("%s: rungs %d and %d compare as %d", typ, a.rank, b.rank, got)
				}
				if same := canonical(a.Value) == canonical(b.Value); same != (want == 0) {
					t.Errorf("%s: rungs %d and %d have the same canonical form: %v", typ, a.rank, b.rank, same)
				}
			}
		}
	}
}

func TestKeys(t *testing.T) {
	for typ := range ladders {
		for _, order := range []Order{{}, {Descending: true}, {NullsFirst: true}, {Descending: true, NullsFirst: true}} {
			null := rankedValue{Null(), math.MaxInt}
			if order.NullsFirst != order.Descending {
				null.rank = -1
			}
			values := append(ladder(t, typ), null)
			for _, a := range values {
				key := AppendKey(nil, typ, vectorOf(typ.Kind, a.Value), 0, order)
				checkKeyReads(t, typ, order, key, a.Value)
				for _, b := range values {
					want := cmp.Compare(a.rank, b.rank)
					if order.Descending {
						want = -want
					}
					if got := bytes.Compare(key, AppendValueKey(nil, typ, b.Value, order)); got != want {
						t.Errorf("%s %+v: keys of rungs %d and %d compare as %d", typ, order, a.rank, b.rank, got)
					}
				}
			}
		}
	}
}

func checkKeyReads(t *testing.T, typ *Type, order Order, key []byte, want Value) {
	t.Helper()
	const next = "\x00\xffnext"
	key = append(bytes.Clone(key), next...)
	if rest := SkipKey(key, typ, order); string(rest) != next {
		t.Errorf("%s %+v: skipping %x leaves %x", typ, order, key, rest)
	}
	if KeyIsLossless(typ) {
		out := vectorOf(typ.Kind, Null())
		if rest := DecodeKey(key, typ, order, out, 0); string(rest) != next || out.Get(0) != want {
			t.Errorf("%s %+v: %x decodes to %+v, want %+v", typ, order, key, out.Get(0), want)
		}
	}
}

func TestKeysAndOutputDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 256)
	for typ, text := range map[*Type]string{Int4: "123456", Float8: "1.25", Numeric: "-901.50", Text: "calf", Bpchar: "a  ", Bool: "t"} {
		v := vectorOf(typ.Kind, mustParse(t, typ, text))
		allocations := testing.AllocsPerRun(10, func() {
			AppendBinary(AppendText(AppendKey(buf, typ, v, 0, Order{}), testStyle, typ, v, 0), testStyle, typ, v, 0)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", typ, allocations)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add(int64(-120), "\x00\x01a", true)
	f.Fuzz(func(t *testing.T, x int64, s string, descending bool) {
		order := Order{Descending: descending}
		for typ, v := range map[*Type]Value{Int8: IntValue(x), Bytea: StringValue(s), Numeric: mustParse(t, Numeric, strconv.FormatInt(x, 10)+"e-3")} {
			checkKeyReads(t, typ, order, AppendValueKey(nil, typ, v, order), v)
		}
	})
}
