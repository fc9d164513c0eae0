package hash

import (
	"context"
	"fmt"

	"github.com/pgcalf/pgcalf/storage/entries"
)

// Check makes sure that every entry is in order and where a search looks for it. It lets writers
// in between pages.
func (t *Table) Check(ctx context.Context) (err error) {
	for next := (position{}); err == nil && next.code < 1<<codeBits; {
		if err = context.Cause(ctx); err == nil {
			next, err = t.checkPage(next)
		}
	}
	return err
}

func (t *Table) checkPage(at position) (next position, err error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	s := t.buckets.locate(at)
	p := t.pageAt(&s)
	if p == nil {
		return s.to, nil
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	g, err := p.Get(nil)
	if err != nil {
		return next, err
	}
	sound := len(g.entries) > 0
	for i := 0; i < len(g.entries) && sound; i++ {
		e := g.entries[i].position()
		sound, s.from = s.covers(e), position{e.code, e.row + 1}
	}
	if !sound {
		return next, fmt.Errorf("block %d %w", p.Number(), entries.ErrDisorder)
	}
	return s.to, nil
}
