package hash

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Share returns a copy that shares the table's pages until either changes them. The caller keeps out
// writers meanwhile.
func (t *Table) Share(home cache.Home) *Table {
	share := New(home)
	share.pages.ShareFrom(t.pages)
	share.buckets = t.buckets
	share.count.Store(t.count.Load())
	share.shared.Store(true)
	t.shared.Store(true)
	return share
}

// Blocks returns the pages.
func (t *Table) Blocks() cache.Blocks { return t.pages }

// Verify reports the pages of a share that are damaged on disk.
func (t *Table) Verify(report func(error)) { t.pages.Verify(nil, report) }

// Append appends a flushed share: its pages, its number of entries, and for each bucket a list of
// links. A link is the page's number, and but for the first its least code and row id.
func (t *Table) Append(dst []byte, written cache.Written) []byte {
	dst = wire.Append(wire.Append(t.pages.Append(dst, written), t.count.Load()), len(t.buckets))
	for _, chain := range t.buckets {
		dst = wire.Append(dst, len(chain))
		for i, l := range chain {
			if dst = wire.Append(dst, l.page); i > 0 {
				dst = wire.Append(wire.Append(dst, l.least.code), l.least.row)
			}
		}
	}
	return dst
}

// Restore reads what Append wrote. The pages load when they are needed.
func Restore(home cache.Home, r *cache.Manifest) *Table {
	t := New(home)
	t.pages.Restore(r, nil)
	t.count.Store(int64(r.Int(t.pages.Count() * pageEntries)))
	t.buckets = make(directory, r.Count())
	r.Check(len(t.buckets) > 0)
	for bucket := range t.buckets {
		chain := make([]link, r.Count())
		for i := range chain {
			if chain[i].page = r.Int(t.pages.Len() - 1); i > 0 {
				chain[i].least = position{uint64(r.Int(math.MaxUint32)), int64(r.Int(entries.MaxRow))}
			}
		}
		t.buckets[bucket] = chain
	}
	return t
}

type codec struct{}

func (codec) Clone(g *page) *page { return &page{slices.Clone(g.entries)} }

func (codec) Footprint(g *page) int { return pageOverhead + cap(g.entries)*entrySize }

func (codec) Encode(g *page, w *extent.Writer) { w.Part(g.encode) }

func (codec) Decode(r *extent.Reader, have *page, _ cache.Need) (*page, error) {
	if have != nil {
		return have, nil
	}
	data, err := r.Part(0)
	if err != nil {
		return nil, err
	}
	return decodePage(data)
}

func (g *page) encode(dst []byte) []byte {
	dst = wire.Append(dst, len(g.entries))
	var last position
	for i := range g.entries {
		p := g.entries[i].position()
		dst, last = wire.AppendSigned(wire.Append(dst, p.code-last.code), p.row-last.row), p
	}
	return dst
}

func decodePage(data []byte) (*page, error) {
	r := wire.NewReader(data)
	g := &page{make([]entry, r.Int(pageEntries))}
	var last position
	for i := range g.entries {
		p := position{last.code + uint64(r.Int(int(math.MaxUint32-last.code))), last.row + r.Signed()}
		r.Check(p.row >= 0 && p.row <= entries.MaxRow && (i == 0 || last.before(p)))
		g.entries[i], last = newEntry(p), p
	}
	return g, r.Close()
}
