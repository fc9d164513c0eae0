package text

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func randomText(r *rand.Rand, length int, pieces ...string) string {
	var s strings.Builder
	for range length {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	r, env := rand.New(rand.NewPCG(1, 2)), &expr.Env{Context: t.Context()}
	toRegexp := strings.NewReplacer(`\%`, "%", "%", ".*", "_", ".")
	for range 3000 {
		source, pattern := randomText(r, r.IntN(7), "a", "é", "É", "%", "%", "_", `\%`), likePattern{lower: strings.ToLower}
		pattern.foldCase = r.IntN(4) == 0
		model := regexp.MustCompile(map[bool]string{true: "(?i)"}[pattern.foldCase] + "^" + toRegexp.Replace(source) + "$")
		pattern.compile(source)
		for range 20 {
			s, got := randomText(r, r.IntN(1+r.IntN(30)), "a", "a", "é", "É", "%"), []bool{false}
			if pattern.matchRows(env, []string{s}, types.All(1), got); got[0] != model.MatchString(s) {
				t.Fatalf("%q LIKE %q (folding case: %t) gave %t", s, source, pattern.foldCase, got[0])
			}
		}
	}
}

func TestOffsetCountsCharacters(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		s, n := randomText(r, r.IntN(8), "a", "abcdefg", "é", "🐘"), r.IntN(40)-2
		runes := []rune(s)
		if got, want := characters.offset(s, n), len(string(runes[:max(0, min(n, len(runes)))])); got != want {
			t.Fatalf("offset(%q, %d) = %d, want %d", s, n, got, want)
		}
		if got := characters.length(s); int(got) != len(runes) {
			t.Fatalf("length(%q) = %d, want %d", s, got, len(runes))
		}
	}
}
