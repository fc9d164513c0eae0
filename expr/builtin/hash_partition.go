package builtin

import (
	"math"

	"github.com/pgcalf/pgcalf/internal/jenkins"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/inet"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// PartitionHash is the number whose remainder chooses a row's hash partition. It is PostgreSQL's, so
// that a dump's rows belong where they were, and must never change.
type PartitionHash uint64

// Add takes in the value of the next key, which must not be packed.
func (h *PartitionHash) Add(t *types.Type, v types.Value) {
	const seed, spread = 0x7A5B22367996DCFD, 0x49A0F4DD15E5A8E3
	if !v.Null {
		*h ^= PartitionHash(hashValue(t, v, seed)) + spread + *h<<54 + *h>>7
	}
}

// Hashable reports whether a type can be a key of PARTITION BY HASH.
func Hashable(t *types.Type) bool {
	if t = t.Underlying(); t.Elem != nil {
		return Hashable(t.Elem)
	}
	return t.Ordered() && t != types.Bit && t != types.Varbit
}

func hashValue(t *types.Type, v types.Value, seed uint64) uint64 {
	switch t = t.Underlying(); {
	case t == types.Timetz:
		return hashTimetz(datetime.Timetz(v.Int), seed)
	case t == types.LSN || t == types.Xid8:
		return hashInteger(int64(v.LSN()), seed)
	case t.Kind == types.KindFloat32 || t.Kind == types.KindFloat64:
		return hashFloat(math.Float64frombits(uint64(v.Int)), seed)
	case t.Kind.Fixed():
		return hashInteger(v.Int, seed)
	case t == types.Numeric:
		if n := numeric.Decode(v.Str); n.IsFinite() {
			return hashFinite(n, seed)
		}
		return seed
	case t == types.Bpchar:
		return jenkins.Bytes(types.TrimPadding(v.Str), seed)
	case t == types.Char:
		return hashInteger(int32(int8((v.Str + "\x00")[0])), seed)
	case t == types.Interval:
		return hashInterval(v.Str, seed)
	case t == types.JSONB:
		return hashJSONB(json.Binary(v.Str), seed)
	case t == types.Inet || t == types.Cidr:
		address := inet.Value(v.Str)
		return jenkins.Bytes(append([]byte{byte(address.Family() / 2), byte(address.Bits())}, address.Bytes()...), seed)
	case t.Ranges != nil:
		return hashRanges(t, v.Str, seed)
	case t.Elem != nil:
		return hashEach(1, types.DecodeArray(t.Elem, v.Str).Elements, func(int) *types.Type { return t.Elem }, seed)
	case t.Form == types.Composite:
		return hashFields(t, v, seed)
	}
	if ordering, ok := t.IO.(types.Ordering); ok {
		return jenkins.Bytes(ordering.AppendSortForm(nil, v.Str), seed)
	}
	return jenkins.Bytes(v.Str, seed)
}

func hashFields(t *types.Type, record types.Value, seed uint64) uint64 {
	var live []types.Value
	var fields []*types.Type
	for i, v := range types.CompositeShape(t).Decode(nil, record.Str) {
		if !t.Fields[i].Dropped {
			live, fields = append(live, v), append(fields, t.Fields[i].Type)
		}
	}
	return hashEach(0, live, func(i int) *types.Type { return fields[i] }, seed)
}

func hashEach(hash uint64, values []types.Value, typeOf func(int) *types.Type, seed uint64) uint64 {
	for i, v := range values {
		if hash *= 31; !v.Null {
			hash += hashValue(typeOf(i), v, seed)
		}
	}
	return hash
}
