package hash

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

func insert(t *testing.T, table *Table, code uint32, row int64, usage *cache.Usage) {
	if err := table.Insert(binary.BigEndian.AppendUint32(nil, code), row, usage); err != nil {
		t.Fatal(err)
	}
}

func TestGrowsABucketAtATimeAndALookUpReadsOnePage(t *testing.T) {
	const count = 60000
	table, random := New(cache.Home{}), rand.New(rand.NewPCG(1, 1))
	codes := make([]uint32, count)
	for row := range codes {
		var usage cache.Usage
		buckets := len(table.buckets)
		codes[row] = random.Uint32()
		if insert(t, table, codes[row], int64(row), &usage); len(table.buckets) > buckets+1 || usage.Hits > 6 {
			t.Fatalf("an insertion added %d buckets and read %d pages", len(table.buckets)-buckets, usage.Hits)
		}
	}
	var usage cache.Usage
	var found entries.Batch
	for row, code := range codes {
		key := binary.BigEndian.AppendUint32(nil, code)
		cursor := table.Seek(key, append(key, 0))
		found.Reset(10, false)
		if err := cursor.Fill(&found, &usage); err != nil || !slices.Contains(found.Rows, int64(row)) {
			t.Fatalf("row %d: found %v, error %v", row, found.Rows, err)
		}
	}
	if usage.Hits > count+count/100 || table.Bytes() > count*(entrySize+1) {
		t.Errorf("read %d pages of %d bytes", usage.Hits, table.Bytes())
	}
}

func TestDuplicatesCostAPageEach(t *testing.T) {
	const count = 60000
	for name, row := range map[string]func(i int64) int64{
		"ascending":  func(i int64) int64 { return i },
		"descending": func(i int64) int64 { return count - i },
		"scattered":  func(i int64) int64 { return i * 7919 % count },
	} {
		table, usage := New(cache.Home{}), cache.Usage{}
		for i := range int64(count) {
			insert(t, table, 12345, row(i), &usage)
		}
		if usage.Hits > count+count/100 || table.pages.Count() > 2*count/pageEntries+2 {
			t.Errorf("%s: read %d pages, and made %d", name, usage.Hits, table.pages.Count())
		}
	}
}

func TestCheckFindsAnEntryInTheWrongBucket(t *testing.T) {
	table := New(cache.Home{})
	for i := range uint32(3 * bucketEntries) {
		insert(t, table, i*2654435761, 0, nil)
	}
	table.buckets[0], table.buckets[1] = table.buckets[1], table.buckets[0]
	if err := table.Check(t.Context()); !errors.Is(err, entries.ErrDisorder) {
		t.Errorf("got %v", err)
	}
}

func FuzzPage(f *testing.F) {
	f.Add((&page{[]entry{newEntry(position{5, 70000}), newEntry(position{1<<codeBits - 1, 3})}}).encode(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := decodePage(data)
		if err != nil {
			return
		}
		if again, err := decodePage(g.encode(nil)); err != nil || !slices.Equal(again.entries, g.entries) {
			t.Errorf("the page changed: %v", err)
		}
	})
}
