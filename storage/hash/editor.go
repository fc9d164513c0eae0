package hash

import (
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// editor changes one page at a time, which stays latched for as long as the entries belong to it.
// It needs the table's write lock to remove entries or to make room.
type editor struct {
	table *Table
	usage *cache.Usage

	span    span
	latched *cache.Page[page] // nil if closed, or if the bucket is empty
	page    *page
	added   int
	doomed  []int // ascending
}

func (e *editor) open(p position) (err error) {
	e.span = e.table.buckets.locate(p)
	if e.latched = e.table.pageAt(&e.span); e.latched == nil {
		return nil
	}
	e.latched.Latch.Lock()
	if e.page, err = e.latched.Get(e.usage); err != nil {
		e.close()
	}
	return err
}

func (e *editor) covers(p position) bool { return e.latched != nil && e.span.covers(p) }

func (e *editor) close() {
	if e.latched == nil {
		return
	}
	if len(e.doomed) > 0 {
		e.page = e.latched.Change(e.page, e.usage)
		e.page.entries = entries.Without(e.page.entries, e.doomed)
	}
	if grown := e.added - len(e.doomed); grown != 0 {
		e.latched.Changed(e.page, cache.Summary{})
		e.table.count.Add(int64(grown))
	}
	e.latched.Latch.Unlock()
	e.latched, e.added, e.doomed = nil, 0, e.doomed[:0]
}

func (e *editor) closeAndTidy() error {
	shrinks := len(e.doomed) > 0
	if e.close(); !shrinks {
		return nil
	}
	return e.table.tidy(&e.span, len(e.page.entries))
}

// insert adds an entry that belongs to the open page, unless it would need room.
func (e *editor) insert(p position) (done bool) {
	if e.latched == nil {
		return false
	}
	i := len(e.page.entries)
	if e.added == 0 || !e.page.entries[i-1].position().before(p) {
		if i = e.page.search(p, &e.span); e.page.has(i, p) {
			return true
		}
	}
	if e.page.full() {
		return false
	}
	if e.added++; e.added == 1 {
		e.page = e.latched.Change(e.page, e.usage)
	}
	e.page.entries = append(e.page.entries, entry{})
	copy(e.page.entries[i+1:], e.page.entries[i:])
	e.page.entries[i] = newEntry(p)
	return true
}

func (e *editor) insertMakingRoom(p position) error {
	for t := e.table; !e.covers(p) || !e.insert(p); {
		e.close()
		if err := t.grow(); err != nil {
			return err
		}
		if err := e.open(p); err != nil || e.insert(p) {
			return err
		}
		// Ascending entries would leave every page half empty if the last were cut in the middle.
		last := e.latched == nil || e.span.index == len(t.buckets[e.span.bucket])-1 && e.page.search(p, &e.span) == pageEntries
		if e.close(); last {
			t.buckets[e.span.bucket] = append(t.buckets[e.span.bucket], t.add(p, []entry{newEntry(p)}))
			t.count.Add(1)
			return nil
		}
		t.cut(&e.span, e.page, pageEntries/2, e.page.entries[pageEntries/2].position())
	}
	return nil
}

func (e *editor) remove(p position) error {
	if !e.covers(p) {
		if err := e.closeAndTidy(); err != nil {
			return err
		}
		if err := e.open(p); err != nil || e.latched == nil {
			return err
		}
	}
	if i := e.page.search(p, &e.span); e.page.has(i, p) {
		if at, listed := slices.BinarySearch(e.doomed, i); !listed {
			e.doomed = slices.Insert(e.doomed, at, i)
		}
	}
	return nil
}
