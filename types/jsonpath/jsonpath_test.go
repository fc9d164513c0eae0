package jsonpath

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
)

var errStopped = errors.New("stopped")

// patience interrupts after it has been asked so many times.
type patience int

func (p *patience) Interrupted() error {
	if *p--; *p < 0 {
		return errStopped
	}
	return nil
}

func query(t *testing.T, document, text string, checks patience) error {
	t.Helper()
	target, err := json.Parse(document)
	if err != nil {
		t.Fatal(err)
	}
	path, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	_, err = path.Query(Input{Target: target, Silent: true, Zone: time.UTC, Interrupter: &checks})
	return err
}

func TestLimitsOfAPath(t *testing.T) {
	const n = 4 * maxDepth
	for text, code := range map[string]pgerr.Code{
		strings.Repeat("(", n):                   pgerr.StatementTooComplex,
		strings.Repeat("!(", n):                  pgerr.StatementTooComplex,
		strings.Repeat("-", n) + "$":             pgerr.StatementTooComplex,
		strings.Repeat("$[", n):                  pgerr.StatementTooComplex,
		strings.Repeat("1+", n) + "1":            pgerr.StatementTooComplex,
		"$" + strings.Repeat(".a", n):            pgerr.StatementTooComplex,
		strings.Repeat("1e100000+", 100) + "1":   pgerr.ProgramLimitExceeded,
		"$" + strings.Repeat(" ", maxLength):     pgerr.ProgramLimitExceeded,
		"$.\\v" + strings.Repeat("\\v", 200_000): pgerr.ProgramLimitExceeded,
	} {
		if _, err := Canonical(text); !pgerr.Is(err, code) {
			t.Errorf("%.20s: got %v, want %s", text, err, code)
		}
	}
}

func TestTheDeepestPathsReadBack(t *testing.T) {
	for _, text := range []string{strings.Repeat("1+", maxDepth-1) + "1", strings.Repeat("-", maxDepth-1) + "$"} {
		canonical, err := Canonical(text)
		if err == nil {
			err = query(t, "1", canonical, 1000)
		}
		if err != nil {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}

func TestEvaluationIsBounded(t *testing.T) {
	// Neither a predicate nor silence may hide why it stopped.
	if err := query(t, "[1]", "$ ? (exists($"+strings.Repeat("[0,0]", 60)+" ? (@ > 1)))", 10); !errors.Is(err, errStopped) {
		t.Errorf("got %v, want an interruption", err)
	}
	deep := strings.Repeat("[", json.MaxDepth) + "1" + strings.Repeat("]", json.MaxDepth)
	if err := query(t, deep, "$.**{last} ? (exists($.**{last} ? (exists($.**{last}))))", 1000); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("got %v, want too deep", err)
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		`strict $.a[0, 1 to last].**{1 to 2}.* ? (@ > -1.5e3 && !(@ like_regex "a" flag "i") || (@ starts with $x) is unknown)`,
		`(exists($)).type()`, `(!(1 == 1)).size()`, `((1 < 2) is unknown).a`, `-$.a[*].abs() % 0x1F`, `$.keyvalue().keyvalue()."\u{1F404}"`,
		`$.d.datetime() < "1".datetime("DD")`, `$.a.double() /* c */`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return
		}
		canonical, err := Canonical(text)
		if err != nil {
			return
		}
		if again, err := Canonical(canonical); again != canonical {
			t.Fatalf("%q reads back as %q, %v", canonical, again, err)
		}
		err = query(t, `{"a": [1, "2", null, {"b": [true]}], "d": "2020-01-02"}`, canonical, 100)
		if errors.Is(err, errFault) || errors.Is(err, errFound) {
			t.Fatalf("%q: %v escaped", canonical, err)
		}
	})
}
