package token

import (
	"strings"
	"unicode"
)

func startsXMLName(r rune) bool { return isASCIILetter(r) || r == ':' || r == '_' }
func inXMLName(r rune) bool     { return IsAlnum(r) || r == ':' || r == '_' || r == '.' || r == '-' }

func (s *Scanner) entity(start int) int {
	first, class := start+1, inXMLName
	switch {
	case s.is(first, "#") && s.is(first+1, "xX"):
		first, class = first+2, func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }
	case s.is(first, "#"):
		first, class = first+1, isDigit
	case !startsXMLName(s.char(first)):
		return 0
	}
	if end := s.skip(first, class); end > first && s.is(end, ";") {
		return end + 1
	}
	return 0
}

func (s *Scanner) tag(start int) int {
	name := start + 1
	switch rest := s.text[name:]; {
	case strings.HasPrefix(rest, "!--"):
		return s.comment(name + len("!--"))
	case s.is(name, "!") && s.is(name+1, "dD"), strings.HasPrefix(rest, "?x"):
		return s.attributes(name + 2)
	case s.is(name, "/") && isASCIILetter(s.char(name+1)):
		name++
	case !startsXMLName(s.char(name)):
		return 0
	}
	end := s.skip(name, inXMLName)
	if strings.HasPrefix(s.text[end:], "/>") {
		return end + len("/>")
	} else if !s.is(end, ">") && !unicode.IsSpace(s.char(end)) {
		return 0
	}
	if element := s.text[name:end]; strings.EqualFold(element, "script") || strings.EqualFold(element, "style") {
		s.inScript = name == start+1
	}
	return s.attributes(end)
}

func (s *Scanner) comment(start int) int {
	if !s.noCommentEnd {
		if length := strings.Index(s.text[start:], "-->"); length >= 0 {
			return start + length + len("-->")
		}
	}
	s.noCommentEnd = true
	return 0
}

// attributes finds the rest of a tag.
func (s *Scanner) attributes(i int) int {
	for {
		i = s.skip(i, func(r rune) bool {
			return isASCIIAlnum(r) || unicode.IsSpace(r) || strings.ContainsRune("=-_#/:.&?%~", r)
		})
		if s.is(i, ">") {
			return i + 1
		} else if !s.is(i, `'"`) {
			return 0
		}
		quote := s.text[i]
		for i++; i < len(s.text) && s.text[i] != quote; i++ {
			if s.text[i] == '\\' {
				i++
			}
		}
		if i++; i >= len(s.text) {
			return 0
		}
	}
}
