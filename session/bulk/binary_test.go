package bulk

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const (
	plainHeader = signature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	twoFields   = "\x00\x02"
	seven       = "\x00\x00\x00\x04\x00\x00\x00\x07"
	goodRow     = twoFields + seven + "\x00\x00\x00\x02é"
	nullField   = "\xff\xff\xff\xff"
)

// outcome loads rows of an integer and a text, and describes them and the error.
func outcome(opts Options, input string) string {
	values, err := load(opts, types.Int4, iotest.OneByteReader(strings.NewReader(input)))
	var parts []string
	for i, v := range values {
		switch {
		case v.Null:
			parts = append(parts, "NULL")
		case i%2 == 0:
			parts = append(parts, fmt.Sprint(v.Int))
		default:
			parts = append(parts, v.Str)
		}
	}
	if err != nil {
		e := pgerr.From(err)
		parts = append(parts, fmt.Sprintf("%s %s (%s)", e.Code, e.Message, strings.TrimPrefix(e.Where, "COPY t, ")))
	}
	return strings.Join(parts, " ")
}

// The expected values and errors are PostgreSQL's.
var binaryCases = map[string]string{
	plainHeader + goodRow + twoFields + nullField + nullField + trailer: "7 é NULL NULL",
	plainHeader + goodRow:                                       "7 é",
	plainHeader + goodRow + "\x00":                              "7 é",
	signature + "\x00\x00\xff\xff\x00\x00\x00\x03abc" + goodRow: "7 é",
	"":                             "22P04 COPY file signature not recognized ()",
	signature + "\x00":             "22P04 invalid COPY file header (missing flags) ()",
	signature + "\x00\x01\x00\x00": "22P04 invalid COPY file header (WITH OIDS) ()",
	signature + "\x80\x00\x00\x00": "22P04 unrecognized critical flags in COPY file header ()",
	signature + "\x00\x00\x00\x00" + nullField:                    "22P04 invalid COPY file header (missing length) ()",
	signature + "\x00\x00\x00\x00\x7f\xff\xff\xff":                "22P04 invalid COPY file header (wrong length) ()",
	plainHeader + goodRow + trailer + "x":                         "7 é 22P04 received copy data after EOF marker (line 2)",
	plainHeader + goodRow + "\x00\x03":                            "7 é 22P04 row field count is 3, expected 2 (line 2)",
	plainHeader + twoFields + "\xff\xff\xff\xfe":                  "22P04 invalid field size (line 1, column a)",
	plainHeader + twoFields + seven + "\x00\x00\x01\x00":          "22P04 unexpected EOF in COPY data (line 1, column b)",
	plainHeader + twoFields + "\x00\x00\x00\x01a" + nullField:     "08P01 insufficient data left in message (line 1, column a)",
	plainHeader + twoFields + "\x00\x00\x00\x05abcde" + nullField: "22P03 incorrect binary data format (line 1, column a)",
	plainHeader + twoFields + seven + "\x00\x00\x00\x01\xff":      `22021 invalid byte sequence for encoding "UTF8": 0xff (line 1, column b)`,
}

func TestBinaryInputAndItsFaults(t *testing.T) {
	for input, want := range binaryCases {
		if got := outcome(options(t, "format binary"), input); got != want {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

func TestOtherEncodings(t *testing.T) {
	for _, c := range []struct{ encoding, input, want string }{
		{"win1252", "1\t\x80\r\n2\tRen\xe9e", "1 € 2 Renée"},
		{"sjis", "1\t\x95\\n\n", "1 表n"}, // The backslash is the tail of a character.
		{"win1252", "1\ta\n2\t\x81\n3\tc\n", `1 a 22P05 character with byte sequence 0x81 in encoding "WIN1252" has no equivalent in encoding "UTF8" (line 2)`},
		{"latin1", "1\t" + strings.Repeat("\xe9", 3*minReadSize) + "\n", "1 " + strings.Repeat("é", 3*minReadSize)},
	} {
		if got := outcome(options(t, "encoding '"+c.encoding+"'"), c.input); got != c.want {
			t.Errorf("%.40q: got %.200s, want %.200s", c.input, got, c.want)
		}
	}
}

func FuzzBinaryAndEncodedInput(f *testing.F) {
	parsed := []Options{options(f, "format binary"), options(f, "format csv, encoding 'sjis'")}
	for input := range binaryCases {
		f.Add(input)
	}
	f.Add("1,\"\x95\\\"\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		for _, opts := range parsed {
			if _, err := load(opts, types.Numeric.Array, strings.NewReader(input)); pgerr.Is(err, pgerr.InternalError) {
				t.Fatalf("%q: %v", input, err)
			}
			if _, err := load(opts, types.Text, strings.NewReader(input)); pgerr.Is(err, pgerr.InternalError) {
				t.Fatalf("%q: %v", input, err)
			}
		}
	})
}
