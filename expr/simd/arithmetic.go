package simd

import (
	"math"
	"math/bits"
)

// The kernels of arithmetic let results wrap around, and say how large their inputs were, so that
// one test for a whole column can tell that none did. A size n means no further than 2^n from zero.

// Multiply computes a*b for each element of result, and returns the size of the true products.
func Multiply[T Integer](a, b, result []T) (size int) {
	done, bitsA, bitsB := vectorMultiply(a, b, result)
	restA, restB := portableMultiply(a[done:], b[done:], result[done:])
	return bits.Len64(bitsA|restA) + bits.Len64(bitsB|restB)
}

// Combine computes a*factorA + b*factorB for each element of result, and returns the size of a and b.
func Combine(a, b, result []int64, factorA, factorB int64) (size int) {
	done, used := vectorCombine(a, b, result, factorA, factorB)
	return bits.Len64(used | portableCombine(a[done:], b[done:], result[done:], factorA, factorB))
}

// Sum adds up the values, and returns the size of the true sum and of every one on the way to it.
func Sum[T Integer](values []T) (sum int64, size int) {
	done, sum, used := vectorSum(values)
	rest, restUsed := portableSum(values[done:])
	return sum + rest, bits.Len64(used|restUsed) + bits.Len(uint(len(values)))
}

// Range returns the least and the greatest of the values. With none, the least is above the greatest.
func Range[T Integer](values []T) (least, most int64) {
	done, least, most := vectorRange(values)
	restLeast, restMost := portableRange(values[done:])
	return min(least, restLeast), max(most, restMost)
}

// usedBits are those in which x differs from its sign.
func usedBits(x int64) uint64 { return uint64(x ^ x>>63) }

func portableMultiply[T Integer](a, b, result []T) (bitsA, bitsB uint64) {
	a, b = a[:len(result)], b[:len(result)]
	for i := range result {
		x, y := int64(a[i]), int64(b[i])
		result[i] = T(x * y)
		bitsA |= usedBits(x)
		bitsB |= usedBits(y)
	}
	return bitsA, bitsB
}

func portableCombine(a, b, result []int64, factorA, factorB int64) (used uint64) {
	a, b = a[:len(result)], b[:len(result)]
	for i := range result {
		x, y := a[i], b[i]
		result[i] = x*factorA + y*factorB
		used |= usedBits(x) | usedBits(y)
	}
	return used
}

func portableSum[T Integer](values []T) (sum int64, used uint64) {
	for _, x := range values {
		sum += int64(x)
		used |= usedBits(int64(x))
	}
	return sum, used
}

func portableRange[T Integer](values []T) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	for _, x := range values {
		least, most = min(least, int64(x)), max(most, int64(x))
	}
	return least, most
}
