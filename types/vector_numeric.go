package types

import "github.com/pgcalf/pgcalf/types/numeric"

// NumericValue returns n as a value.
func NumericValue(n numeric.Number) Value { return Value{Str: n.Encode()} }

// Number returns one row, not NULL, of a numeric vector in either form.
func (v *Vector) Number(row int32) numeric.Number {
	if v.Kind == KindScaled {
		return numeric.FromScaled(Values[int64](v)[row], v.Scale)
	}
	return numeric.Decode(Values[string](v)[row])
}

// SetNumber changes the value of one row of a numeric vector, which stays scaled if n allows it.
func (v *Vector) SetNumber(row int32, n numeric.Number) {
	if v.Kind == KindScaled {
		if x, ok := n.Scaled(); ok && (n.Scale() == int(v.Scale) || n.IsNaN()) {
			Values[int64](v)[row] = x
			return
		}
		v.Promote()
	}
	v.strings[row] = v.Arena.encode(n)
}

// MakeScaled switches a numeric vector to the scaled form. It keeps the length and the NULLs, and
// makes the values arbitrary.
func (v *Vector) MakeScaled(scale int16) {
	v.Kind, v.Scale = KindScaled, scale
	v.resize(v.length)
}

func (a *Arena) encode(n numeric.Number) string { return a.Keep(n.Append(a.Buffer(n.Size()))) }

// SetNumbers computes the selected rows of a numeric vector, in order, and makes the others
// arbitrary. The vector is left scaled if the results allow it.
func (v *Vector) SetNumbers(sel Selection, compute func(row int32) (numeric.Number, error)) error {
	for i, row := range sel {
		n, err := compute(row)
		if err != nil {
			return err
		}
		if i == 0 {
			if _, fits := n.Scaled(); fits {
				v.MakeScaled(int16(n.Scale()))
			}
		}
		v.SetNumber(row, n)
	}
	return nil
}
