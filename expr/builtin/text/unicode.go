package text

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func unicodeFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Strict(4350, "normalize", expr.Lift2(normalize), text, text, text).WithDefaults(types.StringValue("NFC")),
		expr.Strict(4351, "is_normalized", expr.Lift2(isNormalized), boolean, text, text).WithDefaults(types.StringValue("NFC")),
		expr.Strict(6198, "unistr", expr.Lift1(unistr), text, text),
	}
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(env *expr.Env, s, formName string) (string, error) {
	const stride = 64 << 10
	form, ok := normalForms[strings.ToUpper(formName)]
	if !ok {
		return "", errParameter("invalid normalization form: %s", formName)
	}
	if form.QuickSpanString(s) == len(s) {
		return s, nil
	}
	var out []byte
	for s != "" {
		size := characters.offset(s, stride)
		out, s = form.AppendString(out, s[:size]), s[size:]
		if err := cmp.Or(checkSize(len(out)), env.Interrupted()); err != nil {
			return "", err
		}
	}
	return new(types.Arena).Keep(out), nil
}

func isNormalized(env *expr.Env, s, formName string) (bool, error) {
	normal, err := normalize(env, s, formName)
	return normal == s, err
}

func unistr(_ *expr.Env, s string) (string, error) {
	var out strings.Builder
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		if out.WriteString(plain); !escaped {
			return out.String(), nil
		}
		r, rest, err := cutUnicodeEscape(rest)
		if err == nil && utf16.IsSurrogate(r) {
			r, rest, err = completePair(r, rest)
		}
		if err != nil {
			return "", err
		}
		out.WriteRune(r)
		s = rest
	}
}

// completePair reads the escape that must follow the first of two surrogates.
func completePair(first rune, s string) (r rune, rest string, err error) {
	const firstLowSurrogate = 0xDC00
	if rest, escaped := strings.CutPrefix(s, `\`); escaped && first < firstLowSurrogate {
		second, rest, err := cutUnicodeEscape(rest)
		if r = utf16.DecodeRune(first, second); err != nil || r != unicode.ReplacementChar {
			return r, rest, err
		}
	}
	return 0, "", pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")
}

// cutUnicodeEscape reads what follows a backslash.
func cutUnicodeEscape(s string) (r rune, rest string, err error) {
	digits := 4
	switch s[:min(1, len(s))] {
	case `\`:
		return '\\', s[1:], nil
	case "u":
		s = s[1:]
	case "+":
		s, digits = s[1:], 6
	case "U":
		s, digits = s[1:], 8
	}
	code, err := strconv.ParseUint(s[:min(digits, len(s))], 16, 32)
	switch {
	case err != nil || len(s) < digits:
		return 0, "", pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	case code == 0 || code > unicode.MaxRune:
		return 0, "", errParameter("invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}
