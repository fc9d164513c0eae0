package hash

import (
	"math/bits"
	"slices"
	"sort"
)

// link is a page in its bucket's chain.
type link struct {
	least position // that the page may have; that of a chain's first is not compared
	page  int
}

// directory is the chain of each bucket.
type directory [][]link

func (d directory) clone() directory {
	links, clone := slices.Concat(d...), make(directory, len(d))
	for i, chain := range d {
		clone[i], links = links[:len(chain):len(chain)], links[len(chain):]
	}
	return clone
}

// firstCode is the least code of a bucket.
func firstCode(bucket int) uint64 { return uint64(bits.Reverse32(uint32(bucket))) }

// parent is the bucket that another, which is not the first, was split from.
func parent(bucket int) int { return bucket &^ (1 << (bits.Len(uint(bucket)) - 1)) }

// span is a page's place, with the entries that belong there: from <= entry < to. If the bucket is
// empty, it is all of the bucket.
type span struct {
	bucket, index int
	from, to      position
}

func (s *span) covers(p position) bool { return !p.before(s.from) && p.before(s.to) }

func (d directory) locate(p position) span {
	depth := bits.Len(uint(len(d) - 1))
	bucket := int(bits.Reverse32(uint32(p.code))) & (1<<depth - 1)
	if bucket|1<<depth>>1 >= len(d) { // not split yet in this round
		depth--
		bucket &= 1<<depth - 1
	}
	s := span{bucket: bucket, from: position{code: firstCode(bucket)}}
	s.to.code = s.from.code + 1<<(codeBits-depth)
	if chain := d[bucket]; len(chain) > 1 {
		if s.index = sort.Search(len(chain)-1, func(i int) bool { return p.before(chain[i+1].least) }); s.index > 0 {
			s.from = chain[s.index].least
		}
		if s.index+1 < len(chain) {
			s.to = chain[s.index+1].least
		}
	}
	return s
}
