package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/jenkins"
	"github.com/pgcalf/pgcalf/types"
)

func rangeHashFuncs(plain, extended types.OID, name string, t *types.Type) []*expr.Func {
	narrow := func(site *expr.Call) expr.Kernel {
		return expr.Pure1(func(s string) int32 { return int32(hashRanges(site.Args[0].Type(), s, 0)) })
	}
	wide := func(site *expr.Call) expr.Kernel {
		return expr.Pure2(func(s string, seed int64) int64 { return int64(hashRanges(site.Args[0].Type(), s, uint64(seed))) })
	}
	return []*expr.Func{expr.PerSite(plain, name, narrow, types.Int4, t), expr.PerSite(extended, name+"_extended", wide, types.Int8, t, types.Int8)}
}

// hashRanges hashes a range or a multirange.
func hashRanges(t *types.Type, encoded string, seed uint64) uint64 {
	combine := func(flags byte, lower, upper uint64) uint64 {
		const lowBits = 1<<32 | 1 // each half rotates by itself
		h := jenkins.Uint32(uint32(flags), seed) ^ lower
		return (h<<1&^lowBits | h>>31&lowBits) ^ upper
	}
	bound := func(b types.Bound) uint64 {
		if b.Null {
			return 0
		}
		return hashValue(t.Ranges.Subtype, b.Value, seed)
	}
	if t.IsRange() && encoded == "" {
		return combine(types.EmptyRangeFlag, 0, 0)
	}
	hash := uint64(types.BoolValue(t.IsMultirange()).Int)
	for _, r := range t.Ranges.Decode(make([]types.Range, 0, 1), encoded) {
		hash = 31*hash + combine(r.Flags(), bound(r.Lower), bound(r.Upper))
	}
	return hash
}
