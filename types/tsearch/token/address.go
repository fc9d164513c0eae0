package token

import (
	"strings"
	"unicode"
)

// address finds a host or an email address.
func (s *Scanner) address(start int) (Type, int) {
	if start < s.noHostBefore {
		return 0, 0
	}
	t, end, reached := s.addressWithin(start, 0)
	if end == 0 {
		s.noHostBefore = reached
	}
	return t, end
}

// addressWithin takes labels as far as the last that can be a top-level domain: two or more letters after a dot.
func (s *Scanner) addressWithin(start, depth int) (t Type, end, reached int) {
	for reached = start; isASCIIAlnum(s.char(start)); start = reached + 1 {
		afterDot := reached != start && s.is(reached, ".")
		reached = s.skip(start, isASCIIAlnum)
		if afterDot && reached-start >= 2 && s.skip(start, isASCIILetter) == reached {
			if t, end = Host, reached; s.is(end, ":") && isDigit(s.char(end+1)) {
				return Host, s.skip(end+1, isDigit), reached
			}
		}
		if s.is(reached, "@") {
			if host := s.mailHost(reached+1, depth); host != 0 {
				return Email, host, reached
			}
		}
		if !s.is(reached, ".-_") {
			break
		}
	}
	return t, end, reached
}

// mailHost finds a host, unless that begins another email address.
func (s *Scanner) mailHost(start, depth int) int {
	const deepest = 8
	if depth < deepest {
		if t, end, _ := s.addressWithin(start, depth+1); t == Host {
			return end
		}
	}
	return 0
}

func (s *Scanner) urlPath(start int) int {
	inURL := func(r rune) bool { return r > ' ' && r < unicode.MaxASCII && !strings.ContainsRune("\"<>\\^`{|}", r) }
	if !s.is(start, "/") || !inURL(s.char(start+1)) {
		return 0
	}
	return s.skip(start, inURL)
}

func startsName(r rune) bool { return isASCIIAlnum(r) || r == '_' }

// path finds the name of a file that begins with a slash, a dot or a tilde.
func (s *Scanner) path(start int) int {
	if end := s.restOfPath(start); end > start {
		return end
	}
	return 0
}

// restOfPath takes names, and the slashes, dots and tildes that lead to them. It returns start if there are none.
func (s *Scanner) restOfPath(start int) (end int) {
	const longestDetour = 256 // of "./" and "~/", which are not yet a name
	end = start
	for i, named := start, start > s.at; i < len(s.text) && i-end < longestDetour; {
		switch {
		case named && s.is(i, ".") && startsName(s.char(i+1)):
			i++
		case s.is(i, "/"):
			i++
			fallthrough
		case i == s.at:
			if strings.HasPrefix(s.text[i:], "..") {
				if i += 2; i < len(s.text) && !s.is(i, "/") && !unicode.IsSpace(s.char(i)) {
					return end
				}
				end, named = i, false
				continue
			}
			if s.is(i, ".~") {
				if i++; s.is(i, "/") {
					named = false
					continue
				}
			}
		default:
			return end
		}
		if !startsName(s.char(i)) {
			return end
		}
		i = s.skip(i, func(r rune) bool { return startsName(r) || r == '-' })
		end, named = i, true
	}
	return end
}
