package regex

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// patience is an Interrupter that lets itself be asked so many times.
type patience int

var errInterrupted = errors.New("interrupted")

func (p *patience) Interrupted() error {
	if *p--; *p < 0 {
		return errInterrupted
	}
	return nil
}

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern, Options{})
	if err != nil {
		t.Fatalf("%.50s: %v", pattern, err)
	}
	return re
}

func first(re *Regexp, limit patience, subject string) (match Match, err error) {
	err = re.Each(&limit, subject, 0, true, func(m Match) bool {
		match = slices.Clone(m)
		return false
	})
	return match, err
}

func randomText(r *rand.Rand, length int, pieces ...string) string {
	var s strings.Builder
	for range length {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

func TestGreedyMatchesAgreeWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		pattern := randomText(r, r.IntN(9), "a", "a*", "b+", "é?", ".", "[^a]{1,2}", "(", "(", ")", ")*", ")+", "|", "^", "$")
		model, err := regexp.CompilePOSIX(pattern)
		if err != nil {
			continue
		}
		re := mustCompile(t, pattern)
		for range 10 {
			subject := randomText(r, r.IntN(10), "a", "a", "b", "é")
			got, err := first(re, 1000, subject)
			found, _ := re.Test(new(patience(1000)), subject)
			if want := model.FindStringIndex(subject); err != nil || found != (want != nil) || !slices.Equal(got[:min(2, len(got))], want) {
				t.Fatalf("%q in %q: got %v, %t, %v; want %v", pattern, subject, got, found, err, want)
			}
		}
	}
}

func TestWorkIsLinearWithoutBackReferences(t *testing.T) {
	subject := strings.Repeat("ab", 50_000)
	for _, pattern := range []string{`(a|b|ab)*c`, `((a|b)*)*$`, `(.*)(.*)(.*)b`, `[ab]*[cd]`, `(?<!c.*)(?=.*[cd])`, `^(a|b)*?$`} {
		if _, err := first(mustCompile(t, pattern), patience(50*len(subject)/workInterval), subject); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestSearchesCanBeInterrupted(t *testing.T) {
	for pattern, subject := range map[string]string{
		`[xy]`:                          strings.Repeat("a", 1<<20),
		`(?=[xy])`:                      strings.Repeat("é", 1<<20),
		`^(a*)(a*)(a*)(a*)\1\2\3\4[xy]`: strings.Repeat("a", 1001) + "x",
		`(?:[ab]{0,200}){200}[xy]`:      strings.Repeat("a", 20_000) + "x",
	} {
		re := mustCompile(t, pattern)
		if _, err := first(re, 10, subject); !errors.Is(err, errInterrupted) {
			t.Errorf("%s: got %v", pattern, err)
		}
		again := strings.Repeat("a", 20) + "x"
		got, err := first(re, 1000, again)
		if want, _ := first(mustCompile(t, pattern), 1000, again); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s, after an interruption: got %v, %v; want %v", pattern, got, err, want)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	const tail = 16
	re, subject := mustCompile(t, `^[ab]*a[ab]{16}$`), randomText(rand.New(rand.NewPCG(3, 4)), 20_000, "a", "b")
	for end := len(subject); end > len(subject)-4; end-- {
		if found, err := re.Test(new(patience(1<<20)), subject[:end]); err != nil || found != (subject[end-tail-1] == 'a') {
			t.Errorf("up to %d: got %t, %v", end, found, err)
		}
	}
	if states := len(re.cache.states); states > maxCacheSize/1024 {
		t.Errorf("%d states are kept", states)
	}
}

func TestPatternsThatAreTooComplex(t *testing.T) {
	for _, pattern := range []string{
		strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000),
		strings.Repeat("(?=", 100_000),
		strings.Repeat("()", 100_000),
		strings.Repeat("a", maxPatternSize+1),
		"(?:(?:(?:(?:){255}){255}){255}){255}",
		strings.Repeat("(", 40) + "a" + strings.Repeat(")+", 40),
	} {
		if _, err := Compile(pattern, Options{}); err == nil || !strings.Contains(err.Error(), string(tooComplex)) {
			t.Errorf("%.20s: got %v", pattern, err)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?ix)^a{1,2}? [^]\w[:alpha:]-]\u0041\x41\012\mb\M$ # comment`, "", "aa.AA\nb")
	f.Add(`((a)|b)*?\2{2}(?<!c)(?=[[.space.]])`, "n", "baaa ")
	f.Add(`^*\(a\{1,\}\)\1$`, "b", "*aa")
	f.Fuzz(func(t *testing.T, pattern, flags, subject string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(subject) || strings.Contains(pattern+subject, "\x00") {
			return
		}
		var options Options
		for _, letter := range flags {
			options.Set(letter)
		}
		re, err := Compile(pattern, options)
		if err != nil {
			if !pgerr.Is(err, pgerr.InvalidRegularExpression) {
				t.Fatal(err)
			}
			return
		}
		m, matchErr := first(re, 100, subject)
		found, testErr := re.Test(new(patience(100)), subject)
		if matchErr == nil && testErr == nil && found != (m != nil) {
			t.Fatalf("Test gives %t, and Each %v", found, m)
		}
		for i := 0; i < len(m); i += 2 {
			if m[i] >= 0 && (m[i] < m[0] || m[i] > m[i+1] || m[i+1] > m[1]) {
				t.Fatalf("group %d lies outside the match: %v", i/2, m)
			}
		}
	})
}
