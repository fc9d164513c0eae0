// Package temporal declares the operators, casts and functions of dates, times, timestamps and
// intervals. The arithmetic is in types/datetime.
//
// Invariant: a function that is given a zone gets the session's if it takes or returns a timestamp
// with time zone, and is then stable. Otherwise it gets UTC, so one body serves both timestamp types.
//
// This package is internal to pgcalf; its API may change.
package temporal

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
)

// Family declares the built-ins of this package.
func Family() expr.Family {
	rules := append(casts(), timetzCasts()...)
	funcs := slices.Concat(dateOperators(), timestampOperators(), intervalOperators(), timetzFuncs(), supportFuncs(),
		extractFuncs(), truncateFuncs(), calendarFuncs(), constructors(), zoneFuncs(), overlapFuncs(), clockFuncs(), seriesFuncs(), templateFuncs())
	for _, rule := range rules {
		funcs = append(funcs, rule.Func)
	}
	return expr.Family{Funcs: funcs, Casts: rules}
}
