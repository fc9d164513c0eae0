package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/collation"
)

// arrayIO is for arrays of elem. A type modifier applies to the elements.
type arrayIO struct{ elem *Type }

func (io arrayIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	a, err := parseArray(text)
	if err != nil {
		return Value{}, err
	}
	for i, element := range a.Elements {
		if element.Null {
			err = CheckNull(style, io.elem)
		} else {
			a.Elements[i], err = io.elem.IO.Parse(style, element.Str, typmod)
		}
		if err != nil {
			return Value{}, err
		}
	}
	return a.Value(io.elem)
}

func (io arrayIO) Format(style *Style, dst []byte, v Value) []byte {
	reader := ReadArray(io.elem, v.Str)
	if reader.Dims() == 0 {
		return append(dst, "{}"...)
	}
	for dim := range reader.Dims() {
		if _, lower := reader.Dim(dim); lower != 1 {
			dst = append(reader.AppendBounds(dst), '=')
			break
		}
	}
	return io.formatDim(style, dst, &reader, 0)
}

// AppendBounds appends the bounds of each dimension, as in [1:2][0:3].
func (r *ArrayReader) AppendBounds(dst []byte) []byte {
	for dim := range r.Dims() {
		length, lower := r.Dim(dim)
		dst = fmt.Appendf(dst, "[%d:%d]", lower, lower+length-1)
	}
	return dst
}

func (io arrayIO) formatDim(style *Style, dst []byte, reader *ArrayReader, dim int) []byte {
	if dim == reader.Dims() {
		element := reader.Next()
		if element.Null {
			return append(dst, "NULL"...)
		}
		return quoteElement(io.elem.IO.Format(style, dst, element), len(dst))
	}
	length, _ := reader.Dim(dim)
	dst = append(dst, '{')
	for ; length > 0 && len(dst) < hopelessText; length-- {
		dst = append(io.formatDim(style, dst, reader, dim+1), ',')
	}
	dst[len(dst)-1] = '}'
	return dst
}

// quoteElement quotes dst[start:] in place, if it could otherwise be misread.
func quoteElement(dst []byte, start int) []byte {
	text, end := dst[start:], len(dst)
	if len(text) > MaxValueSize || len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+arrayBlanks) && !bytes.EqualFold(text, []byte("NULL")) {
		return dst
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return slices.Delete(append(dst, '"'), start, end)
}

func (io arrayIO) Send(dst []byte, v Value) []byte { return io.sendStyled(nil, dst, v) }

// The binary form is the number of dimensions, whether there is a NULL and the element type; the
// length and lower bound of each dimension; then each element after its size, which is -1 for NULL.
func (io arrayIO) sendStyled(style *Style, dst []byte, v Value) []byte {
	reader, hasNull := ReadArray(io.elem, v.Str), len(dst)+7
	dst = appendInt32s(dst, int32(reader.Dims()), 0, int32(io.elem.OID))
	for dim := range reader.Dims() {
		length, lower := reader.Dim(dim)
		dst = appendInt32s(dst, length, lower)
	}
	for reader.More() {
		dst = appendInt32s(dst, -1)
		if element, start := reader.Next(), len(dst); element.Null {
			dst[hasNull] = 1
		} else {
			dst = SendValue(style, dst, io.elem, element)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

func appendInt32s(dst []byte, values ...int32) []byte {
	for _, x := range values {
		dst = binary.BigEndian.AppendUint32(dst, uint32(x))
	}
	return dst
}

// cutInt32s fills values from the start of data.
func cutInt32s(data string, values ...*int32) (rest string, err error) {
	if size := 4 * len(values); len(data) < size {
		return "", checkBinarySize(data, size)
	}
	for _, x := range values {
		*x, data = int32(binary.BigEndian.Uint32([]byte(data[:4]))), data[4:]
	}
	return data, nil
}

func (io arrayIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	a, data, err := io.receiveShape(data)
	if err != nil {
		return Value{}, err
	}
	count, err := ArraySize(a.Dims, a.Lower)
	if err != nil {
		return Value{}, err
	}
	a.Elements = make([]Value, 0, min(count, len(data)/4))
	for range count {
		var size int32
		if data, err = cutInt32s(data, &size); err != nil {
			return Value{}, err
		}
		if size < -1 || int(size) > len(data) {
			return Value{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
		}
		element := Null()
		if size >= 0 {
			element, err = io.elem.IO.Receive(style, data[:size], typmod)
			data = data[size:]
		} else {
			err = CheckNull(style, io.elem)
		}
		if err != nil {
			return Value{}, err
		}
		a.Elements = append(a.Elements, element)
	}
	if err := checkBinarySize(data, 0); err != nil {
		return Value{}, err
	}
	return a.Value(io.elem)
}

func (io arrayIO) receiveShape(data string) (a Array, rest string, err error) {
	var dims, flags, elem int32
	switch data, err = cutInt32s(data, &dims, &flags, &elem); {
	case err != nil:
	case dims < 0:
		err = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", dims)
	case dims > MaxArrayDims:
		err = TooManyDimensions(int(dims))
	case flags != 0 && flags != 1:
		err = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array flags")
	case OID(elem) != io.elem.OID:
		name := "???"
		if t := ByOID(OID(elem)); t != nil {
			name = t.SQLName
		}
		err = pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)", OID(elem), name, io.elem.OID, io.elem)
	default:
		a.Dims, a.Lower = make([]int32, dims), make([]int32, dims)
	}
	for dim := 0; err == nil && dim < len(a.Dims); dim++ {
		data, err = cutInt32s(data, &a.Dims[dim], &a.Lower[dim])
	}
	return a, data, err
}

// Compare orders arrays by their elements, NULLs last, and then by their shapes.
func (io arrayIO) Compare(a, b string) int {
	x, y := ReadArray(io.elem, a), ReadArray(io.elem, b)
	for x.More() && y.More() {
		v, w := x.Next(), y.Next()
		order := cmp.Compare(BoolValue(v.Null).Int, BoolValue(w.Null).Int)
		if !v.Null && !w.Null {
			order = CompareValues(io.elem, v, w)
		}
		if order != 0 {
			return order
		}
	}
	var left, right [64]byte
	return cmp.Or(cmp.Compare(x.Len(), y.Len()), bytes.Compare(x.appendShapeKey(left[:0]), y.appendShapeKey(right[:0])))
}

// AppendSortForm appends the key of each element, a byte below any such key, and the shape.
func (io arrayIO) AppendSortForm(dst []byte, s string) []byte {
	return io.appendSortForm(dst, s, collation.Collator{})
}

func (io arrayIO) appendSortForm(dst []byte, s string, c collation.Collator) []byte {
	reader := ReadArray(io.elem, s)
	for reader.More() {
		dst = AppendValueKey(dst, io.elem, reader.Next(), Order{Collator: c})
	}
	return reader.appendShapeKey(append(dst, keyNullFirst))
}

// appendShapeKey orders by the number of dimensions, then their lengths, then their lower bounds.
func (r *ArrayReader) appendShapeKey(dst []byte) []byte {
	dst = append(dst, byte(r.Dims()))
	for dim := range r.Dims() {
		length, _ := r.Dim(dim)
		dst = appendIntKey(dst, int64(length), Order{})
	}
	for dim := range r.Dims() {
		_, lower := r.Dim(dim)
		dst = appendIntKey(dst, int64(lower), Order{})
	}
	return dst
}
