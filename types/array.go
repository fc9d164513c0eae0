package types

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// The limits of an array.
const (
	MaxArrayDims = 6
	MaxArraySize = 1<<27 - 1 // elements
)

// Array is a decoded array. An empty array has no dimensions.
//
// Its encoded form, which vectors and tables hold, is
//
//	dimensions (1 byte) | length and lower bound of each (4 bytes each, little-endian) | elements
//
// An element is 0 for NULL or else its size plus one, as a uvarint, and then its bytes. Those of a
// fixed-width kind are Value.Int as a varint, with a float's bytes reversed to keep it short.
type Array struct {
	Dims, Lower []int32
	Elements    []Value // the last dimension varies fastest
}

// NewArray returns an array of one dimension that starts at 1.
func NewArray(elements ...Value) Array {
	if len(elements) == 0 {
		return Array{}
	}
	return Array{Dims: []int32{int32(len(elements))}, Lower: []int32{1}, Elements: elements}
}

// ArraySize checks an array's shape against the limits, and returns its number of elements.
func ArraySize(dims, lower []int32) (int, error) {
	if len(dims) > MaxArrayDims {
		return 0, TooManyDimensions(len(dims))
	}
	size := int64(min(len(dims), 1))
	for _, length := range dims {
		if size *= int64(length); length < 0 || size > MaxArraySize {
			return 0, arrayTooLarge(MaxArraySize)
		}
	}
	for i, length := range dims {
		if int64(lower[i])+int64(length) > math.MaxInt32 {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", lower[i])
		}
	}
	return int(size), nil
}

// TooManyDimensions is the error for an array of more than MaxArrayDims dimensions.
func TooManyDimensions(dims int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", dims, MaxArrayDims)
}

func arrayTooLarge(limit int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", limit)
}

// Encode returns the encoded form of an array of elem.
func (a Array) Encode(elem *Type) (string, error) {
	size := 2 * len(a.Elements)
	for _, v := range a.Elements {
		size += len(v.Str)
	}
	if size > MaxValueSize {
		return "", arrayTooLarge(MaxValueSize)
	}
	if len(a.Elements) == 0 {
		a = Array{}
	}
	if _, err := ArraySize(a.Dims, a.Lower); err != nil {
		return "", err
	}
	dst := appendArrayHeader(make([]byte, 0, 1+8*len(a.Dims)+size), a.Dims, a.Lower)
	for _, v := range a.Elements {
		dst = appendArrayElement(dst, elem.Kind, v)
	}
	if len(dst) > MaxValueSize {
		return "", arrayTooLarge(MaxValueSize)
	}
	return new(Arena).Keep(dst), nil
}

// Value is Encode for a caller that wants a Value.
func (a Array) Value(elem *Type) (Value, error) {
	encoded, err := a.Encode(elem)
	return StringValue(encoded), err
}

// FillArray returns the encoded form of an array of elem whose every element is v.
func FillArray(elem *Type, dims, lower []int32, v Value) (string, error) {
	count, err := ArraySize(dims, lower)
	if err != nil {
		return "", err
	}
	if count == 0 {
		return Array{}.Encode(elem)
	}
	header, element := appendArrayHeader(nil, dims, lower), appendArrayElement(nil, elem.Kind, v)
	if len(header)+count*len(element) > MaxValueSize {
		return "", arrayTooLarge(MaxValueSize)
	}
	return string(header) + strings.Repeat(string(element), count), nil
}

// Slice cuts each dimension to the bounds that narrow makes of its own, and numbers it from 1.
// It reuses a's memory.
func (a Array) Slice(narrow func(dim int, lower, upper int64) (from, to int64)) Array {
	stride := len(a.Elements)
	for dim, length := range a.Dims {
		lower := int64(a.Lower[dim])
		from, to := narrow(dim, lower, lower+int64(length)-1)
		first, end := int(max(from-lower, 0)), int(min(to-lower+1, int64(length)))
		if first >= end {
			return Array{}
		}
		run, kept := stride, a.Elements[:0]
		stride /= int(length)
		for elements := range slices.Chunk(a.Elements, run) {
			kept = append(kept, elements[first*stride:end*stride]...)
		}
		a.Elements, a.Dims[dim], a.Lower[dim] = kept, int32(end-first), 1
	}
	return a
}

