package parser

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Escapes is how a session wants backslashes in string constants to be read. The zero Escapes is
// what Parse does by itself.
type Escapes struct {
	Everywhere   bool // standard_conforming_strings is off
	Warn         bool // escape_string_warning
	RefuseQuoted bool // backslash_quote forbids \'
}

// Standardize returns a text that means under the default settings what sql means under these: a
// plain constant that has a backslash gains an E.
func (e Escapes) Standardize(sql string, warn func(*pgerr.Error)) (string, error) {
	if !e.Everywhere && !e.RefuseQuoted {
		return sql, nil
	}
	var out strings.Builder
	copied := 0
	var before [2]token // the nearest first
	s := scanner{sql: sql, escapesEverywhere: e.Everywhere}
	for t := s.next(); t.kind != endOfText; before, t = [...]token{t, before[0]}, s.next() {
		if t.kind != plainString && t.kind != otherString || t.text[0] == '$' {
			continue
		}
		plain, touches := t.text[0] == '\'', before[0].end() == t.start
		switch {
		case plain && (!e.Everywhere || touches && (before[0].is("b") || before[0].is("x"))):
			continue
		case plain && touches && before[0].is("&") && before[1].is("u") && before[1].end() == before[0].start:
			return "", pgerr.New(pgerr.FeatureNotSupported, "unsafe use of string constant with Unicode escapes").
				WithDetail("String constants with Unicode escapes cannot be used when standard_conforming_strings is off.").At(int32(before[1].start))
		case e.RefuseQuoted && strings.Contains(strings.ReplaceAll(t.text, `\\`, ""), `\'`):
			return "", pgerr.New(pgerr.NonstandardUseOfEscapeCharacter, `unsafe use of \' in a string literal`).
				WithHint(`Use '' to write quotes in strings. \' is insecure in client-only encodings.`).At(int32(t.start))
		}
		_, escaped, found := strings.Cut(t.text, `\`)
		if !plain || !found {
			continue
		}
		if e.Warn {
			warn(escapeWarning(escaped).At(int32(t.start)))
		}
		out.WriteString(sql[copied:t.start])
		if copied = t.start; touches && before[0].is("n") {
			out.WriteString("char") // which is what the N of N'...' stands for
		}
		if touches && isPrefix(before[0]) {
			out.WriteByte(' ')
		}
		out.WriteByte('E')
	}
	if out.Len() == 0 {
		return sql, nil
	}
	return out.String() + sql[copied:], nil
}

// escapeWarning is given what follows the first backslash of a constant.
func escapeWarning(escaped string) *pgerr.Error {
	what, hint := "escape", `Use the escape string syntax for escapes, e.g., E'\r\n'.`
	switch {
	case strings.HasPrefix(escaped, `'`):
		what, hint = `\'`, `Use '' to write quotes in strings, or use the escape string syntax (E'...').`
	case strings.HasPrefix(escaped, `\`):
		what, hint = `\\`, `Use the escape string syntax for backslashes, e.g., E'\\'.`
	}
	return pgerr.New(pgerr.NonstandardUseOfEscapeCharacter, "nonstandard use of %s in a string literal", what).WithHint("%s", hint)
}
