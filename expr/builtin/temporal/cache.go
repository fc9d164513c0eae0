package temporal

import "strings"

// cache keeps what a call site has made of its text arguments: zones or templates.
type cache[T any] struct {
	prepare func(string) (T, error)
	entries map[string]T
	size    int
}

// A cache is emptied when it holds so many entries, or so many bytes of text.
const maxCached, maxCachedBytes = 64, 16 << 10

func newCache[T any](prepare func(string) (T, error)) *cache[T] {
	return &cache[T]{prepare: prepare, entries: map[string]T{}}
}

func (c *cache[T]) get(text string) (T, error) {
	if entry, ok := c.entries[text]; ok {
		return entry, nil
	}
	text = strings.Clone(text) // or it would keep a block alive
	entry, err := c.prepare(text)
	if err != nil {
		return entry, err
	}
	if len(c.entries) == maxCached || c.size > maxCachedBytes {
		c.entries, c.size = map[string]T{}, 0
	}
	c.entries[text], c.size = entry, c.size+len(text)
	return entry, nil
}
