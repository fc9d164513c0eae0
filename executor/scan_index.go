package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// indexScan reads the rows that an index finds. The copies of a partial scan take turns at one
// search, and fetch their rows side by side.
type indexScan struct {
	scan
	node   *plan.IndexScan
	ranges rangeBuilder
	search *indexSearch
	own    indexSearch
	table  *storage.Table
	prunes bool

	entries indexEntries
	doubted []storage.RowID
	seen    []int32
	keyOf   []*types.Vector // for each key and included column, where an index-only scan puts it, or nil
}

func (w *worker) newIndexScan(n *plan.IndexScan, counters *explain.Counters) *indexScan {
	tested := n.Scan
	tested.Filter = slices.Concat(n.Recheck, n.Filter)
	s := &indexScan{scan: w.newScan(&tested, counters), node: n, ranges: w.newRangeBuilder(&n.Search)}
	if s.counted = n.Index.OID; n.Only {
		index, filled := n.Index.Index, make([]bool, len(s.vectors))
		add := func(column int, lossless bool) {
			s.keyOf = append(s.keyOf, nil)
			if place := slices.Index(s.columns, column); place >= 0 && lossless && !filled[place] {
				s.keyOf[len(s.keyOf)-1], filled[place] = s.vectors[place], true
			}
		}
		for i, key := range index.Keys {
			add(key.Column, types.KeyIsLossless(n.Index.Columns[i].Type))
		}
		for _, column := range index.Include {
			add(column, true)
		}
	}
	return s
}

func (s *indexScan) open() error {
	s.restart()
	s.table = s.Database.Table(s.node.Table.Relation.Storage)
	s.prunes = s.table.DeadRows() >= worthPruning
	s.own.started = false
	s.search = sharedState(s.worker, s.node, &s.own)
	return nil
}

func (s *indexScan) close() {
	s.scan.close()
	s.search = nil
}

func (s *indexScan) next(wanted int) (*types.Batch, error) {
	for ; ; wanted = min(2*wanted, types.BatchSize) {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		if len(s.pending) == 0 {
			if err := s.search.next(s, wanted); len(s.entries.rows) == 0 || err != nil {
				return nil, err
			}
			if err := s.load(); err != nil {
				return nil, err
			}
			if s.prunes && len(s.entries.rows)-len(s.found) >= worthPruning {
				s.prune()
			}
			if s.pending = types.All(len(s.found)); len(s.pending) == 0 {
				continue
			}
		}
		if batch, err := s.filterPending(nil); batch != nil || err != nil {
			return batch, err
		}
	}
}

// worthPruning is how many entries of a batch must be invisible to pay for a record in the log.
const worthPruning = 8

// prune removes the entries of dead rows, or else a job queue would pass them again and again until
// the next vacuum. It gives up once it finds none. It uses up the entries.
func (s *indexScan) prune() {
	rows, keys, visible := s.entries.rows[:0], s.entries.keys[:0], s.found
	for entry, row := range s.entries.rows {
		if len(visible) > 0 && int(visible[0]) == entry {
			visible = visible[1:]
		} else {
			rows, keys = append(rows, row), append(keys, s.entries.keys[entry])
		}
	}
	// A failure, such as a full disk, is no reason to fail a read.
	removed, err := s.search.index.Prune(s.table, keys, rows)
	s.prunes = removed > 0 && err == nil
}

// load fills the vectors with the visible rows of the entries.
func (s *indexScan) load() (err error) {
	if s.scans.Read += int64(len(s.entries.rows)); s.node.Only {
		return s.loadFromKeys()
	}
	err = s.fetch(s.table, &s.Snapshot, s.entries.rows)
	s.scans.Fetched += int64(len(s.found))
	return err
}

func (s *indexScan) loadFromKeys() error {
	if err := s.findVisible(); err != nil {
		return err
	}
	keys, columns := s.node.Index.Index.Keys, s.node.Index.Columns
	last := -1
	for i, v := range s.keyOf {
		if v != nil {
			v.Reset(columns[i].Type.Kind, len(s.found))
			last = i
		}
	}
	for row, entry := range s.found {
		rest := s.entries.keys[entry]
		for i, out := range s.keyOf[:last+1] {
			switch t := columns[i].Type; {
			case i < len(keys) && out == nil:
				rest = types.SkipKey(rest, t, keys[i].Order)
			case i < len(keys):
				rest = types.DecodeKey(rest, t, keys[i].Order, out, int32(row))
			case out == nil:
				rest = types.SkipVerbatim(rest, t.Kind)
			default:
				rest = types.DecodeVerbatim(rest, out, int32(row))
			}
		}
	}
	return nil
}

// findVisible asks the table only about the rows of blocks that are not all visible.
func (s *indexScan) findVisible() (err error) {
	s.found, s.doubted = s.found[:0], s.doubted[:0]
	known, allVisible := -1, false
	for entry, row := range s.entries.rows {
		if block, _ := storage.SplitRowID(row); block != known {
			known, allVisible = block, s.table.AllVisible(&s.Snapshot, block)
		}
		if s.found = append(s.found, int32(entry)); !allVisible {
			s.found[entry], s.doubted = -1, append(s.doubted, row)
		}
	}
	if len(s.doubted) == 0 {
		return nil
	}
	s.counters.HeapFetches += len(s.doubted)
	s.seen, err = s.table.Fetch(&s.Snapshot, s.doubted, nil, nil, s.seen[:0], s.usage)
	s.scans.Fetched += int64(len(s.seen))
	kept, seen, doubt := s.found[:0], s.seen, int32(0)
	for entry, mark := range s.found {
		if mark < 0 {
			if doubt++; len(seen) == 0 || seen[0] != doubt-1 {
				continue
			}
			seen = seen[1:]
		}
		kept = append(kept, int32(entry))
	}
	s.found = kept
	return err
}
