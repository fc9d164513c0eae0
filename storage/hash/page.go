package hash

import (
	"encoding/binary"
	"sort"
	"unsafe"
)

const (
	// KeySize is the length of every key.
	KeySize = 4

	codeBits    = 8 * KeySize
	rowBits     = 48
	entrySize   = (codeBits + rowBits) / 8
	pageEntries = 16 << 10 / entrySize
	// pageOverhead is what a page takes besides its entries.
	pageOverhead = int(unsafe.Sizeof(page{}) + unsafe.Sizeof(link{}))
)

// position is an entry outside a page, or a bound between entries. Its code may be 1<<codeBits.
type position struct {
	code uint64
	row  int64
}

func (p position) before(q position) bool {
	return p.code < q.code || p.code == q.code && p.row < q.row
}

// entry is a row id and then a code, both little-endian.
type entry [entrySize]byte

func newEntry(p position) (e entry) {
	binary.LittleEndian.PutUint64(e[:], uint64(p.row))
	binary.LittleEndian.PutUint32(e[rowBits/8:], uint32(p.code))
	return e
}

func (e *entry) position() position {
	return position{uint64(binary.LittleEndian.Uint32(e[rowBits/8:])), int64(binary.LittleEndian.Uint64(e[:]) % (1 << rowBits))}
}

type page struct{ entries []entry }

// search returns the first entry that is not before p. Codes spread evenly over the page's span, so
// it starts with a guess and widens that by doubling.
func (g *page) search(p position, s *span) int {
	n := len(g.entries)
	guess := int((p.code - s.from.code) * uint64(n) / (s.to.code - s.from.code + 1))
	low, high := guess, guess
	for step := 4; low > 0 && !g.entries[low-1].position().before(p); step *= 2 {
		low, high = max(low-step, 0), low-1
	}
	for step := 4; high < n && g.entries[high].position().before(p); step *= 2 {
		low, high = high+1, min(high+step, n)
	}
	return low + sort.Search(high-low, func(i int) bool { return !g.entries[low+i].position().before(p) })
}

func (g *page) has(i int, p position) bool { return i < len(g.entries) && g.entries[i].position() == p }

func (g *page) full() bool { return len(g.entries) >= pageEntries }
