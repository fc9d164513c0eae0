package cache

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// ErrReleased is the error of reading a block that nothing names any more.
var ErrReleased = errors.New("the block has been dropped")

// Codec says what the blocks of one kind are.
type Codec[T any] interface {
	// Clone returns a copy that can be changed without changing the original.
	Clone(value *T) *T
	// Footprint is the memory that a value takes, which is above zero.
	Footprint(value *T) int
	// Encode writes a whole value.
	Encode(value *T, w *extent.Writer)
	// Decode returns a value with what is needed and all of have, which may be nil and which it
	// must not change.
	Decode(r *extent.Reader, have *T, need Need) (*T, error)
}

// Need is what a reader wants of a block. The zero Need is the whole, to be kept.
type Need struct {
	// Partial says that only the Columns are wanted.
	Partial bool
	Columns []int
	// Passing says that this read is no sign of another.
	Passing bool
}

// Summary is what a block's user wants to know without loading it. It is stored with the block's
// address.
type Summary struct {
	Live, Dead int32
	Bytes      int64
	Width      uint16
	Spare      int32
}

// Size is the bytes in use and those kept spare.
func (s Summary) Size() int64 { return s.Bytes + int64(s.Spare) }

// entry is the part of a Frame that does not depend on its type.
type entry struct {
	cache   *Cache // nil keeps it in memory
	content content
	latch   *sync.RWMutex // of the page that may change it, if any

	references atomic.Int32
	uses       atomic.Int32
	size       atomic.Int64
	dirty      atomic.Bool // there is no extent yet
	replaced   atomic.Bool // so it is unlikely to be read again

	mu     sync.Mutex
	extent extent.Extent

	// Under the cache's mutex.
	queue          *queue
	previous, next *entry
	missedUntil    int64
}

type content interface {
	encode(w *extent.Writer)
	forget()
}

// Frame is one version of a block.
type Frame[T any] struct {
	value atomic.Pointer[T]
	entry
	codec      Codec[T]
	summary    Summary
	generation uint64 // of its page's Map, when it was made
}

// NewFrame returns a frame with one reference. It stays in memory until Admit, and must not change
// after that. The cache may be nil.
func NewFrame[T any](c *Cache, codec Codec[T], value *T) *Frame[T] {
	f := &Frame[T]{codec: codec}
	f.cache, f.content = c, f
	f.references.Store(1)
	f.dirty.Store(value != nil)
	f.value.Store(value)
	return f
}

func (f *Frame[T]) encode(w *extent.Writer) { f.codec.Encode(f.value.Load(), w) }
func (f *Frame[T]) forget()                 { f.value.Store(nil) }

// Admit lets the cache evict a new frame.
func (f *Frame[T]) Admit() { f.account(f.value.Load(), false) }

func (f *Frame[T]) account(value *T, proven bool) {
	if f.cache == nil {
		return
	}
	if size := int64(f.codec.Footprint(value)); size != f.size.Load() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.cache.resize(&f.entry, size, proven)
	}
}

// Get returns the whole value of a frame that nobody reads in part.
func (f *Frame[T]) Get(usage *Usage) (*T, error) {
	if value := f.cached(false); value != nil {
		if usage != nil {
			usage.Hits++
		}
		return value, nil
	}
	return f.load(Need{}, usage)
}

func (f *Frame[T]) cached(passing bool) *T {
	value := f.value.Load()
	if value != nil && !passing && f.uses.Load() < maxUses {
		f.uses.Add(1)
	}
	return value
}

func (f *Frame[T]) load(need Need, usage *Usage) (*T, error) {
	var waits *waitevent.Slot
	if usage != nil {
		waits = waitevent.Of(usage.Waiter).Begin(waitevent.DataFileRead)
	}
	value, err := f.decode(need)
	waits.End()
	if err != nil {
		return nil, err
	}
	if usage != nil {
		usage.Reads++
	}
	if f.cache != nil {
		_ = f.cache.MakeRoom(usage) // The next writer meets the same failure, and reports it.
	}
	return value, nil
}

func (f *Frame[T]) decode(need Need) (value *T, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch value = f.value.Load(); {
	case f.references.Load() == 0:
		return nil, ErrReleased
	case f.dirty.Load():
		return value, nil
	}
	err = f.cache.file.Read(f.extent, func(r *extent.Reader) (err error) {
		value, err = f.codec.Decode(r, value, need)
		return err
	})
	if err == nil {
		f.value.Store(value)
		f.cache.resize(&f.entry, int64(f.codec.Footprint(value)), !need.Passing && f.cache.missed(&f.entry))
	}
	return value, err
}

// reread decodes the extent, if there is one, past the cache.
func (f *Frame[T]) reread(check func(*T, Summary) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dirty.Load() || f.references.Load() == 0 {
		return nil
	}
	return f.cache.file.Read(f.extent, func(r *extent.Reader) error {
		value, err := f.codec.Decode(r, nil, Need{})
		if err != nil || check == nil {
			return err
		}
		return check(value, f.summary)
	})
}

// soil makes value the frame's only copy, before its page changes it.
func (f *Frame[T]) soil(value *T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cache.file.Free(f.extent)
	f.extent = extent.Extent{}
	f.dirty.Store(true)
	f.value.Store(value)
}

// Retain adds a reference.
func (e *entry) Retain() { e.references.Add(1) }

// Release drops a reference; the last frees the frame's memory and extent.
func (e *entry) Release() {
	if e.references.Add(-1) > 0 {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.drop(); e.cache != nil {
		e.cache.file.Free(e.extent)
	}
}

// drop forgets the value. The mutex is held.
func (e *entry) drop() {
	if e.content.forget(); e.size.Load() > 0 {
		e.uses.Store(0)
		e.cache.resize(e, 0, false)
	}
}

// Flush gives a frame that no longer changes an extent.
func (e *entry) Flush() error {
	if !e.dirty.Load() {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	err := e.write(nil)
	if err == nil && e.replaced.Load() {
		e.drop()
	}
	return err
}

func (e *entry) write(usage *Usage) (err error) {
	if !e.dirty.Load() {
		return nil
	}
	if e.extent, err = e.cache.file.Write(e.content.encode); err != nil {
		return err
	}
	if e.dirty.Store(false); usage != nil {
		usage.Written++
	}
	return nil
}

// retire gives up the memory of a frame that probably only a checkpoint still names.
func (e *entry) retire() {
	if e.replaced.Store(true); !e.dirty.Load() && e.mu.TryLock() {
		defer e.mu.Unlock()
		e.drop()
	}
}

// evict writes the frame if need be and forgets its value, unless it is busy or nil.
func (e *entry) evict(usage *Usage) (evicted bool, err error) {
	if e == nil || !e.mu.TryLock() {
		return false, nil
	}
	defer e.mu.Unlock()
	if e.latch != nil {
		if !e.latch.TryRLock() {
			return false, nil
		}
		defer e.latch.RUnlock()
	}
	if e.size.Load() == 0 { // it has gone since it was chosen
		return true, nil
	}
	if err := e.write(usage); err != nil {
		return false, err
	}
	e.cache.noteEviction(e)
	e.drop()
	return true, nil
}
