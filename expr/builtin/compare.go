package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// comparisonOIDs are in the order of comparisonOps.
type comparisonOIDs [6]types.OID

var comparisonOps = [...]struct {
	op   expr.CompareOp
	name string
}{{expr.Eq, "eq"}, {expr.Ne, "ne"}, {expr.Lt, "lt"}, {expr.Le, "le"}, {expr.Gt, "gt"}, {expr.Ge, "ge"}}

// orderedTypes lists the types that have comparisons of their own, with the start of the functions'
// names. varchar uses those of text, and regclass and its family those of oid.
var orderedTypes = []struct {
	t      *types.Type
	prefix string
	oids   comparisonOIDs
}{
	{types.Bool, "bool", comparisonOIDs{60, 84, 56, 1691, 57, 1692}},
	{types.Int2, "int2", comparisonOIDs{63, 145, 64, 148, 146, 151}},
	{types.Int4, "int4", comparisonOIDs{65, 144, 66, 149, 147, 150}},
	{types.Int8, "int8", comparisonOIDs{467, 468, 469, 471, 470, 472}},
	{types.Float4, "float4", comparisonOIDs{287, 288, 289, 290, 291, 292}},
	{types.Float8, "float8", comparisonOIDs{293, 294, 295, 296, 297, 298}},
	{types.Numeric, "numeric_", comparisonOIDs{1718, 1719, 1722, 1723, 1720, 1721}},
	{types.Oid, "oid", comparisonOIDs{184, 185, 716, 717, 1638, 1639}},
	{types.Text, "text", comparisonOIDs{67, 157, 740, 741, 742, 743}},
	{types.Bpchar, "bpchar", comparisonOIDs{1048, 1053, 1049, 1050, 1051, 1052}},
	{types.Name, "name", comparisonOIDs{62, 659, 655, 656, 657, 658}},
	{types.Char, "char", comparisonOIDs{61, 70, 1246, 72, 73, 74}},
	{types.Bytea, "bytea", comparisonOIDs{1948, 1953, 1949, 1950, 1951, 1952}},
	{types.Date, "date_", comparisonOIDs{1086, 1091, 1087, 1088, 1089, 1090}},
	{types.Time, "time_", comparisonOIDs{1145, 1106, 1102, 1103, 1104, 1105}},
	{types.Timetz, "timetz_", comparisonOIDs{1352, 1353, 1354, 1355, 1357, 1356}},
	{types.Timestamp, "timestamp_", comparisonOIDs{2052, 2053, 2054, 2055, 2057, 2056}},
	{types.Timestamptz, "timestamptz_", comparisonOIDs{1152, 1153, 1154, 1155, 1157, 1156}},
	{types.Interval, "interval_", comparisonOIDs{1162, 1163, 1164, 1165, 1167, 1166}},
	{types.LSN, "pg_lsn_", comparisonOIDs{3233, 3236, 3231, 3232, 3235, 3234}},
	{types.Xid8, "xid8", comparisonOIDs{5084, 5085, 5034, 5036, 5035, 5037}},
	{types.Tid, "tid", comparisonOIDs{1292, 1265, 2791, 2793, 2790, 2792}},
	{types.Bit, "bit", comparisonOIDs{1581, 1582, 1595, 1594, 1593, 1592}},
	{types.Varbit, "varbit", comparisonOIDs{1666, 1667, 1671, 1670, 1669, 1668}},
	{types.Inet, "network_", comparisonOIDs{920, 925, 921, 922, 923, 924}},
	{types.UUID, "uuid_", comparisonOIDs{2956, 2959, 2954, 2955, 2958, 2957}},
	{types.TSVector, "tsvector_", comparisonOIDs{3618, 3619, 3616, 3617, 3621, 3620}},
	{types.TSQuery, "tsquery_", comparisonOIDs{3664, 3665, 3662, 3663, 3667, 3666}},
	{types.JSONB, "jsonb_", comparisonOIDs{4043, 4038, 4039, 4041, 4040, 4042}},
	{types.AnyEnum, "enum_", comparisonOIDs{3508, 3509, 3510, 3512, 3511, 3513}},
	{types.AnyRange, "range_", comparisonOIDs{3855, 3856, 3871, 3872, 3874, 3873}},
	{types.AnyMultirange, "multirange_", comparisonOIDs{4244, 4245, 4274, 4275, 4277, 4276}},
	{types.AnyArray, "array_", comparisonOIDs{744, 390, 391, 393, 392, 396}},
}

