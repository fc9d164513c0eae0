package bulk

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

var formats = []string{"format text", "delimiter '|', null ''", "format csv", `format csv, escape '\', null 'a'`}

func options(t testing.TB, list string) Options {
	t.Helper()
	statements, err := parser.Parse("copy t from stdin (" + list + ")")
	if err != nil {
		t.Fatal(err)
	}
	opts, err := ParseOptions(statements[0].Node.GetCopyStmt(), Client{Encoding: charset.UTF8})
	if err != nil {
		t.Fatal(err)
	}
	return opts
}

// load decodes rows of the table t (a first, b text), and returns their values one after the other.
func load(opts Options, first *types.Type, input io.Reader) (values []types.Value, err error) {
	table := &catalog.Relation{Name: "t", Columns: []catalog.Column{
		{Name: "a", Type: first, Typmod: types.NoTypmod}, {Name: "b", Type: types.Text, Typmod: types.NoTypmod},
	}}
	format, err := newRowFormat(opts, new(types.Style), table, []int{0, 1})
	if err != nil {
		return nil, err
	}
	err = decode(format, input, maxParsers, func(b *batch) error {
		for _, row := range types.All(len(b.lines)) {
			values = append(values, b.vectors[0].Get(row), b.vectors[1].Get(row))
		}
		return nil
	})
	return values, err
}

// The expected values and errors are PostgreSQL's.
func TestLineEndsAndFaults(t *testing.T) {
	for _, c := range []struct{ options, input, values, message, where string }{
		{"format csv, header", "\ufeffa,b\r\n1,é\r\n2,\"x\r\ny\"\r\n", "1 é 2 x\r\ny", "", ""},
		{"format csv", "1,x\r2,y", "1 x 2 y", "", ""},
		{"format csv", "1,x\n\\.\nanything", "1 x", "", ""},
		{"format text", "1\tx\\\ny\n2\tz\\.\nanything", "1 x\ny 2 z", "", ""},
		{"format text", "1\tx\n\\.y\n", "1 x", "end-of-copy marker corrupt", "line 2"},
		{"format text", "1\tx\r\n\\.\n", "1 x", "end-of-copy marker does not match previous newline style", "line 2"},
		{"format text", "1\tx\r\n2\ty\n", "1 x", "literal newline found in data", "line 2"},
		{"format csv", "1,x\n2,y\r\n", "1 x", "unquoted carriage return found in data", "line 2"},
		{"format csv", "1,x\n2,\"y\n3,z\n", "1 x", "unterminated CSV quoted field", "line 4: \"2,\"y\n3,z\n\""},
		{"format csv", "1,x\n\n", "1 x", `missing data for column "b"`, `line 2: ""`},
		{"format csv", "1,x\n2,y,\n", "1 x", "extra data after last expected column", `line 2: "2,y,"`},
		{"format csv", "1,x\nq\n", "1 x", `invalid input syntax for type integer: "q"`, `line 2, column a: "q"`},
		{"format csv", "1,x\n2,Ren\xe9e\n", "1 x", `invalid byte sequence for encoding "UTF8": 0xe9 0x65 0x0a`, "line 2"},
		{"format text", "1\t\\0\n", "", `invalid byte sequence for encoding "UTF8": 0x00`, "line 1: \"1\t\\0\""},
	} {
		values, err := load(options(t, c.options), types.Int4, iotest.OneByteReader(strings.NewReader(c.input)))
		var texts []string
		for row := range slices.Chunk(values, 2) {
			texts = append(texts, fmt.Sprint(row[0].Int), row[1].Str)
		}
		var got pgerr.Error
		if err != nil {
			got = *pgerr.From(err)
		}
		if strings.Join(texts, " ") != c.values || got.Message != c.message || strings.TrimPrefix(got.Where, "COPY t, ") != c.where {
			t.Errorf("%q: got %q, error %q in %q", c.input, texts, got.Message, got.Where)
		}
	}
}

func TestFailedInputIsNotItsEnd(t *testing.T) {
	failure := pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed")
	for _, input := range []string{"", "1\tx\n", "1\tx\n2\ty", "1\tx\n\\.\n"} {
		values, err := load(options(t, "format text"), types.Int4, io.MultiReader(strings.NewReader(input), iotest.ErrReader(failure)))
		if !pgerr.Is(err, failure.Code) || len(values) > 2 {
			t.Errorf("%q: got %v and error %v", input, values, err)
		}
	}
}

func TestWriteErrorStopsDecoding(t *testing.T) {
	format, refusal, batches := &rowFormat{Options: options(t, "format text")}, errors.New("refused"), 0
	err := decode(format, strings.NewReader(strings.Repeat("\n", 20*types.BatchSize)), maxParsers, func(*batch) error {
		batches++
		return refusal
	})
	if !errors.Is(err, refusal) || batches != 1 {
		t.Errorf("got error %v after %d batches", err, batches)
	}
}

func randomText(random *rand.Rand, pieces int) string {
	alphabet := []string{"a", "N", ".", `\`, `\.`, `"`, ",", "|", "\t", "\n", "\r", "\r\n", "é", "🐘", "long enough to fill words"}
	var b strings.Builder
	for range random.IntN(pieces) {
		b.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return b.String()
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, list := range formats {
		opts := options(t, list)
		encoder, err := NewEncoder(opts, new(types.Style), nil, slices.Repeat([]query.ResultColumn{{Typed: expr.Of(types.Text)}}, 2))
		if err != nil {
			t.Fatal(err)
		}
		var want []types.Value
		var data []byte
		row := types.NewVectors(2)
		for range 8 * types.BatchSize {
			for _, v := range row {
				value := types.StringValue(randomText(random, 5))
				if value.Str == opts.null {
					value = types.Null()
				}
				v.Fill(types.KindBytes, value, 1)
				want = append(want, value)
			}
			data = encoder.appendRow(data, row, 0)
		}
		if got, err := load(opts, types.Text, strings.NewReader(string(data))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: read %d of %d values back, error %v", list, len(got), len(want), err)
		}
	}
}

// checkAnyCut reads input with the end of the first read at each of its first bytes.
func checkAnyCut(t *testing.T, opts Options, lineEnd, input string) {
	var want string
	for cut := range min(len(input), 20) + 1 {
		first := strings.Repeat("x", minReadSize-cut-len(lineEnd)-1) + string(opts.delimiter) + lineEnd
		values, err := load(opts, types.Text, strings.NewReader(first+input))
		got := fmt.Sprint(values[min(2, len(values)):])
		if err != nil {
			got += err.Error() + pgerr.From(err).Where
		}
		if cut == 0 {
			want = got
		}
		if got != want || pgerr.Is(err, pgerr.InternalError) {
			t.Fatalf("%q cut at %d gives %q, and whole %q", input, cut, got, want)
		}
	}
}

var lineEnds = []string{"\n", "\r\n", "\r"}

func TestResultDoesNotDependOnReads(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, list := range formats {
		opts := options(t, list)
		for i := range 150 {
			checkAnyCut(t, opts, lineEnds[i%3], randomText(random, 3)+string(opts.delimiter)+randomText(random, 5))
		}
	}
}

func FuzzDecode(f *testing.F) {
	var parsed []Options
	for i, list := range formats {
		parsed = append(parsed, options(f, list))
		f.Add(uint8(i), "\"a\"\"\",\\x41\t\\101|\r\n\\.\n")
	}
	f.Fuzz(func(t *testing.T, choice uint8, input string) {
		checkAnyCut(t, parsed[int(choice)%len(parsed)], lineEnds[choice%3], input)
	})
}
