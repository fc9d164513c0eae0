package hashtable

import (
	"hash/maphash"

	"github.com/pgcalf/pgcalf/types"
)

// A string's word is its bytes under its length if it has at most 7, and otherwise one of these.
const (
	longString   = 0xFF << 56 // with its number in the dictionary
	nullString   = 0xFE << 56
	absentString = 0xFD << 56 // looked for, but not in the dictionary
)

// dictionary numbers the strings that do not fit in a word.
type dictionary struct {
	slots
	seed    maphash.Seed
	strings []string
	bytes   int // of the strings
	copies  bool
	arena   types.Arena
}

func (d *dictionary) reset() {
	if d.slots.reset(); d.table == nil {
		d.strings = nil
	}
	clear(d.strings)
	d.strings, d.bytes, d.copies = d.strings[:0], 0, false
}

// pack writes the word of each row's string, every stride words.
func (d *dictionary) pack(words []uint64, stride int, values []string, nulls []bool, rows []int32, insert bool) {
	for i, row := range rows {
		switch s := values[row]; {
		case len(nulls) > 0 && nulls[row]:
			words[i*stride] = nullString
		case len(s) == 1:
			words[i*stride] = 1<<56 | uint64(s[0])
		case len(s) < 8:
			var word uint64
			for j := range len(s) {
				word = word<<8 | uint64(s[j])
			}
			words[i*stride] = uint64(len(s))<<56 | word
		default:
			words[i*stride] = d.word(s, insert)
		}
	}
}

func (d *dictionary) word(s string, insert bool) uint64 {
	if insert {
		d.reserve(1)
	} else if d.count == 0 {
		return absentString
	}
	hash := maphash.String(d.seed, s)
	for at := hash >> d.shift; ; at = (at + 1) & uint64(len(d.table)-1) {
		switch slot := d.table[at]; {
		case slot == 0 && !insert:
			return absentString
		case slot == 0:
			if d.bytes += len(s); d.copies {
				s = d.arena.Clone(s)
			}
			d.strings = append(d.strings, s)
			return longString | uint64(d.add(at, hash))
		case (slot^hash)&tagMask == 0 && d.strings[uint32(slot)-1] == s:
			return longString | uint64(uint32(slot)-1)
		}
	}
}
