package collation

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/unicode/rangetable"
)

// worker makes keys, for one goroutine at a time.
type worker struct {
	*rules
	collator                      *collate.Collator
	buffer                        collate.Buffer
	letters, weights, left, right []byte
}

func (r *rules) worker() *worker {
	if w, ok := r.workers.Get().(*worker); ok {
		return w
	}
	return &worker{rules: r, collator: collate.New(r.tag)}
}

func (r *rules) release(w *worker) {
	const largestKept = 64 << 10
	if cap(w.letters) <= largestKept {
		r.workers.Put(w)
	}
}

// The lowest weights, which a small letter without an accent has.
const plainSecondary, plainTertiary = "\x00\x20", "\x02"

func (w *worker) appendKey(dst []byte, s string) []byte {
	key := w.tableKey(w.weighed(s))
	size := primarySize(key)
	dst, key = append(append(dst, key[:size]...), 0, 0), key[min(size+2, len(key)):]

	for size = 0; size < len(key) && key[size]|key[size+1] != 0; {
		size += 2
	}
	for secondaries := trimPlain(key[:size], plainSecondary); len(secondaries) > 0; secondaries = secondaries[2:] {
		if secondaries[0] != 0 || secondaries[1] == 0xFF {
			dst = append(dst, 0xFF, secondaries[0])
		}
		dst = append(dst, secondaries[1])
	}

	tertiaries, quaternaries, _ := bytes.Cut(key[min(size+2, len(key)):], []byte{0})
	if dst = append(dst, 0); w.skipsMarks {
		dst = append(dst, 0xFF-w.lostSecondaries(s))
	}
	if w.capsFirst {
		swapCase(tertiaries)
	}
	dst = append(append(dst, trimPlain(tertiaries, plainTertiary)...), 0)
	if w.skipsMarks {
		dst = appendMarks(dst, s)
	} else {
		dst = append(append(dst, quaternaries...), 0, 0)
	}
	return append(append(dst, 0), s...)
}

// tableKey returns x/text's key of a text, which is valid until the next call.
func (w *worker) tableKey(text []byte) []byte {
	if w.ascii != nil {
		var ok bool
		if w.weights, ok = w.ascii.appendTableKey(w.weights[:0], text); ok {
			return w.weights
		}
	}
	w.buffer.Reset()
	return w.collator.Key(&w.buffer, text)
}

// weighed returns the text that the tables are to see.
func (w *worker) weighed(s string) []byte {
	w.letters = w.letters[:0]
	for s != "" {
		if w.numeric && '0' <= s[0] && s[0] <= '9' {
			digits := len(s) - len(strings.TrimLeft(s, "0123456789"))
			w.letters, s = appendCounted(w.letters, s[:digits]), s[digits:]
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		if w.skips(r) {
			r = 1 // It has no weight, but keeps its neighbours from being taken for one letter.
		}
		w.letters, s = utf8.AppendRune(w.letters, r), s[size:]
	}
	return w.letters
}

// appendCounted writes a number after its length, in digits that order as the number does. x/text's own way misplaces zero.
func appendCounted(dst []byte, digits string) []byte {
	digits = strings.TrimLeft(digits, "0")
	for range len(digits) / 9 {
		dst = append(dst, '9')
	}
	return append(append(dst, '0'+byte(len(digits)%9)), digits...)
}

// swapCase exchanges the tertiary weights of small letters with those of capitals.
func swapCase(tertiaries []byte) {
	const small, capital, variants = 0x02, 0x08, 5
	for i, weight := range tertiaries {
		if weight-small < variants {
			tertiaries[i] += capital - small
		} else if weight-capital < variants {
			tertiaries[i] -= capital - small
		}
	}
}

// lostSecondaries follows a quirk of glibc. Where several digits and marks come before a letter, it
// overlooks the last but one of them at the second level, and a text with fewer weights there comes first.
func (r *rules) lostSecondaries(s string) (lost byte) {
	var weighed [2]bool // the last two characters, if they are digits or marks with a weight
	for _, c := range s {
		switch skipped := r.skips(c); {
		case skipped || !unicode.IsLetter(c) || !isKnown(c):
			weighed = [2]bool{weighed[1], !skipped}
		case weighed[0] && lost < 0xF0:
			lost++
			fallthrough
		default:
			weighed = [2]bool{}
		}
	}
	return lost
}

func (r *rules) skips(c rune) bool { return r.skipsMarks && isMark(c) && (c != ' ' || !r.weighsSpace) }

func primarySize(key []byte) (size int) {
	for size < len(key) && key[size]|key[size+1] != 0 {
		size += 2 + int(key[size]>>7)
	}
	return size
}

func trimPlain(weights []byte, plain string) []byte {
	for len(weights) > 0 && string(weights[len(weights)-len(plain):]) == plain {
		weights = weights[:len(weights)-len(plain)]
	}
	return weights
}

// isMark reports whether glibc passes over a character until all else is tied.
func isMark(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	return !unicode.IsLetter(r) && isKnown(r) && unicode.In(r, unicode.P, unicode.Z, unicode.Cc, unicode.Cf, unicode.Sm, unicode.Sk, unicode.So) && !unicode.Is(letterlike, r)
}

// isKnown reports whether glibc's table has a character. It keeps keys from changing with Go's version of Unicode.
func isKnown(r rune) bool {
	return r <= unicode.MaxLatin1 || unicode.Is(rangetable.Assigned("9.0.0"), r)
}

// letterlike has the blocks of symbols, such as ™ and Ⓐ, that sort as the letters in them.
var letterlike = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x2100, Hi: 0x2139, Stride: 1}, {Lo: 0x249C, Hi: 0x24E9, Stride: 1}, {Lo: 0x2E80, Hi: 0x2FD5, Stride: 1}, {Lo: 0x3190, Hi: 0x33FF, Stride: 1},
}}

// appendMarks orders by where the marks are, the earliest first, and then by what they are.
func appendMarks(dst []byte, s string) []byte {
	const end = 2 // above the bytes that an index has to escape
	run := uint32(end)
	for _, r := range s {
		if isMark(r) {
			dst, run = appendNumber(appendNumber(dst, run), markWeight(r)+end), end
		} else {
			run++
		}
	}
	return append(appendNumber(dst, run), end)
}

// markWeight is the code point, except that the controls other than white space come first.
func markWeight(r rune) uint32 {
	const softHyphen = 0xAD
	if r == softHyphen || unicode.IsControl(r) && !unicode.IsSpace(r) {
		return 1
	}
	return uint32(r)
}

func appendNumber(dst []byte, n uint32) []byte {
	const long = 0xF0
	if n < long {
		return append(dst, byte(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, long), n)
}
