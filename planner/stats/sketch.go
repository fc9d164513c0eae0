package stats

import (
	"hash/crc32"
	"math"
	"math/bits"
	"unsafe"

	"github.com/pgcalf/pgcalf/types"
)

const sketchBits = 14

// sketch is a HyperLogLog: it counts distinct values to within about one percent. The top bits of
// a value's hash choose a register, which keeps the longest run of zeros seen in the other bits.
type sketch [1 << sketchBits]uint8

func (s *sketch) add(x uint64) {
	// SplitMix64's mixing function.
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	register, rank := &s[x>>(64-sketchBits)], uint8(bits.LeadingZeros64(x<<sketchBits))+1
	if rank > *register {
		*register = rank
	}
}

// addVector adds rows that are not NULL, by their bits.
func (s *sketch) addVector(v *types.Vector, sel types.Selection) {
	switch v.Kind.Width() {
	case 1:
		for _, row := range sel {
			s.add(uint64(v.Get(row).Int))
		}
	case 2:
		addIntegers(s, types.Values[int16](v), sel)
	case 4:
		addIntegers(s, types.Values[int32](v), sel)
	case 8:
		addIntegers(s, types.Values[int64](v), sel)
	default:
		values, table := types.Values[string](v), crc32.MakeTable(crc32.Castagnoli)
		for _, row := range sel {
			s.add(uint64(crc32.Checksum(unsafe.Slice(unsafe.StringData(values[row]), len(values[row])), table)))
		}
	}
}

func addIntegers[T int16 | int32 | int64](s *sketch, values []T, sel types.Selection) {
	for _, row := range sel {
		s.add(uint64(values[row]))
	}
}

func (s *sketch) merge(other *sketch) {
	for i, rank := range other {
		s[i] = max(s[i], rank)
	}
}

func (s *sketch) estimate() float64 {
	const m = float64(len(s))
	var counts [66]float64
	for _, rank := range s {
		counts[rank]++
	}
	// While a twentieth of the registers are empty, their number says more than the ranks do.
	if counts[0] > m/20 {
		return m * math.Log(m/counts[0])
	}
	var sum float64
	for rank, count := range counts {
		sum += math.Ldexp(count, -rank)
	}
	return m * m / (2 * math.Ln2 * sum)
}
