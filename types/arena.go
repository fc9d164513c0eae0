package types

import "unsafe"

// Arena makes many strings with few allocations. It never reuses memory: the garbage collector
// frees a chunk once no string points into it. The zero Arena is ready to use.
type Arena struct {
	free  []byte // empty; its capacity is what is left of the newest chunk
	chunk int
}

const minArenaChunk, maxArenaChunk = 64, 32 << 10

// Buffer returns an empty slice with room for at least size bytes. Append a value to it, even a
// longer one, and pass the result to Keep.
func (a *Arena) Buffer(size int) []byte {
	if size > cap(a.free) {
		if size > maxArenaChunk/4 {
			return make([]byte, 0, size)
		}
		a.chunk = min(max(2*a.chunk, minArenaChunk), maxArenaChunk)
		a.free = make([]byte, 0, max(a.chunk, size))
	}
	return a.free
}

// Keep turns b, which grew from the last Buffer, into a string. The caller must not use b again.
func (a *Arena) Keep(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	if unsafe.SliceData(b) == unsafe.SliceData(a.free) {
		a.free = b[len(b):]
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Clone copies s into the arena.
func (a *Arena) Clone(s string) string { return a.Keep(append(a.Buffer(len(s)), s...)) }
