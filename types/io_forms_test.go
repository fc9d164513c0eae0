package types

import (
	"bytes"
	"cmp"
	"strings"
	"testing"
)

// FuzzAddressesAndBits checks that whatever these types accept comes back the same from both their forms.
func FuzzAddressesAndBits(f *testing.F) {
	for _, seed := range []string{
		"", "x1F", "0101", "10.1/16", "0xa/4", "::ffff:1.2/100", "{0123abcd-0000-4000-8000-00000000ffff}",
		"\x00\x00\x00\x03\xff", "\x02\x08\x00\x04\x01\x02\x03\x04", "sixteen bytes, 1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, typ := range []*Type{UUID, Bit, Varbit, Inet, Cidr} {
			check := func(v Value, err error) {
				if err != nil {
					return
				}
				if text := string(typ.IO.Format(testStyle, nil, v)); mustParse(t, typ, text) != v {
					t.Errorf("%s: %q is written as %q", typ, input, text)
				}
				if received, err := typ.IO.Receive(testStyle, string(typ.IO.Send(nil, v)), NoTypmod); err != nil || received != v {
					t.Errorf("%s: %q is received as %q, %v", typ, input, received.Str, err)
				}
			}
			check(typ.IO.Receive(testStyle, input, NoTypmod))
			check(typ.IO.Parse(testStyle, input, NoTypmod))
		}
	})
}

func TestBitStringsOrderAsTheirDigits(t *testing.T) {
	digits := strings.Split(",0,1,00000000,000000000,000000001,0000001,1000,10000000,1000000000000000,10000000000000001,11111111", ",")
	for _, a := range digits {
		for _, b := range digits {
			x, y := mustParse(t, Varbit, a), mustParse(t, Varbit, b)
			byKey := bytes.Compare(AppendValueKey(nil, Varbit, x, Order{}), AppendValueKey(nil, Varbit, y, Order{}))
			if byValue, want := CompareValues(Varbit, x, y), cmp.Compare(a, b); byValue != want || byKey != want {
				t.Errorf("%s and %s: the values give %d and the keys %d", a, b, byValue, byKey)
			}
		}
	}
}
