package cache

// Usage counts blocks, as EXPLAIN (BUFFERS) shows them. One goroutine owns it. Wherever one is
// asked for, nil counts nothing.
type Usage struct {
	Hits, Reads      int64
	Dirtied, Written int64
}
