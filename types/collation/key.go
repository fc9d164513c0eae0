package collation

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
)

// worker makes keys, for one goroutine at a time.
type worker struct {
	*rules
	collator             *collate.Collator
	buffer               collate.Buffer
	letters, left, right []byte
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
	w.buffer.Reset()
	key := w.collator.Key(&w.buffer, w.weighed(s))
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
	dst = append(append(append(dst, 0), trimPlain(tertiaries, plainTertiary)...), 0)
	if w.skipsMarks {
		dst = appendMarks(dst, s)
	} else {
		dst = append(append(dst, quaternaries...), 0, 0)
	}
	return append(append(dst, 0), s...)
}

// weighed returns the text that the tables are to see.
func (w *worker) weighed(s string) []byte {
	if !w.skipsMarks && !w.capsFirst {
		w.letters = append(w.letters[:0], s...)
		return w.letters
	}
	w.letters = w.letters[:0]
	for _, r := range s {
		switch {
		case w.skipsMarks && isMark(r):
			// It has no weight, but keeps its neighbours from being taken for one letter.
			r = 1
		case w.capsFirst && unicode.IsUpper(r):
			r = unicode.ToLower(r)
		case w.capsFirst:
			r = unicode.ToUpper(r)
		}
		w.letters = utf8.AppendRune(w.letters, r)
	}
	return w.letters
}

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
	return !unicode.IsLetter(r) && unicode.In(r, unicode.P, unicode.Z, unicode.Cc, unicode.Cf, unicode.Sm, unicode.Sk, unicode.So) && !unicode.Is(letterlike, r)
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
