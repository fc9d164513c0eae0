package types

import (
	"math"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// EmptyArray is the encoded form of an array without elements.
const EmptyArray = "\x00"

// ArraySpan is the subscripts of one dimension that an assignment covers. An open end is the array's own.
type ArraySpan struct {
	From, To         int64
	OpenFrom, OpenTo bool
}

func errSubscript(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArrayElementError, "%s", message)
}

// SetArrayElement returns an array with v in the place that spans, each of one subscript, give.
// An empty array, or one of one dimension, grows to hold it.
func SetArrayElement(elem *Type, array string, spans []ArraySpan, v Value) (string, error) {
	reader := ReadArray(elem, array)
	if reader.Dims() > len(spans) {
		return "", errSubscript("wrong number of array subscripts")
	}
	return reader.replace(spans, string(appendArrayElement(nil, elem.Kind, v)), 1)
}

// SetArraySlice is SetArrayElement for a slice, which takes the first elements of source, whatever its shape.
func SetArraySlice(elem *Type, array string, spans []ArraySpan, source string) (string, error) {
	reader, from := ReadArray(elem, array), ReadArray(elem, source)
	return reader.replace(spans, from.rest, from.Len())
}

// replace works on the encoded elements, in which a NULL that fills a gap takes one byte.
func (r *ArrayReader) replace(written []ArraySpan, source string, available int) (string, error) {
	var buffer [MaxArrayDims]ArraySpan
	spans, err := r.closeSpans(buffer[:0], written)
	if err != nil {
		return "", err
	}
	shape, err := r.grownFor(spans)
	if err != nil {
		return "", err
	}
	size, err := ArraySize(shape.Dims, shape.Lower)
	if err != nil || size == 0 {
		return EmptyArray, err
	}
	count := 1
	for _, span := range spans {
		count *= int(span.To - span.From + 1)
	}
	if count > available {
		return "", errSubscript("source array too small")
	}
	source, _ = cutElements(source, count)
	if len(r.rest)+len(source)+size-r.Len() > MaxValueSize {
		return "", arrayTooLarge(MaxValueSize)
	}
	header := string(appendArrayHeader(nil, shape.Dims, shape.Lower))
	switch {
	case r.Dims() == 0:
		return header + source, nil
	case r.Dims() == 1:
		return r.replaceRange(header, spans[0], source), nil
	}
	return header + replaceBlock(shape, spans, r.rest, source), nil
}

// closeSpans appends a span with both ends for each dimension.
func (r *ArrayReader) closeSpans(spans, written []ArraySpan) ([]ArraySpan, error) {
	if r.Dims() > 0 && len(written) > r.Dims() {
		return nil, errSubscript("wrong number of array subscripts")
	}
	for dim := range max(r.Dims(), len(written)) {
		span := ArraySpan{OpenFrom: true, OpenTo: true}
		if dim < len(written) {
			span = written[dim]
		}
		if r.Dims() == 0 {
			if spans = append(spans, span); span.OpenFrom || span.OpenTo {
				return nil, errSubscript("array slice subscript must provide both boundaries").
					WithDetail("When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
			}
			continue
		}
		length, lower := r.Dim(dim)
		if span.OpenFrom {
			span.From = int64(lower)
		}
		if span.OpenTo {
			span.To = int64(lower) + int64(length) - 1
		}
		if spans = append(spans, span); span.From > span.To {
			return nil, errSubscript("upper bound cannot be less than lower bound")
		}
	}
	return spans, nil
}

// grownFor returns the shape that holds both the array and spans.
func (r *ArrayReader) grownFor(spans []ArraySpan) (shape Array, _ error) {
	for dim, span := range spans {
		from, to := span.From, span.To
		if r.Dims() > 0 {
			length, lower := r.Dim(dim)
			if from, to = min(from, int64(lower)), max(to, int64(lower)+int64(length)-1); r.Dims() > 1 && to-from+1 != int64(length) {
				return shape, errSubscript("array subscript out of range")
			}
		}
		shape.Dims, shape.Lower = append(shape.Dims, int32(max(-1, min(to-from+1, math.MaxInt32)))), append(shape.Lower, int32(from))
	}
	return shape, nil
}

// replaceRange replaces part of an array of one dimension, or adds to it across a gap of NULLs.
func (r *ArrayReader) replaceRange(header string, span ArraySpan, source string) string {
	length, lower := r.Dim(0)
	first, end := int(span.From-int64(lower)), int(span.To-int64(lower))+1
	switch {
	case first >= int(length):
		return header + r.rest + strings.Repeat("\x00", first-int(length)) + source
	case end <= 0:
		return header + source + strings.Repeat("\x00", -end) + r.rest
	}
	before, rest := cutElements(r.rest, max(first, 0))
	_, after := cutElements(rest, min(end, int(length))-max(first, 0))
	return header + before + source + after
}

// replaceBlock replaces the elements within spans, a run of the last dimension at a time.
func replaceBlock(shape Array, spans []ArraySpan, old, source string) string {
	var out strings.Builder
	done := 0 // elements of old
	var visit func(dim, offset int)
	visit = func(dim, offset int) {
		first := offset*int(shape.Dims[dim]) + int(spans[dim].From-int64(shape.Lower[dim]))
		count := int(spans[dim].To-spans[dim].From) + 1
		if dim < len(spans)-1 {
			for i := range count {
				visit(dim+1, first+i)
			}
			return
		}
		var kept, run string
		kept, old = cutElements(old, first-done)
		run, source = cutElements(source, count)
		_, old = cutElements(old, count)
		out.WriteString(kept)
		out.WriteString(run)
		done = first + count
	}
	visit(0, 0)
	return out.String() + old
}

// cutElements splits encoded elements after the first n.
func cutElements(elements string, n int) (first, rest string) {
	for rest = elements; n > 0; n-- {
		size, data := cutUvarint(rest)
		rest = data[max(size, 1)-1:]
	}
	return elements[:len(elements)-len(rest)], rest
}
