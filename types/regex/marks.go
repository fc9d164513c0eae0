package regex

import (
	"iter"
	"math/bits"

	"github.com/pgcalf/pgcalf/pgerr"
)

// maxMarkWords bounds the marks that are held at once, to 512 MB.
const maxMarkWords = 1 << 26

// marks is the positions at which a scan accepted: a bit for each distance from its origin.
type marks struct {
	origin, stride int
	words          []uint64
}

func (m marks) has(position int) bool {
	distance := (position - m.origin) * m.stride
	return distance >= 0 && distance/64 < len(m.words) && m.words[distance/64]>>(distance%64)&1 != 0
}

// farthestFirst yields the positions towards the origin, passing over those beyond a distance.
func (m marks) farthestFirst(within int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := min(len(m.words)-1, within/64); i >= 0; i-- {
			for word := m.words[i]; word != 0; {
				bit := bits.Len64(word) - 1
				if word &^= 1 << bit; 64*i+bit <= within && !yield(m.origin+(64*i+bit)*m.stride) {
					return
				}
			}
		}
	}
}

// mark runs a scan. Its result is on top of re.marks, and lasts until that is cut back by release.
func (re *Regexp) mark(f fragment, from, limit int) marks {
	m, base := marks{origin: from, stride: 1}, len(re.marks)
	if f.direction == backward {
		m.stride = -1
	}
	for position := range re.scan(f, from, limit) {
		distance := (position - from) * m.stride
		i := base + distance/64
		if i >= maxMarkWords {
			re.err = pgerr.New(pgerr.ProgramLimitExceeded, "regular expression failed: out of memory")
			break
		}
		if i >= len(re.marks) {
			re.marks = append(re.marks, make([]uint64, i+1-len(re.marks))...)
		}
		re.marks[i] |= 1 << (distance % 64)
	}
	m.words = re.marks[base:]
	return m
}

func (re *Regexp) release(base int) { re.marks = re.marks[:base] }

// firstEnd tries each position up to limit where n can end, in the order that it prefers, and
// returns the first that is accepted, or -1.
func (re *Regexp) firstEnd(n *node, from, limit int, accept func(end int) bool) int {
	if n.prefer == shortest {
		for end := range re.scan(n.forwards(), from, limit) {
			if accept(end) {
				return end
			}
		}
		return -1
	}
	defer re.release(len(re.marks))
	for end := range re.mark(n.forwards(), from, limit).farthestFirst(limit - from) {
		if !re.spend(1) {
			break
		}
		if accept(end) {
			return end
		}
	}
	return -1
}
