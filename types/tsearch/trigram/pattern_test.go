package trigram

import (
	"slices"
	"testing"
)

func (n Need) metBy(set []Trigram) bool {
	for _, choice := range n.Choices {
		if !slices.ContainsFunc(choice, func(option Need) bool { return option.metBy(set) }) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Trigrams, func(t Trigram) bool { return !slices.Contains(set, t) })
}

func TestPatternsRuleOutTextsThatLackTheirLiterals(t *testing.T) {
	calf, goat := Set(nil, "a Brown calf"), Set(nil, "a brownish goat")
	for _, n := range []Need{OfLike("%calf%"), OfLike("%own %"), OfRegexp(`brown\s+\w`), OfRegexp("(calf|cow)s?$"), OfRegexp("[a-c]alf")} {
		if !n.metBy(calf) || n.metBy(goat) {
			t.Errorf("%v does not tell the calf from the goat", n)
		}
	}
}

func FuzzAnOptionalGroupAsksForNothing(f *testing.F) {
	f.Add(`ca[l]f{2}|\.x+`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if OfRegexp(pattern); !slices.Contains([]byte(pattern), ')') && !OfRegexp("("+pattern+")?").metBy(nil) {
			t.Errorf("(%s)? asks for trigrams", pattern)
		}
	})
}
