package numeric

import "math/big"

// Workspace calculates with long numbers in memory that it reuses. A Number that it returns is
// valid only until its next use.
type Workspace struct{ left, right, result big.Int }

// Decode is the function Decode.
func (w *Workspace) Decode(encoded string) Number { return decodeIn(&w.left, encoded) }

func decodeIn(z *big.Int, encoded string) Number {
	if !isLong(encoded) {
		return Decode(encoded)
	}
	n := Decode(encoded[:headerSize])
	n.mag.wide = loadWide(z, encoded[headerSize:])
	return n
}

// isLong reports whether an encoded value's magnitude needs more than 128 bits.
func isLong(encoded string) bool { return len(encoded) > headerSize+16 }

// Mul is Number.Mul for encoded values.
func (w *Workspace) Mul(a, b string) (Number, error) {
	n, m := decodeIn(&w.left, a), decodeIn(&w.right, b)
	if n.mag.wide == nil || m.mag.wide == nil {
		return n.Mul(m)
	}
	return finite(n.sign != m.sign, magnitude{wide: w.result.Mul(n.mag.wide, m.mag.wide)}, n.Scale()+m.Scale()).limitedProduct()
}

// Add is Number.Add for encoded values.
func (w *Workspace) Add(a, b string) (Number, error) {
	return plusIn(&w.result, decodeIn(&w.left, a), decodeIn(&w.right, b)).Checked()
}

// Sub is Number.Sub for encoded values.
func (w *Workspace) Sub(a, b string) (Number, error) {
	return plusIn(&w.result, decodeIn(&w.left, a), decodeIn(&w.right, b).Neg()).Checked()
}

// plusIn is Plus. A long result is in z, which may be n's own memory, or else in new memory.
func plusIn(z *big.Int, n, m Number) Number {
	switch {
	case n.mag.wide == nil || m.mag.wide == nil || n.scale != m.scale:
		return n.Plus(m)
	case n.sign == m.sign:
		return finite(n.isNegative(), magnitude{wide: z.Add(n.mag.wide, m.mag.wide)}, n.Scale())
	}
	passedZero := z.Sub(n.mag.wide, m.mag.wide).Sign() < 0
	return finite(n.isNegative() != passedZero, fromBig(z.Abs(z)), n.Scale())
}

// Sum is a running total, which changes in place. The zero Sum is 0.
type Sum struct{ total Number }

// Add adds n, and keeps none of its memory.
func (s *Sum) Add(n Number) { s.total = plusIn(s.total.mag.wide, s.total, n) }

// Total is valid until the next Add.
func (s *Sum) Total() Number { return s.total }
