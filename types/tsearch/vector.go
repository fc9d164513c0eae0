package tsearch

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// PostgreSQL's limits.
const (
	MaxLexeme    = 2046
	maxPlace     = 1<<14 - 1
	maxPositions = 256
	maxBytes     = 1<<20 - 1
)

// Weight is D, C, B or A, from 0 to 3.
type Weight uint8

// WeightOf reads a letter in either case.
func WeightOf(letter byte) (Weight, bool) {
	w := Weight('d' - (letter | ('a' - 'A')))
	return w, w <= 3
}

// Letter spells the weight.
func (w Weight) Letter() byte { return 'D' - byte(w) }

// Weights has a bit for each Weight.
type Weights uint8

// Has reports whether w is in the set.
func (s Weights) Has(w Weight) bool { return s&(1<<w) != 0 }

// Allows is Has, but for the empty set, which allows any.
func (s Weights) Allows(w Weight) bool { return s == 0 || s.Has(w) }

// Position is the place of a word in its document, from 1, under two bits of Weight.
type Position uint16

// At returns a position, or the last one if place is beyond that.
func At(place int, w Weight) Position { return Position(min(place, maxPlace)) | Position(w)<<14 }

// Place counts words.
func (p Position) Place() int { return int(p & maxPlace) }

// Weight returns the weight.
func (p Position) Weight() Weight { return Weight(p >> 14) }

// Positions is a stored list of them.
type Positions string

// Len counts them.
func (p Positions) Len() int { return len(p) / 2 }

// At returns one of them.
func (p Positions) At(i int) Position { return Position(read16(string(p[2*i:]))) }

func read16(s string) int { return int(s[0])<<8 | int(s[1]) }
func read32(s string) int { return read16(s)<<16 | read16(s[2:]) }

// Vector is a tsvector.
type Vector string

// Len counts the lexemes.
func (v Vector) Len() int { return read32(string(v)) }

// Entry returns one of the lexemes.
func (v Vector) Entry(i int) (string, Positions) {
	entries, start := string(v[4+4*v.Len():]), 0
	if i > 0 {
		start = read32(string(v[4*i:]))
	}
	entry := entries[start:read32(string(v[4+4*i:]))]
	end := 2 + read16(entry)
	return entry[2:end], Positions(entry[end:])
}

// All yields each lexeme.
func (v Vector) All(yield func(string, Positions) bool) {
	for i := 0; i < v.Len() && yield(v.Entry(i)); i++ {
	}
}

// find returns the range of the entries that an operand of a query names.
func (v Vector) find(operand *Node) (from, to int) {
	lexeme := func(i int) string {
		text, _ := v.Entry(i)
		return text
	}
	from = sort.Search(v.Len(), func(i int) bool { return lexeme(i) >= operand.Lexeme })
	for to = from; to < v.Len() && operand.names(lexeme(to)); to++ {
	}
	return from, to
}

// A Builder makes a Vector of lexemes in any order. The zero Builder is ready for use.
type Builder struct {
	words  []occurrence
	buffer []byte
}

type occurrence struct {
	lexeme string
	at     Position
}

// Add adds a lexeme, at a position unless that is 0.
func (b *Builder) Add(lexeme string, at Position) { b.words = append(b.words, occurrence{lexeme, at}) }

// AddEdited adds a vector. Edit is given each position, or 0 for a lexeme that has none.
func (b *Builder) AddEdited(v Vector, edit func(lexeme string, at Position) (_ Position, keep bool)) {
	for lexeme, positions := range v.All {
		for i := range max(1, positions.Len()) {
			var at Position
			if positions != "" {
				at = positions.At(i)
			}
			if at, keep := edit(lexeme, at); keep {
				b.Add(lexeme, at)
			}
		}
	}
}

// Concat adds two vectors, with the positions of the second after those of the first.
func (b *Builder) Concat(first, second Vector) {
	last := 0
	b.AddEdited(first, func(_ string, at Position) (Position, bool) {
		last = max(last, at.Place())
		return at, true
	})
	b.AddEdited(second, func(_ string, at Position) (Position, bool) {
		if at != 0 {
			at = At(last+at.Place(), at.Weight())
		}
		return at, true
	})
}

// Finish returns the vector, and empties the builder.
func (b *Builder) Finish() (Vector, error) { return b.finish(maxPositions) }

func (b *Builder) finish(mostPositions int) (Vector, error) {
	words := b.words
	b.words = b.words[:0]
	slices.SortFunc(words, func(x, y occurrence) int {
		return cmp.Or(strings.Compare(x.lexeme, y.lexeme), x.at.Place()-y.at.Place(), int(y.at)-int(x.at))
	})
	count := 0
	for i := range words {
		if i == 0 || words[i].lexeme != words[i-1].lexeme {
			count++
		}
	}
	header := 4 + 4*count
	out := append(binary.BigEndian.AppendUint32(b.buffer[:0], uint32(count)), make([]byte, 4*count)...)
	for entry := 1; len(words) > 0; entry++ {
		lexeme, kept, last := words[0].lexeme, 0, 0
		if len(lexeme) > MaxLexeme {
			return "", pgerr.New(pgerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(lexeme), MaxLexeme)
		}
		out = append(binary.BigEndian.AppendUint16(out, uint16(len(lexeme))), lexeme...)
		for ; len(words) > 0 && words[0].lexeme == lexeme; words = words[1:] {
			if at := words[0].at; at.Place() > last && kept < mostPositions {
				out, kept, last = binary.BigEndian.AppendUint16(out, uint16(at)), kept+1, at.Place()
			}
		}
		binary.BigEndian.PutUint32(out[4*entry:], uint32(len(out)-header))
	}
	v := Vector(out)
	if b.buffer = out; len(out) > maxBytes/2 && v.dataBytes() > maxBytes {
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", v.dataBytes(), maxBytes)
	}
	return v, nil
}

// dataBytes is the room that PostgreSQL gives the entries, which both its limit and its order go by.
func (v Vector) dataBytes() (n int) {
	for lexeme, positions := range v.All {
		if n += len(lexeme); positions != "" {
			n += n%2 + 2 + len(positions)
		}
	}
	return n
}

// AppendSortForm appends bytes that order as the vector does.
func (v Vector) AppendSortForm(dst []byte) []byte {
	dst = append(binary.BigEndian.AppendUint32(dst, uint32(4*v.Len()+v.dataBytes())), v[:4]...)
	for lexeme, positions := range v.All {
		dst = append(append(append(dst, ^byte(min(1, len(positions)))), lexeme...), 0)
		dst = binary.BigEndian.AppendUint16(dst, ^uint16(positions.Len()))
		for i := range positions.Len() {
			at := positions.At(i)
			dst = binary.BigEndian.AppendUint16(dst, ^(uint16(at.Place())<<2 | uint16(at.Weight())))
		}
	}
	return dst
}

// prune drops repetitions, of which a long document has many at the last position.
func (b *Builder) prune() {
	seen := map[occurrence]bool{}
	b.words = slices.DeleteFunc(b.words, func(o occurrence) (repeated bool) {
		repeated, seen[o] = seen[o], true
		return repeated
	})
	b.words = slices.Grow(b.words, len(b.words))
}
