package executor

import (
	"sync"

	"github.com/pgcalf/pgcalf/storage"
)

// indexEntries is a scan's own copy of some entries. Their keys are there for an index-only scan,
// and for one that prunes.
type indexEntries struct {
	rows  []storage.RowID
	keys  [][]byte
	bytes []byte
}

func (e *indexEntries) add(rows []storage.RowID, keys [][]byte) {
	e.rows = append(e.rows, rows...)
	for _, key := range keys {
		e.bytes = append(e.bytes, key...)
		e.keys = append(e.keys, e.bytes[len(e.bytes)-len(key):])
	}
}

// indexSearch walks an index through a scan's ranges.
type indexSearch struct {
	mu      sync.Mutex // taken if the scan is partial
	started bool
	ranges  []keyRange // that are yet to be sought
	seeking bool
	index   *storage.Index
	cursor  storage.Cursor
}

// next replaces the scan's entries by the next ones, at most wanted. There are none at the end.
func (x *indexSearch) next(s *indexScan, wanted int) error {
	if s.node.Workers > 0 {
		x.mu.Lock()
		defer x.mu.Unlock()
	}
	if !x.started {
		if err := x.start(s); err != nil {
			return err
		}
	}
	x.cursor.Usage = s.usage
	out := &s.entries
	out.rows, out.keys, out.bytes = out.rows[:0], out.keys[:0], out.bytes[:0]
	for len(out.rows) < wanted && (x.seeking || len(x.ranges) > 0) {
		if !x.seeking {
			x.index.SeekFor(&s.Snapshot, &x.cursor, x.ranges[0].lower, x.ranges[0].upper, s.node.Backward)
			x.ranges = x.ranges[1:]
			s.scans.Started++
		}
		rows, keys, err := x.cursor.Next(wanted-len(out.rows), s.node.Only || s.prunes)
		if err != nil {
			return err
		}
		out.add(rows, keys)
		x.seeking = len(rows) > 0
	}
	return nil
}

func (x *indexSearch) start(s *indexScan) (err error) {
	x.index, x.seeking = s.Database.Index(s.node.Index.Storage), false
	x.ranges, err = s.ranges.build()
	x.started = err == nil
	return err
}
