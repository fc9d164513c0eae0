package access

import (
	"context"
	"encoding/binary"

	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// entry is a key being sorted. Its tag is: row id (48 bits) | has a NULL (1) | the key's size (15).
type entry keysort.Entry

const nullBit = 1 << 15

func (e entry) row() storage.RowID { return storage.RowID(e.Tag >> 16) }
func (e entry) hasNull() bool      { return e.Tag&nullBit != 0 }
func (e entry) size() int          { return int(e.Tag & (nullBit - 1)) }

// keySet holds the keys of a table. Sorting keeps equal ones in row order.
type keySet struct {
	blocks  []blockKeys
	entries []keysort.Entry
}

// blockKeys is the keys of one block.
type blockKeys struct {
	entries []keysort.Entry
	long    []byte   // the keys that an entry cannot hold
	starts  []uint32 // in long, by slot
}

func newKeySet(blocks int) *keySet {
	s := &keySet{blocks: make([]blockKeys, blocks), entries: make([]keysort.Entry, blocks*types.BatchSize)}
	for i := range s.blocks {
		s.blocks[i].entries = s.entries[i*types.BatchSize:][:0]
	}
	return s
}

// add takes the key of a row after those before it.
func (b *blockKeys) add(key []byte, row storage.RowID, hasNull bool) {
	e := keysort.Entry{Prefix: keysort.Prefix(key), Tag: uint64(row)<<16 | uint64(len(key))}
	if hasNull {
		e.Tag |= nullBit
	}
	if b.entries = append(b.entries, e); len(key) > keysort.PrefixSize {
		if b.starts == nil {
			b.starts = make([]uint32, types.BatchSize)
		}
		_, slot := storage.SplitRowID(row)
		b.starts[slot], b.long = uint32(len(b.long)), append(b.long, key...)
	}
}

// key returns an entry's key, in buffer if it is short.
func (s *keySet) key(e entry, buffer *[keysort.PrefixSize]byte) []byte {
	if e.size() > keysort.PrefixSize {
		return s.longKey(keysort.Entry(e))
	}
	binary.BigEndian.PutUint64(buffer[:], e.Prefix)
	return buffer[:e.size()]
}

func (s *keySet) longKey(e keysort.Entry) []byte {
	if entry(e).size() <= keysort.PrefixSize {
		return nil
	}
	block, slot := storage.SplitRowID(entry(e).row())
	return s.blocks[block].long[s.blocks[block].starts[slot]:][:entry(e).size()]
}

// sort orders the entries of all the blocks.
func (s *keySet) sort(ctx context.Context, goroutines int) error {
	s.entries = s.entries[:0]
	for _, block := range s.blocks {
		s.entries = append(s.entries, block.entries...)
	}
	return keysort.Sort(ctx, goroutines, s.entries, s.longKey)
}
