package expr

import (
	"math/bits"
	"math/rand/v2"
)

// Random is a session's generator for random(). Once seeded it is xoroshiro128**, and gives the
// numbers that PostgreSQL gives for that seed. The zero Random is not seeded.
type Random struct{ a, b uint64 }

const fractionBits = 52

// Seed starts the sequence for a number from -1 to 1.
func (r *Random) Seed(seed float64) {
	counter := uint64(int64(seed * (1<<fractionBits - 1)))
	splitMix := func() uint64 {
		counter += 0x9E3779B97F4A7C15
		x := (counter ^ counter>>30) * 0xBF58476D1CE4E5B9
		x = (x ^ x>>27) * 0x94D049BB133111EB
		return x ^ x>>31
	}
	r.a = splitMix()
	r.b = splitMix()
}

// Float64 returns a number that is at least 0 and below 1.
func (r *Random) Float64() float64 {
	if *r == (Random{}) {
		return rand.Float64()
	}
	result, mixed := bits.RotateLeft64(r.a*5, 7)*9, r.a^r.b
	r.a, r.b = bits.RotateLeft64(r.a, 24)^mixed^mixed<<16, bits.RotateLeft64(mixed, 37)
	return float64(result>>(64-fractionBits)) / (1 << fractionBits)
}
