package plpgsql

import (
	"strings"
	"unicode"
)

// Reads is false only if the function can do nothing with a column but return it. It goes by the words of the
// body, in comments and strings too, so that a large value need not be expanded for a trigger that never names it.
func (t *Trigger) Reads(column int) bool {
	if t.reads == nil {
		body := strings.ToLower(t.Function.Body)
		all := strings.Contains(body, `u&"`) || usesWholeRow(body)
		for _, c := range t.Table.Columns {
			t.reads = append(t.reads, all || strings.Contains(c.Name, `"`) || strings.Contains(body, strings.ToLower(c.Name)))
		}
	}
	return t.reads[column]
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) }

// usesWholeRow reports whether a body in lower case has NEW or OLD other than to name a field or to be returned.
func usesWholeRow(body string) bool {
	for previous, rest := "", body; ; {
		start := strings.IndexFunc(rest, isWordRune)
		if start < 0 {
			return false
		}
		returned := previous == "return" && strings.Trim(rest[:start], " \t") == "" // A new line may end a comment.
		after := strings.TrimLeftFunc(rest[start:], isWordRune)
		if previous, rest = rest[start:len(rest)-len(after)], after; previous != "new" && previous != "old" {
			continue
		}
		field, selects := strings.CutPrefix(rest, ".")
		selects = selects && strings.IndexFunc(field, func(r rune) bool { return isWordRune(r) || r == '"' }) == 0
		if !selects && (!returned || !strings.HasPrefix(strings.TrimSpace(rest), ";")) {
			return true
		}
	}
}
