package cache

import (
	"math"
	"slices"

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

// anyChunk is a chunk of frames of any type.
type anyChunk interface{ release() }

// Written numbers, from 1, the chunks that are in a manifest so far, so that copies of a Map take
// little room.
type Written map[anyChunk]int

// Append appends a flushed Map: its length and its chunks. A chunk is the number under which it was
// written before, or else a zero and for each of its places a zero, or one more than the number
// of its file and the frame.
func (m *frames[T]) Append(dst []byte, written Written) []byte {
	dst = wire.Append(dst, m.Len())
	for _, c := range m.array.chunks {
		if dst = wire.Append(dst, written[c]); written[c] > 0 {
			continue
		}
		written[c] = len(written) + 1
		for _, f := range c.frames {
			if f == nil {
				dst = append(dst, 0)
			} else {
				dst = f.Append(wire.Append(dst, uint64(f.cache.number)+1))
			}
		}
	}
	return dst
}

// Manifest reads the frames that a checkpoint stored, and claims their extents. Those that were
// shared are shared again.
type Manifest struct {
	*wire.Reader
	caches []*Cache
	frames map[address]content
	chunks []anyChunk
}

type address struct {
	cache  *Cache
	extent extent.Extent
}

// NewManifest returns a Manifest of frames in the cache's file.
func NewManifest(r *wire.Reader, c *Cache) *Manifest {
	return &Manifest{Reader: r, caches: []*Cache{c}, frames: map[address]content{}}
}

// ReadFrame reads what Frame.Append wrote, and returns a reference; or nil, if the reader has failed.
func ReadFrame[T any](r *Manifest, codec Codec[T]) *Frame[T] { return readFrame(r, codec, 0) }

func readFrame[T any](r *Manifest, codec Codec[T], file uint64) *Frame[T] {
	i := slices.IndexFunc(r.caches, func(c *Cache) bool { return uint64(c.number) == file })
	if !r.Check(i >= 0) {
		return nil
	}
	c := r.caches[i]
	e := extent.Read(r.Reader)
	summary := Summary{int32(r.Int(math.MaxInt32)), int32(r.Int(math.MaxInt32)), r.Int64(), uint16(r.Int(math.MaxUint16)), int32(r.Int(math.MaxInt32))}
	if f, ok := r.frames[address{c, e}].(*Frame[T]); ok {
		f.Retain()
		return f
	}
	if r.Err() != nil || !r.Check(c.file.Claim(e)) {
		return nil
	}
	f := NewFrame(c, codec, nil)
	f.extent, f.summary, r.frames[address{c, e}] = e, summary, f
	return f
}

// readChunk returns a reference to a chunk of so many places; or nil, if the reader has failed.
func readChunk[T any](r *Manifest, codec Codec[T], places int) *chunk[T] {
	if number := r.Int(len(r.chunks)); number > 0 {
		c, ok := r.chunks[number-1].(*chunk[T])
		if !r.Check(ok && len(c.frames) == places) {
			return nil
		}
		c.references.Add(1)
		return c
	}
	c := newChunk(make([]*Frame[T], places))
	for i := range c.frames {
		if file := r.Uint(); file > 0 {
			c.frames[i] = readFrame(r, codec, file-1)
		}
	}
	if r.chunks = append(r.chunks, c); r.Err() != nil {
		return nil
	}
	return c
}

// Restore fills a new Map from what Append wrote. Visit, unless nil, is told of each block.
func (m *frames[T]) Restore(r *Manifest, visit func(number int, summary Summary)) {
	for length := r.Int(math.MaxInt32); m.Len() < length; {
		c := readChunk(r, m.codec, min(chunkSize, length-m.Len()))
		if c == nil {
			return
		}
		m.array.chunks = append(m.array.chunks, c)
		for _, f := range c.frames {
			if number := int(m.length.Add(1)) - 1; f == nil {
				m.noteUnused(number)
			} else if visit != nil {
				visit(number, f.summary)
			}
		}
	}
}
