//go:build !purego

package simd

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// quad is a register's four lanes of 64 bits, which the assembly leaves for Go to reduce.
type quad [4]int64

func (q *quad) or() uint64 { return uint64(q[0] | q[1] | q[2] | q[3]) }

// Each takes n elements, a positive multiple of lanes. Elements have 1<<widthLog bytes: 4 or 8.

//go:noescape
func multiply64(a, b, result unsafe.Pointer, n int, bitsA, bitsB *quad)

//go:noescape
func combine64(a, b, result *int64, n int, factorA, factorB int64, used *quad)

//go:noescape
func sumLanes(values unsafe.Pointer, n, widthLog int, sum, used *quad)

//go:noescape
func rangeLanes(values unsafe.Pointer, n, widthLog int, least, most *quad)

// vectorPart is how many of the values the assembly takes, if they are at least so many bytes wide.
func vectorPart[T Integer](values []T, width uintptr) int {
	if unsafe.Sizeof(values[0]) < width || !cpu.X86.HasAVX2 {
		return 0
	}
	return len(values) &^ (lanes - 1)
}

func widthLog[T Integer]() int { return bits.TrailingZeros(uint(unsafe.Sizeof(T(0)))) }

func vectorMultiply[T Integer](a, b, result []T) (done int, bitsA, bitsB uint64) {
	if done = vectorPart(result, 8); done == 0 {
		return 0, 0, 0
	}
	var inA, inB quad
	_, _ = a[done-1], b[done-1]
	multiply64(unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), unsafe.Pointer(&result[0]), done, &inA, &inB)
	return done, inA.or(), inB.or()
}

func vectorCombine(a, b, result []int64, factorA, factorB int64) (done int, used uint64) {
	if done = vectorPart(result, 8); done == 0 {
		return 0, 0
	}
	var in quad
	_, _ = a[done-1], b[done-1]
	combine64(&a[0], &b[0], &result[0], done, factorA, factorB, &in)
	return done, in.or()
}

func vectorSum[T Integer](values []T) (done int, sum int64, used uint64) {
	if done = vectorPart(values, 4); done == 0 {
		return 0, 0, 0
	}
	var sums, in quad
	sumLanes(unsafe.Pointer(&values[0]), done, widthLog[T](), &sums, &in)
	return done, sums[0] + sums[1] + sums[2] + sums[3], in.or()
}

func vectorRange[T Integer](values []T) (done int, least, most int64) {
	if done = vectorPart(values, 4); done == 0 {
		return 0, math.MaxInt64, math.MinInt64
	}
	var low, high quad
	rangeLanes(unsafe.Pointer(&values[0]), done, widthLog[T](), &low, &high)
	return done, min(low[0], low[1], low[2], low[3]), max(high[0], high[1], high[2], high[3])
}
