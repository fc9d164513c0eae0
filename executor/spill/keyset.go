package spill

import (
	"bytes"
	"slices"
)

// KeySet is a set of keys that are kept in order in the file, so that finding one takes one read of a page.
type KeySet struct {
	count int
	pages []extent
	// Each page has the keys from its fence up to the next page's. A fence is no longer than it must be.
	fences [][]byte
}

const pageSize = 4 << 10

// NewKeySet writes the distinct keys of a sorter.
func (a *Account) NewKeySet(sorter *KeySorter) (*KeySet, error) {
	set, out := new(KeySet), a.NewWriter()
	var previous []byte
	err := sorter.Each(func(key []byte, _ uint64) error {
		if bytes.Equal(key, previous) {
			return nil
		}
		if set.count++; len(out.buffer) == 0 {
			shared := 0
			for shared < len(previous) && previous[shared] == key[shared] {
				shared++
			}
			set.fences = append(set.fences, bytes.Clone(key[:shared+1]))
		}
		if previous, out.buffer = append(previous[:0], key...), appendKeyRecord(out.buffer, key, 0); len(out.buffer) < pageSize {
			return nil
		}
		return out.flush()
	})
	if err != nil {
		return nil, err
	}
	a.usage.Read, a.usage.Written = a.usage.Read+sorter.usage.Read, a.usage.Written+sorter.usage.Written
	tape, err := out.Finish()
	set.pages = tape.extents
	return set, err
}

// Find calls found with the place of each key that is in the set. It reads each page at most once.
func (s *KeySet) Find(a *Account, keys [][]byte, found func(i int)) (err error) {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(keys[a], keys[b]) })
	var buffer, unread []byte
	loaded := -1
	for _, i := range order {
		page, isFence := slices.BinarySearchFunc(s.fences, keys[i], bytes.Compare)
		if !isFence {
			page--
		}
		if page != loaded {
			if buffer, err = a.read(s.pages[page], buffer); err != nil {
				return err
			}
			unread, loaded = buffer, page
		}
		for len(unread) > 0 {
			key, _, rest := splitKeyRecord(unread)
			sign := bytes.Compare(key, keys[i])
			if sign == 0 {
				found(i)
			}
			if sign >= 0 {
				break
			}
			unread = rest
		}
	}
	return nil
}
