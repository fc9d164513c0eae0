package cache

import (
	"sync"
	"sync/atomic"
)

// Page is a place in a Map. A writer gets the value, and then under the write latch calls Change,
// changes what that returns, and calls Changed. Readers hold the latch, or whatever else keeps out
// the page's writers.
type Page[T any] struct {
	Latch sync.RWMutex

	frames *frames[T]
	frame  atomic.Pointer[Frame[T]] // nil if the number is unused
	number int
}

// Number is the page's place in its Map.
func (p *Page[T]) Number() int { return p.number }

// Summary is what Add or Changed was last given.
func (p *Page[T]) Summary() Summary {
	if f := p.frame.Load(); f != nil {
		return f.summary
	}
	return Summary{}
}

// Get returns the whole value of a page that nobody reads in part.
func (p *Page[T]) Get(usage *Usage) (*T, error) {
	value := p.Cached(false)
	if value == nil {
		return p.Load(Need{}, usage)
	}
	if usage != nil {
		usage.Hits++
	}
	return value, nil
}

// Cached returns as much of the value as is in memory, or nil.
func (p *Page[T]) Cached(passing bool) *T {
	if f := p.frame.Load(); f != nil {
		return f.cached(passing)
	}
	return nil
}

// Load reads what is needed from disk. It may evict and write other blocks.
func (p *Page[T]) Load(need Need, usage *Usage) (*T, error) {
	f := p.frame.Load()
	if f == nil {
		return nil, p.frames.explain(p.number, ErrReleased)
	}
	if usage != nil && usage.Borrowed != nil && f.value.Load() == nil {
		usage.Borrowed.pages = append(usage.Borrowed.pages, p)
	}
	value, err := f.load(need, usage)
	return value, p.frames.explain(p.number, err)
}

// evict gives up the block's memory, if that can be done now.
func (p *Page[T]) evict(usage *Usage) {
	if f := p.frame.Load(); f != nil && f.cache != nil {
		_, _ = f.evict(usage) // The next writer meets the same failure, and reports it.
	}
}

// Change takes the page's whole, current value, and returns the one to change. It cannot fail, so
// neither can a change halfway.
func (p *Page[T]) Change(value *T, usage *Usage) *T {
	switch f := p.frame.Load(); {
	case f.latch != &p.Latch || f.generation != p.frames.generation.Load():
		value = p.frames.codec.Clone(value)
		if p.frames.home.Cache != nil {
			f.retire()
		}
		p.install(value, f.summary).account(value, true)
	case f.dirty.Load():
		return value
	default:
		f.soil(value)
	}
	if usage != nil {
		usage.Dirtied++
	}
	return value
}

// Changed ends a change, before the latch is released.
func (p *Page[T]) Changed(value *T, summary Summary) {
	f := p.frame.Load()
	f.summary = summary
	f.account(value, true)
}

func (p *Page[T]) install(value *T, summary Summary) *Frame[T] {
	m := p.frames
	f := NewFrame(m.home.Cache, m.codec, value)
	f.latch, f.generation, f.summary = &p.Latch, m.generation.Load(), summary
	p.frame.Store(f)
	m.set(p.number, f)
	return f
}
