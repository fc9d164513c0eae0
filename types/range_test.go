package types

import (
	"bytes"
	"testing"
	"time"
)

var rangeStyle = &Style{Zone: time.UTC}

func FuzzRanges(f *testing.F) {
	for _, seed := range []string{
		"", " Empty ", "[1,5]", `("1",\2]`, "(,)", "[2,1]", "(2147483647,)", "[1.50,NaN]", `["2001-02-03 04:05",infinity]`,
		"{}", "{[1,2), empty, (5,), [2,3]}", "{[1,2),}", `{["1],2)}`,
		"\x01", "\x12\x00\x00\x00\x04\x00\x00\x00\x07", "\x00\x00\x00\x01\x00\x00\x00\x01\x18", "\xff\xff\xff\xff",
	} {
		f.Add(seed, "[1,3)")
		f.Add(seed, "{[1,4)}")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, typ := range Builtins() {
			if typ.Ranges == nil {
				continue
			}
			var values []Value
			for _, input := range []string{first, second} {
				if v, err := typ.IO.Receive(rangeStyle, input, NoTypmod); err == nil {
					values = append(values, v)
				}
				if v, err := typ.IO.Parse(rangeStyle, input, NoTypmod); err == nil {
					values = append(values, v)
				}
			}
			for _, v := range values {
				checkRangeForms(t, typ, v)
				keyOrder := bytes.Compare(AppendValueKey(nil, typ, v, Order{}), AppendValueKey(nil, typ, values[0], Order{}))
				if order := CompareValues(typ, v, values[0]); order != keyOrder {
					t.Errorf("%s: %q and %q compare as %d, but their keys as %d", typ, v.Str, values[0].Str, order, keyOrder)
				}
			}
		}
	})
}

func checkRangeForms(t *testing.T, typ *Type, v Value) {
	t.Helper()
	text := string(typ.IO.Format(rangeStyle, nil, v))
	if parsed, err := typ.IO.Parse(rangeStyle, text, NoTypmod); err != nil || CompareValues(typ, parsed, v) != 0 {
		t.Errorf("%s: %q is written as %q, %v", typ, v.Str, text, err)
	}
	if received, err := typ.IO.Receive(rangeStyle, string(typ.IO.Send(nil, v)), NoTypmod); err != nil || received != v {
		t.Errorf("%s: %s is received as %q, %v", typ, text, received.Str, err)
	}
}

func TestStoredRange(t *testing.T) {
	if got, want := mustParse(t, Int4Range.Ranges.Multirange, "{[3,),(,-2]}").Str, "\x00\x00\x00\x02\x01\x01\x02\x06\x00\x00"; got != want {
		t.Errorf("stored as %q, want %q", got, want)
	}
}
