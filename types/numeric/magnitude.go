package numeric

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"
)

// magnitude is an immutable natural number. It uses wide exactly when it needs more than 128 bits.
type magnitude struct {
	hi, lo uint64
	wide   *big.Int
}

const (
	maxPower64  = 19 // of ten, in 64 bits
	maxPower128 = 38
	wordSize    = bits.UintSize / 8
)

var powersOfTen = func() (powers [maxPower128 + 1]magnitude) {
	powers[0] = small(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1].mul(small(10))
	}
	return powers
}()

func small(x uint64) magnitude { return magnitude{lo: x} }

func pow10(n int) magnitude {
	if n <= maxPower128 {
		return powersOfTen[n]
	}
	power := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(n)), nil)
	return magnitude{wide: power.Lsh(power, uint(n))}
}

// fromBig takes over x, which must not be negative.
func fromBig(x *big.Int) magnitude {
	if x.BitLen() > 128 {
		return magnitude{wide: x}
	}
	var buf [16]byte
	x.FillBytes(buf[:])
	return magnitude{hi: binary.BigEndian.Uint64(buf[:]), lo: binary.BigEndian.Uint64(buf[8:])}
}

// toBig returns m as an Int that the caller must not change.
func (m magnitude) toBig() *big.Int {
	if m.wide != nil {
		return m.wide
	}
	var buf [16]byte
	binary.BigEndian.PutUint64(buf[:], m.hi)
	binary.BigEndian.PutUint64(buf[8:], m.lo)
	return new(big.Int).SetBytes(buf[:])
}

// loadMagnitude reads little-endian bytes, of which the last is not zero.
func loadMagnitude(s string) magnitude {
	switch {
	case len(s) <= 8:
		return small(littleEndian(s))
	case len(s) <= 16:
		return magnitude{hi: littleEndian(s[8:]), lo: littleEndian(s[:8])}
	}
	return magnitude{wide: loadWide(new(big.Int), s)}
}

func loadWide(z *big.Int, s string) *big.Int {
	n := (len(s) + wordSize - 1) / wordSize
	words := slices.Grow(z.Bits()[:0], n)[:n]
	words[n-1] = 0
	copy(bytesOf(words), s)
	return z.SetBits(words)
}

// bytesOf counts on a little-endian machine, as storage does.
func bytesOf(words []big.Word) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*wordSize)
}

func littleEndian(s string) (x uint64) {
	if len(s) == 8 {
		return binary.LittleEndian.Uint64([]byte(s))
	}
	for i := len(s) - 1; i >= 0; i-- {
		x = x<<8 | uint64(s[i])
	}
	return x
}

// appendBytes appends what loadMagnitude reads.
func (m magnitude) appendBytes(dst []byte) []byte {
	end := len(dst) + (m.bitLen()+7)/8
	if m.wide == nil {
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, m.lo), m.hi)[:end]
	}
	return append(dst, bytesOf(m.wide.Bits())...)[:end]
}

