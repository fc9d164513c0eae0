package token

import (
	"strings"
	"unicode/utf8"
)

// A Scanner gives the tokens of a text. Its unexported methods take an offset, and return the end of
// what they find there, or 0.
type Scanner struct {
	text string
	at   int

	queued     [2]Token // the parts of a URL
	inCompound bool     // the parts of a hyphenated word come next
	inScript   bool     // all but tags is blank

	// These keep a search that has failed from being made again for each token that it passed over.
	noHostBefore int
	noCommentEnd bool
}

// NewScanner starts at the beginning.
func NewScanner(text string) Scanner { return Scanner{text: text} }

// Next returns false at the end.
func (s *Scanner) Next() (t Token, more bool) {
	if t = s.queued[0]; t.Type != 0 {
		s.queued = [2]Token{s.queued[1]}
		return t, true
	}
	start, end := s.at, 0
	if start == len(s.text) {
		return t, false
	}
	if s.inCompound {
		t.Type, end = s.part(start)
	}
	if s.inCompound = end != 0; end == 0 {
		t.Type, end = s.scan(start)
	}
	switch t.Type {
	case ASCIIHWord, HWord, NumHWord:
		s.inCompound = true
		return Token{t.Type, s.text[start:end]}, true
	case Host:
		if path := s.urlPath(end); path != 0 {
			s.queued = [2]Token{{Host, s.text[start:end]}, {URLPath, s.text[end:path]}}
			t.Type, end = URL, path
		}
	}
	t.Text, s.at = s.text[start:end], end
	return t, true
}

// char is 0 at the end.
func (s *Scanner) char(i int) rune {
	if i >= len(s.text) {
		return 0
	} else if c := s.text[i]; c < utf8.RuneSelf {
		return rune(c)
	}
	r, _ := utf8.DecodeRuneInString(s.text[i:])
	return r
}

func (s *Scanner) is(i int, oneOf string) bool {
	return i < len(s.text) && strings.IndexByte(oneOf, s.text[i]) >= 0
}

// skip passes any number of the characters of a class.
func (s *Scanner) skip(i int, class func(rune) bool) int {
	for offset, r := range s.text[i:] {
		if !class(r) {
			return i + offset
		}
	}
	return len(s.text)
}

func (s *Scanner) scan(start int) (t Type, end int) {
	switch r := s.char(start); {
	case r == '<':
		t, end = Tag, s.tag(start)
	case s.inScript:
	case isLetter(r):
		return s.word(start)
	case isDigit(r):
		return s.unsigned(start)
	case (r == '-' || r == '+') && isDigit(s.char(start+1)):
		if t, end = s.number(start + 1); t == Uint {
			t = Int
		} else if t == Version {
			return Blank, start + 1
		}
	case r == '&':
		t, end = Entity, s.entity(start)
	case r == '/' || r == '~' || r == '.' && s.is(start+1, "./"):
		t, end = File, s.path(start)
	}
	if end != 0 {
		return t, end
	}
	_, size := utf8.DecodeRuneInString(s.text[start:])
	return Blank, s.skip(start+size, func(r rune) bool {
		return r != '<' && (s.inScript || !IsAlnum(r) && r != '-' && r != '+' && r != '&' && r != '/')
	})
}

// classify chooses among three types: for ASCII letters, for any letters, and for digits too.
func classify(text string, ascii, letters, digits Type) Type {
	t := ascii
	for _, c := range []byte(text) {
		if isDigit(rune(c)) {
			return digits
		} else if c >= utf8.RuneSelf {
			t = letters
		}
	}
	return t
}

func (s *Scanner) word(start int) (Type, int) {
	if t, end := s.address(start); end != 0 {
		return t, end
	}
	end := s.skip(start, inWord)
	t := classify(s.text[start:end], ASCIIWord, Word, NumWord)
	switch {
	case t == ASCIIWord && strings.HasPrefix(s.text[end:], "://"):
		return Protocol, end + len("://")
	case t != Word && s.is(end, "./"):
		if path := s.restOfPath(end); path > end {
			return File, path
		}
	case t == NumWord && s.is(end, "@"):
		if host := s.mailHost(end+1, 0); host != 0 {
			return Email, host
		}
	}
	whole := end
	for s.is(whole, "-") && s.component(whole+1) != 0 {
		whole = s.component(whole + 1)
	}
	if whole > end {
		return classify(s.text[start:whole], ASCIIHWord, HWord, NumHWord), whole
	}
	return t, end
}

// component finds a part of a hyphenated word, which is not all digits.
func (s *Scanner) component(start int) int {
	if digits := s.skip(start, isDigit); !IsAlnum(s.char(start)) || !inWord(s.char(digits)) {
		return 0
	}
	return s.skip(start, inWord)
}

func (s *Scanner) part(start int) (Type, int) {
	if s.is(start, "-") && inWord(s.char(start+1)) {
		return Blank, start + 1
	}
	end := s.component(start)
	return classify(s.text[start:max(start, end)], ASCIIPart, Part, NumPart), end
}

func (s *Scanner) unsigned(start int) (Type, int) {
	t, end := s.number(start)
	if digits := s.skip(start, isDigit); t == Scientific && s.is(digits, "eE") {
		return t, end
	}
	if t, end := s.address(start); end != 0 {
		return t, end
	}
	if t == Uint && inWord(s.char(end)) {
		return s.word(start)
	}
	if t == Uint && s.is(end, "/") {
		if path := s.restOfPath(end); path > end {
			return File, path
		}
	}
	return t, end
}

func (s *Scanner) number(start int) (t Type, end int) {
	t, end = Uint, s.skip(start, isDigit)
	for s.is(end, ".") && isDigit(s.char(end+1)) {
		if end = s.skip(end+1, isDigit); t == Uint {
			t = Float
		} else {
			t = Version
		}
	}
	if exponent := end + 1; t != Version && s.is(end, "eE") {
		if s.is(exponent, "+-") {
			exponent++
		}
		if isDigit(s.char(exponent)) {
			return Scientific, s.skip(exponent, isDigit)
		}
	}
	return t, end
}
