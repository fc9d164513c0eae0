package trigram

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// Need is what a text must have to match a pattern: all of Trigrams, and one Need of each of Choices.
// The zero Need is met by any text.
type Need struct {
	Trigrams []Trigram
	Choices  [][]Need
}

// add asks for the trigrams of a literal. A space stands for the start or the end of the text.
func (n *Need) add(literal []byte) {
	n.Trigrams = append(n.Trigrams, setOf(nil, string(literal), true)...)
}

// OfLike returns what a pattern of LIKE or ILIKE needs.
func OfLike(pattern string) (n Need) {
	literal := []byte{' '}
	for i := 0; i < len(pattern); i++ {
		if c := pattern[i]; c == '%' || c == '_' {
			n.add(literal)
			literal = literal[:0]
			continue
		} else if c == '\\' && i+1 < len(pattern) {
			i++
		}
		literal = append(literal, pattern[i])
	}
	n.add(append(literal, ' '))
	return n
}

// OfRegexp returns what the literal parts of a regular expression need. It asks nothing of one whose
// syntax it does not follow.
func OfRegexp(pattern string) Need {
	r := regexpReader{rest: strings.TrimPrefix(pattern, "(?i)")}
	if n := r.alternatives(0); !r.lost && r.rest == "" {
		return n
	}
	return Need{}
}

type regexpReader struct {
	rest string
	lost bool
}

func (r *regexpReader) take(prefixes ...string) (found bool) {
	for _, prefix := range prefixes {
		if r.rest, found = strings.CutPrefix(r.rest, prefix); found {
			break
		}
	}
	return found
}

func (r *regexpReader) alternatives(depth int) Need {
	const deepest = 32
	r.lost = r.lost || depth > deepest
	choice := []Need{r.branch(depth)}
	for !r.lost && r.take("|") {
		choice = append(choice, r.branch(depth))
	}
	return Need{Choices: [][]Need{choice}}
}

func (r *regexpReader) branch(depth int) (n Need) {
	var literal []byte
	for !r.lost && r.rest != "" && r.rest[0] != '|' && r.rest[0] != ')' {
		text, group := r.atom(depth)
		optional, repeated := r.quantifier()
		if !optional {
			literal, n.Choices = append(literal, text...), append(n.Choices, group.Choices...)
		}
		if text == "" || optional || repeated {
			n.add(literal)
			literal = literal[:0]
		}
	}
	n.add(literal)
	return n
}

// atom returns a literal character, a group's need, or neither.
func (r *regexpReader) atom(depth int) (literal string, group Need) {
	switch {
	case r.take("(?=", "(?!", "(?<=", "(?<!"):
		r.alternatives(depth + 1)
		r.lost = r.lost || !r.take(")")
	case r.take("(?:", "("):
		group = r.alternatives(depth + 1)
		r.lost = r.lost || !r.take(")")
	case r.take("^", "$", `\m`, `\M`, `\A`, `\Z`, `\s`):
		return " ", group
	case r.take(".", `\d`, `\D`, `\w`, `\W`, `\S`, `\y`, `\Y`):
	case r.take("["):
		r.bracket()
	case r.take("*", "+", "?", "{"):
		r.lost = true
	default:
		escaped := r.take(`\`)
		c, size := utf8.DecodeRuneInString(r.rest)
		literal, r.rest, r.lost = r.rest[:size], r.rest[size:], escaped && token.IsAlnum(c)
	}
	return literal, group
}

func (r *regexpReader) bracket() {
	r.take("^")
	r.take("]")
	for !r.lost && !r.take("]") {
		switch {
		case r.rest == "" || r.take("[.", "[=", `\c`):
			r.lost = true
		case r.take("[:"):
			_, r.rest, _ = strings.Cut(r.rest, ":]")
		case !r.take(`\]`, `\\`, `\[`):
			r.rest = r.rest[1:]
		}
	}
}

func (r *regexpReader) quantifier() (optional, repeated bool) {
	switch {
	case r.take("*", "?"):
		optional = true
	case r.take("+"):
		repeated = true
	case r.take("{"):
		bounds, rest, closed := strings.Cut(r.rest, "}")
		r.rest, optional = rest, true
		r.lost = r.lost || !closed || strings.Trim(bounds, "0123456789,") != ""
	default:
		return false, false
	}
	r.take("?")
	return optional, repeated
}
