package spill

import (
	"context"
	"slices"
)

// GrowingSet is a set of keys that can be searched while it grows. The newest are in memory, and the
// others in KeySets, each more than twice as large as the next, so that a search reads few pages.
// Keys are prefix-free and not empty.
type GrowingSet struct {
	account Account
	recent  map[string]struct{}
	bytes   int
	older   []*KeySet
}

// recentKeyBytes is about what a map takes for a key, besides its bytes.
const recentKeyBytes = 48

// NewGrowingSet returns an empty set, which takes over an account.
func NewGrowingSet(account Account) *GrowingSet { return &GrowingSet{account: account} }

// Add inserts some keys, and calls added, in order, with the place of each that is new.
func (s *GrowingSet) Add(ctx context.Context, keys [][]byte, added func(i int)) error {
	known := make([]bool, len(keys))
	for _, set := range s.older {
		if err := set.Find(&s.account, keys, func(i int) { known[i] = true }); err != nil {
			return err
		}
	}
	if s.recent == nil {
		s.recent = map[string]struct{}{}
	}
	for i, key := range keys {
		if _, recent := s.recent[string(key)]; !recent && !known[i] {
			s.recent[string(key)], s.bytes = struct{}{}, s.bytes+len(key)+recentKeyBytes
			added(i)
		}
	}
	if s.account.Hold(len(s.recent), s.bytes) {
		return nil
	}
	return s.flush(ctx)
}

// flush makes one KeySet of the recent keys and of the older sets that are not much larger.
func (s *GrowingSet) flush(ctx context.Context) error {
	count, kept := len(s.recent), len(s.older)
	for ; kept > 0 && s.older[kept-1].count <= 2*count; kept-- {
		count += s.older[kept-1].count
	}
	s.account.Release()
	sorter := NewKeySorter(ctx, s.account.space, 1, count)
	out := sorter.NewWriter()
	var buffer []byte
	for key := range s.recent {
		buffer = append(buffer[:0], key...)
		if err := out.Add(buffer, 0); err != nil {
			return err
		}
	}
	s.recent, s.bytes = nil, 0
	for _, set := range s.older[kept:] {
		if err := set.each(&s.account, func(key []byte) error { return out.Add(key, 0) }); err != nil {
			return err
		}
	}
	s.dropFrom(kept)
	merged, err := s.account.NewKeySet(sorter)
	if err == nil {
		s.older = append(s.older, merged)
	}
	return err
}

func (s *GrowingSet) dropFrom(first int) {
	for _, set := range s.older[first:] {
		s.account.space.Free(&Tape{extents: set.pages})
	}
	s.older = slices.Delete(s.older, first, len(s.older))
}

// Reset forgets every key.
func (s *GrowingSet) Reset() {
	s.dropFrom(0)
	s.account.Release()
	s.recent, s.bytes = nil, 0
}

func (s *KeySet) each(a *Account, yield func(key []byte) error) (err error) {
	var buffer, key []byte
	for _, page := range s.pages {
		buffer, err = a.read(page, buffer)
		for unread := buffer; len(unread) > 0 && err == nil; err = yield(key) {
			key, _, unread = splitKeyRecord(unread)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
