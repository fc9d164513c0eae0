// Package aggregate holds the built-in aggregate functions.
//
// Invariants:
//   - The state of the common aggregates is a few words a group, with no pointers, in one slice.
//   - Merging the partial results of any split of the rows gives the same result as seeing them
//     all, apart from the rounding of floats and the order of what is collected.
//   - A state has its own copy of each string, which would otherwise keep a whole block in memory.
//   - Partial and Final do not change the state.
//
// This package is internal to pgcalf; its API may change.
package aggregate

import (
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Family returns the built-ins of this package.
func Family() expr.Family {
	return expr.Family{Funcs: slices.Concat(countFuncs(), sumFuncs(), foldFuncs(), bitStringFuncs(), extremumFuncs(), varianceFuncs(), collectFuncs(),
		regressionFuncs(), percentileFuncs(), hypotheticalFuncs(), transitionFuncs(), rangeFuncs())}
}

// declare makes an aggregate that ignores NULLs.
func declare(oid types.OID, name string, how *expr.Aggregate, result *types.Type, args ...*types.Type) *expr.Func {
	return &expr.Func{OID: oid, Name: name, Aggregate: how, Result: result, Args: args, Strict: true}
}

// copiesOf describes an aggregate whose accumulators start as copies of one that has no groups.
func copiesOf[A any, P interface {
	*A
	expr.Accumulator
}](empty A, stateTypes ...*types.Type) *expr.Aggregate {
	return &expr.Aggregate{
		New: func([]*types.Type, *types.Type) expr.Accumulator {
			accumulator := empty
			return P(&accumulator)
		},
		StateTypes: func([]*types.Type) []*types.Type { return stateTypes },
	}
}

// resize gives states n elements, of which the new ones are zero. It grows by doubling, and
// lets go of much memory once it is emptied.
func resize[S any](states []S, n int) []S {
	if n == 0 && cap(states) > 2*types.BatchSize {
		return nil
	}
	if n > cap(states) {
		grown := make([]S, n, max(n, 2*cap(states)))
		copy(grown, states)
		return grown
	}
	clear(states[min(n, len(states)):])
	return states[:n]
}

func bytesOf[S any](states []S) int {
	var state S
	return len(states) * int(unsafe.Sizeof(state))
}

var allInGroupZero [types.BatchSize]int32

// explicit spells out the groups that nil stands for.
func explicit(groups []int32) []int32 {
	if groups == nil {
		return allInGroupZero[:]
	}
	return groups
}

// rowFilter is the space for a selection of the rows that are not NULL.
type rowFilter []int32

func (f *rowFilter) notNull(v *types.Vector, sel types.Selection) types.Selection {
	if !v.HasNulls() {
		return sel
	}
	*f = (*f)[:0]
	for _, row := range sel {
		if !v.Nulls[row] {
			*f = append(*f, row)
		}
	}
	return *f
}

// emit resets out to the result of each state.
func emit[S any](states []S, kind types.Kind, out *types.Vector, result func(*S) (types.Value, error)) error {
	out.Reset(kind, len(states))
	for i := range states {
		value, err := result(&states[i])
		if err != nil {
			return err
		}
		out.Set(int32(i), value)
	}
	return nil
}

// emitField is emit for a part of each state that is never NULL.
func emitField[S any, T types.Scalar](states []S, kind types.Kind, out *types.Vector, field func(*S) T) {
	out.Reset(kind, len(states))
	values := types.Values[T](out)
	for i := range states {
		values[i] = field(&states[i])
	}
}
