package coerce

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// operators returns the overloads that an operator's name may mean.
func (c *Coercer) operators(name Name) []*expr.Func {
	overloads := slices.Clip(c.registry.Operators(name.Builtin))
	for _, f := range c.registry.ExtensionOperators(cmp.Or(name.Bare, name.Builtin)) {
		if c.SeesExtension != nil && c.SeesExtension(f.Extension, name.Schema) {
			overloads = append(overloads, f)
		}
	}
	return overloads
}
