package executor

import (
	"bytes"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// indexEntries is a scan's own copy of some entries. Only an index-only scan has their keys.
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
	standIn *standInIndex // or nil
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
	out := &s.entries
	out.rows, out.keys, out.bytes = out.rows[:0], out.keys[:0], out.bytes[:0]
	for len(out.rows) < wanted && (x.seeking || len(x.ranges) > 0) {
		if !x.seeking {
			x.seek(x.ranges[0], s.node.Backward)
			x.ranges = x.ranges[1:]
		}
		before := len(out.rows)
		if x.standIn != nil {
			x.standIn.next(out, wanted-before, s.node.Backward)
		} else {
			rows, keys, err := x.cursor.Next(wanted-before, s.node.Only)
			if err != nil {
				return err
			}
			out.add(rows, keys)
		}
		x.seeking = len(out.rows) > before
	}
	return nil
}

func (x *indexSearch) start(s *indexScan) (err error) {
	x.index, x.seeking = s.Engine.Index(s.node.Index.Storage), false
	if x.standIn == nil && !access.Usable(&s.Context.Context, s.node.Index) {
		if x.standIn, err = newStandInIndex(s); err != nil {
			return err
		}
	}
	x.ranges, err = s.ranges.build()
	x.started = err == nil
	return err
}

func (x *indexSearch) seek(r keyRange, backward bool) {
	if x.standIn != nil {
		x.standIn.seek(r)
	} else {
		x.index.Seek(&x.cursor, r.lower, r.upper, backward)
	}
}

// standInIndex serves a snapshot that is older than the index in its plan, and so may see rows
// that the index has no entry for. It is built from the table, for one statement.
type standInIndex struct{ all, sought []standInEntry }

type standInEntry struct {
	key []byte
	row storage.RowID
}

func newStandInIndex(s *indexScan) (*standInIndex, error) {
	x := new(standInIndex)
	for block := range s.table.Blocks() {
		if err := s.env.Interrupted(); err != nil {
			return nil, err
		}
		if err := x.addBlock(s, block); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(x.all, func(a, b standInEntry) int { return bytes.Compare(a.key, b.key) })
	return x, nil
}

func (x *standInIndex) addBlock(s *indexScan, block int) error {
	var view storage.View
	columns := access.KeyColumns(s.node.Index)
	if err := s.table.Read(&s.Snapshot, block, columns, nil, &view); len(view.Visible) == 0 || err != nil {
		return err
	}
	entries := make([]standInEntry, len(view.Visible))
	for i, key := range s.node.Index.Index.Keys {
		stored := new(types.Vector)
		view.Load(i, view.Visible, stored)
		v, err := expr.Expand(&s.env, stored, view.Visible, new(types.Vector))
		if err != nil {
			return err
		}
		t := s.node.Table.Relation.Columns[key.Column].Type
		for e, slot := range view.Visible {
			entries[e] = standInEntry{types.AppendKey(entries[e].key, t, v, slot, key.Order), storage.MakeRowID(block, slot)}
		}
	}
	x.all = append(x.all, entries...)
	return nil
}

func (x *standInIndex) seek(r keyRange) {
	find := func(key []byte) int {
		i, _ := slices.BinarySearchFunc(x.all, key, func(e standInEntry, key []byte) int { return bytes.Compare(e.key, key) })
		return i
	}
	end := len(x.all)
	if r.upper != nil {
		end = find(r.upper)
	}
	x.sought = x.all[find(r.lower):end]
}

func (x *standInIndex) next(out *indexEntries, wanted int, backward bool) {
	for range min(wanted, len(x.sought)) {
		e, rest := x.sought[0], x.sought[1:]
		if backward {
			e, rest = x.sought[len(x.sought)-1], x.sought[:len(x.sought)-1]
		}
		out.rows, out.keys, x.sought = append(out.rows, e.row), append(out.keys, e.key), rest
	}
}
