// Package builtin gathers the built-in functions, operators and casts, which its sub-packages
// declare by family, and adds the comparisons of every ordered type.
//
// Invariant: a built-in has the OID, name and signature that it has in PostgreSQL.
//
// This package is internal to pgcalf; its API may change.
package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/aggregate"
	"github.com/pgcalf/pgcalf/expr/builtin/array"
	"github.com/pgcalf/pgcalf/expr/builtin/bit"
	"github.com/pgcalf/pgcalf/expr/builtin/enum"
	"github.com/pgcalf/pgcalf/expr/builtin/jsonfunc"
	"github.com/pgcalf/pgcalf/expr/builtin/network"
	"github.com/pgcalf/pgcalf/expr/builtin/number"
	"github.com/pgcalf/pgcalf/expr/builtin/ranges"
	"github.com/pgcalf/pgcalf/expr/builtin/temporal"
	"github.com/pgcalf/pgcalf/expr/builtin/text"
	"github.com/pgcalf/pgcalf/expr/builtin/textsearch"
	"github.com/pgcalf/pgcalf/expr/builtin/window"
)

// Families returns every family of built-ins.
func Families() []expr.Family {
	numbers := number.Family()
	return []expr.Family{
		comparisons(),
		recordFamily(),
		xidFamily(),
		hashFamily(),
		nullCountFamily(),
		uuidFamily(),
		bit.Family(),
		network.Family(),
		aggregate.Family(),
		window.Family(),
		numbers,
		jsonfunc.Family(numbers),
		number.LSNFamily(),
		text.Family(),
		textsearch.Family(),
		array.Family(),
		enum.Family(),
		ranges.Family(),
		temporal.Family(),
	}
}
