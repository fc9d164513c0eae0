package cache

// Usage counts blocks, as EXPLAIN (BUFFERS) shows them. One goroutine owns it.
type Usage struct {
	Hits, Reads      int64
	Dirtied, Written int64
}
