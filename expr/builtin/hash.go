package builtin

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/jenkins"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// hashFamily has PostgreSQL's hash functions, with its results. The engine does not use them.
func hashFamily() expr.Family {
	return expr.Family{Funcs: slices.Concat(
		hashFuncs(449, 441, types.Int2, hashInteger[int16]), hashFuncs(450, 425, types.Int4, hashInteger[int32]),
		hashFuncs(949, 442, types.Int8, hashInteger[int64]), hashFuncs(453, 445, types.Oid, hashInteger[int64]),
		hashFuncs(451, 443, types.Float4, hashFloat[float32]), hashFuncs(452, 444, types.Float8, hashFloat[float64]),
		hashFuncs(400, 448, types.Text, jenkins.Bytes[string]), hashFuncs(455, 447, types.Name, jenkins.Bytes[string]),
		hashFuncs(1688, 3409, types.Time, hashInteger[int64]), hashFuncs(1696, 3410, types.Timetz, hashTimetz),
		hashFuncs(2039, 3411, types.Timestamp, hashInteger[int64]), hashFuncs(1697, 3418, types.Interval, hashInterval),
		hashFuncs(4045, 3416, types.JSONB, hashJSONB),
		rangeHashFuncs(3902, 3417, "hash_range", types.AnyRange), rangeHashFuncs(4278, 4279, "hash_multirange", types.AnyMultirange),
	)}
}

func hashFuncs[T types.Scalar](plain, extended types.OID, t *types.Type, hash func(x T, seed uint64) uint64) []*expr.Func {
	name, suffix := "hash"+t.Name, "extended"
	if t.Category == types.CategoryDateTime || t == types.Interval || t == types.JSONB {
		name, suffix = t.Name+"_hash", "_extended"
	}
	return []*expr.Func{
		expr.Strict(plain, name, expr.Pure1(func(x T) int32 { return int32(hash(x, 0)) }), types.Int4, t),
		expr.Strict(extended, name+suffix, expr.Pure2(func(x T, seed int64) int64 { return int64(hash(x, uint64(seed))) }), types.Int8, t, types.Int8),
	}
}

// hashInteger gives equal integers of any width one hash.
func hashInteger[T int16 | int32 | int64](x T, seed uint64) uint64 {
	wide := int64(x)
	return jenkins.Uint32(uint32(wide^wide>>32^wide>>63), seed)
}

func hashTimetz(t datetime.Timetz, seed uint64) uint64 {
	return hashInteger(int64(t.Clock()), seed) ^ jenkins.Uint32(uint32(-t.Offset()), seed)
}

func hashInterval(encoded string, seed uint64) uint64 {
	days, micros := datetime.DecodeInterval(encoded).Length()
	return hashInteger(days*datetime.MicrosPerDay+micros, seed)
}

func hashFloat[T float32 | float64](x T, seed uint64) uint64 {
	const quietNaN = 0x7FF8 << 48
	bits := math.Float64bits(float64(x))
	if x == 0 {
		return seed
	} else if math.IsNaN(float64(x)) {
		bits = quietNaN
	}
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], bits)
	return jenkins.Bytes(data[:], seed)
}
