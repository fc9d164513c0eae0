package text

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// supportFuncs are what PostgreSQL's aggregates and indexes are made of. Users call them by name too.
func supportFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Comparison(360, "bttextcmp", text), expr.Comparison(1078, "bpcharcmp", bpchar), expr.Comparison(1954, "byteacmp", bytea),
		expr.Comparison(359, "btnamecmp", types.Name), expr.Comparison(358, "btcharcmp", types.Char),
		expr.Chooser(458, "text_larger", text, 1), expr.Chooser(459, "text_smaller", text, -1),
		expr.Sender(2413, "byteasend", bytea), expr.Sender(2435, "charsend", types.Char),
		expr.Strict(1257, "textlen", expr.Pure1(characters.length), int4, text),
	}
}

// patternOrderFuncs compare by bytes, whatever the collation.
func patternOrderFuncs() (funcs []*expr.Func) {
	for _, op := range []struct {
		symbol, name string
		text, bpchar types.OID
		holds        func(order int) bool
	}{
		{"~<~", "lt", 2160, 2174, func(order int) bool { return order < 0 }},
		{"~<=~", "le", 2161, 2175, func(order int) bool { return order <= 0 }},
		{"~>=~", "ge", 2163, 2177, func(order int) bool { return order >= 0 }},
		{"~>~", "gt", 2164, 2178, func(order int) bool { return order > 0 }},
	} {
		plain := func(a, b string) bool { return op.holds(strings.Compare(a, b)) }
		padded := func(a, b string) bool { return plain(types.TrimPadding(a), types.TrimPadding(b)) }
		funcs = append(funcs,
			expr.Strict(op.text, "text_pattern_"+op.name, expr.Pure2(plain), boolean, text, text).AsOperator(op.symbol),
			expr.Strict(op.bpchar, "bpchar_pattern_"+op.name, expr.Pure2(padded), boolean, bpchar, bpchar).AsOperator(op.symbol))
	}
	return funcs
}
