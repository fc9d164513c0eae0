package toast

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const (
	formatVersion   = 1
	fixedHeaderSize = 11

	placeInline, placeChunks = 0, 1
)

// header is a packed value, taken apart.
type header struct {
	place    byte
	size     int
	checksum uint32
	handler  string
	body     string
}

func (h header) encode() string {
	dst := append(make([]byte, 0, fixedHeaderSize+len(h.handler)+len(h.body)), formatVersion, h.place)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(h.size))
	dst = binary.LittleEndian.AppendUint32(dst, h.checksum)
	dst = append(dst, byte(len(h.handler)))
	return stringOf(append(append(dst, h.handler...), h.body...))
}

func parseHeader(packed string) (header, error) {
	if len(packed) < fixedHeaderSize {
		return header{}, errDamaged("Its header is cut short.")
	}
	b := bytesOf(packed)
	if b[0] != formatVersion {
		return header{}, errDamaged("It has format %d; this build reads format %d.", b[0], formatVersion)
	}
	size, bodyStart := binary.LittleEndian.Uint32(b[2:]), fixedHeaderSize+int(b[10])
	if b[1] > placeChunks || size > types.MaxValueSize || bodyStart > len(packed) {
		return header{}, errDamaged("Its header is malformed.")
	}
	return header{b[1], int(size), binary.LittleEndian.Uint32(b[6:]), packed[fixedHeaderSize:bodyStart], packed[bodyStart:]}, nil
}

// pointer is the body of a value that is stored in chunks.
type pointer struct {
	size  int
	table uint64
	rows  []int64
}

func (p pointer) encode() string {
	b := binary.AppendVarint(binary.AppendVarint(nil, int64(p.size)), int64(p.table))
	var previous int64
	for _, row := range p.rows {
		b, previous = binary.AppendVarint(b, row-previous), row
	}
	return stringOf(b)
}

func parsePointer(body string) (pointer, error) {
	numbers := make([]int64, 0, 4)
	for b := bytesOf(body); len(b) > 0; {
		number, n := binary.Varint(b)
		if n <= 0 {
			return pointer{}, errDamaged("Its list of chunks is malformed.")
		}
		numbers, b = append(numbers, number), b[n:]
	}
	if len(numbers) < 3 || numbers[0] <= 0 || numbers[0] > types.MaxValueSize {
		return pointer{}, errDamaged("Its list of chunks is malformed.")
	}
	rows := numbers[2:]
	for i := 1; i < len(rows); i++ {
		rows[i] += rows[i-1]
	}
	return pointer{int(numbers[0]), uint64(numbers[1]), rows}, nil
}

// RawSize is the size of the value that packed stands for, or 0 if its header is damaged.
func RawSize(packed string) int {
	h, _ := parseHeader(packed)
	return h.size
}

// StoredSize is the size of a packed value's data, wherever that is, or 0 if its header is damaged.
func StoredSize(packed string) int {
	h, _ := parseHeader(packed)
	if h.place == placeInline {
		return len(h.body)
	}
	p, _ := parsePointer(h.body)
	return p.size
}

// Handler names the codec that compressed a packed value. It is empty if none did.
func Handler(packed string) string {
	h, _ := parseHeader(packed)
	return h.handler
}

// InChunks reports whether a packed value's data is outside its row.
func InChunks(packed string) bool { return len(packed) > 1 && packed[1] == placeChunks }

func errDamaged(detail string, args ...any) error {
	return pgerr.New(pgerr.DataCorrupted, "toasted value is corrupt").WithDetail(detail, args...)
}

func checksum(value string) uint32 {
	return crc32.Checksum(bytesOf(value), crc32.MakeTable(crc32.Castagnoli))
}

// bytesOf returns the memory of s, which must only be read.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// stringOf returns b as a string, which is valid for as long as b does not change.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
