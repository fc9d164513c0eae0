package hash

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Table is a hash table. Its methods may be called concurrently.
type Table struct {
	pages *cache.Map[page, cache.Page[page]]
	count atomic.Int64 // of entries

	mu      sync.RWMutex
	buckets directory
	shared  atomic.Bool  // with another table, so the buckets are copied before they change
	usage   *cache.Usage // of the holder of the write lock
}

// New returns an empty table.
func New(home cache.Home) *Table {
	t := &Table{pages: cache.NewMap(home, codec{}, cache.Bare), buckets: make(directory, 1)}
	t.pages.GuardWith(&t.mu)
	return t
}

// Bytes is the size of the pages and buckets.
func (t *Table) Bytes() int64 {
	const bucketSize = 24
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.count.Load()*entrySize + int64(t.pages.Count()*pageOverhead+len(t.buckets)*bucketSize)
}

func positionOf(key []byte, row int64) (position, error) {
	if len(key) != KeySize {
		return position{}, wire.ErrMalformed
	}
	return position{uint64(binary.BigEndian.Uint32(key)), row}, nil
}

// pageAt returns nil for an empty bucket.
func (t *Table) pageAt(s *span) *cache.Page[page] {
	if chain := t.buckets[s.bucket]; len(chain) > 0 {
		return t.pages.At(chain[s.index].page)
	}
	return nil
}

func (t *Table) lock(usage *cache.Usage) {
	t.mu.Lock()
	if t.usage = usage; t.shared.Swap(false) {
		t.buckets = t.buckets.clone()
	}
}

// Insert adds an entry, unless it exists.
func (t *Table) Insert(key []byte, row int64, usage *cache.Usage) error {
	p, err := positionOf(key, row)
	if err != nil {
		return err
	}
	if done, err := t.insertInPage(p, usage); done || err != nil {
		return err
	}
	t.lock(usage)
	defer t.mu.Unlock()
	e := editor{table: t, usage: usage}
	defer e.close()
	return e.insertMakingRoom(p)
}

// insertInPage does an insertion that concerns only one page.
func (t *Table) insertInPage(p position, usage *cache.Usage) (done bool, err error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.crowded() {
		return false, nil
	}
	e := editor{table: t, usage: usage}
	defer e.close()
	err = e.open(p)
	return err == nil && e.insert(p), err
}

// Load adds a run's entries. It is quick when they are sorted.
func (t *Table) Load(run []byte, usage *cache.Usage) error {
	return t.edit(run, usage, (*editor).insertMakingRoom)
}

// Remove deletes those of a run's entries that exist. It is quick when they are sorted.
func (t *Table) Remove(run []byte, usage *cache.Usage) error {
	return t.edit(run, usage, (*editor).remove)
}

func (t *Table) edit(run []byte, usage *cache.Usage, change func(*editor, position) error) error {
	t.lock(usage)
	defer t.mu.Unlock()
	e := editor{table: t, usage: usage}
	err := entries.Read(run, func(key []byte, row int64) error {
		p, err := positionOf(key, row)
		if err != nil {
			return err
		}
		return change(&e, p)
	})
	if tidied := e.closeAndTidy(); err == nil {
		return tidied
	}
	return err
}
