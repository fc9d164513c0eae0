//go:build !amd64 || purego

package simd

import "math"

// Without vector kernels, every row is left to the portable ones.

func vectorBetween[T Integer](_ []int32, _ []T, _, _ T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func vectorGreater[T Integer](_ []int32, _, _ []T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func vectorEqual[T Integer](_ []int32, _, _ []T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func vectorInBitmap[T Integer](_ []int32, _ []T, _ []uint64, _ int64, _ []int32) (done, n int) {
	return 0, 0
}

func vectorInBloom[T Integer](_ []int32, _ []T, _ []uint64, _ []int32) (done, n int) { return 0, 0 }

func vectorMultiply[T Integer](_, _, _ []T) (done int, bitsA, bitsB uint64) { return 0, 0, 0 }

func vectorCombine(_, _, _ []int64, _, _ int64) (done int, used uint64) { return 0, 0 }

func vectorSum[T Integer](_ []T) (done int, sum int64, used uint64) { return 0, 0, 0 }

func vectorRange[T Integer](_ []T) (done int, least, most int64) {
	return 0, math.MaxInt64, math.MinInt64
}

func findEnds(_, _ string) (skipped int, found bool) { return 0, false }
