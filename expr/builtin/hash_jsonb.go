package builtin

import (
	"encoding/binary"
	"math/bits"

	"github.com/pgcalf/pgcalf/internal/jenkins"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func hashJSONB(v json.Binary, seed uint64) (hash uint64) {
	const bothHalves = 1<<32 | 1
	const arrayMark, objectMark = 1 << 30 * bothHalves, 1 << 29 * bothHalves
	if v.Kind().IsScalar() {
		hash = arrayMark
	} else if v.Len() == 0 {
		return seed
	}
	mix := func(x uint64) {
		hash = x ^ (uint64(bits.RotateLeft32(uint32(hash>>32), 1))<<32 | uint64(bits.RotateLeft32(uint32(hash), 1)))
	}
	for visit := range v.Walk() {
		if visit.HasKey {
			mix(jenkins.Bytes(visit.Key, seed))
		}
		switch part := visit.Value; part.Kind() {
		case json.Array:
			hash ^= arrayMark
		case json.Object:
			hash ^= objectMark
		case json.String:
			mix(jenkins.Bytes(part.Str(), seed))
		case json.Number:
			mix(hashFinite(part.Number(), seed))
		case json.Null:
			mix(seed + 1)
		case json.Boolean:
			mix(hashJSONBool(part == json.True, seed))
		}
	}
	return hash
}

func hashJSONBool(b bool, seed uint64) uint64 {
	switch {
	case seed == 0 && b:
		return 2
	case seed == 0:
		return 4
	case b:
		return jenkins.Uint32(1, seed)
	}
	return jenkins.Uint32(0, seed)
}

// hashFinite hashes a numeric's digits in base 10,000, and their weight.
func hashFinite(n numeric.Number, seed uint64) uint64 {
	const headerSize = 8
	if n.IsZero() {
		return seed - 1
	}
	wire := n.AppendWire(nil)
	digits := wire[headerSize:]
	for i := 0; i < len(digits); i += 2 {
		digits[i], digits[i+1] = digits[i+1], digits[i]
	}
	return jenkins.Bytes(digits, seed) ^ uint64(int16(binary.BigEndian.Uint16(wire[2:])))
}
