package text

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
)

// ends says which ends of a string are trimmed.
type ends struct{ left, right bool }

func trimFuncs() []*expr.Func {
	both, left, right := ends{true, true}, ends{left: true}, ends{right: true}
	return []*expr.Func{
		expr.Strict(885, "btrim", expr.Pure1(both.trimBlanks), text, text),
		expr.Strict(881, "ltrim", expr.Pure1(left.trimBlanks), text, text),
		expr.Strict(882, "rtrim", expr.Pure1(right.trimBlanks), text, text),
		expr.Strict(884, "btrim", expr.Pure2(both.trimCharacters), text, text, text),
		expr.Strict(875, "ltrim", expr.Pure2(left.trimCharacters), text, text, text),
		expr.Strict(876, "rtrim", expr.Pure2(right.trimCharacters), text, text, text),
		expr.Strict(2015, "btrim", expr.Pure2(both.trimBytes), bytea, bytea, bytea),
		expr.Strict(6195, "ltrim", expr.Pure2(left.trimBytes), bytea, bytea, bytea),
		expr.Strict(6196, "rtrim", expr.Pure2(right.trimBytes), bytea, bytea, bytea),
	}
}

func (e ends) trimBlanks(s string) string { return e.trimBytes(s, " ") }

func (e ends) trimBytes(s, set string) string {
	var members [4]uint64
	for _, b := range []byte(set) {
		members[b/64] |= 1 << (b % 64)
	}
	has := func(b byte) bool { return members[b/64]>>(b%64)&1 != 0 }
	for e.left && s != "" && has(s[0]) {
		s = s[1:]
	}
	for e.right && s != "" && has(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func (e ends) trimCharacters(s, set string) string {
	const longSet = 256 // searching one for each character would take quadratic time
	has := func(r rune) bool { return strings.ContainsRune(set, r) }
	if len(set) > longSet {
		members := map[rune]bool{}
		for _, r := range set {
			members[r] = true
		}
		has = func(r rune) bool { return members[r] }
	}
	if e.left {
		s = strings.TrimLeftFunc(s, has)
	}
	if e.right {
		s = strings.TrimRightFunc(s, has)
	}
	return s
}
