package text

import (
	"cmp"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func similarFuncs() []*expr.Func {
	withBackslash := func(env *expr.Env, pattern string) (string, error) { return similarToRegexp(env, pattern, `\`) }
	return []*expr.Func{
		expr.Strict(1986, "similar_to_escape", expr.Lift2(similarToRegexp), text, text, text),
		expr.Strict(1987, "similar_to_escape", expr.Lift1(withBackslash), text, text),
		expr.Strict(1623, "similar_escape", expr.LiftValues(similarEscape), text, text, text).CalledOnNull(),
		expr.PerSite(2074, "substring", newSimilarSubstring, text, text, text, text),
	}
}

// similarEscape is the older form, for which a NULL escape is the default.
func similarEscape(env *expr.Env, args []types.Value) (types.Value, error) {
	if args[0].Null {
		return types.Null(), nil
	}
	escape := args[1].Str
	if args[1].Null {
		escape = `\`
	}
	pattern, err := similarToRegexp(env, args[0].Str, escape)
	return types.StringValue(pattern), err
}

func newSimilarSubstring(*expr.Call) expr.Kernel {
	var cache regexCache
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		pattern, err := similarToRegexp(env, args[1].Str, args[2].Str)
		if err != nil {
			return types.Value{}, err
		}
		re, err := cache.get(env, pattern, "")
		if err != nil {
			return types.Value{}, err
		}
		return search{env: env, re: re, text: args[0].Str}.substring()
	})
}

var similarTokens = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegexp rewrites a SIMILAR TO pattern. The part between two escaped double quotes becomes a group.
func similarToRegexp(_ *expr.Env, pattern, escape string) (string, error) {
	if err := characters.checkEscape(escape); err != nil {
		return "", err
	}
	out, separators := []byte("^(?:"), []string{"){1,1}?(", "){1,1}(?:"}
	escaped, depth, opened := false, 0, 0 // opened is where the outermost bracket is in out
	for _, r := range pattern {
		token := string(r)
		switch {
		case escaped && r == '"' && depth == 0:
			if len(separators) == 0 {
				return "", pgerr.New(pgerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			token, separators, escaped = separators[0], separators[1:], false
		case escaped:
			token, escaped = `\`+token, false
		case token == escape:
			token, escaped = "", true
		case r == '[':
			if depth++; depth == 1 {
				opened = len(out)
			}
		case depth > 0 && r == ']':
			if inside := out[opened+1:]; len(inside) > 1 || len(inside) == 1 && inside[0] != '^' {
				depth--
			}
		case depth == 0 || r == '\\':
			token = cmp.Or(similarTokens[r], token)
		}
		out = append(out, token...)
	}
	return string(out) + ")$", checkSize(len(out) + len(")$"))
}
