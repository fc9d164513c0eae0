// Package citext is the extension citext: text that compares and matches without regard to case.
//
// Invariant: its casts to and from text are functions, though they change nothing, so that no
// rewrite takes a comparison of one type for that of the other.
//
// This package is internal to pgcalf; its API may change.
package citext

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

var citext, text = types.Citext, types.Text

// members numbers the functions in the order in which they are declared: add only at the end.
type members struct {
	expr.Family
	builtins *expr.Registry
}

// Extension declares the extension, whose functions are made of the built-in ones for text.
func Extension(builtins *expr.Registry) expr.Extension {
	m := &members{builtins: builtins}
	m.casts()
	m.comparisons()
	m.patterns()
	m.searches()
	return expr.Extension{
		OID: types.CitextExtension, Name: "citext", Version: "1.6", Comment: "data type for case-insensitive character strings", Family: m.Family,
	}
}

func (m *members) add(f *expr.Func) *expr.Func {
	const firstOID = 14510
	f.OID, m.Funcs = types.OID(firstOID+len(m.Funcs)), append(m.Funcs, f)
	return f
}

func (m *members) builtin(name string, args ...*types.Type) *expr.Func {
	overloads := m.builtins.Funcs(name)
	return overloads[slices.IndexFunc(overloads, func(f *expr.Func) bool { return slices.Equal(f.Args, args) })]
}

// alias adds a function that runs as a built-in one does, on other types.
func (m *members) alias(name string, of *expr.Func, result *types.Type, args ...*types.Type) *expr.Func {
	f := *of
	f.Name, f.Operator, f.Result, f.Args = name, "", result, args
	return m.add(&f)
}

func (m *members) casts() {
	same := expr.Strict(0, "", expr.Pure1(func(s string) string { return s }), text, text)
	toText := func(source *types.Type) *expr.Func {
		rule, _ := m.builtins.Cast(source, text)
		return rule.Func
	}
	for _, c := range []struct {
		name           string
		source, target *types.Type
		context        expr.CastContext
		as             *expr.Func
	}{
		{"citext_text", citext, text, expr.Implicit, same},
		{"citext_varchar", citext, types.Varchar, expr.Implicit, same},
		{"citext_bpchar", citext, types.Bpchar, expr.Assignment, same},
		{"text_citext", text, citext, expr.Assignment, same},
		{"varchar_citext", types.Varchar, citext, expr.Assignment, same},
		{"bpchar_citext", types.Bpchar, citext, expr.Assignment, toText(types.Bpchar)},
		{"bool_citext", types.Bool, citext, expr.Assignment, toText(types.Bool)},
		{"inet_citext", types.Inet, citext, expr.Assignment, toText(types.Inet)},
	} {
		m.Casts = append(m.Casts, expr.CastRule{Source: c.source, Target: c.target, Context: c.context, Func: m.alias(c.name, c.as, c.target, c.source)})
	}
}

func (m *members) comparisons() {
	for i, name := range []string{"eq", "ne", "lt", "le", "gt", "ge"} {
		op := expr.Eq + expr.CompareOp(i)
		m.add(&expr.Func{Name: "citext_" + name, Operator: op.String(), Compare: op, Strict: true, Result: types.Bool, Args: []*types.Type{citext, citext}})
		if op >= expr.Lt {
			holds := func(a, b string) bool {
				return op.Holds(types.CompareValues(citext, types.StringValue(a), types.StringValue(b)))
			}
			m.add(expr.Strict(0, "citext_pattern_"+name, expr.Pure2(holds), types.Bool, citext, citext).AsOperator("~" + op.String() + "~"))
		}
	}
	m.add(expr.Comparison(0, "citext_cmp", citext))
	m.add(expr.Comparison(0, "citext_pattern_cmp", citext).Collating(""))
	m.add(expr.Chooser(0, "citext_smaller", citext, -1))
	m.add(expr.Chooser(0, "citext_larger", citext, 1))
	m.alias("min", m.builtin("min", text), citext, citext)
	m.alias("max", m.builtin("max", text), citext, citext)
	lowered := func(args []types.Value) []types.Value {
		args[0].Str = strings.ToLower(args[0].Str)
		return args
	}
	m.adapt("citext_hash", m.builtin("hashtext", text), lowered, citext)
	m.adapt("citext_hash_extended", m.builtin("hashtextextended", text, types.Int8), lowered, citext, types.Int8)
}

// patterns adds LIKE and the regular expression operators, each of which ignores case with or without its star.
func (m *members) patterns() {
	for _, p := range []struct{ operator, name, builtin string }{
		{"~~*", "texticlike", "texticlike"}, {"~~", "citext_like", "texticlike"},
		{"!~~*", "texticnlike", "texticnlike"}, {"!~~", "citext_nlike", "texticnlike"},
		{"~*", "texticregexeq", "texticregexeq"}, {"~", "citext_regexeq", "texticregexeq"},
		{"!~*", "texticregexne", "texticregexne"}, {"!~", "citext_regexne", "texticregexne"},
	} {
		for _, pattern := range []*types.Type{citext, text} {
			m.alias(p.name, m.builtin(p.builtin, text, text), types.Bool, citext, pattern).AsOperator(p.operator)
		}
	}
}
