package types

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// Keys are stored in indexes: never change their layout. A NULL is one byte, below or above the
// first byte of every other key. A descending key is the ascending one, inverted.
//
//	integer  0x80+x up to maxShortKey; else 0x80+maxShortKey+n, then n big-endian bytes.
//	         A negative x is the inverted key of ^x. Booleans are 0 and 1.
//	float    the integer key of its float64 bits, with the magnitude negated if the sign is set
//	numeric  see numeric.Number.AppendKey
//	string   keyString, the bytes (or the sort form) with 0 as 1 1 and 1 as 1 2, then 0
const (
	keyNullFirst = 0x00
	keyNullLast  = 0xFF
	keyString    = 0x01
	keyZero      = 0x80
	maxShortKey  = keyNullLast - keyZero - 9
	keyEscape    = 0x01
)

// AppendKey appends a prefix-free key of one row, such that bytes.Compare gives the order. Values
// that are equal in SQL have the same key, integers of different widths too.
func AppendKey(dst []byte, t *Type, v *Vector, row int32, order Order) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, order.nullKey())
	case v.Kind == KindInt32:
		return appendIntKey(dst, int64(Values[int32](v)[row]), order)
	case v.Kind == KindInt64:
		return appendIntKey(dst, Values[int64](v)[row], order)
	case v.Kind == KindScaled:
		return order.direct(v.Number(row).AppendKey(dst), len(dst))
	}
	return AppendValueKey(dst, t, v.Get(row), order)
}

// AppendValueKey is AppendKey for a single value.
func AppendValueKey(dst []byte, t *Type, v Value, order Order) []byte {
	switch {
	case v.Null:
		return append(dst, order.nullKey())
	case t.Kind == KindFloat32 || t.Kind == KindFloat64:
		x := int64(math.Float64bits(canonicalFloat(v.Float())))
		return appendIntKey(dst, x^(x>>63&math.MaxInt64), order)
	case t.Kind.Fixed():
		return appendIntKey(dst, v.Int, order)
	case t.Kind == KindNumeric:
		return order.direct(numeric.Decode(v.Str).AppendKey(dst), len(dst))
	}
	start := len(dst)
	dst = append(dst, keyString)
	if !order.Collator.Bytewise() {
		dst = appendCollatedForm(dst, t, v.Str, order.Collator)
	} else if ordering, ok := t.IO.(Ordering); ok {
		dst = ordering.AppendSortForm(dst, v.Str)
	} else {
		dst = append(dst, v.Str...)
	}
	return order.direct(append(escapeKey(dst, start+1), 0), start)
}

func (o Order) nullKey() byte {
	if o.NullsFirst {
		return keyNullFirst
	}
	return keyNullLast
}

// flip is what each byte of an ascending key is XORed with.
func (o Order) flip() byte {
	if o.Descending {
		return 0xFF
	}
	return 0
}

// direct turns the ascending key at key[start:] into one of this order.
func (o Order) direct(key []byte, start int) []byte {
	if o.Descending {
		for i := start; i < len(key); i++ {
			key[i] = ^key[i]
		}
	}
	return key
}

func appendIntKey(dst []byte, x int64, order Order) []byte {
	if order.Descending {
		x = ^x
	}
	sign := x >> 63
	magnitude := uint64(x ^ sign)
	if magnitude <= maxShortKey {
		return append(dst, byte(keyZero+x))
	}
	size := (bits.Len64(magnitude) + 7) / 8
	var body [8]byte
	binary.BigEndian.PutUint64(body[:], uint64(x))
	return append(append(dst, byte(keyZero+maxShortKey+size)^byte(sign)), body[8-size:]...)
}

// intKeySize is the length of the integer key that starts with the byte.
func intKeySize(first byte) int { return 1 + max(int(max(first, ^first))-keyZero-maxShortKey, 0) }

// escapeKey rewrites key[start:], in place, so that it has no zero byte.
func escapeKey(key []byte, start int) []byte {
	extra := 0
	for _, b := range key[start:] {
		if b <= keyEscape {
			extra++
		}
	}
	end := len(key)
	key = slices.Grow(key, extra)[:end+extra]
	for i := end - 1; extra > 0; i-- {
		b := key[i]
		if key[i+extra] = b; b <= keyEscape {
			key[i+extra-1], key[i+extra] = keyEscape, b+1
			extra--
		}
	}
	return key
}

// KeyIsLossless reports whether DecodeKey can give back exactly the value of a key of t.
func KeyIsLossless(t *Type) bool {
	_, ordered := t.IO.(Ordering)
	return !ordered && t.Kind != KindNumeric && t.Kind != KindFloat32 && t.Kind != KindFloat64
}

// SkipKey returns what follows the first key.
func SkipKey(key []byte, t *Type, order Order) (rest []byte) {
	switch {
	case key[0] == order.nullKey():
		return key[1:]
	case t.Kind.Fixed():
		return key[intKeySize(key[0]):]
	case t.Kind == KindNumeric:
		return key[numeric.KeySize(key, order.flip()):]
	}
	return key[bytes.IndexByte(key, order.flip())+1:]
}

// DecodeKey sets a row of out, which has t's kind, from a lossless key, and returns what follows it.
func DecodeKey(key []byte, t *Type, order Order, out *Vector, row int32) (rest []byte) {
	rest = SkipKey(key, t, order)
	switch key = key[:len(key)-len(rest)]; {
	case key[0] == order.nullKey():
		out.SetNull(row)
	case t.Kind.Fixed():
		out.Set(row, IntValue(decodeIntKey(key, order)))
	case !order.Collator.Bytewise() && t.Category == CategoryString:
		out.Set(row, StringValue(order.Collator.Text(decodeStringKey(key[1:len(key)-1], order.flip(), &out.Arena))))
	default:
		out.Set(row, StringValue(decodeStringKey(key[1:len(key)-1], order.flip(), &out.Arena)))
	}
	return rest
}

func decodeIntKey(key []byte, order Order) int64 {
	x := int64(key[0]) - keyZero
	if len(key) > 1 {
		x >>= 63
		for _, b := range key[1:] {
			x = x<<8 | int64(b)
		}
	}
	if order.Descending {
		return ^x
	}
	return x
}

func decodeStringKey(body []byte, flip byte, arena *Arena) string {
	s := arena.Buffer(len(body))
	for i := 0; i < len(body); i++ {
		b := body[i] ^ flip
		if b == keyEscape {
			i++
			b = (body[i] ^ flip) - 1
		}
		s = append(s, b)
	}
	return arena.Keep(s)
}
