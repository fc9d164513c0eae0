package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// matching is a variant of a pattern-matching operator.
type matching struct {
	unit              unit
	foldCase, negated bool
}

// matchOperator is one row of a table of such operators, for text, name and bpchar in turn.
type matchOperator struct {
	symbol, suffix string
	oids           [3]types.OID
	matching
}

func declareMatching(operators []matchOperator, use expr.CollationUse, newKernel func(matching, *expr.Call) expr.Kernel) (funcs []*expr.Func) {
	for _, op := range operators {
		kernel := func(site *expr.Call) expr.Kernel { return newKernel(op.matching, site) }
		for i, t := range []*types.Type{text, types.Name, bpchar} {
			f := expr.PerSite(op.oids[i], t.Name+op.suffix, kernel, boolean, t, text).AsOperator(op.symbol)
			if funcs = append(funcs, f); op.foldCase || use == expr.ForRegexp {
				f.Collating(use)
			}
		}
	}
	return funcs
}

func likeFuncs() []*expr.Func {
	return append(declareMatching([]matchOperator{
		{"~~", "like", [3]types.OID{850, 858, 1631}, matching{}},
		{"!~~", "nlike", [3]types.OID{851, 859, 1632}, matching{negated: true}},
		{"~~*", "iclike", [3]types.OID{1633, 1635, 1660}, matching{foldCase: true}},
		{"!~~*", "icnlike", [3]types.OID{1634, 1636, 1661}, matching{foldCase: true, negated: true}},
	}, expr.ForILike, matching.like),
		expr.PerSite(2005, "bytealike", matching{unit: octets}.like, boolean, bytea, bytea).AsOperator("~~"),
		expr.PerSite(2006, "byteanlike", matching{unit: octets, negated: true}.like, boolean, bytea, bytea).AsOperator("!~~"),
		expr.PerSite(1569, "like", matching{}.like, boolean, text, text),
		expr.PerSite(1570, "notlike", matching{negated: true}.like, boolean, text, text),
		expr.PerSite(1571, "like", matching{}.like, boolean, types.Name, text),
		expr.PerSite(1572, "notlike", matching{negated: true}.like, boolean, types.Name, text),
		expr.PerSite(2007, "like", matching{unit: octets}.like, boolean, bytea, bytea),
		expr.PerSite(2008, "notlike", matching{unit: octets, negated: true}.like, boolean, bytea, bytea),
		expr.Strict(1637, "like_escape", expr.Lift2(characters.likeEscape), text, text, text),
		expr.Strict(2009, "like_escape", expr.Lift2(octets.likeEscape), bytea, bytea, bytea),
	)
}

func (m matching) like(site *expr.Call) expr.Kernel {
	pattern := likePattern{matching: m, lower: site.Func.Collation.Ctype.Lower()}
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		values, patterns, result := types.Values[string](args[0]), types.Values[string](args[1]), types.Values[bool](out)
		step := 1
		if args[1].Const {
			step = len(sel)
		}
		for rows := range slices.Chunk(sel, step) {
			pattern.compile(patterns[rows[0]])
			pattern.matchRows(env, values, rows, result)
			if pattern.dangling && slices.ContainsFunc(rows, func(row int32) bool { return result[row] != m.negated }) {
				return pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			}
		}
		return env.Interrupted()
	}
}

// likePattern is a pattern cut at each %. Since every segment has a fixed number of characters,
// taking the first place where each fits never loses a match, and nothing is tried twice.
type likePattern struct {
	matching
	lower    func(string) string
	source   string
	segments []segment // empty until compiled
	plain    bool      // there is no _
	// dangling says that it ends in an escape, which is an error only for a text that reaches it. It stands for _%.
	dangling bool
}

// segment is literals with a _ between each and the next.
type segment []string

