package expr

import "github.com/pgcalf/pgcalf/types"

// Registry finds built-in functions, operators and casts. It is immutable, so instances share one.
type Registry struct {
	all       Family
	funcs     map[string][]*Func
	operators map[string][]*Func
	casts     map[[2]*types.Type]CastRule

	extensionOperators map[string][]*Func
}

// NewRegistry indexes the families.
func NewRegistry(families ...Family) *Registry {
	r := &Registry{funcs: map[string][]*Func{}, operators: map[string][]*Func{}, casts: map[[2]*types.Type]CastRule{}}
	r.extensionOperators = map[string][]*Func{}
	for _, family := range families {
		r.all.Funcs = append(r.all.Funcs, family.Funcs...)
		r.all.Casts = append(r.all.Casts, family.Casts...)
	}
	for _, f := range r.all.Funcs {
		r.funcs[f.Name] = append(r.funcs[f.Name], f)
		if f.Operator != "" {
			r.operators[f.Operator] = append(r.operators[f.Operator], f)
		}
	}
	for _, rule := range r.all.Casts {
		r.casts[[2]*types.Type{rule.Source, rule.Target}] = rule
	}
	return r
}

// All lists everything in the registry.
func (r *Registry) All() Family { return r.all }

// Funcs returns the overloads of a function.
func (r *Registry) Funcs(name string) []*Func { return r.funcs[name] }

// Operators returns the overloads of an operator, prefix and infix alike.
func (r *Registry) Operators(symbol string) []*Func { return r.operators[symbol] }

// Cast returns the rule for a cast, if there is one.
func (r *Registry) Cast(source, target *types.Type) (CastRule, bool) {
	rule, ok := r.casts[[2]*types.Type{source, target}]
	return rule, ok
}
