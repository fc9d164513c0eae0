//go:build !amd64 || purego

package simd

// Without vector kernels, every row is left to the portable ones.

func vectorBetween[T Integer](_ []int32, _ []T, _, _ T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func vectorGreater[T Integer](_ []int32, _, _ []T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func vectorEqual[T Integer](_ []int32, _, _ []T, _ []int32, _ bool) (done, n int) { return 0, 0 }

func findEnds(_, _ string) (skipped int, found bool) { return 0, false }