func appendArrayHeader(dst []byte, dims, lower []int32) []byte {
	dst = append(dst, byte(len(dims)))
	for i := range dims {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(dims[i]))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(lower[i]))
	}
	return dst
}

func appendArrayElement(dst []byte, kind Kind, v Value) []byte {
	switch {
	case v.Null:
		return append(dst, 0)
	case kind.Fixed():
		start := len(dst)
		dst = binary.AppendVarint(append(dst, 0), flipFloat(kind, v.Int))
		dst[start] = byte(len(dst) - start)
		return dst
	default:
		return append(binary.AppendUvarint(dst, uint64(len(v.Str))+1), v.Str...)
	}
}

func flipFloat(kind Kind, x int64) int64 {
	if kind == KindFloat32 || kind == KindFloat64 {
		return int64(bits.ReverseBytes64(uint64(x)))
	}
	return x
}

// DecodeArray decodes an array of elem. Its strings point into s.
func DecodeArray(elem *Type, s string) Array {
	reader := ReadArray(elem, s)
	a := reader.Shape()
	a.Elements = make([]Value, reader.Len())
	for i := range a.Elements {
		a.Elements[i] = reader.Next()
	}
	return a
}

// ArrayReader reads an encoded array in place, without allocating.
type ArrayReader struct {
	kind        Kind
	shape, rest string
}

// ReadArray starts to read an array of elem.
func ReadArray(elem *Type, s string) ArrayReader {
	end := 1 + 8*int(s[0])
	return ArrayReader{elem.Kind, s[1:end], s[end:]}
}

// Dims is the number of dimensions.
func (r *ArrayReader) Dims() int { return len(r.shape) / 8 }

// Dim describes a dimension, counted from 0.
func (r *ArrayReader) Dim(dim int) (length, lower int32) {
	both := binary.LittleEndian.Uint64([]byte(r.shape[8*dim : 8*dim+8]))
	return int32(both), int32(both >> 32)
}

// Shape returns the array without its elements.
func (r *ArrayReader) Shape() (a Array) {
	for dim := range r.Dims() {
		length, lower := r.Dim(dim)
		a.Dims, a.Lower = append(a.Dims, length), append(a.Lower, lower)
	}
	return a
}

// Len is the number of elements, read or not.
func (r *ArrayReader) Len() int {
	size := min(r.Dims(), 1)
	for dim := range r.Dims() {
		length, _ := r.Dim(dim)
		size *= int(length)
	}
	return size
}

// More reports whether an element is left.
func (r *ArrayReader) More() bool { return r.rest != "" }

// Skip passes over n elements.
func (r *ArrayReader) Skip(n int) { _, r.rest = cutElements(r.rest, n) }

// Next returns the next element.
func (r *ArrayReader) Next() Value {
	size, n := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen32)]))
	if size == 0 {
		r.rest = r.rest[n:]
		return Null()
	}
	end := n + int(size) - 1
	data := r.rest[n:end]
	r.rest = r.rest[end:]
	if !r.kind.Fixed() {
		return StringValue(data)
	}
	x, _ := binary.Varint([]byte(data))
	return IntValue(flipFloat(r.kind, x))
}

// NextBatch resets out to the next elements, at most limit of them, and selects them.
func (r *ArrayReader) NextBatch(limit int, out *Vector) Selection {
	out.Reset(r.kind, 0)
	for r.More() && out.Len() < limit {
		out.AppendValue(r.Next())
	}
	return All(out.Len())
}
