package vacuum

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/storage"
)

// spending is the blocks and the log that the goroutines of a vacuum have used.
type spending struct{ hits, misses, dirtied, records, logged atomic.Int64 }

func (s *spending) add(u storage.TxUsage) {
	s.hits.Add(u.Blocks.Hits)
	s.misses.Add(u.Blocks.Reads)
	s.dirtied.Add(u.Blocks.Dirtied)
	s.records.Add(u.LogRecords)
	s.logged.Add(u.LogBytes)
}

func (j *Job) report(format string, args ...any) {
	if j.Report != nil {
		j.Report(fmt.Sprintf(format, args...))
	}
}

// reportTotals has PostgreSQL's lines, but for those on freezing and on the use of the CPU.
func (r *run) reportTotals() {
	if r.Report == nil {
		return
	}
	before, after, removed := r.progress.Pages, Pages(r.table.Bytes()), r.doomed
	share := func(bytes int64) (pages int64, percent float64) {
		if pages = min(Pages(bytes), before); before == 0 {
			return 0, 100
		}
		return pages, 100 * float64(pages) / float64(before)
	}
	outcome, fate := "needed", "had %d dead item identifiers removed"
	if !r.frees {
		outcome, fate, removed = "bypassed", "have %d dead item identifiers", 0
	} else if r.progress.IndexPasses == 0 {
		outcome = "not needed"
	}
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line(`finished vacuuming "%s.%s": index scans: %d`, r.DatabaseName, r.name, r.progress.IndexPasses)
	pages, percent := share(r.scannedBytes)
	line("pages: %d removed, %d remain, %d scanned (%.2f%% of total)", max(before-after, 0), after, pages, percent)
	line("tuples: %d removed, %d remain, %d are dead but not yet removable", removed, r.table.LiveRows()+r.table.DeadRows(), r.Kept)
	pages, percent = share(r.doomedBytes)
	line("index scan %s: %d pages from table (%.2f%% of total) "+fate, outcome, pages, percent, r.doomed)
	for _, x := range r.indexes {
		if pages := Pages(x.stored.Bytes()); r.progress.IndexPasses > 0 {
			line(`index "%s": pages: %d in total, %d newly deleted, 0 currently deleted, 0 reusable`, x.name, pages, max(x.pagesBefore-pages, 0))
		}
	}
	line("buffer usage: %d hits, %d misses, %d dirtied", r.spent.hits.Load(), r.spent.misses.Load(), r.spent.dirtied.Load())
	line("WAL usage: %d records, 0 full page images, %d bytes", r.spent.records.Load(), r.spent.logged.Load())
	r.report("%ssystem usage: elapsed: %.2f s", text.String(), time.Since(r.started).Seconds())
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}
