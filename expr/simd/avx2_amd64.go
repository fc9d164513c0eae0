//go:build !purego

package simd

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const lanes = 8

// setLanes lists, for each mask of eight lanes, the lanes that are set in it.
var setLanes = func() (table [1 << lanes][lanes]uint8) {
	for mask := range table {
		n := 0
		for lane := range uint8(lanes) {
			table[mask][n] = lane
			n += mask >> lane & 1
		}
	}
	return table
}()

// The tests that the assembly knows. Those of 64 bits follow those of 32.
const (
	above32 = iota // a - shift > limit
	above64
	greater32
	greater64
	equal32
	equal64
	bitmap32 // the words have the bit a - shift, unless its word is past limit
	bitmap64
	bloom32 // the word at a*limit >> shift has the bits of that hash
	bloom64
)

// job is a test of the first rows of one or two columns. The assembly reads its fields by name.
type job struct {
	test         int
	a, b         unsafe.Pointer
	words        *uint64
	shift, limit int64
	flip         int // the lanes whose answer is reversed: none or all
	setLanes     *[1 << lanes][lanes]uint8
}

// run lists in dst the rows below end, a positive multiple of lanes, that pass, and counts them.
//
//go:noescape
func run(j *job, dst *int32, end int) int

// runOn runs a job on as much of sel as it can. It returns how many rows it took and how many passed.
func runOn[T Integer](j job, dst []int32, a, b []T, sel []int32, negate bool) (done, n int) {
	done, width := len(sel)&^(lanes-1), int(unsafe.Sizeof(a[0]))
	if done == 0 || width < 4 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	j.test, j.flip, j.setLanes = j.test+width/8, Bit(negate)*0xff, &setLanes
	if int(sel[done-1]) != done-1 {
		return done, runOnGathered(j, dst, a, b, sel[:done])
	}
	_, _, _ = dst[done-1], a[done-1], b[done-1]
	j.a, j.b = unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0])
	return done, run(&j, &dst[0], done)
}

// runOnGathered takes a selection with gaps. A loop that only copies has many cache misses under way at
// once, which one whose stores depend on the values has not.
func runOnGathered[T Integer](j job, dst []int32, a, b []T, sel []int32) (n int) {
	const chunk = 32 * lanes
	var someA, someB [chunk]T
	var passed [chunk]int32
	j.a, j.b = unsafe.Pointer(&someA), unsafe.Pointer(&someA)
	for len(sel) > 0 {
		rows := sel[:min(chunk, len(sel))]
		if gather(someA[:], a, rows); &a[0] != &b[0] {
			gather(someB[:], b, rows)
			j.b = unsafe.Pointer(&someB)
		}
		count := run(&j, &passed[0], len(rows))
		gather(dst[n:], rows, passed[:count])
		n, sel = n+count, sel[len(rows):]
	}
	return n
}

func gather[T Integer](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func vectorBetween[T Integer](dst []int32, values []T, low, high T, sel []int32, negate bool) (done, n int) {
	// AVX2 compares only signed numbers, so the range is moved down to start at the least one.
	// The values above its end are then those outside it.
	shift := int64(low) + math.MinInt64
	if unsafe.Sizeof(low) == 4 {
		shift = int64(low) + math.MinInt32
	}
	return runOn(job{test: above32, shift: shift, limit: int64(high) - shift}, dst, values, values, sel, !negate)
}

func vectorGreater[T Integer](dst []int32, a, b []T, sel []int32, negate bool) (done, n int) {
	return runOn(job{test: greater32}, dst, a, b, sel, negate)
}

func vectorEqual[T Integer](dst []int32, a, b []T, sel []int32, negate bool) (done, n int) {
	return runOn(job{test: equal32}, dst, a, b, sel, negate)
}

func vectorInBitmap[T Integer](dst []int32, values []T, words []uint64, least int64, sel []int32) (done, n int) {
	last := int64(len(words) - 1)
	if unsafe.Sizeof(values[0]) == 4 { // These take half a word each, and their differences wrap around.
		if least < math.MinInt32 || least > math.MaxInt32-64*last {
			return 0, 0
		}
		last *= 2
	}
	return runOn(job{test: bitmap32, words: &words[0], shift: least, limit: last}, dst, values, values, sel, false)
}

func vectorInBloom[T Integer](dst []int32, values []T, words []uint64, sel []int32) (done, n int) {
	j := job{test: bloom32, words: &words[0], shift: int64(bloomShift(words)), limit: bloomFactor - 1<<64}
	return runOn(j, dst, values, values, sel, false)
}
