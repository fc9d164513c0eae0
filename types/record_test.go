package types

import (
	"bytes"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func testComposite(fields ...Field) *Type {
	return NewComposite(Identity{OID: 20001, ArrayOID: 20002, Definer: 20000, Name: "pair"}, fields)
}

func testPair() *Type {
	return testComposite(Field{Name: "n", Type: Int4, Typmod: NoTypmod}, Field{Dropped: true}, Field{Name: "s", Type: Text, Typmod: NoTypmod})
}

// The order is that of PostgreSQL's ORDER BY.
var orderedPairs = []string{`(-1,z)`, `(1,"")`, `(1,a)`, `(1,"a ""b")`, `(1,)`, `(,a)`, `(,)`}

func TestRecordsOrderAsTheirKeys(t *testing.T) {
	pair := testPair()
	for _, typ := range []*Type{pair, Record} {
		key := func(v Value) []byte { return AppendValueKey(nil, typ, v, Order{}) }
		for i, text := range orderedPairs[1:] {
			low, high := mustParse(t, pair, orderedPairs[i]), mustParse(t, pair, text)
			if CompareValues(typ, low, high) >= 0 || CompareValues(typ, high, low) <= 0 || bytes.Compare(key(low), key(high)) >= 0 {
				t.Errorf("%s %s is not above %s", typ, text, orderedPairs[i])
			}
		}
	}
}

func TestRecordLayoutIsFixed(t *testing.T) {
	if got, want := mustParse(t, testPair(), "(3,hi)").Str, "\x01\xa1\x9c\x01\x17\x02\x06\x01\x19\x03hi"; got != want {
		t.Errorf("a composite is %q, want %q", got, want)
	}
	v, err := AnonymousShape([]Field{{Name: "f1", Type: Bool, Typmod: NoTypmod}, {Name: "k", Type: Varchar, Typmod: 6}}).Value(BoolValue(true), Null())
	if want := "\x01\x00\x08\x00\x10\x00\x01k\x93\x08\x07\x10\x02\x02\x00"; v.Str != want || err != nil {
		t.Errorf("an anonymous record is %q, %v; want %q", v.Str, err, want)
	}
}

func TestRecordsNestOnlySoDeep(t *testing.T) {
	shape, v := AnonymousShape([]Field{{Name: "f1", Type: Record.Array, Typmod: NoTypmod}}), Null()
	for depth := 1; ; depth++ {
		array, err := NewArray(v).Value(Record)
		if err != nil {
			t.Fatal(err)
		}
		if v, err = shape.Value(array); pgerr.Is(err, pgerr.StatementTooComplex) != (depth > MaxRecordDepth) {
			t.Fatalf("at depth %d: %v", depth, err)
		} else if err != nil {
			return
		}
	}
}

func checkRecordForms(t *testing.T, io IO, v Value) {
	text := string(io.Format(testStyle, nil, v))
	if got, err := io.Parse(testStyle, text, NoTypmod); got != v || err != nil {
		t.Errorf("%s was parsed as %v, %v", text, got, err)
	}
	if got, err := io.Receive(testStyle, string(io.Send(nil, v)), NoTypmod); got != v || err != nil {
		t.Errorf("%s was received as %v, %v", text, got, err)
	}
}

func FuzzRecordText(f *testing.F) {
	for _, text := range append(orderedPairs, ` (2,a"b,)"\\\)) `) {
		f.Add(text)
	}
	io := testPair().IO
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := io.Parse(testStyle, text, NoTypmod); err == nil && ValidateText(text) == nil {
			checkRecordForms(t, io, v)
		}
	})
}

func FuzzRecordBinary(f *testing.F) {
	f.Add(string(appendInt32s(nil, 2, int32(Int4.OID), -1, int32(Text.OID), 1)) + "x")
	f.Add(string(appendInt32s(nil, 2, int32(Int4.OID), 1<<30)))
	io := testPair().IO
	f.Fuzz(func(t *testing.T, data string) {
		if v, err := io.Receive(testStyle, data, NoTypmod); err == nil {
			checkRecordForms(t, io, v)
		}
	})
}
