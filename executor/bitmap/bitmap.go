// Package bitmap has sets of a table's rows that stay within a budget of memory.
//
// A set has a page of bits for each block that it has rows of. Once the budget allows no more pages,
// any other block is lossy: it is marked as a whole, which takes no page.
//
// Invariants:
//   - A set may hold more rows than were added to it, and never fewer. Those are in lossy blocks, unless it is Inexact.
//   - Emptying a set takes time for the blocks that it has, not for those of the table.
//
// This package is internal to pgcalf; its API may change.
package bitmap

import (
	"math/bits"
	"slices"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/block"
)

type page [block.MaxRows / 64]uint64

const pageBytes = block.MaxRows / 8

// The places of a block that has no page.
const (
	absent = 0
	lossy  = -1
)

// Set is a set of rows. It must be Reset before its first use.
type Set struct {
	// Inexact says that any page may have rows that do not belong.
	Inexact bool

	places   []int32 // by block: the number of its page, from 1
	blocks   []int32 // that are not absent
	pages    []page
	maxPages int
}

// Reset empties the set, and gives it a budget in bytes.
func (s *Set) Reset(budget int) {
	for _, number := range s.blocks {
		s.places[number] = absent
	}
	s.Inexact, s.blocks, s.pages, s.maxPages = false, s.blocks[:0], s.pages[:0], budget/pageBytes
}

// Bytes is about the memory that the set holds.
func (s *Set) Bytes() int { return cap(s.pages)*pageBytes + 4*(len(s.places)+len(s.blocks)) }

// Empty reports whether the set has no row.
func (s *Set) Empty() bool { return len(s.blocks) == 0 }

func (s *Set) place(number int32) int32 {
	if int(number) >= len(s.places) {
		return absent
	}
	return s.places[number]
}

// open makes a block part of the set, and returns its page, or nil if it is lossy.
func (s *Set) open(number int32) *page {
	if s.place(number) == absent {
		if missing := int(number) + 1 - len(s.places); missing > 0 {
			s.places = append(s.places, make([]int32, missing)...)
		}
		if s.blocks, s.places[number] = append(s.blocks, number), lossy; len(s.pages) < s.maxPages {
			s.pages = append(s.pages, page{})
			s.places[number] = int32(len(s.pages))
		}
	}
	return s.page(number)
}

func (s *Set) page(number int32) *page {
	if place := s.place(number); place > absent {
		return &s.pages[place-1]
	}
	return nil
}

// Add adds rows.
func (s *Set) Add(rows []storage.RowID) {
	for _, row := range rows {
		number, slot := storage.SplitRowID(row)
		if p := s.open(int32(number)); p != nil {
			p[slot/64] |= 1 << (slot % 64)
		}
	}
}

// Unite adds the rows of another set.
func (s *Set) Unite(other *Set) {
	s.Inexact = s.Inexact || other.Inexact
	for _, number := range other.blocks {
		switch p, q := s.open(number), other.page(number); {
		case q == nil:
			s.places[number] = lossy
		case p != nil:
			for i := range p {
				p[i] |= q[i]
			}
		}
	}
}

// Intersect removes the rows that another set lacks.
func (s *Set) Intersect(other *Set) {
	s.Inexact = s.Inexact || other.Inexact
	s.blocks = slices.DeleteFunc(s.blocks, func(number int32) bool {
		switch p, q := s.page(number), other.page(number); {
		case other.place(number) == absent:
			s.places[number] = absent
		case p != nil && q != nil:
			for i := range p {
				p[i] &= q[i]
			}
			if *p == (page{}) {
				s.places[number] = absent
			}
		case p != nil:
			s.Inexact = true
		}
		return s.places[number] == absent
	})
}

// Sort puts the blocks in order, and returns their number.
func (s *Set) Sort() int {
	slices.Sort(s.blocks)
	return len(s.blocks)
}

// Block returns the i'th block, and appends its rows unless it is lossy. Several goroutines may call it at once.
func (s *Set) Block(i int, dst []storage.RowID) (number int, rows []storage.RowID, isLossy bool) {
	number, p := int(s.blocks[i]), s.page(s.blocks[i])
	if p == nil {
		return number, dst, true
	}
	for w, word := range p {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, storage.MakeRowID(number, int32(64*w+bits.TrailingZeros64(word))))
		}
	}
	return number, dst, false
}

// Rows counts the rows, as if each lossy block were full.
func (s *Set) Rows() (n int) {
	for _, number := range s.blocks {
		p := s.page(number)
		if p == nil {
			n += block.MaxRows
			continue
		}
		for _, word := range p {
			n += bits.OnesCount64(word)
		}
	}
	return n
}
