package types

// A verbatim key keeps a value exactly, whatever its type, and orders it in no useful way. It is the
// NULLS FIRST key of the value's bits as an int8, or of its bytes as a bytea.

// AboveVerbatim is greater than the first byte of every verbatim key.
const AboveVerbatim = keyNullLast

func verbatimType(kind Kind) *Type {
	if kind.Fixed() && kind != KindScaled {
		return Int8
	}
	return Bytea
}

// AppendVerbatim appends the verbatim key of one row.
func AppendVerbatim(dst []byte, v *Vector, row int32) []byte {
	return AppendValueKey(dst, verbatimType(v.Kind), v.Get(row), Order{NullsFirst: true})
}

// SkipVerbatim returns what follows the first verbatim key.
func SkipVerbatim(key []byte, kind Kind) (rest []byte) {
	return SkipKey(key, verbatimType(kind), Order{NullsFirst: true})
}

// DecodeVerbatim sets a row of out from the first verbatim key, and returns what follows it.
func DecodeVerbatim(key []byte, out *Vector, row int32) (rest []byte) {
	return DecodeKey(key, verbatimType(out.Kind), Order{NullsFirst: true}, out, row)
}
