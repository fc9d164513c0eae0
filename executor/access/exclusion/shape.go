package exclusion

import (
	"encoding/binary"
	"math"
	"math/bits"
	"net/netip"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/inet"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// A shape lays the values of a type, none of which is empty, out as spans of a line. Values that meet have spans that do.
type shape interface {
	// appendPlace appends the class and the start of a value's span, which take placeSize bytes.
	appendPlace(dst []byte, value string) []byte
	placeSize() int
	// appendStretch appends the first and the last start that a span of a class can have if it meets a value's.
	appendStretch(first, last []byte, class byte, value string) (_, _ []byte)
	meet(a, b string) bool
}

func shapeOf(t *types.Type, operator string) shape {
	if t.Ranges == nil {
		return networks{}
	}
	return &ranges{RangeFamily: t.Ranges, adjacency: operator == "-|-"}
}

// ranges is the shape of ranges and multiranges. A span's class is the number of bits in its length.
type ranges struct {
	*types.RangeFamily
	adjacency bool
	a, b      []types.Range
}

// point keeps the order of bounds, though it may not tell close ones apart.
func (r *ranges) point(b types.Bound) uint64 {
	switch {
	case b.Null && b.IsUpper:
		return math.MaxUint64
	case b.Null:
		return 0
	case r.Subtype == types.Numeric:
		b.Int = orderedBits(numeric.Decode(b.Str))
	}
	return uint64(b.Int) ^ 1<<63
}

func (r *ranges) span(value string) (start, end uint64) {
	r.a = r.Decode(r.a[:0], value)
	return r.point(r.a[0].Lower), r.point(r.a[len(r.a)-1].Upper)
}

func (r *ranges) appendPlace(dst []byte, value string) []byte {
	start, end := r.span(value)
	return binary.BigEndian.AppendUint64(append(dst, byte(bits.Len64(end-start))), start)
}

func (*ranges) placeSize() int { return 1 + 8 }

func (r *ranges) appendStretch(first, last []byte, class byte, value string) (_, _ []byte) {
	start, end := r.span(value)
	longest := uint64(1)<<class - 1
	return binary.BigEndian.AppendUint64(first, start-min(start, longest)), binary.BigEndian.AppendUint64(last, end)
}

func (r *ranges) meet(x, y string) bool {
	r.a, r.b = r.Decode(r.a[:0], x), r.Decode(r.b[:0], y)
	a, b := r.a, r.b
	if r.adjacency {
		return r.Touch(a[len(a)-1].Upper, b[0].Lower) || r.Touch(b[len(b)-1].Upper, a[0].Lower)
	}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case !r.Ordered(b[0].Lower, a[0].Upper):
			a = a[1:]
		case !r.Ordered(a[0].Lower, b[0].Upper):
			b = b[1:]
		default:
			return true
		}
	}
	return false
}

// orderedBits orders as the nearest float to a number does.
func orderedBits(n numeric.Number) int64 {
	if n.IsNaN() {
		return math.MaxInt64
	}
	f, _ := n.Float(64)
	x := int64(math.Float64bits(f))
	return x ^ (x >> 63 & math.MaxInt64)
}

// networks is the shape of inet and cidr. A span's class is the length of its mask.
type networks struct{}

func prefixOf(value string) netip.Prefix {
	return inet.Value(value).Prefix().Masked()
}

func appendAddress(dst []byte, address netip.Addr) []byte {
	wide := address.As16()
	return append(dst, wide[:]...)
}

func (networks) appendPlace(dst []byte, value string) []byte {
	p := prefixOf(value)
	return appendAddress(append(dst, byte(p.Bits())), p.Addr())
}

func (networks) placeSize() int { return 1 + 16 }

func (networks) appendStretch(first, last []byte, class byte, value string) (_, _ []byte) {
	p := prefixOf(value)
	last = appendAddress(last, p.Addr())
	for bit := range p.Addr().BitLen() - p.Bits() {
		last[len(last)-1-bit/8] |= 1 << (bit % 8)
	}
	return appendAddress(first, netip.PrefixFrom(p.Addr(), min(int(class), p.Bits())).Masked().Addr()), last
}

func (networks) meet(a, b string) bool { return prefixOf(a).Overlaps(prefixOf(b)) }
