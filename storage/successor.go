package storage

import "math"

// AppendSuccessor appends the least key above all that start with prefix, or returns nil if there is none.
func AppendSuccessor(dst, prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != math.MaxUint8 {
			return append(append(dst, prefix[:i]...), prefix[i]+1)
		}
	}
	return nil
}
