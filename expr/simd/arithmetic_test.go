package simd

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// sizedColumn has values of a random size, so that sizes differ between lanes.
func sizedColumn[T Integer](r *rand.Rand, n int) []T {
	column, shift := edgyColumn[T](r, n), r.IntN(64)
	for i := range column {
		column[i] >>= shift + r.IntN(8)
	}
	return column
}

func testArithmetic[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		n := r.IntN(40)
		a, b, got, want := sizedColumn[T](r, n), sizedColumn[T](r, n), make([]T, n), make([]T, n)
		bitsA, bitsB := portableMultiply(a, b, want)
		if size := Multiply(a, b, got); !slices.Equal(got, want) || size != bits.Len64(bitsA)+bits.Len64(bitsB) {
			t.Fatalf("Multiply(%v, %v) = %v of size %d, want %v", a, b, got, size, want)
		}
		wantSum, used := portableSum(a)
		if sum, size := Sum(a); sum != wantSum || size != bits.Len64(used)+bits.Len(uint(n)) {
			t.Fatalf("Sum(%v) = %d of size %d, want %d", a, sum, size, wantSum)
		}
		if least, most := Range(a); n == 0 && least <= most || n > 0 && (least != int64(slices.Min(a)) || most != int64(slices.Max(a))) {
			t.Fatalf("Range(%v) = %d, %d", a, least, most)
		}
	}
}

func TestArithmeticAgreesWithPortableTwins(t *testing.T) {
	t.Run("int16", testArithmetic[int16])
	t.Run("int32", testArithmetic[int32])
	t.Run("int64", testArithmetic[int64])
	r := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		n := r.IntN(40)
		a, b, factors := sizedColumn[int64](r, n), sizedColumn[int64](r, n), sizedColumn[int64](r, 2)
		got, want := make([]int64, n), make([]int64, n)
		used := portableCombine(a, b, want, factors[0], factors[1])
		if size := Combine(a, b, got, factors[0], factors[1]); !slices.Equal(got, want) || size != bits.Len64(used) {
			t.Fatalf("Combine(%v, %v, %v) = %v of size %d, want %v", a, b, factors, got, size, want)
		}
	}
}

func testMembership[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 2000 {
		values := edgyColumn[T](r, 1+r.IntN(100))
		sel, dst := randomSelection(r, len(values), []int{100, 60}[r.IntN(2)]), make([]int32, len(values))
		bitmap, least := []uint64{r.Uint64(), r.Uint64(), 0}, int64(values[0])-r.Int64N(130)
		want := dst[:portableInBitmap(dst, values, bitmap, least, sel)]
		if got := InBitmap(make([]int32, len(sel)), values, bitmap, least, sel); !slices.Equal(got, want) {
			t.Fatalf("InBitmap(%v, %x, %d, %v) = %v, want %v", values, bitmap, least, sel, got, want)
		}
		bloom, added := make([]uint64, 2<<r.IntN(4)), sel[:len(sel)/3]
		AddToBloom(bloom, values, added)
		want = dst[:portableInBloom(dst, values, bloom, sel)]
		if got := InBloom(make([]int32, len(sel)), values, bloom, sel); !slices.Equal(got, want) || !slices.Equal(got[:len(added)], added) {
			t.Fatalf("InBloom(%v, %x, %v) = %v, want %v", values, bloom, sel, got, want)
		}
	}
}

func TestMembershipAgreesWithPortableTwins(t *testing.T) {
	t.Run("int16", testMembership[int16])
	t.Run("int32", testMembership[int32])
	t.Run("int64", testMembership[int64])
}

func benchmarkArithmetic[T Integer](b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	x, y, out, words := make([]T, 2048), edgyColumn[T](r, 2048), make([]T, 2048), make([]uint64, 4096)
	for i := range x {
		x[i] = T(r.IntN(64 * len(words)))
	}
	sel, dst := randomSelection(r, len(x), 100), make([]int32, len(x))
	for _, kernel := range []struct {
		name           string
		best, portable func()
	}{
		{"Multiply", func() { Multiply(x, y, out) }, func() { portableMultiply(x, y, out) }},
		{"Sum", func() { Sum(x) }, func() { portableSum(x) }},
		{"Range", func() { Range(x) }, func() { portableRange(x) }},
		{"InBitmap", func() { InBitmap(dst, x, words, 0, sel) }, func() { portableInBitmap(dst, x, words, 0, sel) }},
		{"InBloom", func() { InBloom(dst, x, words, sel) }, func() { portableInBloom(dst, x, words, sel) }},
	} {
		for i, run := range []func(){kernel.best, kernel.portable} {
			b.Run(fmt.Sprintf("%s/portable=%t", kernel.name, i == 1), func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}

func BenchmarkArithmetic(b *testing.B) {
	b.Run("int32", benchmarkArithmetic[int32])
	b.Run("int64", benchmarkArithmetic[int64])
}
