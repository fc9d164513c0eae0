package cache

import "github.com/pgcalf/pgcalf/storage/waitevent"

// Usage counts blocks, as EXPLAIN (BUFFERS) shows them. One goroutine owns it. Wherever one is
// asked for, nil counts nothing.
type Usage struct {
	Hits, Reads      int64
	Dirtied, Written int64
	// Borrowed, unless nil, collects the blocks that its owner's reads bring into the cache.
	Borrowed *Borrowed
	// Waiter, unless nil, is said to wait while a block is read.
	Waiter waitevent.Waiter
}

// Borrowed lists blocks that are wanted only for a moment, even if they are changed.
type Borrowed struct{ pages []interface{ evict(*Usage) } }

// Return evicts the borrowed blocks, before they push out any other. No latch is held.
func (u *Usage) Return() {
	if b := u.Borrowed; b != nil {
		for _, p := range b.pages {
			p.evict(u)
		}
		b.pages = b.pages[:0]
	}
}
