package extent

import "math/bits"

// maxClass is the length, in units, from which runs share a hint.
const maxClass = 128

// space is a bitmap of the file's units, set where they are in use.
type space struct {
	words []uint64
	// No free run of n units begins below hints[n].
	hints [maxClass + 1]int
}

// next returns the first unit from one on that is in use, or else free; or limit, if that comes first.
func (s *space) next(from, limit int, used bool) int {
	for from < limit {
		if from/64 >= len(s.words) {
			if used {
				return limit
			}
			return from
		}
		word := s.words[from/64]
		if !used {
			word = ^word
		}
		if word >>= from % 64; word != 0 {
			return min(from+bits.TrailingZeros64(word), limit)
		}
		from += 64 - from%64
	}
	return limit
}

func (s *space) isFree(start, n int) bool { return s.next(start, start+n, true) == start+n }

func (s *space) take(start, n int) {
	for unit := start; unit < start+n; unit++ {
		for unit/64 >= len(s.words) {
			s.words = append(s.words, 0)
		}
		s.words[unit/64] |= 1 << (unit % 64)
	}
}

// allocate takes the first n free units in a row.
func (s *space) allocate(n int) int {
	start := s.hints[min(n, maxClass)]
	for {
		start = s.next(start, max(start, 64*len(s.words)), false)
		end := s.next(start, start+n, true)
		if end == start+n {
			break
		}
		start = end
	}
	if s.take(start, n); n <= maxClass {
		s.hints[n] = start + n
	}
	return start
}

func (s *space) free(start, n int) {
	for unit := start; unit < start+n; unit++ {
		s.words[unit/64] &^= 1 << (unit % 64)
	}
	end := s.next(start+n, start+n+maxClass, true)
	for limit := max(start-maxClass, 0); start > limit && s.isFree(start-1, 1); {
		start--
	}
	for class := range min(end-start, maxClass) + 1 {
		s.hints[class] = min(s.hints[class], start)
	}
}

// end returns the unit after the last in use.
func (s *space) end() int {
	for len(s.words) > 0 && s.words[len(s.words)-1] == 0 {
		s.words = s.words[:len(s.words)-1]
	}
	if len(s.words) == 0 {
		return 0
	}
	return 64*len(s.words) - bits.LeadingZeros64(s.words[len(s.words)-1])
}
