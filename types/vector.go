package types

import (
	"unsafe"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// Scalar is the Go type of a vector's elements.
type Scalar interface {
	~bool | ~int16 | ~int32 | ~int64 | ~float32 | ~float64 | ~string
}

// Vector is a column of values. The zero Vector is empty; Reset gives it a kind.
//
// A numeric vector is either KindScaled or KindNumeric, and may differ from batch to batch. The
// methods that copy values change the form when they must.
type Vector struct {
	Kind Kind
	// Const says that all rows hold the same value, so a kernel may prepare for it once.
	Const bool
	// Scale is the display scale of a KindScaled vector.
	Scale int16
	// Nulls marks the NULL rows. It is either empty or as long as the vector.
	Nulls []bool
	// Packed marks the rows that still hold a TOAST header in place of their value. It is either
	// empty or as long as the vector. Expressions expand such rows as they read a column.
	Packed []bool
	// Arena is for the strings that the vector's producer makes.
	Arena Arena

	length  int
	data    unsafe.Pointer // into words, strings or memory that the vector only aliases
	words   []uint64
	strings []string
}

// Values returns the elements of v. T must be the Go type of its kind.
func Values[T Scalar](v *Vector) []T {
	var element T
	if int(unsafe.Sizeof(element)) != v.Kind.Width() {
		panic("types: vector read as the wrong kind")
	}
	return unsafe.Slice((*T)(v.data), v.length)
}

// Len is the number of rows.
func (v *Vector) Len() int { return v.length }

// Reset makes v a vector of n arbitrary values, none of them NULL.
func (v *Vector) Reset(kind Kind, n int) {
	v.describe(kind, 0, 0)
	v.resize(n)
}

// ResetScaled is Reset for a KindScaled vector.
func (v *Vector) ResetScaled(scale int16, n int) {
	v.describe(KindScaled, scale, 0)
	v.resize(n)
}

// Alias makes v a read-only view of fixed-width values, which must never change afterwards.
// Only Nulls may be set on it until the next Reset.
func (v *Vector) Alias(kind Kind, scale int16, data []byte) {
	v.describe(kind, scale, len(data)/kind.Width())
	v.data = unsafe.Pointer(unsafe.SliceData(data))
}

// Bytes returns the memory of a fixed-width vector.
func (v *Vector) Bytes() []byte {
	if !v.Kind.Fixed() {
		panic("types: bytes of a variable-length vector")
	}
	return unsafe.Slice((*byte)(v.data), v.length*v.Kind.Width())
}

func (v *Vector) describe(kind Kind, scale int16, length int) {
	v.Kind, v.Scale, v.Const, v.length = kind, scale, false, length
	v.Nulls, v.Packed = v.Nulls[:0], v.Packed[:0]
}

// Resize changes the length and keeps the values. New rows are arbitrary and not NULL.
func (v *Vector) Resize(n int) {
	v.resize(n)
	if len(v.Nulls) > 0 {
		v.Nulls = resizeMarks(v.Nulls, n)
	}
	if len(v.Packed) > 0 {
		v.Packed = resizeMarks(v.Packed, n)
	}
}

func (v *Vector) resize(n int) {
	if v.Kind.Fixed() {
		v.words = atLeast(v.words, (n*v.Kind.Width()+7)/8)
		v.data = unsafe.Pointer(unsafe.SliceData(v.words))
	} else {
		v.strings = atLeast(v.strings, n)
		v.data = unsafe.Pointer(unsafe.SliceData(v.strings))
	}
	v.length = n
}

// atLeast doubles s as needed, which copies less than append's gentler growth.
func atLeast[T uint64 | string | bool](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	grown := make([]T, max(n, 2*len(s)))
	copy(grown, s)
	return grown
}

func resizeMarks(marks []bool, n int) []bool {
	old := len(marks)
	marks = atLeast(marks[:cap(marks)], n)[:n]
	if n > old {
		clear(marks[old:])
	}
	return marks
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) > 0 }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int32) bool { return len(v.Nulls) > 0 && v.Nulls[row] }

