package types

import (
	"cmp"
	"unicode"
	"unicode/utf8"
)

// Citext is text that compares in lower case.
var Citext = func() *Type {
	t := scalar(14500, 14501, "citext", "citext", KindBytes, -1, CategoryString, ordinary, citextIO{})
	t.Definer, t.Array.Definer = CitextExtension, CitextExtension
	return t
}()

type citextIO struct{ textIO }

func (citextIO) Compare(a, b string) int {
	for a != "" && b != "" {
		x, m := utf8.DecodeRuneInString(a)
		y, n := utf8.DecodeRuneInString(b)
		if x != y && unicode.ToLower(x) != unicode.ToLower(y) {
			return cmp.Compare(unicode.ToLower(x), unicode.ToLower(y))
		}
		a, b = a[m:], b[n:]
	}
	return cmp.Compare(len(a), len(b))
}

func (citextIO) AppendSortForm(dst []byte, s string) []byte {
	for _, r := range s {
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}
