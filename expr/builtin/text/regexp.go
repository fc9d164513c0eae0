package text

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// regexCache keeps the pattern that a call site used last.
type regexCache struct {
	pattern, flags string
	compiled       *regex
}

func (c *regexCache) get(pattern, flags string) (_ *regex, err error) {
	if c.compiled == nil || pattern != c.pattern || flags != c.flags {
		c.pattern, c.flags = pattern, flags
		c.compiled, err = compileRegex(pattern, flags)
	}
	return c.compiled, err
}

func regexpOperators() []*expr.Func {
	return declareMatching([]matchOperator{
		{"~", "regexeq", [3]types.OID{1254, 79, 1658}, matching{}},
		{"!~", "regexne", [3]types.OID{1256, 1252, 1659}, matching{negated: true}},
		{"~*", "icregexeq", [3]types.OID{1238, 1240, 1656}, matching{foldCase: true}},
		{"!~*", "icregexne", [3]types.OID{1239, 1241, 1657}, matching{foldCase: true, negated: true}},
	}, matching.regexp)
}

func (m matching) regexp(*expr.Call) expr.Kernel {
	var cache regexCache
	flags := ""
	if m.foldCase {
		flags = "i"
	}
	return expr.Lift2(func(env *expr.Env, s, pattern string) (bool, error) {
		re, err := cache.get(pattern, flags)
		if err != nil {
			return false, err
		}
		return re.MatchString(s) != m.negated, env.Interrupted()
	})
}

// regexpFunc is a function of a text, a pattern, perhaps more, and then optional flags.
type regexpFunc[R types.Value | []types.Value] struct {
	args   int  // before the flags
	global bool // it accepts the flag g
	run    func(env *expr.Env, re *regex, args []types.Value) (R, error)
}

// bind returns the function for one call site.
func (f regexpFunc[R]) bind(site *expr.Call) func(*expr.Env, []types.Value) (R, error) {
	var cache regexCache
	return func(env *expr.Env, args []types.Value) (result R, err error) {
		flags := ""
		if len(args) > f.args {
			flags = args[f.args].Str
		}
		re, err := cache.get(args[1].Str, flags)
		if err != nil {
			return result, err
		}
		if re.global && !f.global {
			return result, errGlobal(site.Func.Name)
		}
		result, err = f.run(env, re, args)
		return result, cmp.Or(err, env.Interrupted())
	}
}

func errGlobal(function string) error {
	err := errParameter(`%s() does not support the "global" option`, function)
	if function == "regexp_match" {
		return err.WithHint("Use the regexp_matches function instead.")
	}
	return err
}

