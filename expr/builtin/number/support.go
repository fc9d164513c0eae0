package number

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// supportFuncs are what PostgreSQL's aggregates and indexes are made of. Users call them by name too.
func supportFuncs() (funcs []*expr.Func) {
	for _, s := range []struct {
		t                              *types.Type
		prefix, compareName            string
		larger, smaller, compare, send types.OID
	}{
		{types.Int2, "int2", "btint2cmp", 770, 771, 350, 2405},
		{types.Int4, "int4", "btint4cmp", 768, 769, 351, 2407},
		{types.Int8, "int8", "btint8cmp", 1236, 1237, 842, 2409},
		{types.Float4, "float4", "btfloat4cmp", 209, 211, 354, 2425},
		{types.Float8, "float8", "btfloat8cmp", 223, 224, 355, 2427},
		{types.Numeric, "numeric_", "numeric_cmp", 1767, 1766, 1769, 2461},
		{types.Oid, "oid", "btoidcmp", 1965, 1966, 356, 2419},
		{types.LSN, "pg_lsn_", "pg_lsn_cmp", 4187, 4188, 3251, 3239},
	} {
		funcs = append(funcs,
			expr.Chooser(s.larger, s.prefix+"larger", s.t, 1), expr.Chooser(s.smaller, s.prefix+"smaller", s.t, -1),
			expr.Comparison(s.compare, s.compareName, s.t), expr.Sender(s.send, s.prefix+"send", s.t))
	}
	i8 := types.Int8
	increment, decrement := checked1(step[int64](1)), checked1(step[int64](-1))
	return append(funcs,
		expr.Comparison(1693, "btboolcmp", types.Bool), expr.Sender(2437, "boolsend", types.Bool),
		expr.Strict(3334, "pg_size_bytes", checked1(sizeInBytes), i8, types.Text),
		unary(766, "int4inc", types.Int4, checked1(step[int32](1))),
		unary(1219, "int8inc", i8, increment), expr.Strict(2804, "int8inc_any", increment, i8, i8, types.Any),
		unary(3546, "int8dec", i8, decrement), expr.Strict(3547, "int8dec_any", decrement, i8, i8, types.Any),
		unary(1764, "numeric_inc", types.Numeric, numeric1(func(n decimal) (decimal, error) { return n.Add(numeric.FromInt(1)) })))
}

// synonyms declares the older names of some of funcs.
func synonyms(funcs []*expr.Func) (list []*expr.Func) {
	for _, s := range []struct {
		oid  types.OID
		name string
		of   types.OID
	}{
		{228, "dround", 1342}, {229, "dtrunc", 1343}, {233, "dexp", 1347}, {234, "dlog1", 1341}, {1339, "dlog10", 1340},
		{1731, "numeric_sqrt", 1730}, {1733, "numeric_exp", 1732}, {1735, "numeric_ln", 1734}, {1737, "numeric_log", 1736},
		{1980, "numeric_div_trunc", 1973},
	} {
		synonym := *funcs[slices.IndexFunc(funcs, func(f *expr.Func) bool { return f.OID == s.of })]
		synonym.OID, synonym.Name = s.oid, s.name
		list = append(list, &synonym)
	}
	return list
}

func step[T integer](by T) func(T) (T, error) {
	return func(x T) (T, error) { return addInteger(x, by) }
}
