package foreignkey

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A search finds the rows of a table that have any of a set of keys: through an index if it can, and
// else in one scan for them all.
type search struct {
	*Enforcer
	side     *side
	table    *storage.Table
	snapshot storage.Snapshot
	pinned   bool // the snapshot is the transaction's, and no partition gets a newer one
	indexed  bool
	fan      *fan // if the side is partitioned

	wanted map[string]int32 // the number that each key was first added with
	probes []string         // what their index entries start with
	bounds storage.Range    // of their first column, if bounded
	arena  types.Arena

	// The matches in hand, and the numbers of their keys.
	rows    []storage.RowID
	numbers []int32

	candidates   []storage.RowID
	found        []int32
	loaded       []*types.Vector
	values       []*types.Vector
	lower, upper []byte
	cursor       storage.Cursor
}

// start begins a search of one side, with no keys yet.
func (s *search) start(in *side, snapshot storage.Snapshot) {
	s.release()
	snapshot.Serial = s.c.Snapshot.Serial
	s.side, s.table, s.snapshot = in, s.c.Database.Table(in.table.Storage), snapshot
	c := s.c
	c.Snapshot = snapshot
	s.indexed = in.index != nil && access.Usable(&c, in.index)
	if in.table.Partitioning != nil {
		s.fan = &fan{whole: in, wanted: map[types.OID][]int{}}
	}
	s.bounds = storage.Range{Column: in.columns[0], Min: math.MaxInt64, Max: math.MinInt64}
	if s.wanted == nil {
		s.wanted = map[string]int32{}
	}
	for len(s.loaded) < len(in.columns) {
		s.loaded = append(s.loaded, new(types.Vector))
	}
}

// release forgets the keys, and lets go of the memory if there is much.
func (s *search) release() {
	const few = 64
	if len(s.wanted) > few {
		s.wanted, s.probes = nil, nil
	}
	clear(s.wanted)
	s.probes, s.fan, s.pinned = s.probes[:0], nil, false
}

// bounded reports whether the first column is stored and compared as an integer.
func (s *search) bounded() bool {
	kind := s.side.types[0].Kind
	return !s.indexed && s.side.casts[0] == nil && (kind == types.KindInt16 || kind == types.KindInt32 || kind == types.KindInt64)
}

// add takes in a row of comparable values of either side, and returns the number that its key has:
// the given one, unless it is there already.
func (s *search) add(of *side, values []*types.Vector, row, number int32) int32 {
	s.lower = of.appendKey(s.lower[:0], values, row)
	if earlier, ok := s.wanted[string(s.lower)]; ok {
		return earlier
	}
	s.wanted[s.keep(s.lower)] = number
	if s.fan != nil {
		s.addToFan(of, values, row, number)
		return number
	}
	if s.bounded() {
		value := values[0].Get(row).Int
		s.bounds.Min, s.bounds.Max = min(s.bounds.Min, value), max(s.bounds.Max, value)
	}
	if s.indexed {
		index, probe := s.side.index.Index, s.lower[:0]
		for j, i := range s.side.leading {
			probe = types.AppendKey(probe, of.types[i], values[i], row, index.Keys[j].Order)
		}
		if index.Hashed {
			probe = storage.HashKey(probe, 0)
		}
		s.probes = append(s.probes, s.keep(probe))
	}
	return number
}

func (s *search) keep(key []byte) string {
	return s.arena.Keep(append(s.arena.Buffer(len(key)), key...))
}

// each gives visit the matches, at most a batch at a time.
func (s *search) each(visit func() error) error {
	switch {
	case len(s.wanted) == 0:
		return nil
	case s.fan != nil:
		return s.eachPartition(visit)
	case s.indexed:
		return s.probeIndex(visit)
	}
	var ranges []storage.Range
	if s.bounded() {
		ranges = append(ranges, s.bounds)
	}
	var inBounds types.Selection
	return s.scan(s.side, &s.snapshot, ranges, func(block int, values []*types.Vector, sel types.Selection) error {
		if ranges != nil {
			inBounds = appendWithin(inBounds[:0], s.bounds, values[0], sel)
			sel = inBounds
		}
		if err := s.match(values, sel, func(slot int32) storage.RowID { return storage.MakeRowID(block, slot) }); err != nil || len(s.rows) == 0 {
			return err
		}
		return visit()
	})
}

