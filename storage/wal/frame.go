package wal

import (
	"encoding/binary"

	"github.com/pgcalf/pgcalf/storage/wire"
)

const headerSize = 16

type header struct {
	size     uint64
	checksum uint32
}

func headerChecksum(frame []byte, at LSN, salt uint32) uint32 {
	return wire.Checksum(salt^uint32(at)^uint32(at>>32), frame[:12])
}

// seal fills in the header at the start of frame.
func seal(frame []byte, at LSN, salt uint32) {
	payload := frame[headerSize:]
	binary.LittleEndian.PutUint64(frame, uint64(len(payload))<<16|wire.Version)
	binary.LittleEndian.PutUint32(frame[8:], wire.Checksum(0, payload))
	binary.LittleEndian.PutUint32(frame[12:], headerChecksum(frame, at, salt))
}

// parseHeader reports whether data begins with the header of a frame written at the position.
func parseHeader(data []byte, at LSN, salt uint32) (header, bool) {
	word := binary.LittleEndian.Uint64(data)
	if uint16(word) != wire.Version || binary.LittleEndian.Uint32(data[12:]) != headerChecksum(data, at, salt) {
		return header{}, false
	}
	return header{size: word >> 16, checksum: binary.LittleEndian.Uint32(data[8:])}, true
}