func regexpFuncs() []*expr.Func {
	scalar := func(args int, global bool, run func(*expr.Env, *regex, []types.Value) (types.Value, error)) func(*expr.Call) expr.Kernel {
		return func(site *expr.Call) expr.Kernel {
			return expr.LiftValues(regexpFunc[types.Value]{args, global, run}.bind(site))
		}
	}
	set := func(global bool, run func(*expr.Env, *regex, []types.Value) ([]types.Value, error)) func(*expr.Call) expr.RowSource {
		return func(site *expr.Call) expr.RowSource {
			return expr.LiftRows(site, regexpFunc[[]types.Value]{2, global, run}.bind(site))
		}
	}
	like, match, replace := scalar(2, false, regexpLike), scalar(2, false, regexpMatch), scalar(3, true, regexpReplace)
	matches, splitToArray, splitToTable := set(true, regexpMatches), scalar(2, false, regexpSplitToArray), set(false, regexpSplit)
	return []*expr.Func{
		expr.PerSite(6263, "regexp_like", like, boolean, text, text),
		expr.PerSite(6264, "regexp_like", like, boolean, text, text, text),
		expr.PerSite(3396, "regexp_match", match, text.Array, text, text),
		expr.PerSite(3397, "regexp_match", match, text.Array, text, text, text),
		expr.SetOf(2763, "regexp_matches", matches, text.Array, text, text),
		expr.SetOf(2764, "regexp_matches", matches, text.Array, text, text, text),
		expr.PerSite(2284, "regexp_replace", replace, text, text, text, text),
		expr.PerSite(2285, "regexp_replace", replace, text, text, text, text, text),
		expr.PerSite(2767, "regexp_split_to_array", splitToArray, text.Array, text, text),
		expr.PerSite(2768, "regexp_split_to_array", splitToArray, text.Array, text, text, text),
		expr.SetOf(2765, "regexp_split_to_table", splitToTable, text, text, text),
		expr.SetOf(2766, "regexp_split_to_table", splitToTable, text, text, text, text),
		expr.PerSite(6254, "regexp_count", scalar(2, false, regexpCount), int4, text, text),
		expr.PerSite(6265, "regexp_substr", scalar(2, false, regexpSubstr), text, text, text),
		expr.PerSite(2073, "substring", scalar(2, false, regexpSubstring), text, text, text),
		expr.PerSite(2074, "substring", newSimilarSubstring, text, text, text, text),
		expr.Strict(1986, "similar_to_escape", expr.Lift2(similarToRegexp), text, text, text),
		expr.Strict(1987, "similar_to_escape", expr.Lift1(func(env *expr.Env, s string) (string, error) { return similarToRegexp(env, s, `\`) }), text, text),
	}
}

// match is where a match and each of its groups start and end in a text.
type match []int

// group returns what a group matched, or NULL. Group 0 is the whole match.
func (m match) group(s string, n int) types.Value {
	if 2*n >= len(m) || m[2*n] < 0 {
		return types.Null()
	}
	return types.StringValue(s[m[2*n]:m[2*n+1]])
}

// groups returns an array of the groups, or of the whole match if there are none.
func (m match) groups(s string) (types.Value, error) {
	var groups []types.Value
	for n := min(1, len(m)/2-1); n < len(m)/2; n++ {
		groups = append(groups, m.group(s, n))
	}
	return types.NewArray(groups...).Value(text)
}

// matches yields the successive matches in s, until the statement is cancelled.
func (re *regex) matches(env *expr.Env, s string) iter.Seq[[]int] {
	if re.looksBehind {
		return slices.Values(re.FindAllStringSubmatchIndex(s, -1))
	}
	// Unlike Go's own loop, PostgreSQL's allows an empty match just after another.
	return func(yield func([]int) bool) {
		for from := 0; from <= len(s) && env.Interrupted() == nil; {
			m := re.FindStringSubmatchIndex(s[from:])
			for i := range m {
				if m[i] >= 0 {
					m[i] += from
				}
			}
			if m == nil || !yield(m) {
				return
			}
			if from = m[1]; m[0] == m[1] {
				from += max(1, characters.offset(s[from:], 1))
			}
		}
	}
}

func regexpLike(_ *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	return types.BoolValue(re.MatchString(args[0].Str)), nil
}

func regexpCount(env *expr.Env, re *regex, args []types.Value) (count types.Value, _ error) {
	for range re.matches(env, args[0].Str) {
		count.Int++
	}
	return count, nil
}

func regexpSubstr(_ *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	return match(re.FindStringIndex(args[0].Str)).group(args[0].Str, 0), nil
}

func regexpSubstring(_ *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	return match(re.FindStringSubmatchIndex(args[0].Str)).group(args[0].Str, min(1, re.NumSubexp())), nil
}

func regexpMatch(_ *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	if m := re.FindStringSubmatchIndex(args[0].Str); m != nil {
		return match(m).groups(args[0].Str)
	}
	return types.Null(), nil
}

func regexpMatches(env *expr.Env, re *regex, args []types.Value) (rows []types.Value, _ error) {
	for m := range re.matches(env, args[0].Str) {
		groups, err := match(m).groups(args[0].Str)
		if rows = append(rows, groups); err != nil || !re.global {
			return rows, err
		}
	}
	return rows, nil
}

func regexpReplace(env *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	var out strings.Builder
	s, copied := args[0].Str, 0
	for m := range re.matches(env, s) {
		out.WriteString(s[copied:m[0]])
		if err := match(m).expand(&out, s, args[2].Str); err != nil {
			return types.Value{}, err
		}
		if copied = m[1]; !re.global {
			break
		}
	}
	out.WriteString(s[copied:])
	return types.StringValue(out.String()), checkSize(out.Len())
}

// expand writes a replacement, in which \1 to \9 stand for groups and \& for the whole match.
func (m match) expand(out *strings.Builder, s, replacement string) error {
	for replacement != "" {
		plain, rest, escaped := strings.Cut(replacement, `\`)
		insert := ""
		switch {
		case !escaped:
		case strings.HasPrefix(rest, "&"):
			insert, rest = m.group(s, 0).Str, rest[1:]
		case rest != "" && '1' <= rest[0] && rest[0] <= '9':
			insert, rest = m.group(s, int(rest[0]-'0')).Str, rest[1:]
		default:
			insert, rest = `\`, strings.TrimPrefix(rest, `\`)
		}
		if err := checkSize(out.Len() + len(plain) + len(insert)); err != nil {
			return err
		}
		out.WriteString(plain)
		out.WriteString(insert)
		replacement = rest
	}
	return nil
}

// regexpSplit ignores an empty match at either end of the text or just after another match.
func regexpSplit(env *expr.Env, re *regex, args []types.Value) (parts []types.Value, _ error) {
	s, from := args[0].Str, 0
	for m := range re.matches(env, s) {
		if m[0] < len(s) && m[1] > from {
			parts, from = append(parts, types.StringValue(s[from:m[0]])), m[1]
		}
	}
	return append(parts, types.StringValue(s[from:])), nil
}

func regexpSplitToArray(env *expr.Env, re *regex, args []types.Value) (types.Value, error) {
	parts, err := regexpSplit(env, re, args)
	if err != nil {
		return types.Value{}, err
	}
	return types.NewArray(parts...).Value(text)
}

func newSimilarSubstring(*expr.Call) expr.Kernel {
	var cache regexCache
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		pattern, err := similarToRegexp(env, args[1].Str, args[2].Str)
		if err != nil {
			return types.Value{}, err
		}
		re, err := cache.get(pattern, "")
		if err != nil {
			return types.Value{}, err
		}
		return regexpSubstring(env, re, args)
	})
}

var similarTokens = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegexp rewrites a SIMILAR TO pattern. The part between two escaped double quotes becomes a group.
func similarToRegexp(_ *expr.Env, pattern, escape string) (string, error) {
	if err := characters.checkEscape(escape); err != nil {
		return "", err
	}
	out, separators := []byte("^(?:"), []string{"){1,1}?(", "){1,1}(?:"}
	escaped, inBrackets := false, false
	for _, r := range pattern {
		token := string(r)
		switch {
		case escaped && r == '"' && !inBrackets:
			if len(separators) == 0 {
				return "", pgerr.New(pgerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			token, separators, escaped = separators[0], separators[1:], false
		case escaped:
			token, escaped = `\`+token, false
		case token == escape:
			token, escaped = "", true
		case inBrackets && r != '\\':
			inBrackets = r != ']'
		default:
			token, inBrackets = cmp.Or(similarTokens[r], token), inBrackets || r == '['
		}
		out = append(out, token...)
	}
	return string(out) + ")$", checkSize(len(out) + len(")$"))
}
