// Package trigram compares texts by the groups of three characters that their words have.
//
// Invariant: a text's trigrams never change, since indexes hold them.
//
// This package is internal to pgcalf; its API may change.
package trigram

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types/tsearch"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// Trigram is three bytes: the characters themselves if they are ASCII, and otherwise a part of their
// checksum. Each has its top bit flipped, since PostgreSQL orders them as signed.
type Trigram uint32

const topBits = 0x808080

func of(a, b, c rune) Trigram {
	if a|b|c >= utf8.RuneSelf {
		var buffer [3 * utf8.UTFMax]byte
		sum := tsearch.LegacyCRC(utf8.AppendRune(utf8.AppendRune(utf8.AppendRune(buffer[:0], a), b), c))
		a, b, c = rune(sum&0xFF), rune(sum>>8&0xFF), rune(sum>>16&0xFF)
	}
	return Trigram(a<<16|b<<8|c) ^ topBits
}

// Bytes returns the three bytes.
func (t Trigram) Bytes() [3]byte {
	t ^= topBits
	return [3]byte{byte(t >> 16), byte(t >> 8), byte(t)}
}

func (t Trigram) String() string {
	bytes := t.Bytes()
	for _, c := range bytes {
		if c >= utf8.RuneSelf || c != ' ' && !token.IsAlnum(rune(c)) {
			return fmt.Sprintf("0x%06x", uint32(t^topBits))
		}
	}
	return string(bytes[:])
}

// each visits the trigrams of a text in order, and says which begin and end words. A word has two
// spaces before it and one after, except at the ends of a fragment, where it may go on.
func each(text string, fragment bool, visit func(t Trigram, first, last bool)) {
	const unknown = -1
	a, b := ' ', ' '
	if fragment {
		a, b = unknown, unknown
	}
	endWord := func() {
		if b != ' ' && a != unknown {
			visit(of(a, b, ' '), false, true)
		}
		a, b = ' ', ' '
	}
	for _, r := range text {
		if !token.IsAlnum(r) {
			endWord()
			continue
		}
		if r = unicode.ToLower(r); a != unknown {
			visit(of(a, b, r), b == ' ', false)
		}
		a, b = b, r
	}
	if !fragment {
		endWord()
	}
}

// Set returns the distinct trigrams of a text in order, in the room of buffer.
func Set(buffer []Trigram, text string) []Trigram { return setOf(buffer, text, false) }

func setOf(buffer []Trigram, text string, fragment bool) []Trigram {
	set := buffer[:0]
	each(text, fragment, func(t Trigram, _, _ bool) { set = append(set, t) })
	slices.Sort(set)
	return slices.Compact(set)
}

func ratio(common, left, right int) float32 {
	if common == 0 {
		return 0
	}
	return float32(common) / float32(left+right-common)
}

// A Comparer measures similarity. It serves one goroutine, and the zero Comparer is ready for use.
type Comparer struct {
	left, right side
	sequence    []occurrence
	latest      []int // for each of right's set, its last place in the extent, or -1
}

// A side keeps the set of its last text, which is often a constant.
type side struct {
	text string
	set  []Trigram
}

func (s *side) of(text string) []Trigram {
	if text != s.text {
		s.text, s.set = text, Set(s.set, text)
	}
	return s.set
}

// Similarity is the share of their trigrams that two texts have in common.
func (c *Comparer) Similarity(a, b string) float32 {
	left, right, common := c.left.of(a), c.right.of(b), 0
	for l, r := 0, 0; l < len(left) && r < len(right); {
		switch {
		case left[l] < right[r]:
			l++
		case left[l] > right[r]:
			r++
		default:
			l, r, common = l+1, r+1, common+1
		}
	}
	return ratio(common, len(left), len(right))
}

type occurrence struct {
	id                  int // in the set
	wanted, first, last bool
}

// An extent is a run of trigrams, with the counts of those that are distinct and of the wanted among them.
type extent struct{ start, distinct, common int }

func (e *extent) count(o occurrence, sign int) {
	if e.distinct += sign; o.wanted {
		e.common += sign
	}
}

// WordSimilarity is the greatest similarity of a pattern to an extent of a text, which if strict is
// of whole words. As in PostgreSQL, the extent's start never moves back.
func (c *Comparer) WordSimilarity(pattern, text string, strict bool, interrupted func() error) (best float32, _ error) {
	const checkInterval = 256
	wanted, set := c.left.of(pattern), c.right.of(text)
	c.sequence, c.latest = c.sequence[:0], c.latest[:0]
	for range set {
		c.latest = append(c.latest, -1)
	}
	each(text, false, func(t Trigram, first, last bool) {
		id, _ := slices.BinarySearch(set, t)
		if _, found := slices.BinarySearch(wanted, t); found || strict || len(c.sequence) > 0 {
			c.sequence = append(c.sequence, occurrence{id, found, first || !strict, last && strict || found && !strict})
		}
	})
	var current extent
	for end, o := range c.sequence {
		if c.latest[o.id] < current.start {
			current.count(o, 1)
		}
		if c.latest[o.id] = end; o.last {
			current = c.shrunk(current, end, len(wanted))
			best = max(best, ratio(current.common, len(wanted), current.distinct))
		}
		if (end+1)%checkInterval == 0 {
			if err := interrupted(); err != nil {
				return 0, err
			}
		}
	}
	return best, nil
}

// shrunk moves an extent's start to where it is most similar.
func (c *Comparer) shrunk(best extent, end, wanted int) extent {
	for e := best; e.start <= end; e.start++ {
		o := c.sequence[e.start]
		if o.first && ratio(e.common, wanted, e.distinct) > ratio(best.common, wanted, best.distinct) {
			best = e
		}
		if c.latest[o.id] == e.start {
			e.count(o, -1)
		}
	}
	return best
}
