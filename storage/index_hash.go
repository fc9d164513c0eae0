package storage

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// HashKey replaces key[start:], of any length, by the key that a hash index has for it. Different
// keys may get the same one. It is stored: never change it.
func HashKey(key []byte, start int) []byte {
	return binary.BigEndian.AppendUint32(key[:start], uint32(xxhash.Sum64(key[start:])>>32))
}
