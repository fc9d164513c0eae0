package tsearch

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"github.com/pgcalf/pgcalf/types/tsearch/unaccent"
)

// Dictionary says how words become lexemes. The zero Dictionary folds them to lower case.
type Dictionary struct {
	Unaccents bool // and does nothing else
	Stops     bool // drops English stop words
	Stems     bool // as English
	Declines  bool // knows no word but its stop words
}

// Verdict is what a dictionary makes of a word.
type Verdict uint8

// The verdicts.
const (
	Unknown  Verdict = iota
	Known            // with no lexeme, if it is a stop word
	Filtered         // the next dictionary gets the result in place of the word
)

var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about above after again against all am an and any are as at be because been before being
		below between both but by can did do does doing don down during each few for from further had has have having he her here hers
		herself him himself his how i if in into is it its itself just me more most my myself no nor not now of off on once only or other
		our ours ourselves out over own s same she should so some such t than that the their theirs them themselves then there these
		they this those through to too under until up very was we were what when where which while who whom why will with you your
		yours yourself yourselves`) {
		set[word] = true
	}
	return set
})

// Lexize looks a word up.
func (d Dictionary) Lexize(word string) (string, Verdict) {
	const longestStemmed = 1000
	if d.Unaccents {
		if plain := unaccent.Remove(word); plain != word {
			return plain, Filtered
		}
		return "", Unknown
	}
	switch word = strings.ToLower(word); {
	case word == "" || d.Stops && stopWords()[word]:
		return "", Known
	case d.Declines:
		return "", Unknown
	case d.Stems && len(word) <= longestStemmed:
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		return env.Current(), Known
	}
	return word, Known
}
