package json

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// Builder makes a Binary from the calls that spell it. In an object, Key precedes each value, and
// the last of equal keys wins. Once a limit is passed it does nothing, and Finish says why.
// The zero Builder is ready to use.
type Builder struct {
	buf     []byte
	open    []openContainer
	starts  []uint32 // in buf, of the elements and members of the open containers
	members []span
	err     error
}

type openContainer struct {
	kind         Kind
	start, first int // in buf and in starts
}

type span struct{ start, end uint32 }

// Reset starts a new value. It lets go of the memory of a large one.
func (b *Builder) Reset() {
	const keptSize = 64 << 10
	if cap(b.buf) > keptSize {
		*b = Builder{}
	}
	b.buf, b.open, b.starts, b.err = b.buf[:0], b.open[:0], b.starts[:0], nil
}

// Finish returns the bytes of the value, which are valid until Reset.
func (b *Builder) Finish() ([]byte, error) {
	const leastLevelSize = 3
	if b.err == nil && len(b.buf) > leastLevelSize*MaxDepth {
		b.err = checkLimits(view(b.buf))
	}
	return b.buf, b.err
}

func view(buf []byte) Binary { return Binary(unsafe.String(unsafe.SliceData(buf), len(buf))) }

// checkLimits checks what adding whole values may have passed: the depth, and the length of the
// text, in which a number of a few bytes can have thousands of digits.
func checkLimits(v Binary) error {
	size := len(v)
	for visit := range v.Walk() {
		switch kind := visit.Value.Kind(); {
		case kind == Number:
			size += visit.Value.Number().Scale()
		case !kind.IsScalar() && visit.Depth >= MaxDepth:
			return errTooDeep()
		}
	}
	if size > MaxSize {
		return errTooLarge()
	}
	return nil
}

// room reports whether size more bytes may be added.
func (b *Builder) room(size int) bool {
	if b.err == nil && len(b.buf)+size > MaxSize {
		b.err = errTooLarge()
	}
	if b.err == nil && size > cap(b.buf)-len(b.buf) { // Doubling leaves less garbage than append does.
		b.buf = slices.Grow(b.buf, max(size, min(len(b.buf), MaxSize-len(b.buf))))
	}
	return b.err == nil
}

// startValue is room for the first bytes of a value.
func (b *Builder) startValue(size int) bool {
	if !b.room(size) {
		return false
	}
	if n := len(b.open); n > 0 && b.open[n-1].kind == Array {
		b.starts = append(b.starts, uint32(len(b.buf)))
	}
	return true
}

// Add adds a whole value.
func (b *Builder) Add(v Binary) {
	if b.startValue(len(v)) {
		b.buf = append(b.buf, v...)
	}
}

// AddString adds a string.
func (b *Builder) AddString(s string) {
	if b.startValue(len(s) + 1) {
		b.buf = append(append(b.buf, s...), byte(String))
	}
}

// AddNumber adds a finite number.
func (b *Builder) AddNumber(n numeric.Number) {
	if b.startValue(n.Size() + 1) {
		b.buf = append(n.Append(b.buf), byte(Number))
	}
}

// Key starts a member of an object.
func (b *Builder) Key(key string) {
	if b.room(binary.MaxVarintLen32 + len(key)) {
		b.starts = append(b.starts, uint32(len(b.buf)))
		b.buf = append(binary.AppendUvarint(b.buf, uint64(len(key))), key...)
	}
}

// Begin opens an Array or an Object.
func (b *Builder) Begin(kind Kind) {
	if b.err == nil && len(b.open) == MaxDepth {
		b.err = errTooDeep()
	}
	if b.startValue(0) {
		b.open = append(b.open, openContainer{kind, len(b.buf), len(b.starts)})
	}
}

// End closes the innermost open container.
func (b *Builder) End() {
	if b.err != nil {
		return
	}
	c := b.open[len(b.open)-1]
	starts, offsets := b.starts[c.first:], len(b.starts)-c.first
	b.open, b.starts = b.open[:len(b.open)-1], b.starts[:c.first]
	count := offsets
	if c.kind == Object {
		b.orderMembers(c.start, starts)
		count, offsets = len(b.members), 2*len(b.members)
	}
	shift := 0
	if size := len(b.buf) - c.start; size > math.MaxUint16 {
		shift = 2
	} else if size > math.MaxUint8 {
		shift = 1
	}
	if !b.room((offsets+1)<<shift + 4) {
		return
	}
	put := func(x uint32) { b.buf = binary.LittleEndian.AppendUint32(b.buf, x)[:len(b.buf)+1<<shift] }
	if base := uint32(c.start); c.kind == Object {
		for _, member := range b.members {
			put(member.start - base)
			put(member.end - base)
		}
	} else {
		for _, start := range starts {
			put(start - base)
		}
	}
	put(uint32(count))
	b.buf = append(b.buf, byte(c.kind)|byte(shift)<<widthShift)
}

// orderMembers sets b.members to those of the object at the end of buf, in order and without duplicates.
func (b *Builder) orderMembers(objectStart int, starts []uint32) {
	members, end := slices.Grow(b.members[:0], len(starts))[:len(starts)], uint32(len(b.buf))
	for i := len(starts) - 1; i >= 0; i-- {
		members[i], end = span{starts[i], end}, starts[i]
	}
	buf := view(b.buf)
	key := func(member span) string {
		key, _ := splitMember(buf[member.start:member.end])
		return key
	}
	slices.SortFunc(members, func(x, y span) int {
		if order := compareKeys(key(x), key(y)); order != 0 {
			return order
		}
		return int(y.start) - int(x.start)
	})
	b.members = slices.CompactFunc(members, func(x, y span) bool { return key(x) == key(y) })
	if len(b.members) < len(starts) {
		b.dropReplaced(objectStart)
	}
}

// dropReplaced closes the gaps between b.members, unless that would copy far more than it saves.
func (b *Builder) dropReplaced(objectStart int) {
	const smallSize, copiedPerSaved = 4096, 16
	live := 0
	for _, member := range b.members {
		live += int(member.end - member.start)
	}
	if saved := len(b.buf) - objectStart - live; live > smallSize+copiedPerSaved*saved {
		return
	}
	body := make([]byte, 0, live)
	for i, member := range b.members {
		start := objectStart + len(body)
		body = append(body, b.buf[member.start:member.end]...)
		b.members[i] = span{uint32(start), uint32(objectStart + len(body))}
	}
	b.buf = append(b.buf[:objectStart], body...)
}
