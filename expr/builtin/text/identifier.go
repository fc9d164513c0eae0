package text

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func identifierFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Strict(1268, "parse_ident", expr.Lift2(parseIdent), text.Array, text, boolean).Named("str", "strict").WithDefaults(types.BoolValue(true)),
	}
}

// parseIdent splits a qualified name. Unless it is strict, anything may follow the last part.
func parseIdent(_ *expr.Env, name string, strict bool) (string, error) {
	const blanks = " \t\n\r\f"
	invalid := func(detail string) (string, error) {
		return "", errParameter(`string is not a valid identifier: "%s"`, name).WithDetail("%s", detail)
	}
	var parts []types.Value
	rest := name
	for more := true; more; rest, more = strings.CutPrefix(strings.TrimLeft(rest, blanks), ".") {
		var part string
		switch rest = strings.TrimLeft(rest, blanks); {
		case strings.HasPrefix(rest, `"`):
			closed := false
			if part, rest, closed = cutQuotedName(rest); !closed {
				return invalid("String has unclosed double quotes.")
			} else if part == "" {
				return invalid("Quoted identifier must not be empty.")
			}
		case rest != "" && startsName(rest[0]):
			part, rest = cutPlainName(rest)
		case strings.HasPrefix(rest, "."):
			return invalid(`No valid identifier before ".".`)
		case len(parts) > 0:
			return invalid(`No valid identifier after ".".`)
		default:
			return invalid("")
		}
		parts = append(parts, types.StringValue(part))
		if err := checkParts(len(parts)); err != nil {
			return "", err
		}
	}
	if strict && rest != "" {
		return invalid("")
	}
	array, err := types.NewArray(parts...).Value(text)
	return array.Str, err
}

func startsName(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= utf8.RuneSelf }

// cutPlainName reads a name without quotes, of which only ASCII is folded to lower case.
func cutPlainName(s string) (name, rest string) {
	var folded []byte
	for ; s != "" && (startsName(s[0]) || isDigit(s[0]) || s[0] == '$'); s = s[1:] {
		c := s[0]
		if 'A' <= c && c <= 'Z' {
			c |= 0x20
		}
		folded = append(folded, c)
	}
	return string(folded), s
}

func cutQuotedName(s string) (name, rest string, closed bool) {
	for rest, closed = s, true; closed && strings.HasPrefix(rest, `"`); {
		_, rest, closed = strings.Cut(rest[1:], `"`)
	}
	if !closed {
		return "", "", false
	}
	return strings.ReplaceAll(s[1:len(s)-len(rest)-1], `""`, `"`), rest, true
}
