package cache

import (
	"iter"
	"slices"
	"sync/atomic"
)

const chunkSize = 256

// array is a persistent array of frames, with nil where a number is unused. An array or a chunk
// changes in place only while it has one reference.
type array[T any] struct {
	references atomic.Int32
	chunks     []*chunk[T]
}

type chunk[T any] struct {
	references atomic.Int32
	frames     []*Frame[T]
}

func newArray[T any](chunks []*chunk[T]) *array[T] {
	a := &array[T]{chunks: slices.Clone(chunks)}
	a.references.Store(1)
	for _, c := range chunks {
		c.references.Add(1)
	}
	return a
}

func newChunk[T any](frames []*Frame[T]) *chunk[T] {
	c := &chunk[T]{frames: slices.Clone(frames)}
	c.references.Store(1)
	for _, f := range frames {
		if f != nil {
			f.Retain()
		}
	}
	return c
}

func (a *array[T]) release() {
	if a.references.Add(-1) == 0 {
		for _, c := range a.chunks {
			c.release()
		}
	}
}

func (c *chunk[T]) release() {
	if c.references.Add(-1) > 0 {
		return
	}
	for _, f := range c.frames {
		if f != nil {
			f.Release()
		}
	}
}

// at returns nil past the end too.
func (a *array[T]) at(number int) *Frame[T] {
	if number/chunkSize >= len(a.chunks) {
		return nil
	}
	if frames := a.chunks[number/chunkSize].frames; number%chunkSize < len(frames) {
		return frames[number%chunkSize]
	}
	return nil
}

// with trades the caller's references to the array and to f for one to an array that has f at a
// number, which is at most its length.
func (a *array[T]) with(number int, f *Frame[T]) *array[T] {
	if shared := a; shared.references.Load() > 1 {
		a = newArray(shared.chunks)
		shared.release()
	}
	if number/chunkSize == len(a.chunks) {
		a.chunks = append(a.chunks, newChunk[T](nil))
	}
	c := a.chunks[number/chunkSize]
	if shared := c; shared.references.Load() > 1 {
		c = newChunk(shared.frames)
		a.chunks[number/chunkSize] = c
		shared.release()
	}
	if number%chunkSize == len(c.frames) {
		c.frames = append(c.frames, nil)
	}
	old := c.frames[number%chunkSize]
	if c.frames[number%chunkSize] = f; old != nil {
		old.Release()
	}
	return a
}

func (a *array[T]) all() iter.Seq2[int, *Frame[T]] {
	return func(yield func(int, *Frame[T]) bool) {
		for i, c := range a.chunks {
			for j, f := range c.frames {
				if !yield(i*chunkSize+j, f) {
					return
				}
			}
		}
	}
}
