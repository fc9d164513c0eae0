package cache

import (
	"math"

	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Append appends a flushed frame's address and summary.
func (f *Frame[T]) Append(dst []byte) []byte {
	s := f.summary
	dst = wire.Append(wire.Append(f.extent.Append(dst), s.Live), s.Dead)
	return wire.Append(wire.Append(wire.Append(dst, s.Bytes), s.Width), s.Spare)
}

// Flush gives every frame an extent. The Map must be a share that nobody changes.
func (m *frames[T]) Flush() error {
	for _, f := range m.array.all() {
		if f == nil {
			continue
		}
		if err := f.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Append appends a flushed Map: its length, and for each number a zero, or a one and its frame.
func (m *frames[T]) Append(dst []byte) []byte {
	dst = wire.Append(dst, m.Len())
	for _, f := range m.array.all() {
		if f == nil {
			dst = append(dst, 0)
		} else {
			dst = f.Append(append(dst, 1))
		}
	}
	return dst
}

// Manifest reads the frames that a checkpoint stored, and claims their extents. Those that were
// shared are shared again.
type Manifest struct {
	*wire.Reader
	cache  *Cache
	frames map[extent.Extent]content
}

// NewManifest returns a Manifest of frames in the cache's file.
func NewManifest(r *wire.Reader, c *Cache) *Manifest {
	return &Manifest{r, c, map[extent.Extent]content{}}
}

// ReadFrame reads what Frame.Append wrote, and returns a reference; or nil, if the reader has failed.
func ReadFrame[T any](r *Manifest, codec Codec[T]) *Frame[T] {
	e := extent.Read(r.Reader)
	summary := Summary{int32(r.Int(math.MaxInt32)), int32(r.Int(math.MaxInt32)), r.Int64(), uint16(r.Int(math.MaxUint16)), int32(r.Int(math.MaxInt32))}
	if f, ok := r.frames[e].(*Frame[T]); ok {
		f.Retain()
		return f
	}
	if r.Err() != nil || !r.Check(r.cache.file.Claim(e)) {
		return nil
	}
	f := NewFrame(r.cache, codec, nil)
	f.extent, f.summary, r.frames[e] = e, summary, f
	return f
}

// Restore fills a new Map from what Append wrote. Visit, unless nil, is told of each block.
func (m *frames[T]) Restore(r *Manifest, visit func(number int, summary Summary)) {
	for number := range r.Count() {
		var f *Frame[T]
		if r.Int(1) == 1 {
			f = ReadFrame(r, m.codec)
		}
		m.set(number, f)
		if m.length.Add(1); f == nil {
			m.noteUnused(number)
		} else if visit != nil {
			visit(number, f.summary)
		}
	}
}
