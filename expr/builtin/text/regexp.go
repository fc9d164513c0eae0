package text

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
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

// find returns the first match in s that starts at or after an offset, or nil.
func (re *regex) find(s string, from int) match {
	engine, context := re.Regexp, 0
	if from > 0 && re.afterOne != nil {
		_, context = utf8.DecodeLastRuneInString(s[:from])
		engine = re.afterOne
	}
	m := engine.FindStringSubmatchIndex(s[from-context:])
	for i := range m {
		if m[i] >= 0 {
			m[i] += from - context
		}
	}
	if m != nil && context > 0 {
		m[0] += characters.offset(s[m[0]:], 1)
	}
	return m
}

// matches yields the successive matches in s from an offset, until the statement is cancelled.
// Unlike Go's own loop, PostgreSQL's allows an empty match just after another.
func (re *regex) matches(env *expr.Env, s string, start int) iter.Seq[match] {
	return func(yield func(match) bool) {
		for from := start; from <= len(s) && env.Interrupted() == nil; {
			m := re.find(s, from)
			if m == nil || !yield(m) {
				return
			}
			if from = m[1]; m[0] == m[1] {
				from += max(1, characters.offset(s[from:], 1))
			}
		}
	}
}
