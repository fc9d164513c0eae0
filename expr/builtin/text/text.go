// Package text holds the built-in functions, operators and casts of the string types and bytea.
//
// Invariants:
//   - Text is valid UTF-8. Positions in text count characters, and in bytea bytes, from 1.
//   - A result may be a part of an argument, since strings are never overwritten.
//   - The size of a result is checked before it is allocated.
//
// This package is internal to pgcalf; its API may change.
package text

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// The types that most declarations name.
var (
	text    = types.Text
	bytea   = types.Bytea
	bpchar  = types.Bpchar
	int4    = types.Int4
	boolean = types.Bool
)

// Family declares the package's built-ins.
func Family() expr.Family {
	family := casts()
	family.Funcs = slices.Concat(family.Funcs, lengthFuncs(), substringFuncs(), editFuncs(), trimFuncs(), concatFuncs(),
		likeFuncs(), regexpOperators(), regexpFuncs(), similarFuncs(), binaryFuncs(), encodingFuncs(), unicodeFuncs(),
		identifierFuncs(), supportFuncs(), patternOrderFuncs())
	return family
}

func checkSize(size int) error {
	if size > types.MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")
	}
	return nil
}

// maxParts bounds the memory of a list of the parts of a text.
const maxParts = 1 << 25

func checkParts(count int) error {
	if count > maxParts {
		return pgerr.New(pgerr.ProgramLimitExceeded, "a string cannot be split into more than %d parts", maxParts)
	}
	return nil
}

func errParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}
