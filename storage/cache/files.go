package cache

import (
	"sync"

	"github.com/pgcalf/pgcalf/storage/extent"
)

// Beside returns a Cache for another file, under the same limit. Its number, which is not zero, stands
// for the file in a manifest.
func (c *Cache) Beside(file *extent.File, number uint32) *Cache {
	return &Cache{pool: c.pool, file: file, number: number}
}

// Include lets the manifest name the frames of a Cache that Beside made.
func (r *Manifest) Include(c *Cache) { r.caches = append(r.caches, c) }

// Extents are extents by the number of their file.
type Extents map[uint32]extent.Set

// ListExtent adds that of a flushed frame.
func (e *entry) ListExtent(to Extents) { to[e.cache.number] = append(to[e.cache.number], e.extent) }

// ListExtents adds those of a flushed Map.
func (m *frames[T]) ListExtents(to Extents) {
	for _, f := range m.array.all() {
		if f != nil {
			f.ListExtent(to)
		}
	}
}

// Movable is a Map whose blocks can go to another file. The caller keeps out its writers, and
// shares it only between these calls. It may be read meanwhile, as on a standby.
type Movable interface {
	Blocks
	Len() int
	// SetCache says where new frames go. The others stay until Move.
	SetCache(c *Cache)
	// Move gives a block a frame of the Map's Cache, unless it has one. With write set that is
	// written at once, and a failure leaves the block as it was.
	Move(number int, write bool) error
}

// GuardWith names the lock that a new Map's readers hold, if some take no latch.
func (m *frames[T]) GuardWith(guard *sync.RWMutex) { m.guard = guard }

func (m *frames[T]) SetCache(c *Cache) {
	if m.guard != nil {
		m.guard.Lock()
		defer m.guard.Unlock()
	}
	m.home.Cache = c
}

// Move needs a P that is or embeds its Page.
func (m *Map[T, P]) Move(number int, write bool) error {
	if m.guard != nil {
		m.guard.Lock()
		defer m.guard.Unlock()
	}
	return any(m.At(number)).(interface{ move(write bool) error }).move(write)
}

func (p *Page[T]) move(write bool) error {
	p.Latch.Lock()
	defer p.Latch.Unlock()
	m, old := p.frames, p.frame.Load()
	if old == nil || m.home.Cache == nil || old.cache == m.home.Cache {
		return nil
	}
	value, err := old.load(Need{Passing: true}, nil)
	if err != nil {
		return m.explain(p.number, err)
	}
	// Others may share the value. A frame with no latch is copied before it changes.
	f := NewFrame(m.home.Cache, m.codec, value)
	if f.summary = old.summary; !write {
		f.Admit()
	} else if err := f.Flush(); err != nil {
		return err
	} else {
		f.forget()
	}
	p.frame.Store(f)
	m.set(p.number, f)
	return nil
}
