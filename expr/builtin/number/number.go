// Package number holds the operators, casts and mathematical functions of the integers, floats,
// numeric and OIDs.
//
// Invariants:
//   - Overflow is an error, as in PostgreSQL, and only a selected row can raise one.
//   - A hot operator has a loop that ignores the selection and checks for overflow once, perhaps too
//     cautiously. If that check fails, the selected rows are computed again, one by one and exactly.
//   - A numeric result is a scaled vector whenever its values fit and share a scale.
//
// This package is internal to pgcalf; its API may change.
package number

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Family returns the built-ins of this package.
func Family() expr.Family {
	family := casts()
	family.Funcs = slices.Concat(family.Funcs, integerFuncs(), floatFuncs(), numericFuncs(), mathFuncs(), trigFuncs(),
		randomFuncs(), templateFuncs(), supportFuncs())
	family.Funcs = append(family.Funcs, mixedOperators(family.Funcs)...)
	family.Funcs = append(family.Funcs, synonyms(family.Funcs)...)
	return family
}

// unary and binary declare functions whose arguments and result all have one type.
func unary(oid types.OID, name string, t *types.Type, kernel expr.Kernel) *expr.Func {
	return expr.Strict(oid, name, kernel, t, t)
}

func binary(oid types.OID, name string, t *types.Type, kernel expr.Kernel) *expr.Func {
	return expr.Strict(oid, name, kernel, t, t, t)
}

// arithmeticOIDs are those of +, -, * and /.
type arithmeticOIDs [4]types.OID

var arithmeticOperators = [...]struct{ symbol, suffix string }{{"+", "pl"}, {"-", "mi"}, {"*", "mul"}, {"/", "div"}}

func arithmetic(t *types.Type, oids arithmeticOIDs, kernels ...expr.Kernel) (funcs []*expr.Func) {
	for i, op := range arithmeticOperators {
		funcs = append(funcs, binary(oids[i], t.Name+op.suffix, t, kernels[i]).AsOperator(op.symbol))
	}
	return funcs
}

// signOIDs are those of the prefix operators +, - and @, and of abs.
type signOIDs struct{ plus, minus, at, abs types.OID }

func signFuncs(t *types.Type, oids signOIDs, plus, minus, abs expr.Kernel) []*expr.Func {
	return []*expr.Func{
		unary(oids.plus, t.Name+"up", t, plus).AsOperator("+"),
		unary(oids.minus, t.Name+"um", t, minus).AsOperator("-"),
		unary(oids.at, t.Name+"abs", t, abs).AsOperator("@"),
		unary(oids.abs, "abs", t, abs),
	}
}

// mixedOperators declares arithmetic between two widths, as that of the wider type among funcs.
func mixedOperators(funcs []*expr.Func) (mixed []*expr.Func) {
	for _, m := range []struct {
		prefix      string
		left, right *types.Type
		oids        arithmeticOIDs
	}{
		{"int24", types.Int2, types.Int4, arithmeticOIDs{178, 182, 170, 172}},
		{"int42", types.Int4, types.Int2, arithmeticOIDs{179, 183, 171, 173}},
		{"int28", types.Int2, types.Int8, arithmeticOIDs{841, 942, 943, 948}},
		{"int82", types.Int8, types.Int2, arithmeticOIDs{837, 838, 839, 840}},
		{"int48", types.Int4, types.Int8, arithmeticOIDs{1278, 1279, 1280, 1281}},
		{"int84", types.Int8, types.Int4, arithmeticOIDs{1274, 1275, 1276, 1277}},
		{"float48", types.Float4, types.Float8, arithmeticOIDs{281, 282, 279, 280}},
		{"float84", types.Float8, types.Float4, arithmeticOIDs{285, 286, 283, 284}},
	} {
		wide := m.left
		if m.right.Length > wide.Length {
			wide = m.right
		}
		for i, op := range arithmeticOperators {
			f := expr.Strict(m.oids[i], m.prefix+op.suffix, nil, wide, m.left, m.right).AsOperator(op.symbol)
			name := wide.Name + op.suffix
			f.Widened = funcs[slices.IndexFunc(funcs, func(f *expr.Func) bool { return f.Name == name })]
			mixed = append(mixed, f)
		}
	}
	return mixed
}
