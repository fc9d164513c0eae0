package ssi

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// span has the rows or keys from one up to, but without, another.
type span[K cmp.Ordered] struct{ from, to K }

func (s span[K]) has(k K) bool { return s.from <= k && k < s.to }

// spans is a set, in order and with a gap between neighbours.
type spans[K cmp.Ordered] []span[K]

func (set spans[K]) has(k K) bool {
	i := sort.Search(len(set), func(i int) bool { return set[i].to > k })
	return i < len(set) && set[i].from <= k
}

// with adds a span. If there are then more than limit, it fills the narrower half of the gaps.
func (set spans[K]) with(s span[K], limit int, width func(from, to K) int64) spans[K] {
	if s.from >= s.to {
		return set
	}
	first := sort.Search(len(set), func(i int) bool { return set[i].to >= s.from })
	end := first
	for ; end < len(set) && set[end].from <= s.to; end++ {
		s = span[K]{min(s.from, set[end].from), max(s.to, set[end].to)}
	}
	if set = slices.Replace(set, first, end, s); len(set) > limit {
		return set.coarser(width)
	}
	return set
}

func (set spans[K]) coarser(width func(from, to K) int64) spans[K] {
	gaps := make([]int64, len(set)-1)
	for i := range gaps {
		gaps[i] = width(set[i].to, set[i+1].from)
	}
	narrow := slices.Sorted(slices.Values(gaps))[:(len(gaps)+1)/2]
	widest := narrow[len(narrow)-1]
	ties := len(narrow) - slices.Index(narrow, widest)
	kept := set[:1]
	for i, s := range set[1:] {
		if gaps[i] == widest {
			ties--
		}
		if gaps[i] < widest || gaps[i] == widest && ties >= 0 {
			kept[len(kept)-1].to = s.to
		} else {
			kept = append(kept, s)
		}
	}
	clear(set[len(kept):])
	return kept
}

// rowsBetween makes the gaps inside a block the narrowest, so rows merge into blocks before blocks do.
func rowsBetween(from, to int64) int64 { return to - from }

// keysBetween goes by the first byte that differs.
func keysBetween(from, to string) int64 {
	for i := range min(len(from), len(to)) {
		if from[i] != to[i] {
			return int64(keyPrefix-i)<<8 + int64(to[i]-from[i])
		}
	}
	return 0
}

// keyPrefix is how much of a key is compared.
const keyPrefix = 128

func clip(key []byte) []byte { return key[:min(len(key), keyPrefix)] }

// keySpan has the prefix of every key with lower <= key < upper. A nil bound is open.
func keySpan(lower, upper []byte) span[string] {
	s := span[string]{string(clip(lower)), string(clip(upper))}
	if upper == nil {
		s.to = strings.Repeat("\xff", keyPrefix+1)
	} else if len(upper) > keyPrefix {
		s.to += "\x00"
	}
	return s
}
