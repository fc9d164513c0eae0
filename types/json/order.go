package json

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// Compare gives jsonb's B-tree order. It has one exception to the order of kinds: as a whole value, [] is the least.
func Compare(a, b Binary) int {
	switch {
	case a == b:
		return 0
	case a == EmptyArray:
		return -1
	case b == EmptyArray:
		return 1
	}
	return compare(a, b)
}

func compare(a, b Binary) int {
	kind := a.Kind()
	switch {
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	case kind == Number:
		return numeric.Compare(a.Str(), b.Str())
	case kind == String:
		return strings.Compare(a.Str(), b.Str())
	case kind.IsScalar():
		return cmp.Compare(a[0], b[0])
	}
	x, y := a.open(), b.open()
	order := cmp.Compare(x.count, y.count)
	for i := 0; order == 0 && i < x.count; i++ {
		xKey, xValue := x.item(kind, i)
		yKey, yValue := y.item(kind, i)
		if order = strings.Compare(xKey, yKey); order == 0 {
			order = compare(xValue, yValue)
		}
	}
	return order
}

// Sort forms are stored in indexes: never change their layout. That of a whole [] is empty. Any other
// is firstRank plus the Kind, and then
//
//	string     the bytes, then 0
//	number     see numeric.Number.AppendKey
//	boolean    the tag
//	container  firstRank plus the size of the count, the count (big-endian), then each key as a string's
//	           bytes and 0, and each value
const firstRank = 2 // lower bytes take more room in a key

// AppendSortForm appends bytes that order as v does, and are the same for equal values.
func (v Binary) AppendSortForm(dst []byte) []byte {
	if v == EmptyArray {
		return dst
	}
	return v.appendSortForm(dst)
}

func (v Binary) appendSortForm(dst []byte) []byte {
	kind := v.Kind()
	dst = append(dst, firstRank+byte(kind))
	switch kind {
	case Null:
		return dst
	case String:
		return append(append(dst, v.Str()...), 0)
	case Number:
		return v.Number().AppendKey(dst)
	case Boolean:
		return append(dst, v[0])
	}
	c := v.open()
	size := (bits.Len(uint(c.count)) + 7) / 8
	for dst = append(dst, firstRank+byte(size)); size > 0; size-- {
		dst = append(dst, byte(c.count>>(8*(size-1))))
	}
	for i := range c.count {
		key, value := c.item(kind, i)
		if kind == Object {
			dst = append(append(dst, key...), 0)
		}
		dst = value.appendSortForm(dst)
	}
	return dst
}
