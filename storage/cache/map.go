package cache

import (
	"sync"
	"sync/atomic"
)

// Home is where a Map's blocks belong.
type Home struct {
	// Cache takes the frames that the Map makes; nil keeps them in memory.
	Cache *Cache
	// Explain, unless nil, words the failure to read a block.
	Explain func(number int, cause error) error
}

// Blocks is what a checkpoint needs of any Map.
type Blocks interface {
	// Flush gives every frame an extent. The Map must be a share that nobody changes.
	Flush() error
	// ListExtents adds those of the flushed frames.
	ListExtents(to Extents)
	// Release drops the frames, after which reads fail.
	Release()
}

// Map is the blocks of a relation, by number. For each, its user keeps a P, which the Map makes on
// first use. Its methods may be called concurrently, but only one goroutine at a time may Add or
// Discard.
type Map[T, P any] struct {
	frames[T]
	open   func(*Page[T]) *P
	opened atomic.Pointer[[]atomic.Pointer[P]] // may be shorter or longer than the Map
}

// frames is the part of a Map that its pages know.
type frames[T any] struct {
	home       Home
	codec      Codec[T]
	generation atomic.Uint64 // counts the shares
	length     atomic.Int64
	discarded  atomic.Pointer[unused]
	guard      *sync.RWMutex // see GuardWith

	mu    sync.Mutex
	array *array[T]
}

// unused is a persistent stack of numbers.
type unused struct {
	number, depth int
	next          *unused
}

// Bare is the open function of a Map whose user keeps nothing beside its pages.
func Bare[T any](p *Page[T]) *Page[T] { return p }

// NewMap returns an empty Map. Open must not call it.
func NewMap[T, P any](home Home, codec Codec[T], open func(*Page[T]) *P) *Map[T, P] {
	m := &Map[T, P]{open: open}
	m.home, m.codec, m.array = home, codec, newArray[T](nil)
	return m
}

// ShareFrom makes a new Map a copy of another, in constant time. The caller keeps out the other's
// writers meanwhile.
func (m *Map[T, P]) ShareFrom(from *Map[T, P]) {
	from.mu.Lock()
	defer from.mu.Unlock()
	from.generation.Add(1)
	from.array.references.Add(1)
	m.array = from.array
	m.length.Store(from.length.Load())
	m.discarded.Store(from.discarded.Load())
}

// Release drops the frames, after which reads fail.
func (m *frames[T]) Release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.array.release()
	m.array = newArray[T](nil)
}

// Len is one more than the highest number that a block has had.
func (m *frames[T]) Len() int { return int(m.length.Load()) }

// Count is the number of blocks.
func (m *frames[T]) Count() int {
	if top := m.discarded.Load(); top != nil {
		return m.Len() - top.depth
	}
	return m.Len()
}

// At returns what open made of a page, or nil if the number is not below Len.
func (m *Map[T, P]) At(number int) *P {
	if opened := m.opened.Load(); opened != nil && uint(number) < uint(len(*opened)) {
		if p := (*opened)[number].Load(); p != nil {
			return p
		}
	}
	if uint(number) >= uint(m.Len()) {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	place := m.place(number)
	if place.Load() == nil {
		page := &Page[T]{frames: &m.frames, number: number}
		page.frame.Store(m.array.at(number))
		place.Store(m.open(page))
	}
	return place.Load()
}

// place is called under the mutex.
func (m *Map[T, P]) place(number int) *atomic.Pointer[P] {
	var old []atomic.Pointer[P]
	if opened := m.opened.Load(); opened != nil {
		old = *opened
	}
	if number < len(old) {
		return &old[number]
	}
	grown := make([]atomic.Pointer[P], max(2*len(old), number+1, m.Len()))
	for i := range old {
		grown[i].Store(old[i].Load())
	}
	m.opened.Store(&grown)
	return &grown[number]
}

// Add adds a block that will not change unless its page is asked to Change it. It takes the number
// that was last discarded, or else Len.
func (m *Map[T, P]) Add(value *T, summary Summary) *P {
	page := &Page[T]{frames: &m.frames, number: m.Len()}
	if top := m.discarded.Load(); top != nil {
		page.number = top.number
		m.discarded.Store(top.next)
	}
	page.install(value, summary).Admit()
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.open(page)
	m.place(page.number).Store(p)
	m.length.Store(int64(max(m.Len(), page.number+1)))
	return p
}

// Discard removes a block that nobody is using.
func (m *Map[T, P]) Discard(number int) {
	m.set(number, nil)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.place(number).Store(nil)
	m.noteUnused(number)
}

func (m *frames[T]) noteUnused(number int) {
	m.discarded.Store(&unused{number, m.Len() - m.Count() + 1, m.discarded.Load()})
}

func (m *frames[T]) set(number int, f *Frame[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.array = m.array.with(number, f)
}

func (m *frames[T]) explain(number int, cause error) error {
	if cause == nil || m.home.Explain == nil {
		return cause
	}
	return m.home.Explain(number, cause)
}

// Verify reads every extent, and reports those that are damaged or fail the check, which may be nil.
// The Map must be a share that nobody changes.
func (m *frames[T]) Verify(check func(*T, Summary) error, report func(error)) {
	for number, f := range m.array.all() {
		if f == nil {
			continue
		}
		if err := f.reread(check); err != nil {
			report(m.explain(number, err))
		}
	}
}
