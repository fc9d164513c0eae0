package simd

import "strings"

// Index is strings.Index, made quicker for the short texts of a column: it looks for the needle's
// first and last bytes together, which seldom match by chance.
func Index(s, needle string) int {
	const falseStarts = 4 // after which the text is too repetitive for this method
	from := 0
	for range falseStarts {
		skipped, found := findEnds(s[from:], needle)
		if from += skipped; !found {
			break
		}
		if s[from:from+len(needle)] == needle {
			return from
		}
		from++
	}
	if len(s)-from >= len(needle) {
		if i := strings.Index(s[from:], needle); i >= 0 {
			return from + i
		}
	}
	return -1
}
