// Package wire has what storage's file formats share: the format version, the checksum, and the
// reading and writing of numbers and byte strings.
//
// Invariants:
//   - Numbers are unsigned varints unless a format says otherwise; fixed-width ones are
//     little-endian.
//   - A Reader never panics and never reads past its input. After its first failure it gives
//     zeros, so a decoder checks Err only before it acts on what it has read.
//
// This package is internal to pgcalf; its API may change.
package wire

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
)

// Version is the format of the files that this build writes.
const Version = 1

// ErrMalformed is the error of bytes that no encoder wrote.
var ErrMalformed = errors.New("malformed data")

// Checksum continues a CRC-32C from seed.
func Checksum(seed uint32, data []byte) uint32 {
	return crc32.Update(seed, crc32.MakeTable(crc32.Castagnoli), data)
}

// Integer is any number that is stored as a varint. None is negative.
type Integer interface {
	~int | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Append appends a number.
func Append[T Integer](dst []byte, n T) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// Size is the number of bytes that Append takes for a number.
func Size[T Integer](n T) int { return (bits.Len64(uint64(n)|1) + 6) / 7 }

// AppendSigned appends a number that may be negative.
func AppendSigned(dst []byte, n int64) []byte { return binary.AppendVarint(dst, n) }

// AppendBytes appends a length and that many bytes.
func AppendBytes[T []byte | string](dst []byte, s T) []byte { return append(Append(dst, len(s)), s...) }

// Reader consumes encoded bytes.
type Reader struct {
	data []byte
	err  error
}

// NewReader returns a Reader of data. What it returns aliases data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Len is the number of unread bytes.
func (r *Reader) Len() int { return len(r.data) }

// Err is ErrMalformed once a read or a Check has failed.
func (r *Reader) Err() error { return r.err }

// Check fails the Reader unless ok, and reports whether all is still well.
func (r *Reader) Check(ok bool) bool {
	if !ok {
		r.data, r.err = nil, ErrMalformed
	}
	return r.err == nil
}

// Close is Err, for input that must have been read to its end.
func (r *Reader) Close() error {
	r.Check(len(r.data) == 0)
	return r.err
}

// Uint reads a number.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.data)
	if !r.Check(size > 0) {
		return 0
	}
	r.data = r.data[size:]
	return n
}

// Signed reads what AppendSigned wrote.
func (r *Reader) Signed() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Int reads a number that is at most limit.
func (r *Reader) Int(limit int) int {
	if n := r.Uint(); r.Check(limit >= 0 && n <= uint64(limit)) {
		return int(n)
	}
	return 0
}

// Int64 reads a number that is not negative.
func (r *Reader) Int64() int64 { return int64(r.Int(math.MaxInt64)) }

// Count reads how many items follow. Each takes a byte at least, so it is safe to allocate by.
func (r *Reader) Count() int { return r.Int(len(r.data)) }

// Take reads n bytes, or returns nil.
func (r *Reader) Take(n int) []byte {
	if !r.Check(n <= len(r.data)) {
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Count()) }

// SharedPrefix is the number of bytes with which a and b both begin.
func SharedPrefix[T []byte | string](a, b T) int {
	const stride = 32
	n, limit := 0, min(len(a), len(b))
	for n+stride <= limit && string(a[n:n+stride]) == string(b[n:n+stride]) {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