// IsPacked reports whether a row holds a TOAST header.
func (v *Vector) IsPacked(row int32) bool { return len(v.Packed) > 0 && v.Packed[row] }

// NullMarks returns Nulls at full length, to be written.
func (v *Vector) NullMarks() []bool {
	if len(v.Nulls) != v.length {
		v.Nulls = resizeMarks(v.Nulls, v.length)
	}
	return v.Nulls
}

// PackedMarks returns Packed at full length, to be written.
func (v *Vector) PackedMarks() []bool {
	if len(v.Packed) != v.length {
		v.Packed = resizeMarks(v.Packed, v.length)
	}
	return v.Packed
}

// SetNull makes a row NULL.
func (v *Vector) SetNull(row int32) { v.NullMarks()[row] = true }

// Get returns one row, which must not be packed.
func (v *Vector) Get(row int32) Value {
	if v.IsNull(row) {
		return Null()
	}
	switch v.Kind {
	case KindBool:
		return BoolValue(Values[bool](v)[row])
	case KindInt16:
		return IntValue(int64(Values[int16](v)[row]))
	case KindInt32:
		return IntValue(int64(Values[int32](v)[row]))
	case KindInt64, KindFloat64:
		return IntValue(Values[int64](v)[row])
	case KindFloat32:
		return FloatValue(float64(Values[float32](v)[row]))
	case KindScaled:
		return StringValue(encodeScaled(new(Arena), Values[int64](v)[row], v.Scale))
	default:
		return StringValue(Values[string](v)[row])
	}
}

// GetIn is Get for a loop: a scaled numeric is encoded in arena.
func (v *Vector) GetIn(arena *Arena, row int32) Value {
	if v.Kind == KindScaled && !v.IsNull(row) {
		return StringValue(encodeScaled(arena, Values[int64](v)[row], v.Scale))
	}
	return v.Get(row)
}

// Set changes one row.
func (v *Vector) Set(row int32, value Value) {
	if len(v.Packed) > 0 {
		v.Packed[row] = false
	}
	if value.Null || v.HasNulls() {
		if v.NullMarks()[row] = value.Null; value.Null {
			return
		}
	}
	switch v.Kind {
	case KindBool:
		Values[bool](v)[row] = value.Int != 0
	case KindInt16:
		Values[int16](v)[row] = int16(value.Int)
	case KindInt32:
		Values[int32](v)[row] = int32(value.Int)
	case KindInt64, KindFloat64:
		Values[int64](v)[row] = value.Int
	case KindFloat32:
		Values[float32](v)[row] = float32(value.Float())
	case KindScaled:
		if x, scale, ok := numeric.ToScaled(value.Str); ok && scale == v.Scale {
			Values[int64](v)[row] = x
			return
		}
		v.Promote()
		fallthrough
	default:
		Values[string](v)[row] = value.Str
	}
}

// AppendValue adds one row. The first numeric decides the vector's form.
func (v *Vector) AppendValue(value Value) {
	if v.length == 0 && v.Kind == KindNumeric {
		if _, scale, ok := numeric.ToScaled(value.Str); ok {
			v.ResetScaled(scale, 0)
		}
	}
	v.Resize(v.length + 1)
	v.Set(int32(v.length-1), value)
}

// Fill makes v a constant vector of n rows.
func (v *Vector) Fill(kind Kind, value Value, n int) {
	v.Reset(kind, 0)
	v.AppendValue(value)
	v.Repeat(v, 0, n)
}

// Promote turns a KindScaled vector into a KindNumeric one with the same values.
func (v *Vector) Promote() {
	scaled := Values[int64](v)
	v.Kind = KindNumeric
	v.resize(v.length)
	for i, x := range scaled {
		v.strings[i] = encodeScaled(&v.Arena, x, v.Scale)
	}
	v.Scale = 0
}

func encodeScaled(arena *Arena, x int64, scale int16) string {
	return arena.Keep(numeric.AppendScaled(arena.Buffer(numeric.MaxScaledSize), x, scale))
}
