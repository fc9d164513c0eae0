// Package window declares the window functions, and holds the in_range functions that place the
// bounds of RANGE frames.
//
// Invariant: a bound past the limits of a number compares as it would with unlimited precision.
//
// This package is internal to pgcalf; its API may change.
package window

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Family returns the built-ins of this package.
func Family() expr.Family {
	element, compatible := types.AnyElement, types.AnyCompatible
	return expr.Family{Funcs: append(inRangeFuncs(),
		declare(3100, "row_number", expr.RowNumber, types.Int8),
		declare(3101, "rank", expr.Rank, types.Int8),
		declare(3102, "dense_rank", expr.DenseRank, types.Int8),
		declare(3103, "percent_rank", expr.PercentRank, types.Float8),
		declare(3104, "cume_dist", expr.CumeDist, types.Float8),
		declare(3105, "ntile", expr.Ntile, types.Int4, types.Int4),
		declare(3106, "lag", expr.Lag, element, element),
		declare(3107, "lag", expr.Lag, element, element, types.Int4),
		declare(3108, "lag", expr.Lag, compatible, compatible, types.Int4, compatible),
		declare(3109, "lead", expr.Lead, element, element),
		declare(3110, "lead", expr.Lead, element, element, types.Int4),
		declare(3111, "lead", expr.Lead, compatible, compatible, types.Int4, compatible),
		declare(3112, "first_value", expr.FirstValue, element, element),
		declare(3113, "last_value", expr.LastValue, element, element),
		declare(3114, "nth_value", expr.NthValue, element, element, types.Int4),
	)}
}

func declare(oid types.OID, name string, which expr.WindowFunc, result *types.Type, args ...*types.Type) *expr.Func {
	return &expr.Func{OID: oid, Name: name, Window: which, Result: result, Args: args, Strict: len(args) > 0}
}
