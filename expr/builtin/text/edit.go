package text

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

func editFuncs() []*expr.Func {
	withBlanks := func(pad func(*expr.Env, string, int32, string) (string, error)) expr.Kernel {
		return expr.Lift2(func(env *expr.Env, s string, length int32) (string, error) { return pad(env, s, length, " ") })
	}
	return []*expr.Func{
		caseMapping(870, "lower", collation.Ctype.Lower),
		caseMapping(871, "upper", collation.Ctype.Upper),
		caseMapping(872, "initcap", func(c collation.Ctype) func(string) string { return c.Title(isAlphanumeric) }),
		expr.Strict(873, "lpad", expr.Lift3(lpad), text, text, int4, text),
		expr.Strict(874, "rpad", expr.Lift3(rpad), text, text, int4, text),
		expr.Strict(879, "lpad", withBlanks(lpad), text, text, int4),
		expr.Strict(880, "rpad", withBlanks(rpad), text, text, int4),
		expr.Strict(1622, "repeat", expr.Lift2(repeat), text, text, int4),
		expr.Strict(2087, "replace", expr.Lift3(replace), text, text, text, text),
		expr.PerSite(878, "translate", newTranslate, text, text, text, text),
		expr.Strict(3062, "reverse", expr.Pure1(reverse), text, text),
		expr.Strict(1620, "ascii", expr.Pure1(ascii), int4, text),
		expr.Strict(1621, "chr", expr.Lift1(chr), text, int4),
		expr.Strict(2089, "to_hex", expr.Pure1(func(x int32) string { return strconv.FormatUint(uint64(uint32(x)), 16) }), text, int4),
		expr.Strict(2090, "to_hex", expr.Pure1(func(x int64) string { return strconv.FormatUint(uint64(x), 16) }), text, types.Int8),
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func caseMapping(oid types.OID, name string, mapping func(collation.Ctype) func(string) string) *expr.Func {
	newKernel := func(site *expr.Call) expr.Kernel { return expr.Pure1(mapping(site.Func.Collation.Ctype)) }
	return expr.PerSite(oid, name, newKernel, text, text).Collating(expr.CollationUse(name + "() function"))
}

// padding returns s cut to length characters, and the repeats of fill that make up the rest.
func padding(s string, length int32, fill string) (kept, pad string, err error) {
	kept = s[:characters.offset(s, int(length))]
	if length <= characters.length(kept) || fill == "" {
		return kept, "", nil
	}
	if err := checkSize(utf8.UTFMax * (int(length) + 1)); err != nil {
		return "", "", err
	}
	missing, each := int(length-characters.length(kept)), int(characters.length(fill))
	return kept, strings.Repeat(fill, missing/each) + fill[:characters.offset(fill, missing%each)], nil
}

func lpad(_ *expr.Env, s string, length int32, fill string) (string, error) {
	kept, pad, err := padding(s, length, fill)
	return pad + kept, err
}

func rpad(_ *expr.Env, s string, length int32, fill string) (string, error) {
	kept, pad, err := padding(s, length, fill)
	return kept + pad, err
}

func repeat(env *expr.Env, s string, count int32) (string, error) {
	if err := cmp.Or(checkSize(len(s)*int(count)), env.Interrupted()); err != nil {
		return "", err
	}
	return strings.Repeat(s, max(int(count), 0)), nil
}

func replace(_ *expr.Env, s, old, replacement string) (string, error) {
	if old == "" {
		return s, nil
	}
	if err := checkSize(len(s) + strings.Count(s, old)*(len(replacement)-len(old))); err != nil {
		return "", err
	}
	return strings.ReplaceAll(s, old, replacement), nil
}

// newTranslate keeps the mapping while its arguments stay the same.
func newTranslate(*expr.Call) expr.Kernel {
	var lastFrom, lastTo string
	var mapping map[rune]rune
	return expr.Lift3(func(_ *expr.Env, s, from, to string) (string, error) {
		if from != lastFrom || to != lastTo {
			lastFrom, lastTo, mapping = from, to, translation(from, to)
		}
		s = strings.Map(func(r rune) rune { return cmp.Or(mapping[r], r) }, s)
		return s, checkSize(len(s))
	})
}

// translation maps each character of from to the one in its place in to, or to -1 if it is dropped.
func translation(from, to string) map[rune]rune {
	mapping := map[rune]rune{}
	for _, r := range from {
		target, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			target = -1
		}
		mapping[r] = cmp.Or(mapping[r], target)
	}
	return mapping
}

func reverse(s string) string {
	var reversed strings.Builder
	reversed.Grow(len(s))
	for s != "" {
		_, size := utf8.DecodeLastRuneInString(s)
		reversed.WriteString(s[len(s)-size:])
		s = s[:len(s)-size]
	}
	return reversed.String()
}

func ascii(s string) int32 {
	for _, r := range s {
		return r
	}
	return 0
}

func chr(_ *expr.Env, code int32) (string, error) {
	switch {
	case code < 0:
		return "", errParameter("character number must be positive")
	case code == 0:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(code):
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return string(code), nil
}
