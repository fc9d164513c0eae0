package session

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A literalMap says which literals of a plain text the binder made into parameters. Any others,
// such as those of ORDER BY 1 and numeric(10,2), must be the same for the plan to be shared.
type literalMap struct {
	fixed   []parser.Literal // one for each literal, and zero for those that may vary
	sources []int            // for each parameter, its literal, or -1 if it keeps its first value
}

// link frees the literals from which the parameters of b can be read.
func (m *literalMap) link(style *types.Style, b *binding) {
	for _, lifted := range b.Literals {
		source := slices.IndexFunc(m.fixed, func(l parser.Literal) bool { return l.Location == lifted.Location })
		if source >= 0 {
			if value, ok := readLiteral(style, &m.fixed[source], &lifted); !ok || value != lifted.Value {
				*m = literalMap{fixed: m.fixed}
				return
			}
		}
		m.sources = append(m.sources, source)
	}
	for _, source := range m.sources {
		if source >= 0 {
			m.fixed[source] = parser.Literal{}
		}
	}
}

func (m *literalMap) matches(literals []parser.Literal) bool {
	return slices.EqualFunc(m.fixed, literals, func(fixed, l parser.Literal) bool { return fixed.Kind == 0 || fixed.Text == l.Text })
}

// appendFixed extends a cache key to tell apart the texts of one shape that do not match.
func (m *literalMap) appendFixed(key []byte, literals []parser.Literal) []byte {
	for i, fixed := range m.fixed {
		if fixed.Kind != 0 {
			key = append(append(key, 0, 0), literals[i].Text...)
		}
	}
	return key
}

// fill reads the parameters from a matching text. If one will not do, the binder must judge it.
func (m *literalMap) fill(env *expr.Env, b *binding, literals []parser.Literal) (ok bool) {
	for i := range b.Literals {
		value := b.Literals[i].Value
		if i < len(m.sources) && m.sources[i] >= 0 {
			if value, ok = readLiteral(env.Style, &literals[m.sources[i]], &b.Literals[i]); !ok {
				return false
			}
		}
		env.Params = append(env.Params, value)
	}
	return true
}

func readLiteral(style *types.Style, literal *parser.Literal, as *query.Literal) (_ types.Value, ok bool) {
	if literal.Kind == parser.Int4Literal && (as.Typ == types.Int4 || as.Typ == types.Int8) {
		return types.IntValue(literal.Int), true
	}
	value, err := as.Typ.IO.Parse(style, literal.Text, as.Mod)
	return value, err == nil
}
