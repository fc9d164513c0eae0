package json

import (
	"bytes"
	"cmp"
	"context"
	standard "encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

var seeds = []string{
	`null`, `[]`, `{}`, `true`, `-1.50e2`, `"\u00e9\ud83d\ude00\n"`, `"\ud83d"`, `[1, [2, {"a": null}], "x"]`,
	`{"b": 1, "aa": {"": [false]}, "b": 2.0}`, `[1,`, `{"a" 1}`, `["` + strings.Repeat("x", 300) + `", 0]`,
}

func mustParse(t *testing.T, text string) Binary {
	t.Helper()
	v, err := Parse(text)
	if err != nil {
		t.Fatalf("%.100s: %v", text, err)
	}
	return v
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func FuzzParse(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !isText(text) || len(text) > MaxDepth {
			return
		}
		if err := Validate(text); (err == nil) != standard.Valid([]byte(text)) {
			t.Fatalf("Validate says %v", err)
		}
		v, err := Parse(text)
		if err != nil {
			return
		}
		printed := v.AppendText(nil)
		if again := mustParse(t, string(printed)).AppendText(nil); !bytes.Equal(printed, again) {
			t.Fatalf("%s became %s", printed, again)
		}
		checkParts(t, Text(text), v)
	})
}

// checkParts checks that both forms of a value find the same in it.
func checkParts(t *testing.T, text Text, v Binary) {
	if text.Kind() != v.Kind() || Compare(mustParse(t, string(text)), v) != 0 {
		t.Fatalf("%s is not %s", text, v.AppendText(nil))
	}
	if v.Kind().IsScalar() {
		return
	}
	reader := v.Read()
	for i := range v.Len() {
		key, part := reader.Next()
		written, found := text.Element(i), v.Element(i-v.Len())
		if v.Kind() == Object {
			written, found = text.Field(key), v.Field(key)
		}
		if found != part {
			t.Fatalf("item %d of %s is not found", i, text)
		}
		checkParts(t, written, part)
	}
}

func FuzzOrder(f *testing.F) {
	for _, a := range seeds {
		for _, b := range seeds {
			f.Add(a, b)
		}
	}
	f.Fuzz(func(t *testing.T, x, y string) {
		a, aErr := Parse(x)
		b, bErr := Parse(y)
		if !isText(x) || !isText(y) || cmp.Or(aErr, bErr) != nil {
			return
		}
		order := Compare(a, b)
		if order != -Compare(b, a) || order != bytes.Compare(a.AppendSortForm(nil), b.AppendSortForm(nil)) {
			t.Fatalf("Compare says %d, and its reverse or the sort forms disagree", order)
		}
		c := Containment{Context: t.Context()}
		if contains, _ := c.Contains(a, b); order == 0 && !contains {
			t.Fatal("a value does not contain its equal")
		}
	})
}

func TestStoredForm(t *testing.T) {
	v := mustParse(t, `{"bb": [true, null, false], "a": "x", "c": -1.5}`)
	const want = "\x02bb" + "\x06\x00\x03" + "\x00\x01\x02\x03\x04" + "\x01ax\x01" + "\x01c\x01\x01\x00\x0f\x02" + "\x0b\x0f\x0f\x16\x00\x0b\x03\x05"
	if v != want {
		t.Errorf("stored as %q, want %q", v, want)
	}
	const wantKey = "\x07\x03\x02a\x00\x03x\x00b\x00\x06\x03\x02\x05\x06\x02"
	if key := mustParse(t, `{"a": "x", "b": [true, null]}`).AppendSortForm(nil); string(key) != wantKey {
		t.Errorf("sorts as %q, want %q", key, wantKey)
	}
}

func TestErrorContext(t *testing.T) {
	digits := strings.Repeat("1,", 40)
	for text, want := range map[string]string{
		`[1 2]`:             `JSON data, line 1: [1 2...`,
		"{\n\"a\":\n x\n}":  `JSON data, line 3:  x`,
		`[` + digits + `x]`: `JSON data, line 1: ...` + digits[:48] + `x...`,
	} {
		if got := pgerr.From(Validate(text)).Where; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestBuiltValuesKeepToTheLimits(t *testing.T) {
	var b Builder
	b.Begin(Array)
	b.Add(mustParse(t, strings.Repeat("[", MaxDepth)+strings.Repeat("]", MaxDepth)))
	b.End()
	if _, err := b.Finish(); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("one level too many: %v", err)
	}
	b.Reset()
	if err := b.AddEdited(EmptyArray, Edit{Assign, Path{KeyStep("2000000000")}, True}); err != nil {
		t.Fatal(err)
	}
	if _, err := b.Finish(); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("a far index: %v", err)
	}
	if _, err := Parse("[" + strings.Repeat("1e-16000,", 20000) + "0]"); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("numbers that print long: %v", err)
	}
}

func TestContainmentStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	whole, part := mustParse(t, "["+strings.Repeat("0,", 1000)+"1]"), mustParse(t, "["+strings.Repeat("1,", 1000)+"1]")
	if _, err := (&Containment{Context: ctx}).Contains(whole, part); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