// mixedComparisons lists the pairs of types that are compared as the wider one.
var mixedComparisons = []struct {
	left, right, wide *types.Type
	prefix, suffix    string
	oids              comparisonOIDs
}{
	{types.Int2, types.Int4, types.Int4, "int24", "", comparisonOIDs{158, 164, 160, 166, 162, 168}},
	{types.Int4, types.Int2, types.Int4, "int42", "", comparisonOIDs{159, 165, 161, 167, 163, 169}},
	{types.Int2, types.Int8, types.Int8, "int28", "", comparisonOIDs{1850, 1851, 1852, 1854, 1853, 1855}},
	{types.Int8, types.Int2, types.Int8, "int82", "", comparisonOIDs{1856, 1857, 1858, 1860, 1859, 1861}},
	{types.Int4, types.Int8, types.Int8, "int48", "", comparisonOIDs{852, 853, 854, 856, 855, 857}},
	{types.Int8, types.Int4, types.Int8, "int84", "", comparisonOIDs{474, 475, 476, 478, 477, 479}},
	{types.Float4, types.Float8, types.Float8, "float48", "", comparisonOIDs{299, 300, 301, 302, 303, 304}},
	{types.Float8, types.Float4, types.Float8, "float84", "", comparisonOIDs{305, 306, 307, 308, 309, 310}},
	{types.Name, types.Text, types.Text, "name", "text", comparisonOIDs{240, 245, 241, 242, 244, 243}},
	{types.Text, types.Name, types.Text, "text", "name", comparisonOIDs{247, 252, 248, 249, 251, 250}},
	{types.Date, types.Timestamp, types.Timestamp, "date_", "_timestamp", comparisonOIDs{2340, 2343, 2338, 2339, 2341, 2342}},
	{types.Date, types.Timestamptz, types.Timestamptz, "date_", "_timestamptz", comparisonOIDs{2353, 2356, 2351, 2352, 2354, 2355}},
	{types.Timestamp, types.Date, types.Timestamp, "timestamp_", "_date", comparisonOIDs{2366, 2369, 2364, 2365, 2367, 2368}},
	{types.Timestamptz, types.Date, types.Timestamptz, "timestamptz_", "_date", comparisonOIDs{2379, 2382, 2377, 2378, 2380, 2381}},
	{types.Timestamp, types.Timestamptz, types.Timestamptz, "timestamp_", "_timestamptz", comparisonOIDs{2522, 2525, 2520, 2521, 2523, 2524}},
	{types.Timestamptz, types.Timestamp, types.Timestamptz, "timestamptz_", "_timestamp", comparisonOIDs{2529, 2532, 2527, 2528, 2530, 2531}},
}

func comparisons() (family expr.Family) {
	declare := func(oid types.OID, name string, op expr.CompareOp, left, right *types.Type) *expr.Func {
		f := expr.Strict(oid, name, nil, types.Bool, left, right).AsOperator(op.String())
		family.Funcs = append(family.Funcs, f)
		return f
	}
	for i, c := range comparisonOps {
		byType := make(map[*types.Type]*expr.Func, len(orderedTypes))
		for _, o := range orderedTypes {
			prefix := o.prefix
			if o.t == types.Text && c.op != expr.Eq && c.op != expr.Ne {
				prefix += "_" // texteq, but text_lt
			}
			byType[o.t] = declare(o.oids[i], prefix+c.name, c.op, o.t, o.t)
			byType[o.t].Compare = c.op
		}
		for _, m := range mixedComparisons {
			f := declare(m.oids[i], m.prefix+c.name+m.suffix, c.op, m.left, m.right)
			if f.Widened = byType[m.wide]; m.wide == types.Timestamptz {
				f.Volatility = expr.Stable // the cast depends on the session's zone
			}
		}
	}
	return family
}
