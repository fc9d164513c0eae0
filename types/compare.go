package types

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// CompareValues returns -1, 0 or 1 as a is below, equal to or above b. Neither may be NULL.
func CompareValues(t *Type, a, b Value) int {
	switch {
	case t.Kind == KindFloat32 || t.Kind == KindFloat64:
		return CompareFloats(a.Float(), b.Float())
	case t.Kind.Fixed():
		return cmp.Compare(a.Int, b.Int)
	case t.Kind == KindNumeric:
		return numeric.Compare(a.Str, b.Str)
	}
	if ordering, ok := t.IO.(Ordering); ok {
		return ordering.Compare(a.Str, b.Str)
	}
	return strings.Compare(a.Str, b.Str)
}

// CompareFloats orders floats as SQL does: NaN equals itself and is above all else.
func CompareFloats[T float32 | float64](a, b T) int { return cmp.Compare(-b, -a) }

// Comparator returns the comparison for t's string-kinded vectors, or nil if they order as bytes.
func Comparator(t *Type) func(a, b string) int {
	if t.Kind == KindNumeric {
		return numeric.Compare
	}
	if ordering, ok := t.IO.(Ordering); ok {
		return ordering.Compare
	}
	return nil
}

// Canonical returns v itself, or scratch, such that selected rows are equal in SQL exactly when
// their bits or bytes are. Its kind is t.Kind. It is for hashing and matching: the canonical form
// of a type with an Ordering is its sort form, which need not be a value.
func Canonical(t *Type, v *Vector, sel Selection, scratch *Vector) *Vector {
	ordering, ordered := t.IO.(Ordering)
	switch {
	case t.Kind == KindFloat32:
		mapRows(v, t.Kind, sel, scratch, func(row int32) float32 { return canonicalFloat(Values[float32](v)[row]) })
	case t.Kind == KindFloat64:
		mapRows(v, t.Kind, sel, scratch, func(row int32) float64 { return canonicalFloat(Values[float64](v)[row]) })
	case t.Kind == KindNumeric:
		mapRows(v, t.Kind, sel, scratch, func(row int32) string { return scratch.Arena.encode(v.Number(row).Trim()) })
	case t == Bpchar:
		padded := Values[string](v)
		if !v.HasNulls() && !slices.ContainsFunc(sel, func(row int32) bool { return strings.HasSuffix(padded[row], " ") }) {
			return v
		}
		mapRows(v, t.Kind, sel, scratch, func(row int32) string { return TrimPadding(padded[row]) })
	case ordered:
		values, arena := Values[string](v), &scratch.Arena
		mapRows(v, t.Kind, sel, scratch, func(row int32) string {
			return arena.Keep(ordering.AppendSortForm(arena.Buffer(2*len(values[row])), values[row]))
		})
	default:
		return v
	}
	return scratch
}

// mapRows resets out to f of each selected row of v that is not NULL.
func mapRows[T Scalar](v *Vector, kind Kind, sel Selection, out *Vector, f func(row int32) T) {
	out.Reset(kind, Span(sel))
	if v.HasNulls() {
		copy(out.NullMarks(), v.Nulls)
	}
	result := Values[T](out)
	for _, row := range sel {
		if !v.IsNull(row) {
			result[row] = f(row)
		}
	}
}

func canonicalFloat[T float32 | float64](f T) T {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(float64(f)):
		return T(math.NaN())
	}
	return f
}
