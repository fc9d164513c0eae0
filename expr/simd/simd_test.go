package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// edgyColumn crowds its values around zero and both ends of T, where comparisons go wrong.
func edgyColumn[T Integer](r *rand.Rand, n int) []T {
	least := T(1) << (8*unsafe.Sizeof(T(0)) - 1)
	column := make([]T, n)
	for i := range column {
		column[i] = []T{0, least, T(r.Uint64())}[r.IntN(3)] + T(r.IntN(5)-2)
	}
	return column
}

func randomSelection(r *rand.Rand, rows, percent int) (sel []int32) {
	for row := range int32(rows) {
		if r.IntN(100) < percent {
			sel = append(sel, row)
		}
	}
	return sel
}

func testKernels[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		rows, negate := r.IntN(1<<r.IntN(11)), r.IntN(2) == 0
		a, b, ends := edgyColumn[T](r, rows), edgyColumn[T](r, rows), edgyColumn[T](r, 2)
		low, high := slices.Min(ends), slices.Max(ends)
		sel := randomSelection(r, rows, []int{100, 95, 40}[r.IntN(3)])
		check := func(name string, passes func(row int32) bool, best, portable func(inPlace []int32) []int32) {
			want := slices.DeleteFunc(slices.Clone(sel), func(row int32) bool { return passes(row) == negate })
			for _, kernel := range []func([]int32) []int32{best, portable} {
				if got := kernel(slices.Clone(sel)); !slices.Equal(got, want) {
					t.Fatalf("%s(a=%v, b=%v, %d..%d, sel=%v, negate=%t) = %v, want %v", name, a, b, low, high, sel, negate, got, want)
				}
			}
		}
		check("Between", func(row int32) bool { return low <= a[row] && a[row] <= high },
			func(s []int32) []int32 { return Between(s, a, low, high, s, negate) },
			func(s []int32) []int32 { return s[:portableBetween(s, a, low, high, s, negate)] })
		check("Greater", func(row int32) bool { return a[row] > b[row] },
			func(s []int32) []int32 { return Greater(s, a, b, s, negate) },
			func(s []int32) []int32 { return s[:portableGreater(s, a, b, s, negate)] })
		check("Equal", func(row int32) bool { return a[row] == b[row] },
			func(s []int32) []int32 { return Equal(s, a, b, s, negate) },
			func(s []int32) []int32 { return s[:portableEqual(s, a, b, s, negate)] })
	}
}

func TestKernelsAgreeWithPortableTwins(t *testing.T) {
	t.Run("int16", testKernels[int16])
	t.Run("int32", testKernels[int32])
	t.Run("int64", testKernels[int64])
}

func benchmarkKernels[T Integer](b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	x, y, dst := edgyColumn[T](r, 2048), edgyColumn[T](r, 2048), make([]int32, 2048)
	for _, percent := range []int{100, 40} {
		sel := randomSelection(r, len(x), percent)
		run := func(name string, kernel func()) {
			b.Run(fmt.Sprintf("%d%%/%s", percent, name), func(b *testing.B) {
				for b.Loop() {
					kernel()
				}
			})
		}
		run("Between", func() { Between(dst, x, 0, 100, sel, false) })
		run("portableBetween", func() { portableBetween(dst, x, 0, 100, sel, false) })
		run("Greater", func() { Greater(dst, x, y, sel, false) })
		run("portableGreater", func() { portableGreater(dst, x, y, sel, false) })
	}
}

func BenchmarkKernels(b *testing.B) {
	b.Run("int32", benchmarkKernels[int32])
	b.Run("int64", benchmarkKernels[int64])
}

func TestIndexAgreesWithStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	word := func(n, letters int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = byte(0xfe + r.IntN(letters))
		}
		return string(b)
	}
	for range 20000 {
		letters := 2 + r.IntN(6)
		s, needle := word(r.IntN(90), letters), word(r.IntN(6), letters)
		if got, want := Index(s, needle), strings.Index(s, needle); got != want {
			t.Fatalf("Index(%q, %q) = %d, want %d", s, needle, got, want)
		}
	}
}
