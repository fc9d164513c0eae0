package types

import (
	"bytes"
	"testing"
)

// The order is that of PostgreSQL's ORDER BY.
var orderedArrays = []string{
	"{}", "{-300}", "[0:0]={1}", "{1}", "[2:2]={1}", "{{1}}", "{1,2}", "{{1,2}}", "{{1},{2}}", "{1,2,3}", "{1,NULL}", "{2}", "{NULL}", "{NULL,1}",
}

func TestArraysOrderAsTheirKeys(t *testing.T) {
	for _, typ := range []*Type{Int4.Array, Float8.Array, Numeric.Array, Text.Array} {
		var previous Value
		for i, text := range orderedArrays {
			v, err := typ.IO.Parse(new(Style), text, NoTypmod)
			if err != nil {
				t.Fatal(err)
			}
			key := func(v Value) []byte { return AppendValueKey(nil, typ, v, Order{}) }
			if i > 0 && (CompareValues(typ, previous, v) >= 0 || CompareValues(typ, v, previous) <= 0 || bytes.Compare(key(previous), key(v)) >= 0) {
				t.Errorf("%s %s is not above %s", typ, text, orderedArrays[i-1])
			}
			previous = v
		}
	}
}

// checkArrayForms checks that a text array is read back from each of its forms.
func checkArrayForms(t *testing.T, v Value) {
	io, style := Text.Array.IO, new(Style)
	text := string(io.Format(style, nil, v))
	if got, err := io.Parse(style, text, NoTypmod); got != v || err != nil {
		t.Errorf("%s was parsed as %v, %v", text, got, err)
	}
	if got, err := io.Receive(style, string(io.Send(nil, v)), NoTypmod); got != v || err != nil {
		t.Errorf("%s was received as %v, %v", text, got, err)
	}
	if got, err := DecodeArray(Text, v.Str).Value(Text); got != v || err != nil {
		t.Errorf("%s was encoded as %v, %v", text, got, err)
	}
}

func FuzzArrayText(f *testing.F) {
	for _, text := range append(orderedArrays, `[-1:0][2]= {{ a b ,"\"\\"},{"null",\ }}`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := Text.Array.IO.Parse(new(Style), text, NoTypmod); err == nil && ValidateText(text) == nil {
			checkArrayForms(t, v)
		}
	})
}

func FuzzArrayBinary(f *testing.F) {
	f.Add(string(appendInt32s(nil, 1, 1, int32(Text.OID), 2, 5, -1, 1)) + "x")
	f.Add(string(appendInt32s(nil, 2, 0, int32(Text.OID), 10_000, 1, 10_000, 1)))
	f.Fuzz(func(t *testing.T, data string) {
		if v, err := Text.Array.IO.Receive(new(Style), data, NoTypmod); err == nil {
			checkArrayForms(t, v)
		}
	})
}
