package json

import (
	"cmp"
	"encoding/binary"
	"iter"
	"strings"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// Binary is a jsonb value. The empty string stands for no value.
type Binary string

// The tags. Each but tagTrue is the number of its Kind.
const (
	tagTrue    = byte(Object) + 1
	tagMask    = 7
	widthShift = 3
)

// The smallest values.
const (
	NullValue = Binary(rune(Null))
	False     = Binary(rune(Boolean))
	True      = Binary(rune(tagTrue))

	EmptyArray  = "\x00" + Binary(rune(Array))
	EmptyObject = "\x00" + Binary(rune(Object))
)

// Kind returns the type of the value.
func (v Binary) Kind() Kind {
	if tag := v[len(v)-1] & tagMask; tag != tagTrue {
		return Kind(tag)
	}
	return Boolean
}

// Str returns the characters of a String.
func (v Binary) Str() string { return string(v[:len(v)-1]) }

// Number returns the value of a Number.
func (v Binary) Number() numeric.Number { return numeric.Decode(v.Str()) }

// A container is an array or an object whose trailer has been read.
type container struct {
	body, offsets Binary
	count, width  int
}

func (v Binary) open() container {
	last := len(v) - 1
	width := 1 << (v[last] >> widthShift)
	end := last - width
	count := readOffset(v[end:], width)
	size := count * width
	if Kind(v[last]&tagMask) == Object {
		size *= 2
	}
	return container{v[:end-size], v[end-size : end], count, width}
}

func readOffset(s Binary, width int) int {
	switch width {
	case 1:
		return int(s[0])
	case 2:
		return int(s[0]) | int(s[1])<<8
	}
	return int(s[0]) | int(s[1])<<8 | int(s[2])<<16 | int(s[3])<<24
}

func (c *container) offset(i int) int { return readOffset(c.offsets[i*c.width:], c.width) }

func (c *container) element(i int) Binary {
	if i == c.count-1 {
		return c.body[c.offset(i):]
	}
	return c.body[c.offset(i):c.offset(i+1)]
}

func (c *container) member(i int) (key string, value Binary) {
	return splitMember(c.body[c.offset(2*i):c.offset(2*i+1)])
}

func splitMember(member Binary) (key string, value Binary) {
	size, n := uint64(member[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint([]byte(member[:binary.MaxVarintLen32]))
	}
	end := n + int(size)
	return string(member[n:end]), member[end:]
}

func (c *container) field(key string) Binary {
	for low, high := 0, c.count; low < high; {
		middle := (low + high) / 2
		other, value := c.member(middle)
		switch order := compareKeys(other, key); {
		case order == 0:
			return value
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return ""
}

func compareKeys(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// Len is the number of elements or members of an Array or an Object.
func (v Binary) Len() int { return v.open().count }

// Field returns the value of a key, or "" unless v is an object that has it.
func (v Binary) Field(key string) Binary {
	if v.Kind() != Object {
		return ""
	}
	c := v.open()
	return c.field(key)
}

// Element returns an element, or "" unless v is an array that has it. A negative index counts from the end.
func (v Binary) Element(index int) Binary {
	if v.Kind() != Array {
		return ""
	}
	c := v.open()
	if index < 0 {
		index += c.count
	}
	if index < 0 || index >= c.count {
		return ""
	}
	return c.element(index)
}

// At returns the value at the end of a path, or "".
func (v Binary) At(path Path) Binary {
	for _, step := range path {
		switch {
		case v == "" || step.Null:
			return ""
		case step.IsIndex && v.Kind() == Array:
			v = v.Element(step.Index)
		default:
			v = v.Field(step.Key)
		}
	}
	return v
}

// Reader gives the elements of an array, or the members of an object, one at a time.
type Reader[V Text | Binary] interface {
	// Next returns no value at the end, and must not be called again.
	Next() (key string, value V)
}

// Read starts to read an Array, or an Object in the order of its keys.
func (v Binary) Read() Reader[Binary] { return &binaryReader{container: v.open(), kind: v.Kind()} }

type binaryReader struct {
	container
	kind Kind
	next int
}

func (r *binaryReader) Next() (key string, value Binary) {
	if r.next++; r.next > r.count {
		return "", ""
	}
	return r.item(r.kind, r.next-1)
}

// All lists the elements of an Array, with no keys, or the members of an Object.
func (v Binary) All() iter.Seq2[string, Binary] {
	return func(yield func(string, Binary) bool) {
		c, kind := v.open(), v.Kind()
		for i := range c.count {
			if !yield(c.item(kind, i)) {
				return
			}
		}
	}
}

// Visit is a value that Walk meets.
type Visit struct {
	Value  Binary
	Depth  int // how many containers it is in
	Key    string
	HasKey bool // its container is an object
}

// Walk lists v and every value in it, each container before what it holds.
func (v Binary) Walk() iter.Seq[Visit] {
	return func(yield func(Visit) bool) { walk(Visit{Value: v}, yield) }
}

func walk(at Visit, yield func(Visit) bool) bool {
	if !yield(at) {
		return false
	}
	kind := at.Value.Kind()
	if kind.IsScalar() {
		return true
	}
	c := at.Value.open()
	for i := range c.count {
		inner := Visit{Depth: at.Depth + 1, HasKey: kind == Object}
		inner.Key, inner.Value = c.item(kind, i)
		if !walk(inner, yield) {
			return false
		}
	}
	return true
}

// item is member or, with no key, element.
func (c *container) item(kind Kind, i int) (key string, value Binary) {
	if kind == Object {
		return c.member(i)
	}
	return "", c.element(i)
}
