package extent

import (
	"sync"
	"sync/atomic"
)

// Value is what a Page holds, by pointer.
type Value[T any] interface {
	*T
	// Clone returns a copy that can be changed without changing the original.
	Clone() *T
	// Encode appends the bytes that a Source decodes.
	Encode(dst []byte) []byte
}

// Source is where a relation's pages load from.
type Source[T any] struct {
	File   *File
	Decode func(data []byte) (*T, error)
}

// Page is a block in memory, on disk, or both. Every use of the block passes through Get or
// Change.
type Page[T any, V Value[T]] struct {
	Latch sync.RWMutex

	value   atomic.Pointer[T]
	loading sync.Mutex
	frozen  atomic.Pointer[T] // the value that a checkpoint is writing
	changes uint64

	// Once the page is in use, only checkpoints change these.
	extent Extent
	saved  uint64 // changes, as of the extent
}

// Set gives the page a value that is not on disk.
func (p *Page[T, V]) Set(value *T) {
	p.value.Store(value)
	p.changes++
}

// Restore makes a new page stand for an extent.
func (p *Page[T, V]) Restore(e Extent) { p.extent = e }

// Get returns the value, to be read. Pages load independently of each other.
func (p *Page[T, V]) Get(source *Source[T]) (*T, error) {
	if value := p.value.Load(); value != nil {
		return value, nil
	}
	return p.load(source)
}

func (p *Page[T, V]) load(source *Source[T]) (*T, error) {
	p.loading.Lock()
	defer p.loading.Unlock()
	if value := p.value.Load(); value != nil {
		return value, nil
	}
	data, err := source.File.Load(p.extent)
	if err != nil {
		return nil, err
	}
	value, err := source.Decode(data)
	if err != nil {
		return nil, err
	}
	p.value.Store(value)
	return value, nil
}

// Change returns the value, to be changed. Get must have succeeded under the same hold of the
// latch, so that a change never fails halfway; what it returned is then out of date.
func (p *Page[T, V]) Change() *T {
	p.changes++
	value := p.value.Load()
	if value == p.frozen.Load() {
		value = V(value).Clone()
		p.value.Store(value)
	}
	return value
}

// Image is a page at a checkpoint's instant.
type Image struct {
	// Extent is where the image is, once Write has returned.
	Extent Extent

	page    frozenPage // nil if the extent was current
	changes uint64
}

type frozenPage interface {
	encodeFrozen(dst []byte) []byte
	thaw()
	setSaved(e Extent, changes uint64)
}

// Freeze returns the page as it is now. The caller keeps out writers meanwhile, and later calls
// Finish on the image, before it freezes the page again.
func (p *Page[T, V]) Freeze() Image {
	if p.changes == p.saved {
		return Image{Extent: p.extent}
	}
	p.frozen.Store(p.value.Load())
	return Image{page: p, changes: p.changes}
}

func (p *Page[T, V]) encodeFrozen(dst []byte) []byte    { return V(p.frozen.Load()).Encode(dst) }
func (p *Page[T, V]) thaw()                             { p.frozen.Store(nil) }
func (p *Page[T, V]) setSaved(e Extent, changes uint64) { p.extent, p.saved = e, changes }

// Write stores the image, unless it is on disk already.
func (i *Image) Write(w *Writer) (err error) {
	if i.page != nil {
		w.encoded = i.page.encodeFrozen(w.encoded[:0])
		i.page.thaw()
		i.Extent, err = w.Write(w.encoded)
	}
	return err
}

// Finish ends the freeze. Durable says that the manifest now names the image's extent.
func (i *Image) Finish(durable bool) {
	if i.page == nil {
		return
	}
	if i.page.thaw(); durable {
		i.page.setSaved(i.Extent, i.changes)
	}
}