func (m magnitude) appendDigits(dst []byte) []byte {
	switch {
	case m.wide != nil:
		return m.wide.Append(dst, 10)
	case m.hi == 0:
		return strconv.AppendUint(dst, m.lo, 10)
	}
	head, tail := m.quoRem(pow10(maxPower64))
	dst = head.appendDigits(dst)
	dst = appendZeros(dst, maxPower64-max(tail.digits(), 1))
	return strconv.AppendUint(dst, tail.lo, 10)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

func (m magnitude) isZero() bool { return m.wide == nil && m.hi|m.lo == 0 }
func (m magnitude) is64() bool   { return m.wide == nil && m.hi == 0 }

func (m magnitude) bitLen() int {
	switch {
	case m.wide != nil:
		return m.wide.BitLen()
	case m.hi != 0:
		return 64 + bits.Len64(m.hi)
	}
	return bits.Len64(m.lo)
}

// log10 approximates the logarithm of a magnitude that is not zero.
func (m magnitude) log10() float64 {
	if m.wide == nil {
		return math.Log10(float64(m.hi)*0x1p64 + float64(m.lo))
	}
	words := m.wide.Bits()
	below, top := len(words)-3, 0.0
	for i := len(words) - 1; i >= below; i-- {
		top = math.Ldexp(top, bits.UintSize) + float64(words[i])
	}
	return math.Log10(top) + float64(below*bits.UintSize)*(math.Ln2/math.Ln10)
}

// digits counts decimal digits; zero has none.
func (m magnitude) digits() int {
	n := m.bitLen() * 1233 >> 12 // up to 128 bits, the count or one less
	switch {
	case m.is64() && m.lo < powersOfTen[n].lo:
		return n
	case m.is64():
		return n + 1
	case m.wide != nil:
		log := m.log10()
		if n = int(math.Round(log)); math.Abs(log-float64(n)) > 1e-6 {
			return int(log) + 1
		}
	}
	if m.compare(pow10(n)) >= 0 {
		n++
	}
	return n
}

func (m magnitude) compare(n magnitude) int {
	switch {
	case m.wide != nil && n.wide != nil:
		return m.wide.Cmp(n.wide)
	case m.wide != nil:
		return 1
	case n.wide != nil:
		return -1
	case m.hi != n.hi:
		return cmp.Compare(m.hi, n.hi)
	}
	return cmp.Compare(m.lo, n.lo)
}

func (m magnitude) add(n magnitude) magnitude {
	lo, carry := bits.Add64(m.lo, n.lo, 0)
	hi, carry := bits.Add64(m.hi, n.hi, carry)
	if carry == 0 && m.wide == nil && n.wide == nil {
		return magnitude{hi: hi, lo: lo}
	}
	return magnitude{wide: new(big.Int).Add(m.toBig(), n.toBig())}
}

// sub requires that n is at most m.
func (m magnitude) sub(n magnitude) magnitude {
	if m.wide != nil {
		return fromBig(new(big.Int).Sub(m.wide, n.toBig()))
	}
	lo, borrow := bits.Sub64(m.lo, n.lo, 0)
	return magnitude{hi: m.hi - n.hi - borrow, lo: lo}
}

func (m magnitude) mul(n magnitude) magnitude {
	if n.hi != 0 {
		m, n = n, m
	}
	if m.wide == nil && n.is64() {
		hi, lo := bits.Mul64(m.lo, n.lo)
		over, cross := bits.Mul64(m.hi, n.lo)
		if hi, carry := bits.Add64(hi, cross, 0); over|carry == 0 {
			return magnitude{hi: hi, lo: lo}
		}
	}
	return fromBig(new(big.Int).Mul(m.toBig(), n.toBig()))
}

// shift multiplies by 10^n.
func (m magnitude) shift(n int) magnitude {
	if n == 0 || m.isZero() {
		return m
	}
	return m.mul(pow10(n))
}

func (m magnitude) quoRem(n magnitude) (quotient, remainder magnitude) {
	switch {
	case m.wide == nil && n.is64():
		if m.hi >= n.lo {
			quotient.hi, m.hi = m.hi/n.lo, m.hi%n.lo
		}
		quotient.lo, remainder.lo = bits.Div64(m.hi, m.lo, n.lo)
		return quotient, remainder
	case m.compare(n) < 0:
		return magnitude{}, m
	case m.wide != nil:
		q, r := new(big.Int).QuoRem(m.wide, n.toBig(), new(big.Int))
		return fromBig(q), fromBig(r)
	}
	// Dividing half of m by the top 64 bits of n, less one, is short of the quotient by at most one.
	zeros := uint(bits.LeadingZeros64(n.hi))
	guess, _ := bits.Div64(m.hi>>1, m.hi<<63|m.lo>>1, n.hi<<zeros|n.lo>>(64-zeros))
	quotient = small(max(guess>>(63-zeros), 1) - 1)
	if remainder = m.sub(n.mul(quotient)); remainder.compare(n) >= 0 {
		return small(quotient.lo + 1), remainder.sub(n)
	}
	return quotient, remainder
}

// quoRound divides, rounding a half up.
func (m magnitude) quoRound(n magnitude) magnitude {
	quotient, remainder := m.quoRem(n)
	if remainder.compare(n.sub(remainder)) >= 0 {
		return quotient.add(small(1))
	}
	return quotient
}
