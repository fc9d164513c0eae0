package cache

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/extent"
)

const (
	// Probation may keep one part in probationShare of the limit, whatever the main queue wants.
	probationShare = 8
	// maxUses is how many rounds of the main queue a frame can survive unused.
	maxUses = 3
	// maxSkips is how many busy or unwritable frames one call looks at before it gives up.
	maxSkips = 32
)

// Cache keeps the frames of one file within a memory limit, which it may share with others.
type Cache struct {
	*pool
	file   *extent.File
	number uint32
}

type pool struct {
	limit int64
	used  atomic.Int64

	mu              sync.Mutex
	probation, main queue
	evicted         int64 // bytes so far
}

// New returns an empty Cache.
func New(file *extent.File, limit int64) *Cache {
	c := &Cache{pool: &pool{limit: limit}, file: file}
	c.probation.init()
	c.main.init()
	return c
}

// Used is the memory that the frames take.
func (c *Cache) Used() int64 { return c.used.Load() }

// Floods reports whether reading so many bytes would push out much that is worth keeping.
func (c *Cache) Floods(bytes int64) bool { return c != nil && bytes > c.limit/4 }

// MakeRoom evicts frames until the rest are within the limit. It fails if they are not because
// changed ones cannot be written.
func (c *Cache) MakeRoom(usage *Usage) (err error) {
	for skips := 0; c.used.Load() > c.limit; {
		if skips == maxSkips {
			return err
		}
		if evicted, failure := c.victim().evict(usage); !evicted {
			if skips++; failure != nil {
				err = failure
			}
		}
	}
	return nil
}

// victim returns the frame to evict next, or nil. It moves to the back of the main queue, where it
// will stay if it is busy.
func (c *Cache) victim() *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		q := &c.main
		if c.probation.bytes > c.limit/probationShare || q.first() == nil {
			q = &c.probation
		}
		e := q.first()
		if e == nil {
			return nil
		}
		e.unlink()
		c.main.push(e)
		if e.uses.Load() <= 0 {
			return e
		}
		e.uses.Add(-1)
	}
}

// resize accounts for a frame's new size; zero means that it has left memory. Its mutex is held.
func (c *Cache) resize(e *entry, size int64, proven bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	grown := size - e.size.Load()
	c.used.Add(grown)
	switch {
	case e.queue != nil && size > 0:
		e.queue.bytes += grown
		e.size.Store(size)
	case e.queue != nil:
		e.unlink()
		e.size.Store(0)
	case size > 0:
		if e.size.Store(size); proven {
			c.main.push(e)
		} else {
			c.probation.push(e)
		}
	}
}

// noteEviction starts the time in which a frame's return shows that it should have stayed.
func (c *Cache) noteEviction(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evicted += e.size.Load()
	e.missedUntil = c.evicted + c.limit
}

func (c *Cache) missed(e *entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.evicted < e.missedUntil
}

// queue is a ring of frames, oldest first.
type queue struct {
	root  entry
	bytes int64
}

func (q *queue) init() { q.root.previous, q.root.next = &q.root, &q.root }

func (q *queue) first() *entry {
	if q.root.next == &q.root {
		return nil
	}
	return q.root.next
}

func (q *queue) push(e *entry) {
	e.queue, e.previous, e.next = q, q.root.previous, &q.root
	e.previous.next, q.root.previous = e, e
	q.bytes += e.size.Load()
}

func (e *entry) unlink() {
	e.previous.next, e.next.previous = e.next, e.previous
	e.queue.bytes -= e.size.Load()
	e.queue, e.previous, e.next = nil, nil, nil
}