func appendWithin(dst types.Selection, bounds storage.Range, v *types.Vector, sel types.Selection) types.Selection {
	switch v.Kind {
	case types.KindInt16:
		return appendIntsWithin(dst, bounds, types.Values[int16](v), sel)
	case types.KindInt32:
		return appendIntsWithin(dst, bounds, types.Values[int32](v), sel)
	}
	return appendIntsWithin(dst, bounds, types.Values[int64](v), sel)
}

func appendIntsWithin[T int16 | int32 | int64](dst types.Selection, bounds storage.Range, values []T, sel types.Selection) types.Selection {
	for _, row := range sel {
		if value := int64(values[row]); value >= bounds.Min && value <= bounds.Max {
			dst = append(dst, row)
		}
	}
	return dst
}

func (e *Enforcer) countScans(oid types.OID, scans activity.Scans) {
	scans.Last = e.c.Env.StatementTime.UnixMicro()
	e.c.Activity.Relation(oid).Stripe().Add(scans)
}

// scan shows the columns of a side, a block at a time.
func (e *Enforcer) scan(s *side, snapshot *storage.Snapshot, ranges []storage.Range, visit func(block int, values []*types.Vector, sel types.Selection) error) error {
	table, values := e.c.Database.Table(s.table.Storage), types.NewVectors(len(s.columns))
	scans := activity.Scans{Started: 1}
	defer func() { e.countScans(s.table.OID, scans) }()
	var view storage.View
	for block := range table.BeginScan(snapshot) {
		if err := e.c.Env.Interrupted(); err != nil {
			return err
		}
		if err := table.Read(snapshot, block, s.columns, ranges, &view); err != nil {
			return err
		}
		if scans.Read += int64(len(view.Visible)); len(view.Visible) == 0 {
			continue
		}
		for i, v := range values {
			view.Load(i, view.Visible, v)
		}
		if err := visit(block, values, view.Visible); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) probeIndex(visit func() error) error {
	slices.Sort(s.probes)
	s.probes, s.candidates = slices.Compact(s.probes), s.candidates[:0]
	index, scans := s.c.Database.Index(s.side.index.Storage), activity.Scans{Started: int64(len(s.probes))}
	defer func() { s.countScans(s.side.index.OID, scans) }()
	for _, probe := range s.probes {
		s.lower = append(s.lower[:0], probe...)
		s.upper = storage.AppendSuccessor(s.upper[:0], s.lower)
		index.SeekFor(&s.snapshot, &s.cursor, s.lower, s.upper, false)
		for more := true; more; {
			room := types.BatchSize - len(s.candidates)
			rows, _, err := s.cursor.Next(room, false)
			if err != nil {
				return err
			}
			scans.Read += int64(len(rows))
			if s.candidates, more = append(s.candidates, rows...), len(rows) == room; more {
				if err := s.visitCandidates(visit); err != nil {
					return err
				}
			}
		}
	}
	return s.visitCandidates(visit)
}

func (s *search) visitCandidates(visit func() error) error {
	if err := s.c.Env.Interrupted(); err != nil {
		return err
	}
	err := s.fetch(&s.snapshot, s.candidates)
	if s.candidates = s.candidates[:0]; err != nil || len(s.rows) == 0 {
		return err
	}
	return visit()
}

// fetch makes the matches those of some rows that a snapshot sees with a wanted key.
func (s *search) fetch(snapshot *storage.Snapshot, rows []storage.RowID) (err error) {
	loaded := s.loaded[:len(s.side.columns)]
	if s.found, err = s.table.Fetch(snapshot, rows, s.side.columns, loaded, s.found[:0], nil); err != nil {
		return err
	}
	return s.match(loaded, types.All(len(s.found)), func(i int32) storage.RowID { return rows[s.found[i]] })
}

func (s *search) match(values []*types.Vector, sel types.Selection, idOf func(int32) storage.RowID) (err error) {
	s.rows, s.numbers = s.rows[:0], s.numbers[:0]
	if s.values, err = s.side.comparable(s.c.Env, values, sel, s.values); err != nil {
		return err
	}
	for _, row := range sel {
		s.lower = s.side.appendKey(s.lower[:0], s.values, row)
		if number, ok := s.wanted[string(s.lower)]; ok {
			s.rows, s.numbers = append(s.rows, idOf(row)), append(s.numbers, number)
		}
	}
	return nil
}
