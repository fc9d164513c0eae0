package text

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
	"github.com/pgcalf/pgcalf/types/regex"
)

// compiled is a pattern with its flags.
type compiled struct {
	*regex.Regexp
	pattern, flags string
	global         bool
}

// regexCache keeps the patterns that a call site used last, the latest first.
type regexCache struct {
	ctype collation.Ctype
	used  [8]compiled
}

func (cache *regexCache) get(env *expr.Env, pattern, flags string) (compiled, error) {
	c := &cache.used
	for i := range c {
		if c[i].Regexp != nil && c[i].pattern == pattern && c[i].flags == flags {
			return c[i], nil
		}
	}
	re := compiled{pattern: strings.Clone(pattern), flags: strings.Clone(flags)}
	options := regex.Options{Ctype: cache.ctype}
	for _, letter := range flags {
		if letter == 'g' {
			re.global = true
		} else if !options.Set(letter) {
			return re, errParameter(`invalid regular expression option: "%c"`, letter)
		}
	}
	var err error
	if re.Regexp, err = regex.Compile(pattern, options); err != nil {
		return re, err
	}
	if c[0].Regexp != nil && !c[0].Large() {
		copy(c[1:], c[:])
	}
	c[0] = re
	return re, env.Interrupted()
}

func regexpOperators() []*expr.Func {
	return declareMatching([]matchOperator{
		{"~", "regexeq", [3]types.OID{1254, 79, 1658}, matching{}},
		{"!~", "regexne", [3]types.OID{1256, 1252, 1659}, matching{negated: true}},
		{"~*", "icregexeq", [3]types.OID{1238, 1240, 1656}, matching{foldCase: true}},
		{"!~*", "icregexne", [3]types.OID{1239, 1241, 1657}, matching{foldCase: true, negated: true}},
	}, expr.ForRegexp, matching.regexp)
}

func (m matching) regexp(site *expr.Call) expr.Kernel {
	cache := regexCache{ctype: site.Func.Collation.Ctype}
	flags := ""
	if m.foldCase {
		flags = "i"
	}
	return expr.Lift2(func(env *expr.Env, s, pattern string) (bool, error) {
		re, err := cache.get(env, pattern, flags)
		if err != nil {
			return false, err
		}
		found, err := re.Test(env, s)
		return found != m.negated, err
	})
}

// match is where a match and each of its groups start and end in a text.
type match regex.Match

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
