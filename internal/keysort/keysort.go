// Package keysort sorts prefix-free byte keys, as types.AppendKey makes them, by a stable radix sort.
//
// This package is internal to pgcalf; its API may change.
package keysort

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/pgcalf/pgcalf/internal/parallel"
)

// PrefixSize is the length of the longest key that an Entry holds whole.
const PrefixSize = 8

// Entry stands for a key while it is sorted. Keys are prefix-free, so one that ends within the
// prefix equals every key with the same prefix.
type Entry struct {
	Prefix uint64 // the bytes of the key that sorting has reached
	Tag    uint64 // the caller's
}

// Prefix returns the first bytes of a key, padded with zeros.
func Prefix(key []byte) (prefix uint64) {
	if len(key) >= PrefixSize {
		return binary.BigEndian.Uint64(key)
	}
	for _, b := range key {
		prefix = prefix<<8 | uint64(b)
	}
	return prefix << (8 * (PrefixSize - len(key)))
}

// span is some entries that are in place as a whole, and whose keys share their first depth bytes.
type span struct{ start, end, depth int }

type sorter struct {
	entries, scratch []Entry
	longKey          func(Entry) []byte
}

// Sort orders entries by their keys, and keeps equal ones in their order. longKey returns an
// entry's whole key, or anything shorter if that fits in the prefix. The prefixes of longer keys
// are left arbitrary.
func Sort(ctx context.Context, goroutines int, entries []Entry, longKey func(Entry) []byte) error {
	if len(entries) < 2 {
		return nil
	}
	s := &sorter{entries, make([]Entry, len(entries)), longKey}
	// Split alone until there is work for everyone.
	var shares []span
	for large := []span{{0, len(s.entries), 0}}; len(large) > 0; {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		next := large[len(large)-1]
		if large = large[:len(large)-1]; next.end-next.start > len(s.entries)/(2*goroutines) {
			large = s.split(next, large)
		} else {
			shares = append(shares, next)
		}
	}
	return parallel.For(ctx, goroutines, len(shares), func(stack *[]span, i int) error {
		left := append(*stack, shares[i])
		for len(left) > 0 {
			left = s.split(left[len(left)-1], left[:len(left)-1])
		}
		*stack = left
		return nil
	})
}

// split takes one step in sorting a span, and appends the parts of it that need more.
func (s *sorter) split(whole span, parts []span) []span {
	const few = 32
	entries := s.entries[whole.start:whole.end]
	if len(entries) <= few {
		insertionSort(entries)
		return s.splitTies(whole, parts)
	}
	var differing, descents uint64
	previous := entries[0].Prefix
	for _, e := range entries {
		_, borrow := bits.Sub64(e.Prefix, previous, 0)
		differing, descents, previous = differing|(e.Prefix^previous), descents|borrow, e.Prefix
	}
	if descents == 0 {
		return s.splitTies(whole, parts)
	}
	return s.distribute(whole, max(bits.Len64(differing)-8, 0), parts)
}

// distribute orders a span by eight bits of its prefixes.
func (s *sorter) distribute(whole span, shift int, parts []span) []span {
	entries, scratch := s.entries[whole.start:whole.end], s.scratch[whole.start:whole.end]
	var places [256]int
	for _, e := range entries {
		places[byte(e.Prefix>>(shift&63))]++
	}
	at := 0
	for digit, count := range places {
		if count > 1 {
			parts = append(parts, span{whole.start + at, whole.start + at + count, whole.depth})
		}
		places[digit], at = at, at+count
	}
	for _, e := range entries {
		digit := byte(e.Prefix >> (shift & 63))
		scratch[places[digit]] = e
		places[digit]++
	}
	copy(entries, scratch)
	return parts
}

// splitTies finds the runs of longer keys with equal prefixes, and moves them on to their next bytes.
func (s *sorter) splitTies(sorted span, parts []span) []span {
	depth := sorted.depth + PrefixSize
	for start, end := sorted.start, 0; start < sorted.end; start = end {
		for end = start + 1; end < sorted.end && s.entries[end].Prefix == s.entries[start].Prefix; {
			end++
		}
		if end-start > 1 && len(s.longKey(s.entries[start])) > depth {
			for i := start; i < end; i++ {
				s.entries[i].Prefix = Prefix(s.longKey(s.entries[i])[depth:])
			}
			parts = append(parts, span{start, end, depth})
		}
	}
	return parts
}

func insertionSort(entries []Entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].Prefix > e.Prefix; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
