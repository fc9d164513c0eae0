package tsearch

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// Mapping lists the dictionaries for each type of token.
type Mapping [token.Last + 1][]Dictionary

// An Analyzer turns text into lexemes. It serves one goroutine.
type Analyzer struct {
	Notice      func(*pgerr.Error)
	Interrupted func() error

	mapping  *Mapping
	recent   map[token.Token]word // since stemming costs more than a look-up, and allocates
	document Builder
	place    int // of the document's last word
}

// A word is a token with what the dictionaries made of it.
type word struct {
	token.Token
	lexeme string
	counts bool // it takes a place, as a stop word does
	place  int
}

// SetMapping comes before the first text.
func (a *Analyzer) SetMapping(m *Mapping) { a.mapping, a.recent = m, map[token.Token]word{} }

func (a *Analyzer) lookUp(t token.Token) word {
	const mostRecent = 1 << 14
	if len(a.mapping[t.Type]) == 0 {
		return word{Token: t}
	}
	w, found := a.recent[t]
	if found {
		return w
	}
	w.Token = token.Token{Type: t.Type, Text: strings.Clone(t.Text)}
	text := w.Text
	for _, d := range a.mapping[t.Type] {
		if lexeme, verdict := d.Lexize(text); verdict == Filtered {
			text = lexeme
		} else if verdict == Known {
			w.lexeme, w.counts = lexeme, true
			break
		}
	}
	if len(a.recent) >= mostRecent {
		clear(a.recent)
	}
	a.recent[w.Token] = w
	return w
}

func (a *Analyzer) scan(text string, visit func(word)) error {
	const checkInterval = 1 << 10
	scanner, place := token.NewScanner(text), 0
	for count := 1; ; count++ {
		t, more := scanner.Next()
		if !more {
			return nil
		}
		if count%checkInterval == 0 {
			if err := a.Interrupted(); err != nil {
				return err
			}
		}
		if len(t.Text) > MaxLexeme {
			a.Notice(pgerr.New(pgerr.ProgramLimitExceeded, "word is too long to be indexed").
				WithDetail("Words longer than %d characters are ignored.", MaxLexeme+1))
			continue
		}
		w := a.lookUp(t)
		if w.counts {
			place++
		}
		w.place = place
		visit(w)
	}
}

// Add adds text to the document. With apart, no phrase runs from it into the next.
func (a *Analyzer) Add(text string, apart bool) error {
	start, found := a.place, false
	err := a.scan(text, func(w word) {
		if a.place = start + w.place; w.lexeme != "" {
			a.document.Add(w.lexeme, At(a.place, 0))
			found = true
		}
		if words := a.document.words; len(words) == cap(words) && len(words) >= maxPlace {
			a.document.prune()
		}
	})
	if apart && found {
		a.place++
	}
	if err != nil {
		a.document.words, a.place = nil, 0
	}
	return err
}

// Finish returns the document, and starts another.
func (a *Analyzer) Finish() (Vector, error) {
	a.place = 0
	return a.document.finish(maxPositions - 1)
}
