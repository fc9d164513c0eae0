package hash

import (
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
)

// All of this happens under the write lock.

// bucketEntries is the most that the average bucket has. The last one to be split in a round has
// twice as many, which still fit into a page.
const bucketEntries = pageEntries * 7 / 16

func (t *Table) crowded() bool { return t.count.Load() > int64(len(t.buckets))*bucketEntries }

func (t *Table) sparse() bool { return t.count.Load() < int64(len(t.buckets)-1)*bucketEntries/4 }

func (t *Table) add(least position, entries []entry) link {
	if t.usage != nil {
		t.usage.Dirtied++
	}
	return link{least, t.pages.Add(&page{entries}, cache.Summary{}).Number()}
}

// replace gives a page other entries. The latch keeps out eviction.
func (t *Table) replace(l link, current *page, entries []entry) {
	p := t.pages.At(l.page)
	p.Latch.Lock()
	defer p.Latch.Unlock()
	current = p.Change(current, t.usage)
	current.entries = entries
	p.Changed(current, cache.Summary{})
}

// cut moves a page's entries from one on to a new page after it.
func (t *Table) cut(s *span, current *page, at int, least position) {
	chain, right := t.buckets[s.bucket], slices.Clone(current.entries[at:])
	t.replace(chain[s.index], current, slices.Clone(current.entries[:at]))
	t.buckets[s.bucket] = slices.Insert(chain, s.index+1, t.add(least, right))
}

// join makes one page of a bucket's page i and the one before, if there are both and they have at
// most so many entries.
func (t *Table) join(bucket, i, most int) error {
	chain := t.buckets[bucket]
	if i < 1 || i >= len(chain) {
		return nil
	}
	left, err := t.pages.At(chain[i-1].page).Get(t.usage)
	if err != nil {
		return err
	}
	right, err := t.pages.At(chain[i].page).Get(t.usage)
	if err == nil && len(left.entries)+len(right.entries) <= most {
		t.replace(chain[i-1], left, slices.Concat(left.entries, right.entries))
		t.unlink(bucket, i)
	}
	return err
}

func (t *Table) unlink(bucket, i int) {
	t.pages.Discard(t.buckets[bucket][i].page)
	t.buckets[bucket] = slices.Delete(t.buckets[bucket], i, i+1)
}

func (t *Table) grow() (err error) {
	for err == nil && t.crowded() {
		err = t.splitBucket()
	}
	return err
}

// splitBucket adds a bucket, which takes the upper half of its parent's codes.
func (t *Table) splitBucket() error {
	added := len(t.buckets)
	middle := position{code: firstCode(added)}
	s := t.buckets.locate(middle)
	if p := t.pageAt(&s); p != nil {
		current, err := p.Get(t.usage)
		if err != nil {
			return err
		}
		at := current.search(middle, &s)
		if at > 0 && at < len(current.entries) {
			t.cut(&s, current, at, middle)
		}
		s.index += min(at, 1)
	}
	chain := t.buckets[s.bucket]
	t.buckets[s.bucket] = slices.Clone(chain[:s.index])
	t.buckets = append(t.buckets, slices.Clone(chain[s.index:]))
	if err := t.join(s.bucket, s.index-1, pageEntries); err != nil {
		return err
	}
	return t.join(added, 1, pageEntries)
}

// mergeBucket gives the last bucket's pages back to its parent.
func (t *Table) mergeBucket() error {
	last := len(t.buckets) - 1
	chain, into := t.buckets[last], parent(last)
	if len(chain) > 0 {
		chain[0].least = position{code: firstCode(last)}
	}
	seam := len(t.buckets[into])
	t.buckets[into] = append(t.buckets[into], chain...)
	t.buckets = slices.Delete(t.buckets, last, last+1)
	return t.join(into, seam, pageEntries)
}

// tidy gives back the room of a page that has shrunk to so many entries.
func (t *Table) tidy(s *span, left int) (err error) {
	const roomy = pageEntries * 3 / 4
	switch {
	case left == 0:
		t.unlink(s.bucket, s.index)
	case left < pageEntries/3:
		if err = t.join(s.bucket, s.index+1, roomy); err == nil {
			err = t.join(s.bucket, s.index, roomy)
		}
	}
	for err == nil && t.sparse() {
		err = t.mergeBucket()
	}
	return err
}
