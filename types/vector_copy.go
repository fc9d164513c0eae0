package types

// Gather makes v the given rows of src, which may come in any order and repeat.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.length = 0
	v.Append(src, rows)
}

// Append adds the given rows of src. An empty vector takes on src's kind.
func (v *Vector) Append(src *Vector, rows []int32) {
	start := v.length
	if start == 0 {
		v.describe(src.Kind, src.Scale, 0)
	}
	v.Const = false
	encode := v.matchForm(src)
	v.Resize(start + len(rows))
	switch width := v.Kind.Width(); {
	case encode:
		scaled := Values[int64](src)
		for i, row := range rows {
			v.strings[start+i] = encodeScaled(&v.Arena, scaled[row], src.Scale)
		}
	case width == 1:
		gather(Values[bool](v)[start:], Values[bool](src), rows)
	case width == 2:
		gather(Values[int16](v)[start:], Values[int16](src), rows)
	case width == 4:
		gather(Values[int32](v)[start:], Values[int32](src), rows)
	case width == 8:
		gather(Values[int64](v)[start:], Values[int64](src), rows)
	default:
		gather(Values[string](v)[start:], Values[string](src), rows)
	}
	if src.HasNulls() {
		gather(v.NullMarks()[start:], src.Nulls, rows)
	}
	if len(src.Packed) > 0 {
		gather(v.PackedMarks()[start:], src.Packed, rows)
	}
}

func gather[T Scalar](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Merge copies the selected rows of src to the same rows of v.
func (v *Vector) Merge(src *Vector, sel Selection) {
	v.Const = false
	switch encode, width := v.matchForm(src), v.Kind.Width(); {
	case encode:
		scaled := Values[int64](src)
		for _, row := range sel {
			v.strings[row] = encodeScaled(&v.Arena, scaled[row], src.Scale)
		}
	case width == 1:
		merge(Values[bool](v), Values[bool](src), sel)
	case width == 2:
		merge(Values[int16](v), Values[int16](src), sel)
	case width == 4:
		merge(Values[int32](v), Values[int32](src), sel)
	case width == 8:
		merge(Values[int64](v), Values[int64](src), sel)
	default:
		merge(Values[string](v), Values[string](src), sel)
	}
	if src.HasNulls() || v.HasNulls() {
		mergeMarks(v.NullMarks(), src.Nulls, sel)
	}
	if len(src.Packed) > 0 || len(v.Packed) > 0 {
		mergeMarks(v.PackedMarks(), src.Packed, sel)
	}
}

func merge[T Scalar](dst, src []T, sel Selection) {
	for _, row := range sel {
		dst[row] = src[row]
	}
}

func mergeMarks(dst, src []bool, sel Selection) {
	for _, row := range sel {
		dst[row] = len(src) > 0 && src[row]
	}
}

// matchForm promotes v if it cannot hold src's numerics as they are, and reports whether they
// must then be encoded.
func (v *Vector) matchForm(src *Vector) (encode bool) {
	if v.Kind == KindScaled && (src.Kind != KindScaled || src.Scale != v.Scale) {
		v.Promote()
	}
	return v.Kind == KindNumeric && src.Kind == KindScaled
}

// Repeat makes v a constant vector of n copies of one row of src, which may be v itself.
func (v *Vector) Repeat(src *Vector, row int32, n int) {
	null, packed := src.IsNull(row), src.IsPacked(row)
	switch src.Kind.Width() {
	case 1:
		repeat[bool](v, src, row, n)
	case 2:
		repeat[int16](v, src, row, n)
	case 4:
		repeat[int32](v, src, row, n)
	case 8:
		repeat[int64](v, src, row, n)
	default:
		repeat[string](v, src, row, n)
	}
	if null {
		fill(v.NullMarks(), true)
	}
	if packed {
		fill(v.PackedMarks(), true)
	}
	v.Const = true
}

func repeat[T Scalar](v, src *Vector, row int32, n int) {
	value := Values[T](src)[row]
	v.describe(src.Kind, src.Scale, 0)
	v.resize(n)
	fill(Values[T](v), value)
}

func fill[T Scalar](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}
