package text

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/regex"
)

// parameter is an argument of a regexp function that follows the text and the pattern.
type parameter string

const (
	replacementArg parameter = "replacement"
	flagsArg       parameter = "flags"
	startArg       parameter = "start"
	nthArg         parameter = "n"
	endArg         parameter = "endoption"
	groupArg       parameter = "subexpr"
)

// search is one call of a regexp function.
type search struct {
	env               *expr.Env
	re                compiled
	text, replacement string
	from              int // an offset in text, or past its end
	nth               int // the match that is wanted, from 1; 0 for all
	group             int
	atEnd             bool
}

// signature describes the overloads of a regexp function. Each takes one more of the parameters
// than the one before, and the last takes all.
type signature struct {
	name       string
	oids       []types.OID
	result     *types.Type
	parameters []parameter
	global     bool // it can work on all matches
}

func regexpFuncs() []*expr.Func {
	type oids = []types.OID
	type parameters = []parameter
	flags := parameters{flagsArg}
	return slices.Concat(
		signature{"regexp_like", oids{6263, 6264}, boolean, flags, false}.scalar(search.like),
		signature{"regexp_match", oids{3396, 3397}, text.Array, flags, false}.scalar(search.firstGroups),
		signature{"regexp_matches", oids{2763, 2764}, text.Array, flags, true}.set(search.allGroups),
		signature{"regexp_replace", oids{2284, 2285}, text, parameters{replacementArg, flagsArg}, true}.scalar(search.replace),
		signature{"regexp_replace", oids{6253, 6252, 6251}, text, parameters{replacementArg, startArg, nthArg, flagsArg}, true}.scalar(search.replace),
		signature{"regexp_split_to_array", oids{2767, 2768}, text.Array, flags, false}.scalar(search.splitToArray),
		signature{"regexp_split_to_table", oids{2765, 2766}, text, flags, false}.set(search.split),
		signature{"regexp_count", oids{6254, 6255, 6256}, int4, parameters{startArg, flagsArg}, false}.scalar(search.count),
		signature{"regexp_instr", oids{6257, 6258, 6259, 6260, 6261, 6262}, int4, parameters{startArg, nthArg, endArg, flagsArg, groupArg}, false}.scalar(search.instr),
		signature{"regexp_substr", oids{6265, 6266, 6267, 6268, 6269}, text, parameters{startArg, nthArg, flagsArg, groupArg}, false}.scalar(search.substr),
		signature{"substring", oids{2073}, text, nil, false}.scalar(search.substring),
	)
}

func (g signature) overloads() iter.Seq2[types.OID, []*types.Type] {
	args := []*types.Type{text, text}
	for _, p := range g.parameters {
		if p == replacementArg || p == flagsArg {
			args = append(args, text)
		} else {
			args = append(args, int4)
		}
	}
	return func(yield func(types.OID, []*types.Type) bool) {
		for i, oid := range g.oids {
			if !yield(oid, slices.Clip(args[:len(args)-len(g.oids)+i+1])) {
				return
			}
		}
	}
}

func (g signature) scalar(run func(search) (types.Value, error)) (funcs []*expr.Func) {
	newKernel := func(site *expr.Call) expr.Kernel { return expr.LiftValues(bindSearch(g, site, run)) }
	for oid, args := range g.overloads() {
		funcs = append(funcs, expr.PerSite(oid, g.name, newKernel, g.result, args...).Collating(expr.ForRegexp))
	}
	return funcs
}

func (g signature) set(run func(search) ([]types.Value, error)) (funcs []*expr.Func) {
	newRows := func(site *expr.Call) expr.RowSource { return expr.LiftRows(site, bindSearch(g, site, run)) }
	for oid, args := range g.overloads() {
		funcs = append(funcs, expr.SetOf(oid, g.name, newRows, g.result, args...).Collating(expr.ForRegexp))
	}
	return funcs
}

// bindSearch returns a regexp function for one call site.
func bindSearch[R types.Value | []types.Value](g signature, site *expr.Call, run func(search) (R, error)) func(*expr.Env, []types.Value) (R, error) {
	cache := regexCache{ctype: site.Func.Collation.Ctype}
	return func(env *expr.Env, args []types.Value) (result R, err error) {
		s := search{env: env, text: args[0].Str}
		if err := g.readArguments(&s, &cache, args); err != nil {
			return result, err
		}
		return run(s)
	}
}