func (p *likePattern) compile(source string) {
	if len(p.segments) > 0 && source == p.source {
		return
	}
	p.source, p.segments, p.plain = source, p.segments[:0], true
	if p.dangling = (len(source)-len(strings.TrimRight(source, `\`)))%2 == 1; p.dangling {
		source = source[:len(source)-1] + "_%"
	}
	if p.foldCase {
		source = p.lower(source)
	}
	var current segment
	var literal []byte
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '_':
			current, literal, p.plain = append(current, string(literal)), literal[:0], false
		case '%':
			p.segments = append(p.segments, append(current, string(literal)))
			current, literal = nil, literal[:0]
		case '\\':
			i++
			fallthrough
		default:
			literal = append(literal, source[i])
		}
	}
	p.segments = append(p.segments, append(current, string(literal)))
}

func (p *likePattern) matchRows(env *expr.Env, values []string, sel types.Selection, result []bool) {
	last := len(p.segments) - 1
	if p.foldCase || !p.plain || last == 0 {
		for _, row := range sel {
			result[row] = p.match(env, values[row]) != p.negated
		}
		return
	}
	prefix, middle, suffix := p.segments[0][0], p.segments[1:last], p.segments[last][0]
	for _, row := range sel {
		s := values[row]
		end := len(s) - len(suffix)
		matched := end >= len(prefix) && (prefix == "" || s[:len(prefix)] == prefix) && (suffix == "" || s[end:] == suffix)
		for i, from := 0, len(prefix); matched && i < len(middle); i++ {
			at := simd.Index(s[from:end], middle[i][0])
			matched, from = at >= 0, from+at+len(middle[i][0])
		}
		result[row] = matched != p.negated
	}
}

func (p *likePattern) match(env *expr.Env, s string) bool {
	if p.foldCase {
		s = p.lower(s)
	}
	last := len(p.segments) - 1
	s, ok := p.cutPrefix(s, p.segments[0])
	if last == 0 {
		return ok && s == ""
	}
	for i := 1; ok && i < last; i++ {
		s, ok = p.cutFirst(env, s, p.segments[i])
	}
	return ok && p.hasSuffix(s, p.segments[last])
}

func (p *likePattern) cutPrefix(s string, literals segment) (rest string, ok bool) {
	s, ok = strings.CutPrefix(s, literals[0])
	for _, literal := range literals[1:] {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutPrefix(s[p.unit.offset(s, 1):], literal)
	}
	return s, ok
}

// cutFirst returns what follows the first place where a segment fits. It gives up on cancellation.
func (p *likePattern) cutFirst(env *expr.Env, s string, literals segment) (rest string, ok bool) {
	for tries := 1; tries%256 != 0 || env.Interrupted() == nil; tries++ {
		at := simd.Index(s, literals[0])
		if at < 0 {
			break
		}
		s = s[at:]
		if rest, ok = p.cutPrefix(s, literals); ok || s == "" {
			break
		}
		s = s[p.unit.offset(s, 1):]
	}
	return rest, ok
}

func (p *likePattern) hasSuffix(s string, literals segment) (ok bool) {
	for i, literal := range slices.Backward(literals) {
		if s, ok = strings.CutSuffix(s, literal); !ok || i == 0 {
			break
		}
		if s == "" {
			return false
		}
		size := 1
		if p.unit == characters {
			_, size = utf8.DecodeLastRuneInString(s)
		}
		s = s[:len(s)-size]
	}
	return ok
}

func (u unit) checkEscape(escape string) error {
	if u.length(escape) > 1 {
		return pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	return nil
}

// likeEscape rewrites a pattern so that its escape character is the backslash.
func (u unit) likeEscape(_ *expr.Env, pattern, escape string) (string, error) {
	if err := u.checkEscape(escape); err != nil {
		return "", err
	}
	var out strings.Builder
	for escaped := false; pattern != ""; {
		c := pattern[:u.offset(pattern, 1)]
		pattern = pattern[len(c):]
		switch {
		case escaped:
			escaped = false
		case c == escape:
			c, escaped = `\`, true
		case c == `\`:
			c = `\\`
		}
		out.WriteString(c)
	}
	return out.String(), checkSize(out.Len())
}