func (g signature) readArguments(s *search, cache *regexCache, args []types.Value) (err error) {
	flags, nthGiven := "", false
	for i, arg := range args[2:] {
		n, valid := int(arg.Int), arg.Int >= 0
		switch g.parameters[i] {
		case replacementArg:
			s.replacement = arg.Str
		case flagsArg:
			if len(g.parameters) == 2 && g.global && arg.Str != "" && isDigit(arg.Str[0]) {
				return errParameter(`invalid regular expression option: "%c"`, arg.Str[0]).
					WithHint("If you meant to use regexp_replace() with a start parameter, cast the fourth argument to integer explicitly.")
			}
			flags = arg.Str
		case startArg:
			s.from, valid = characters.offset(s.text, n-1)+max(0, n-1-int(characters.length(s.text))), n > 0
		case nthArg:
			s.nth, nthGiven, valid = n, true, n > 0 || n == 0 && g.global
		case endArg:
			s.atEnd, valid = n == 1, n == 0 || n == 1
		case groupArg:
			s.group = n
		}
		if !valid {
			return errParameter(`invalid value for parameter "%s": %d`, g.parameters[i], n)
		}
	}
	switch s.re, err = cache.get(s.env, args[1].Str, flags); {
	case err != nil:
		return err
	case s.re.global && !g.global:
		return errGlobal(g.name)
	case !s.re.global && !nthGiven:
		s.nth = 1
	}
	return nil
}

func errGlobal(function string) error {
	err := errParameter(`%s() does not support the "global" option`, function)
	if function == "regexp_match" {
		return err.WithHint("Use the regexp_matches function instead.")
	}
	return err
}

// each visits every match, until visit returns false.
func (s search) each(withGroups bool, visit func(match) bool) error {
	return s.re.Each(s.env, s.text, s.from, withGroups, func(m regex.Match) bool { return visit(match(m)) })
}

// eachWanted visits the nth match, or all.
func (s search) eachWanted(withGroups bool, visit func(match) error) (err error) {
	n := 0
	interrupted := s.each(withGroups, func(m match) bool {
		if n++; n >= s.nth {
			err = visit(m)
		}
		return err == nil && n != s.nth
	})
	return cmp.Or(interrupted, err)
}

// wantedGroup returns the wanted group of the wanted match as a match of its own, or nil.
func (s search) wantedGroup() (group match, err error) {
	if s.group == 1 && s.re.Groups() == 0 {
		s.group = 0
	}
	err = s.eachWanted(s.group > 0, func(m match) error {
		if !m.group(s.text, s.group).Null {
			group = m[2*s.group:]
		}
		return nil
	})
	return group, err
}

func (s search) like() (types.Value, error) {
	found, err := s.re.Test(s.env, s.text)
	return types.BoolValue(found), err
}

func (s search) count() (count types.Value, err error) {
	err = s.each(false, func(match) bool {
		count.Int++
		return true
	})
	return count, err
}

func (s search) instr() (position types.Value, _ error) {
	m, err := s.wantedGroup()
	if m != nil {
		position.Int = 1 + int64(characters.length(s.text[:m[simd.Bit(s.atEnd)]]))
	}
	return position, err
}

func (s search) substr() (types.Value, error) {
	m, err := s.wantedGroup()
	return m.group(s.text, 0), err
}

func (s search) substring() (types.Value, error) {
	s.nth, s.group = 1, 1
	return s.substr()
}

func (s search) firstGroups() (types.Value, error) {
	rows, err := s.allGroups()
	if len(rows) == 0 {
		return types.Null(), err
	}
	return rows[0], err
}

func (s search) allGroups() (rows []types.Value, err error) {
	size := 0
	err = s.eachWanted(true, func(m match) error {
		groups, err := m.groups(s.text)
		rows, size = append(rows, groups), size+len(groups.Str)
		return cmp.Or(err, checkSize(size), checkParts(len(rows)))
	})
	return rows, err
}

func (s search) replace() (types.Value, error) {
	var out strings.Builder
	copied := 0
	err := s.eachWanted(strings.Contains(s.replacement, `\`), func(m match) error {
		out.WriteString(s.text[copied:m[0]])
		copied = m[1]
		return m.expand(&out, s.text, s.replacement)
	})
	if err != nil || out.Len() == 0 {
		return types.StringValue(s.text[copied:]), err
	}
	out.WriteString(s.text[copied:])
	return types.StringValue(out.String()), checkSize(out.Len())
}

// split ignores an empty match at either end of the text or just after another match.
func (s search) split() (parts []types.Value, _ error) {
	from := 0
	s.nth = 0
	err := s.eachWanted(false, func(m match) error {
		if m[0] < len(s.text) && m[1] > from {
			parts, from = append(parts, types.StringValue(s.text[from:m[0]])), m[1]
		}
		return checkParts(len(parts))
	})
	return append(parts, types.StringValue(s.text[from:])), err
}

func (s search) splitToArray() (types.Value, error) {
	parts, err := s.split()
	if err != nil {
		return types.Value{}, err
	}
	return types.NewArray(parts...).Value(text)
}
